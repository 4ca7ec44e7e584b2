import numpy as np
import pytest


@pytest.fixture(scope="package")
def labelled(topic_lines):
    """Texts with some words of other topics, and their own topics."""
    random = np.random.default_rng(1)
    texts = [
        " ".join([*line.split()[:4], *random.choice(topic_lines).split()[:1]])
        for line in topic_lines
    ]
    return texts, [line[:2] for line in topic_lines]


@pytest.fixture(scope="package")
def marked(labelled):
    return [f"__label__{label} {text}" for text, label in zip(*labelled, strict=True)]
