"""The text of a study: one source or several, cut alike and joined into one stream."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from fastvec._base.facade import inner, wrap
from fastvec._base.logs import only_warnings
from fastvec._base.settings import yes_or_no
from fastvec._base.threads import slices
from fastvec._base.types import Longs
from fastvec.errors import SettingError, warn
from fastvec.models.collocations.phrases import Phrases
from fastvec.text.corpus import Corpus, stream_of
from fastvec.text.frequent import Frequent
from fastvec.text.rewriting import without_frequent
from fastvec.text.settings import TextSettings
from fastvec.text.sources import Reading, files_of, named_files, native_name
from fastvec.text.stream import Stream, StreamWriter

logger = logging.getLogger(__name__)

_IDS_A_COPY = 1 << 22
_MANY_FILES = 5  # so many may well be a document each


@dataclass(frozen=True)
class StudyReader:
    """What `max_df` drops and what `phrases` joins is found in all the sources together. If each
    had its own, the difference would pass for change."""

    arguments: dict[str, Any]  # of `Corpus`
    by_file: bool | None  # None if the user did not say
    phrases: Phrases | bool
    workers: int | None

    def __post_init__(self) -> None:
        if self.by_file is not None and yes_or_no("by_file", self.by_file) and self._has_column:
            raise SettingError("by_file is for files of text; in a table, a row is a document")
        if not isinstance(self.phrases, Phrases | bool):
            raise SettingError(
                f"phrases must be True, False or Phrases(), not {self.phrases!r:.50}"
            )

    @property
    def _has_column(self) -> bool:
        return self.arguments.get("column") is not None

    def read(self, sources: Mapping[Any, Any]) -> tuple[Stream, Longs]:
        """The documents of these named sources, and the place of each one's source among them."""
        if self.arguments and any(isinstance(each, Corpus) for each in sources.values()):
            raise SettingError(
                f"a Corpus is read already, so it cannot take {min(self.arguments)}="
            )
        if self.by_file is None and not self._has_column:
            _warn_of_files(max(len(files_of(each)) for each in sources.values()))
        arguments = dict(self.arguments)
        is_saved = any(map(native_name, sources.values()))
        frequent = Frequent.of(None if is_saved else arguments.pop("max_df", None))
        stream, owners = _joined(self._parts(sources, arguments), list(sources))
        if not frequent.is_settled:
            settings = replace(stream.text_settings, frequent=frequent)
            stream = without_frequent(replace(stream, text_settings=settings))
        if self.phrases is not False:
            model = Phrases() if self.phrases is True else self.phrases
            model = replace(model, workers=self.workers or model.workers)
            stream = inner(model.fit_transform(wrap(Corpus, stream)))
        return stream, owners

    def _parts(
        self, sources: Mapping[Any, Any], arguments: dict[str, Any]
    ) -> Iterator[tuple[int, Stream]]:
        for at, source in enumerate(sources.values()):
            if not self.by_file:
                yield at, stream_of(Reading(source, arguments), self.workers)
                continue
            if not (names := files_of(source)) or native_name(source):
                raise SettingError(f"by_file needs files of text, not {source!r:.50}")
            logger.info("reading %s file(s), each as a document", f"{len(names):,}")
            for path in named_files(names):
                with only_warnings():
                    stream = stream_of(Reading(path, arguments), 1)
                size = len(stream.ids)
                yield at, replace(stream, offsets=np.array([0, size]), longest_document=size)


def _warn_of_files(n_files: int) -> None:
    if n_files >= _MANY_FILES:
        warn(
            f"each line of these {n_files:,} files counts as a document, and so as separate "
            "evidence; if each file is one text, give by_file=True (--by-file), and otherwise "
            "by_file=False (--by-line)"
        )


def _joined(parts: Iterator[tuple[int, Stream]], names: list[Any]) -> tuple[Stream, Longs]:
    """Each part comes with its source's place among the names."""
    _, first = head = next(parts)
    if (second := next(parts, None)) is None:
        return first, np.zeros(first.n_documents, np.int64)
    places: dict[Any, int] = {}
    owners = []
    with StreamWriter(first.text_settings, first.budget) as writer:
        for at, stream in chain([head, second], parts):
            if differing := _differences(first.text_settings, stream.text_settings):
                raise SettingError(
                    f"the periods {names[0]!r} and {names[at]!r} were cut into words in different "
                    f"ways ({', '.join(differing)}), which would pass for change; pass the texts "
                    "themselves, with the options for all of them"
                )
            words = stream.vocabulary.words
            new_ids = np.array([places.setdefault(word, len(places)) for word in words], np.uint32)
            for some in slices(len(stream.ids), _IDS_A_COPY):
                writer.append(new_ids[stream.ids[some]], np.zeros(0, np.int64))
            writer.append(np.zeros(0, np.uint32), stream.offsets[1:] - len(stream.ids))
            owners.append(np.full(stream.n_documents, at, np.int64))
        return writer.finish(list(places)), np.concatenate(owners)


def _differences(first: TextSettings, second: TextSettings) -> list[str]:
    one, other = (each.describe() | {"phrases": each.phrases.passes} for each in (first, second))
    return [name for name in one | other if one.get(name) != other.get(name)]
