"""Which files are filtered, and where each goes."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal, TypeAlias

from fastvec.errors import CorpusError, FileError, SettingError, warn
from fastvec.formats.parquet import PARQUET_SUFFIXES
from fastvec.formats.streams import PACKED_SUFFIXES, STANDARD_INPUT, is_url, path_name
from fastvec.text.sources import find_files

Kind: TypeAlias = Literal["text", "jsonl", "parquet", "table"]

_KINDS: dict[str, Kind] = {
    ".txt": "text",
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys(PARQUET_SUFFIXES, "parquet"),
    **dict.fromkeys((".csv", ".tsv"), "table"),
}
_TITLES = {"text": "plain text", "jsonl": "JSON Lines", "parquet": "Parquet", "table": "CSV"}
_STANDARD_OUTPUT = "-", "/dev/stdout"


@dataclass(frozen=True)
class Shard:
    source: str
    target: str

    @property
    def size(self) -> int | None:
        """None for a pipe or a URL."""
        is_file = self.source != STANDARD_INPUT and os.path.isfile(self.source)
        return os.path.getsize(self.source) if is_file else None


def split_name(name: str) -> tuple[str, str, str]:
    """The stem, the format's suffix and the compression's. Either suffix may be empty."""
    name = name.partition("?")[0] if is_url(name) else name
    stem, packing = os.path.splitext(name)
    if packing.lower() not in PACKED_SUFFIXES:
        stem, packing = name, ""
    return *os.path.splitext(stem), packing


def kind_named(name: str) -> Kind | None:
    return _KINDS.get(split_name(name)[1].lower())


def is_standard_output(name: str) -> bool:
    return name in _STANDARD_OUTPUT


def is_stream(name: str) -> bool:
    """Whether this is a pipe or a device, which cannot be renamed or read twice."""
    is_special = os.path.exists(name) and not (os.path.isfile(name) or os.path.isdir(name))
    return is_special or is_standard_output(name)


def receipt_name(target: str) -> str:
    folder, file = os.path.split(target)
    return os.path.join(folder, f".{file}.done")


def check_formats(source: str, kind: Kind, target: str) -> None:
    """Only plain text can become something else, which is JSON Lines."""
    if kind == "table":
        raise CorpusError(f"{source} is a CSV or TSV table; convert it to JSON Lines or Parquet")
    wanted = kind_named(target) or kind
    has_same_suffix = split_name(source)[1] == split_name(target)[1]
    if not (wanted == kind or (kind, wanted) == ("text", "jsonl") or has_same_suffix):
        raise SettingError(f"{source} is {_TITLES[kind]}, so it cannot be written as {target}")


def plan_shards(sources: Sequence[str], output: str, to_jsonl: bool) -> list[Shard]:
    if is_url(output):
        raise SettingError(f"cannot write {output}: the output must be on a file system")
    sources, output = list(map(path_name, sources)), path_name(output)
    names = list(dict.fromkeys(name for each in sources for name in _files_in(each, output)))
    if not names:
        raise CorpusError(f"there is nothing to filter but what is in {output}")
    if is_stream(output):
        if len(names) > 1 and "parquet" in map(kind_named, names) and output != os.devnull:
            raise SettingError("several Parquet files cannot share one stream; give -o FOLDER")
        shards = [Shard(name, output) for name in names]
    elif _names_file(output):
        if len(names) > 1:
            problem = f"{output} is a file's name, but there are {len(names):,} shards"
            raise SettingError(f"{problem}; give a folder, or - for standard output")
        shards = [Shard(names[0], output)]
    else:
        shards = _into_folder(names, _common_root(sources), output, to_jsonl)
    for shard in shards:
        if kind := kind_named(shard.source):
            check_formats(shard.source, kind, shard.target)
    return shards


def _names_file(output: str) -> bool:
    has_suffix = bool(kind_named(output) or split_name(output)[2])
    return os.path.isfile(output) or (has_suffix and not os.path.isdir(output))


def _files_in(source: str, output: str) -> list[str]:
    """Without what an earlier run wrote there, or the notes that lie beside a data set."""
    names = find_files(source)
    if names == [source]:
        return names
    inside = PurePath(os.path.realpath(output))
    if not PurePath(os.path.realpath(_root(source))).is_relative_to(inside):
        own = [each for each in names if PurePath(os.path.realpath(each)).is_relative_to(inside)]
        if foreign := [each for each in own if not os.path.exists(receipt_name(each))]:
            raise FileError(f"{foreign[0]} is both an input and in the output; choose another -o")
        names = sorted(set(names) - set(own), key=PurePath)
    is_of_records = not {"jsonl", "parquet"}.isdisjoint(map(kind_named, names))
    if os.path.isdir(source) and is_of_records:
        if others := [each for each in names if kind_named(each) in (None, "table")]:
            warn(
                f"passed over {len(others):,} file(s) that are not named as shards, as {others[0]}"
            )
        return [each for each in names if kind_named(each) not in (None, "table")]
    return names


def _root(source: str) -> str:
    """The folder that a source's files keep their places under."""
    if os.path.isdir(source):
        return source
    return os.path.dirname(source if os.path.exists(source) else re.split(r"[*?[]", source)[0])


def _common_root(sources: list[str]) -> str:
    roots = [os.path.abspath(_root(each)) for each in sources if not is_url(each)]
    return os.path.commonpath(roots) if roots else ""


def _into_folder(names: list[str], root: str, output: str, to_jsonl: bool) -> list[Shard]:
    if STANDARD_INPUT in names:
        raise SettingError("standard input has no name to keep; give -o FILE.jsonl, or -o -")
    shards: dict[str, Shard] = {}
    for name in names:
        stem, suffix, packing = split_name(name)
        stem = stem.rpartition("/")[2] if is_url(name) else os.path.relpath(stem, root)
        if to_jsonl and kind_named(name) in (None, "text"):
            suffix = ".jsonl" if kind_named(name) else f"{suffix}.jsonl"
        packing = ".gz" if packing.lower() == ".zip" else packing  # an archive is only read
        source = name if is_url(name) else os.path.abspath(name)
        shards.setdefault(source, Shard(name, os.path.join(output, stem + suffix + packing)))
    target, count = Counter(each.target for each in shards.values()).most_common(1)[0]
    if count > 1:
        raise SettingError(f"{count} shards would be written to {target}; filter them apart")
    return list(shards.values())


def refuse_replacing_inputs(shards: list[Shard], others: list[str]) -> None:
    names = ["/dev/stdin" if each.source == STANDARD_INPUT else each.source for each in shards]
    inputs = set(map(_identity, filter(os.path.isfile, names + others)))
    for target in dict.fromkeys(each.target for each in shards):
        written = "/dev/stdout" if is_standard_output(target) else target
        if os.path.isfile(written) and _identity(written) in inputs:
            raise FileError(f"{written} is also an input; choose another name for the output")


def _identity(name: str) -> tuple[int, int]:
    status = os.stat(name)
    return status.st_dev, status.st_ino
