"""What an output's name asks for: its format and its compression."""

import io
import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Literal

from fastvec._base.types import PathName
from fastvec.errors import FormatError, warn
from fastvec.formats.drafts import check_writable, replacing
from fastvec.formats.streams import COMPRESSED_SUFFIXES, is_packed, path_name, zstd_module

Format = Literal["native", "binary", "text", "arpa", "quantized"]
Formats = Collection[Format]

SUFFIXES: dict[str, Format] = {
    ".fv": "native",
    ".bin": "binary",
    ".vec": "text",
    ".txt": "text",
    ".arpa": "arpa",
}
_QUANTIZED: dict[str, Format] = {".ftz": "quantized"}  # for all but classifiers, a foreign suffix
VECTOR_FORMATS: tuple[Format, ...] = ("native", "binary", "text")
_TABLE_SUFFIXES = ".csv", ".tsv", ".parquet"
# Other programs would expect these to be what they say.
_FOREIGN_SUFFIXES = (
    *_TABLE_SUFFIXES, ".json", ".jsonl", ".xlsx", ".npy", ".npz", ".pkl", ".pickle",
    ".joblib", ".h5", ".hdf5", ".pt", ".ftz",
)  # fmt: skip


def split_compression(name: str) -> tuple[str, str]:
    stem, suffix = os.path.splitext(name.lower())
    if suffix in COMPRESSED_SUFFIXES:
        return stem, suffix
    if is_packed(name):
        others = ", ".join(COMPRESSED_SUFFIXES)
        raise FormatError(f"cannot write {name}: a .zip is only read; use {others}")
    return name.lower(), ""


def output_format(name: str, allowed: Formats, default: Format | None = None) -> Format:
    """The format that a file's name asks for."""
    stem, _ = split_compression(name)
    known = SUFFIXES | _QUANTIZED if "quantized" in allowed else SUFFIXES
    chosen = known.get(suffix := os.path.splitext(stem)[1], default)
    remedy = "end the name in " + ", ".join(end for end in known if known[end] in allowed)
    if chosen is None or chosen not in allowed:
        raise FormatError(f"cannot write this to {name}; {remedy}")
    if chosen == "native" and is_packed(name):
        reason = "native files are memory-mapped, so they are not compressed"
        advice = "end the name in .fv, or compress another format"
        raise FormatError(f"cannot write {name}: {reason}; {advice}")
    if suffix in _FOREIGN_SUFFIXES and suffix not in known:
        if suffix in _TABLE_SUFFIXES and "text" in allowed:
            remedy += ", or write a table with wv.export()"
        warn(f"{name} will be in fastvec's own format, since save writes no {suffix}; {remedy}")
    return chosen


def check_output(
    path: PathName, allowed: Formats, inputs: Iterable[PathName], default: Format | None = None
) -> None:
    """Fail now, not after hours of work, if the file cannot be written or is one of the inputs."""
    output_format(path_name(path), allowed, default)
    check_writable(path, inputs)


def check_stream_output(path: PathName, inputs: Iterable[PathName]) -> None:
    """The same, for a file whose format does not depend on its name."""
    split_compression(path_name(path))
    check_writable(path, inputs)


@contextmanager
def open_output(name: str, compresses: bool = True, n_threads: int = 1) -> Iterator[IO[bytes]]:
    """Like `replacing`, but yield a stream, which compresses if the name asks for that.

    Only Zstandard uses several threads.
    """
    compression = split_compression(name)[1] if compresses else ""
    with replacing(name) as draft, open(draft, "wb") as stream:
        if not compression:
            yield stream
        elif compression == ".zst":
            zstd = zstd_module()
            helpers = zstd.CompressionParameter.nb_workers
            options = {helpers: min(n_threads, helpers.bounds()[1])} if n_threads > 1 else {}
            with (
                zstd.open(stream, "wb", options=options) as packed,
                io.BufferedWriter(packed) as buffer,
            ):
                packed.write(b"")  # or no content would leave no frame, which `zstd` refuses
                yield buffer
        else:
            from smart_open.compression import compression_wrapper

            with compression_wrapper(stream, "wb", compression) as compressed:
                yield compressed
