"""Training one of gensim's LDA models with fastvec's sampler."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from fastvec._base.machine import memory_limit
from fastvec._base.progress import step_bar
from fastvec._base.types import Weights
from fastvec.counts.counting import SparseRows
from fastvec.integrations.gensim.models._bags import Bags, blocks
from fastvec.integrations.gensim.models._originals import (
    GensimLda,
    callbacks,
    matutils,
    warn_of_gensim,
)
from fastvec.models.topics.priors import MAX_PRIOR, MIN_PRIOR
from fastvec.models.topics.task import TopicTask

_FEWEST_SWEEPS, _SWEEPS_A_PASS = 30, 3
_CHEAP_SWEEPS, _CHEAP_DRAWS = 200, 2_000_000  # a small corpus gets more sweeps, up to both of these
_MOST_TOKENS_TO_SETTLE, _MOST_SETTLING_STEPS = 5000, 10
_TRAINING_STEPS = ("inference", "do_estep", "do_mstep", "update_alpha")
_TOO_LARGE = "the sampler holds every token, and this corpus is too large for that"


def sample_or_leave(model: Any, corpus: Any, passes: int, workers: int | None) -> Any:
    """Train the model and return None, or else return the corpus for gensim to train on."""
    if passes < 1:  # which is how `EnsembleLda` asks for a model to fill in
        return corpus
    if reason := _obstacle_in_model(model):
        warn_of_gensim(model, reason)
        return corpus
    bags, is_whole = next(blocks(corpus, model.num_terms, model.num_topics), (None, True))
    if bags is None:
        return []
    if reason := _obstacle_in_bags(bags) if is_whole else _TOO_LARGE:
        warn_of_gensim(model, reason)
        is_spent = is_whole and isinstance(corpus, Iterator)
        return matutils.Sparse2Corpus(bags.T) if is_spent else corpus
    _sample(model, bags, passes, workers)
    return None


def _obstacle_in_model(model: Any) -> str | None:
    priors, counts = np.append(model.alpha, model.eta.flat[0]), model.state.sstats
    # gensim starts the counts at 1, give or take 0.1.
    if model.num_updates or not 0.3 < counts.min() <= counts.max() < 2.2:
        return "the sampler cannot go on from topics that a model has already"
    if model.dispatcher:
        return "it is distributed"
    if model.eta.min() != model.eta.max():
        return "the sampler needs one eta for all words and topics"
    if not MIN_PRIOR <= priors.min() <= priors.max() <= MAX_PRIOR:
        return f"the sampler needs alpha and eta from {MIN_PRIOR:g} to {MAX_PRIOR:g}"
    if model.num_topics > 2**16:
        return "the sampler needs at most 65,536 topics"
    for step in _TRAINING_STEPS:
        if getattr(type(model), step) is not getattr(GensimLda, step):
            return f"it has its own {step}"
    return None


def _obstacle_in_bags(bags: Bags) -> str | None:
    weights = bags.data
    if not weights.any():
        return "no document has a word"
    if weights.min() < 0 or (weights != np.rint(weights)).any():
        return "the sampler needs whole counts, and not weights such as tf-idf"
    n_tokens = weights.sum()
    if weights.max() >= 2**24 or n_tokens >= 2**31 or 16 * n_tokens > memory_limit():
        return _TOO_LARGE
    return None


def _sample(model: Any, bags: Bags, passes: int, workers: int | None) -> None:
    frequencies = np.bincount(bags.indices, bags.data, model.num_terms).astype(np.int64)
    settings = {
        "n_topics": model.num_topics,
        "document_prior": model.alpha,
        "word_prior": float(model.eta.flat[0]),
        "learn_priors": model.optimize_alpha,
        "seed": model.random_state.randint(2**31),
        "workers": workers,
    }
    documents, n_tokens = SparseRows.of(bags.astype(np.float32)), int(frequencies.sum())
    task = TopicTask(documents, frequencies, n_tokens, settings, keeps_word_prior=True)
    if model.callbacks:
        watcher, model.metrics = callbacks.Callback(model.callbacks), defaultdict(list)
        watcher.set_model(model)
    cheap_sweeps = min(_CHEAP_SWEEPS, _CHEAP_DRAWS // n_tokens)
    n_sweeps = max(_FEWEST_SWEEPS, _SWEEPS_A_PASS * passes, cheap_sweeps)
    with step_bar("LDA", n_sweeps) as advance:
        for done in range(passes):
            for sweep in range(done * n_sweeps // passes, (done + 1) * n_sweeps // passes):
                task.advance(sweep, 0, lambda turn: False)
                advance()
            if model.callbacks or model.optimize_eta or done == passes - 1:
                _fill(model, task.snapshot(), done)
            if done == passes - 1 and n_tokens <= _MOST_TOKENS_TO_SETTLE:
                _settle(model, bags, min(passes, _MOST_SETTLING_STEPS))
            if model.callbacks:
                for metric, value in watcher.on_epoch_end(done).items():
                    model.metrics[metric].append(value)


def _fill(model: Any, weights: Weights, passes_done: int) -> None:
    """gensim's statistics are expected counts of words by topic, and a sample stands for those."""
    model.state.sstats = np.ascontiguousarray(weights["word_counts"].T, model.dtype)
    model.state.numdocs = model.num_updates = len(weights["document_counts"])
    model.sync_state()
    if model.optimize_alpha:
        model.alpha = weights["document_prior"].astype(model.dtype)
    if model.optimize_eta:  # As in gensim, the topics keep the first eta, which `state` holds.
        rate = (model.offset + passes_done + model.num_updates / model.chunksize) ** -model.decay
        model.update_eta(model.state.get_lambda(), rate)


def _settle(model: Any, bags: Bags, n_steps: int) -> None:
    """One sample of a few words is mostly chance, so gensim's steps lead on to the nearest peak."""
    documents = [each for each in matutils.Sparse2Corpus(bags.T) if each]
    for _ in range(n_steps):
        _, model.state.sstats = model.inference(documents, collect_sstats=True)
        model.sync_state()
