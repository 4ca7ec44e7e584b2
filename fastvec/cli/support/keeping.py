"""Keeping a command's work: its output is checked first, and rescued if it still fails."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from fastvec._base.facade import inner
from fastvec._base.machine import thread_count
from fastvec._base.types import Token
from fastvec.cli.support.reading import is_language, stop_lists
from fastvec.counts.word_counts import count_by_document
from fastvec.errors import FastvecError, FileError
from fastvec.formats.output import output_format
from fastvec.formats.streams import path_name
from fastvec.models.base import Model
from fastvec.models.kind import kind_of
from fastvec.text.sources import find_files
from fastvec.text.stream import Stream
from fastvec.text.vocabulary import Vocabulary

_INPUT_OPTIONS = "tags", "validation", "vectors", "freeze_words"
_FAILURES = FastvecError, OSError, MemoryError


def input_files(names: Iterable[str | None], given: dict[str, Any] | None = None) -> list[str]:
    """All that a command reads: what those names stand for, and what its options name."""
    given = given or {}
    lists = [name for name in stop_lists(given) if not is_language(name)]
    connectors = map(given.get, ("connector_words", "phrase_connector_words"))
    lists += [name for name in connectors if name and name != "english"]
    named = [*names, *map(given.get, _INPUT_OPTIONS), *lists]
    return [file for name in filter(None, named) for file in find_files(name)]


def check_keys(model: Model[Any], output: str, keys: list[Token]) -> None:
    learned = kind_of(model).learned
    if (chosen := output_format(output, learned.formats)) != "native":
        learned.check_keys(keys, chosen, vars(model))


def check_words(model: Any, output: str, seen: Vocabulary, stream: Stream | None) -> None:
    """Refuse a text if the output cannot hold a word that the model will take from it."""
    if output_format(output, kind_of(model).learned.formats) == "native":
        return
    if old := inner(model):
        known = Vocabulary(old.wv.index_to_key, old.words.require_counts())
        kept = old.rare_words.grow(known, seen, model.min_count, model.max_vocab)[0].words
    elif stream is not None and getattr(model, "min_documents", 1) > 1:
        kept = count_by_document(stream, vars(model), thread_count(model.workers))[0].words
    else:
        kept = seen.words[: int((seen.counts[: model.max_vocab] >= model.min_count).sum())]
    check_keys(model, output, kept)


@contextmanager
def rescuing(output: str, save: Callable[[str], None]) -> Iterator[None]:
    """If the block cannot write `output`, have `save` write a native file wherever one fits."""
    try:
        yield
    except _FAILURES as error:
        folder, file = os.path.split(os.path.abspath(path_name(output)))
        name = f"{file.partition('.')[0][:60]}-rescued-{os.urandom(3).hex()}.fv"
        beside = [] if folder.startswith(("/dev/fd", "/proc/")) or folder == "/dev" else [folder]
        for place in (*beside, os.curdir, tempfile.gettempdir(), os.path.expanduser("~")):
            with suppress(*_FAILURES):
                save(rescued := os.path.abspath(os.path.join(place, name)))
                break
        else:
            raise
        problem = str(error) or "out of memory"
        raise FileError(f"{problem}. The work is safe in {rescued}; see fastvec convert") from error
