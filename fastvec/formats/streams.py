"""Opening files to read, whether plain, compressed, zipped or remote."""

import codecs
import importlib
import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import PurePosixPath
from typing import IO, Any, cast
from urllib.parse import urlsplit

from fastvec._base.types import PathName
from fastvec.errors import FastvecError, FileError, FormatError, MissingFileError, SettingError

STANDARD_INPUT = "-"
HUB = "hf://"  # starts the name of a model, which is a folder and no stream
TIMEOUT_SECONDS = 60  # that a server may stay silent
PEEK_BYTES = 1 << 16
WHOLE = 0, sys.maxsize
COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
PACKED_SUFFIXES = (*COMPRESSED_SUFFIXES, ".zip")  # an archive is only read
_SIGNATURES = {
    ".gz": rb"\x1f\x8b\x08",
    ".bz2": rb"BZh[1-9]1AY&SY",
    ".xz": rb"\xfd7zXZ",
    ".zst": rb"\x28\xb5\x2f\xfd",
    ".zip": rb"PK\x03\x04",
}
_DECOMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
_WEB = "http://", "https://"
_WORKBOOKS = (".xlsx", ".xls", ".ods")
_LITTER = re.compile(
    r"(?s)\..*|__MACOSX|desktop\.ini|Thumbs\.db"
    r"|_SUCCESS|_(common_)?metadata|_(committed|started)_(vacuum)?\d+"  # Spark, Dask, Databricks
)


def path_name(path: PathName) -> str:
    if not isinstance(path, str | os.PathLike):
        raise SettingError(f"expected a file's name, not {type(path).__name__}")
    return os.path.expanduser(path)


def is_url(name: str) -> bool:
    return "://" in name


def is_packed(name: str) -> bool:
    return name.lower().endswith(PACKED_SUFFIXES)


def is_mappable(name: str) -> bool:
    """Whether this is a file on a disk that is read as it lies."""
    return os.path.isfile(name) and not is_packed(name)


def can_be_read_twice(name: str) -> bool:
    return os.path.isfile(name) or (is_url(name) and not name.startswith(HUB))


def bare_name(name: str) -> str:
    """For looking at suffixes: in lower case, and without a URL's query."""
    return (name.partition("?")[0] if is_url(name) else name).lower()


def is_litter(name: str) -> bool:
    """Whether this is a hidden file or one that a desktop or Spark leaves beside the data."""
    return bool(_LITTER.fullmatch(name))


def file_error(action: str, name: str, error: BaseException) -> FileError:
    kind = MissingFileError if isinstance(error, FileNotFoundError) else FileError
    result = kind(f"cannot {action} {name}: {getattr(error, 'strerror', None) or error}")
    result.errno = getattr(error, "errno", None)
    return result


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (FastvecError, MemoryError):
        raise
    except Exception as error:  # each decompressor and transport has exceptions of its own
        raise file_error("read", name, error) from error


class _Input(io.RawIOBase):
    """Names the file in any failure to read it, and fills each read even from a pipe."""

    def __init__(self, stream: IO[bytes], name: str, limit: int) -> None:
        self._stream, self.name, self._left = cast(io.BufferedIOBase, stream), name, limit

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        with _reading(self.name):
            length = self._stream.readinto(memoryview(buffer)[: self._left])
        self._left -= length
        return length


@contextmanager
def open_input(name: str, span: tuple[int, int] = WHOLE) -> Iterator[io.BufferedReader]:
    """Open a file, URL or "-"; or a `span` of its bytes. `peek` shows the first 64 kB."""
    with ExitStack() as stack:
        with _reading(name):
            stream = _open(name, stack)
            if span[0]:
                stream.seek(span[0])
        raw = _Input(stream, name, span[1] - span[0])
        reader: io.BufferedReader = io.BufferedReader(raw, PEEK_BYTES)
        _refuse_packed(name, reader.peek())
        yield reader


def _refuse_packed(name: str, head: bytes) -> None:
    if head[257:265] in (b"ustar\x0000", b"ustar  \0"):
        raise FormatError(f"{name} is a tar archive; unpack it first")
    if bare_name(name).endswith(_WORKBOOKS) and head.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise FormatError(f"{name} is a spreadsheet's workbook; save the sheet as CSV (UTF-8)")
    for suffix, signature in _SIGNATURES.items():
        if re.match(signature, head):
            advice = f"unpack it or add {suffix}"
            raise FormatError(f"{name} is compressed, but its name does not say so; {advice}")


