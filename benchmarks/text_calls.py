"""`python -m benchmarks.text_calls`: the calls on one text, each beside its peer's.

Each call is made for every one of many held-out texts, so that the processor's caches do not hold
the answer. A peer's time includes the steps that it needs to get from the same input to the result.
"""

import shutil
import subprocess
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import gensim
import numpy as np
from gensim.similarities import MatrixSimilarity

import fastvec
from benchmarks.calls import Case, is_same, print_table, timing_options
from fastvec.integrations import gensim as adapter

Lines = list[str]

_MOST_TOPIC_LINES = 5000  # to train on, since gensim's LDA is slow
_MOST_TOPIC_TEXTS = 500
_LINES_A_DOCUMENT = 5


def unchecked(found: Any, expected: Any) -> bool:
    """For two models that were trained apart, whose answers need not agree."""
    return True


def each(
    name: str,
    texts: Sequence[Any],
    calls: Sequence[Any],
    agrees: Callable[[Any, Any], bool] = is_same,
) -> Case:
    """`calls` take one text: fastvec's, the adapter's and the peer's."""

    def looped(call: Any) -> Any:
        return call and (lambda: list(map(call, texts)))

    native, adapted, peer = map(looped, calls)
    return Case(name, native, adapted, peer, agrees, len(texts))


def ngrams(train: Lines, test: Lines) -> Iterator[Case]:
    """The peer is the kenlm module, which holds the same model in its probing hash tables.

    If KenLM's `build_binary` is on the path, fastvec is also timed on the file that it makes.
    """
    import kenlm

    ours = fastvec.NGramLM(order=5).fit(train)
    with TemporaryDirectory() as folder:
        ours.save(name := f"{folder}/model.arpa")
        theirs, models = kenlm.Model(name), {"": ours}
        if program := shutil.which("build_binary"):
            subprocess.run([program, name, f"{name}.bin"], check=True, capture_output=True)
            models[", KenLM's binary"] = fastvec.load(f"{name}.bin")

    def same_scores(found: Any, expected: Any) -> bool:
        mine = [score for text in found for _, score in text]
        return is_same(np.array(mine), np.array([score for text in expected for score, *_ in text]))

    for note, model in models.items():
        yield each(f"`NGramLM.score`{note}", test, [model.score, None, theirs.score])
    calls: list[Any] = [ours.word_scores, None, lambda text: list(theirs.full_scores(text))]
    yield each("`NGramLM.word_scores`", test, calls, same_scores)
    calls = [lambda text: ours.perplexity([text]), None, theirs.perplexity]
    yield each("`NGramLM.perplexity`", test, calls)
    for note, model in models.items():
        batch, loop = partial(model.score_batch, test), lambda: list(map(theirs.score, test))
        yield Case(f"`NGramLM.score_batch`, a sentence{note}", batch, None, loop, n_items=len(test))


def phrases(train: Lines, test: Lines) -> Iterator[Case]:
    sentences, texts = [line.split() for line in train], [line.split() for line in test]
    ours, theirs = adapter.models.Phrases(sentences), gensim.models.Phrases(sentences)
    calls = [None, ours.__getitem__, theirs.__getitem__]
    yield each("`phrases[tokens]`", texts, calls)
    calls = [None, ours.freeze().__getitem__, theirs.freeze().__getitem__]
    yield each("`frozen_phrases[tokens]`", texts, calls)
    calls = [fastvec.Phrases().fit(train).tokenize, None, calls[2]]
    yield each("`Phrases.tokenize`", texts, calls, unchecked)
    calls = [None, adapter.utils.simple_preprocess, gensim.utils.simple_preprocess]
    yield each("`simple_preprocess`", test, calls)


def topics(train: Lines, test: Lines) -> Iterator[Case]:
    """gensim gets from tokens to topics through its `Dictionary`, and for LSI its `TfidfModel`."""
    documents = _documents(train[:_MOST_TOPIC_LINES])
    dictionary = gensim.corpora.Dictionary(documents)
    bags = list(map(bag := dictionary.doc2bow, documents))
    tfidf = gensim.models.TfidfModel(bags)
    lsi = gensim.models.LsiModel(tfidf[bags], 100, dictionary, random_seed=1)
    lda = gensim.models.LdaModel(bags, 20, dictionary, passes=3, random_state=1)
    models: list[tuple[Any, Any]] = [
        (fastvec.LSI(n_topics=100).fit(documents), lambda text: lsi[tfidf[bag(text)]]),
        (fastvec.LDA(n_topics=20, min_count=1).fit(documents), lambda text: lda[bag(text)]),
    ]
    sentences = [line.split() for line in test if bag(line.split())][:_MOST_TOPIC_TEXTS]
    longer = _documents(test)[:_MOST_TOPIC_TEXTS]
    for ours, peer in models:
        name = type(ours).__name__
        calls: list[Any] = [lambda text, ours=ours: ours.transform([text]), None, peer]
        yield each(f"`{name}.transform`, a sentence", sentences, calls, unchecked)
        yield each(f"`{name}.transform`, five sentences", longer, calls, unchecked)
        index = MatrixSimilarity(
            map(peer, documents), 10, num_features=ours.n_topics, corpus_len=len(documents)
        )
        calls = [ours.search, None, lambda text, index=index, peer=peer: index[peer(text)]]
        yield each(f"`{name}.search`, {len(documents):,} documents", sentences, calls, unchecked)


def _documents(lines: Lines) -> list[list[str]]:
    starts = range(0, len(lines), _LINES_A_DOCUMENT)
    return [" ".join(lines[start : start + _LINES_A_DOCUMENT]).split() for start in starts]


GROUPS = {group.__name__: group for group in (ngrams, phrases, topics)}
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command(context_settings={"show_default": True})
@click.argument("train", type=_FILE)
@click.argument("test", type=_FILE)
@click.argument("groups", nargs=-1, type=click.Choice(list(GROUPS)))
@timing_options
def main(train: Path, test: Path, groups: tuple[str, ...], **timing: Any) -> None:
    """Train on the lines of TRAIN, and time calls on those of TEST. Needs gensim and kenlm."""
    lines = [[" ".join(map(str, x)) for x in fastvec.Corpus(path) if x] for path in (train, test)]
    print_table((case for name in groups or GROUPS for case in GROUPS[name](*lines)), **timing)


if __name__ == "__main__":
    main()
