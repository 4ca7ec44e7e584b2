"""From the adapter's objects to gensim's own, which can do what fastvec lacks."""

import copyreg
from abc import ABCMeta
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from fastvec.integrations.gensim._arguments import sample_share
from fastvec.integrations.gensim._parts import current_vectors
from fastvec.integrations.gensim._store import Store, huffman_paths, lock_factors, resized
from fastvec.integrations.gensim._usage import our_base
from fastvec.integrations.gensim.models.phrases import FrozenPhrases, Phrases
from fastvec.integrations.gensim.models.word2vec import Word2Vec
from fastvec.text.vocabulary import keep_probabilities

ORIGINALS: dict[type, Any] = {}  # gensim's class for each of the adapter's, once they are replaced

_OURS_ALONE = (
    "_inner", "_epochs_done", "_inferring", "_ways", "_before_edits", "_model", "_norms", "_paths",
    "_n_short_runs",
)  # fmt: skip
_WEIGHTS = {"vectors", "vectors_vocab", "vectors_ngrams", "syn1", "syn1neg"}
_State = dict[str, Any]


def original_of(kind: type) -> Any:
    """gensim's class for one of the adapter's, or for a program's subclass of either."""
    bases = (ORIGINALS.get(each, each) for each in kind.__mro__)
    return next(each for each in bases if each in ORIGINALS.values())


def their_class(kind: Any) -> Any:
    if kind in ORIGINALS or our_base(kind) is None:
        return ORIGINALS.get(kind, kind)
    return _rebased(kind)


@cache
def _rebased(kind: type) -> Any:
    """A program's subclass, as if it had been derived from gensim's class."""
    original, ours = original_of(kind), our_base(kind).__mro__
    place = kind.__mro__.index(ours[0])
    mixins = [each for each in kind.__mro__[place:] if each not in ours]
    order = [*kind.__mro__[:place], *original.__mro__[:-1], *mixins, object]

    class Rebased(ABCMeta):
        def mro(cls) -> list[type]:
            return list(dict.fromkeys([cls, *order]))

    result = Rebased(kind.__name__, (original,), {"__module__": kind.__module__})
    blank = copyreg._reconstructor, (kind, object, None)  # type: ignore[attr-defined]  # noqa: SLF001
    copyreg.pickle(result, lambda each: (*blank, each.__getstate__()))
    return result


def twin(ours: Any) -> Any:
    """gensim's object with the same attributes. They share their large arrays. Whatever is not the
    adapter's, such as a file's name, is its own twin."""
    if our_base(type(ours)) is None:
        return ours
    return _filled(object.__new__(their_class(type(ours))), ours, twin)


def convert(ours: Any) -> Any:
    """Turn an object into gensim's, in place."""
    return ours if our_base(type(ours)) is None else _filled(ours, ours, convert)


def _filled(target: Any, source: Any, for_parts: Callable[[Any], Any]) -> Any:
    kind = type(source)
    state = {name: each for name, each in vars(source).items() if name not in _OURS_ALONE}
    if issubclass(kind, Store):
        state = _vectors_state(source, state)
    elif issubclass(kind, Phrases | FrozenPhrases):
        state = _phrases_state(state)
    elif issubclass(kind, Word2Vec):
        state |= {name: for_parts(state[name]) for name in ("wv", "dv") if name in state}
    target.__class__, target.__dict__ = their_class(kind), state
    if issubclass(kind, Word2Vec):
        _prepare_to_train(target)
    elif "bucket" in state:
        target.recalc_char_ngram_buckets()
    return target


def _vectors_state(wv: Any, state: _State) -> _State:
    state["expandos"] = {name: resized(each, len(wv)) for name, each in wv.expandos.items()}
    if np.size(state.get("vectors_lockf", 1)) > 1:
        state["vectors_lockf"] = lock_factors(wv)
    if "bucket" in state:
        state |= {"vectors": current_vectors(wv), "compatible_hash": True}
        state |= {"vectors_vocab": wv.vectors_vocab, "vectors_ngrams": wv.vectors_ngrams}
    return {"mapfile_path": None} | state | {"norms": None}


def _phrases_state(state: _State) -> _State:
    from gensim.models import phrases

    if getattr(scoring := state["scoring"], "__module__", None) == Phrases.__module__:
        state["scoring"] = vars(phrases).get(scoring.__name__, scoring)
    return {"min_reduce": 1, "progress_per": 10_000} | state if "vocab" in state else state


def _prepare_to_train(model: Any) -> None:
    """Add what gensim's `build_vocab` leaves for its kernels, which check nothing."""
    wv, state = model.wv, vars(model)
    state.setdefault("lifecycle_events", [])
    model.random = np.random.RandomState(model.seed)
    model.min_alpha_yet_reached, model.cum_table = model.alpha, None
    for owner in (wv, state.get("dv", wv)):
        vars(owner).setdefault("vectors_lockf", np.ones(1, np.float32))
    if concatenates := model.sg == 0 and state.get("dm_concat"):
        model.null_word = 1
        model.layer1_size = (model.dm_tag_count + 2 * model.window) * model.vector_size
    if len(wv) == 0:
        return
    if model.hs:  # gensim follows any tree that its words list, so it can have fastvec's
        wv.expandos = huffman_paths(wv.expandos["count"]) | wv.expandos
    if concatenates:
        _lay_out_slots(model)
    for name in state.keys() & {"syn1", "syn1neg"}:
        state[name] = resized(state[name], len(wv))
    for owner in (model, wv, state.get("dv", wv)):
        for name in vars(owner).keys() & _WEIGHTS:
            setattr(owner, name, np.require(getattr(owner, name), np.float32, ["C", "W", "A"]))
    chances = keep_probabilities(counts := wv.expandos["count"], sample_share(model.sample, counts))
    wv.expandos["sample_int"] = (chances * (2**32 - 1)).astype(np.uint32)
    if model.negative:
        model.make_cum_table()


def _lay_out_slots(model: Any) -> None:
    """gensim puts the document first and not in the middle, and pads a window with a null word."""
    wv, n_slots = model.wv, 2 * model.window + 1
    order = sorted(range(n_slots), key=lambda slot: slot != model.window)
    for name in vars(model).keys() & {"syn1", "syn1neg"}:
        slots = getattr(model, name).reshape(-1, n_slots, model.vector_size)
        setattr(model, name, slots[:, order].reshape(len(slots), -1))
    if "\0" not in wv.key_to_index:
        wv.index_to_key, wv.key_to_index = [*wv.index_to_key], {**wv.key_to_index}
        model.add_null_word()
        wv.vectors = resized(wv.vectors, len(wv))
        for name, kind in (("code", np.uint8), ("point", np.uint32)) if model.hs else ():
            wv.expandos[name] = resized(wv.expandos[name], len(wv))
            wv.expandos[name][-1] = np.zeros(0, kind)  # it is never predicted