def _open(name: str, stack: ExitStack) -> IO[bytes]:
    if name == STANDARD_INPUT:
        return sys.stdin.buffer
    packing = _packing(name)
    opened: Any = _open_url(name) if is_url(name) else open(name, "rb")  # noqa: SIM115
    stream = stack.enter_context(opened)
    if not packing and name.lower().startswith(_WEB):
        packing = _packing(stream.response.url)  # where any redirects led
    if packing == ".zst" and not is_url(name) and not stream.peek(1):
        packing = ""  # Python's own writer leaves no bytes for no content
    if packing == ".zip":
        return _open_only_member(stream, name, stack)
    return cast(
        IO[bytes], stack.enter_context(_decompressed(stream, packing)) if packing else stream
    )


def _packing(name: str) -> str:
    """The suffix that says how a file is packed, if it has one."""
    path = urlsplit(name).path if name.lower().startswith(_WEB) else bare_name(name)
    return next((suffix for suffix in PACKED_SUFFIXES if path.lower().endswith(suffix)), "")


def _open_url(name: str) -> Any:
    import smart_open  # takes longer to import than NumPy, so files go without

    # The clients of cloud stores have time-outs of their own.
    options = {"timeout": TIMEOUT_SECONDS} if name.lower().startswith(("http", "ftp")) else {}
    compression = "disable" if _packing(name) else "infer_from_extension"
    return smart_open.open(name, "rb", compression=compression, transport_params=options)


def zstd_module() -> Any:
    package = "compression" if sys.version_info >= (3, 14) else "backports"
    return importlib.import_module(f"{package}.zstd")


def _decompressed(stream: IO[bytes], suffix: str) -> Any:
    if suffix != ".zst":
        return importlib.import_module(_DECOMPRESSORS[suffix]).open(stream)
    zstd = zstd_module()
    window = zstd.DecompressionParameter.window_log_max  # `zstd --long` passes the default
    return zstd.open(stream, options={window: window.bounds()[1]})


def _open_only_member(stream: IO[bytes], name: str, stack: ExitStack) -> IO[bytes]:
    import shutil
    import tempfile
    import zipfile

    # The index is at the end. A server may claim to send ranges and not do so, hence the trial.
    if is_url(name) and not zipfile.is_zipfile(stream):
        stream = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        with _open_url(name) as source:
            shutil.copyfileobj(source, stream)
    archive = stack.enter_context(zipfile.ZipFile(stream))
    files = [member.filename for member in archive.infolist() if not member.is_dir()]
    members = [file for file in files if not any(map(is_litter, PurePosixPath(file).parts))]
    if len(members) != 1:
        problem = f"{name} is an archive of {len(members)} files {members[:4]}, not of one"
        raise FormatError(f"{problem}; unpack it and name the file that you want")
    return stack.enter_context(archive.open(members[0]))


def check_codec(encoding: str, errors: str = "strict") -> str:
    """Return the encoding's canonical name."""
    try:
        "".encode(encoding)  # unlike `lookup`, refuses codecs that are not for text
        codecs.lookup_error(errors)
    except (LookupError, TypeError) as error:
        raise SettingError(f"bad encoding= or errors=: {error}") from None
    return codecs.lookup(encoding).name


@contextmanager
def decoding(name: str, encoding: str, kind: type[FastvecError]) -> Iterator[None]:
    """Turn a failure to decode a file into an error that says what to do."""
    try:
        yield
    except UnicodeError as error:
        raise kind(not_text_message(name, encoding, error)) from None


def not_text_message(where: str, encoding: str, error: UnicodeError) -> str:
    found = str(error)
    if isinstance(error, UnicodeDecodeError):
        found = f"found {error.object[max(0, error.start - 12) : error.end + 4]!r}"
    advice = "name its encoding with encoding= (--encoding), such as cp1252 or utf-16"
    return f"{where} is not {encoding} text ({found}); {advice}"


def read_lines(path: PathName, encoding: str, errors: str = "strict") -> list[str]:
    """Read a small text file."""
    name, encoding = path_name(path), check_codec(encoding)
    with open_input(name) as stream, decoding(name, encoding, FormatError):
        return io.TextIOWrapper(stream, encoding, errors).read().removeprefix("\ufeff").split("\n")
