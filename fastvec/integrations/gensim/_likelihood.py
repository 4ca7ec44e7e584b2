"""The log probability of sentences under hierarchical softmax (Taddy 2015)."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from fastvec._base.types import Floats, Longs
from fastvec._core import HuffmanTree
from fastvec.integrations.gensim._sentences import as_tokens


def log_probabilities(model: Any, learned: Any, sentences: Iterable[Any]) -> Floats:
    """Every word is predicted from its whole window, with no subsampling."""
    rows, vectors = model.wv.key_to_index, learned.wv.vectors
    tree, nodes = HuffmanTree(learned.words.require_counts()), learned.matrices["nodes"]

    def of_sentence(ids: Longs) -> float:
        total, inputs = 0.0, vectors[ids]
        for at, word in enumerate(ids if len(ids) > 1 else ()):
            before, after = inputs[max(at - model.window, 0) : at], inputs[at + 1 :][: model.window]
            context = np.concatenate([before, after])
            if not model.sg:
                context = context.mean(axis=0) if model.cbow_mean else context.sum(axis=0)
            links = tree.links[tree.starts[word] : tree.starts[word + 1]]
            margins = context @ nodes[links // 2].T * np.where(links % 2, 1, -1)
            total -= np.logaddexp(0, -margins).sum()
        return total

    known = ([rows[word] for word in as_tokens(each) if word in rows] for each in sentences)
    return np.array([of_sentence(np.array(each, np.int64)) for each in known], np.float32)
