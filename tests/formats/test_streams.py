"""Compressed files, and URLs on a server that the tests start."""

import bz2
import gzip
import io
import lzma
import socket
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import fastvec
from fastvec import datasets
from fastvec.formats import streams

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

VECTORS = b"2 2\ntea 1 2\njam 3 4\n"


def zipped(content):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("v.vec", content)
    return file.getvalue()


PACKERS = {
    "gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": zstd.compress,
    "zip": zipped,
}  # fmt: skip


def check(name):
    wv = fastvec.load_vectors(name)
    assert (list(wv), wv.vectors.tolist()) == (["tea", "jam"], [[1, 2], [3, 4]])


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such names")
@pytest.mark.parametrize("suffix", PACKERS)
@pytest.mark.parametrize("stem", ["run-12:30", "http:a?b#c"])
def test_a_file_s_name_is_never_taken_for_a_url(stem, suffix, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    check(write(PACKERS[suffix](VECTORS), f"{stem}.vec.{suffix}").name)


def test_zstd_s_longest_window(write):
    """RFC 8878: a frame with a window of 2^(10 + 21) bytes, and one raw block."""
    block = (len(VECTORS) << 3 | 1).to_bytes(3, "little") + VECTORS
    check(write(b"\x28\xb5\x2f\xfd\0" + bytes([21 << 3]) + block, "v.vec.zst"))


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_compressed_text_that_is_cut_short_is_refused(suffix, write):
    whole = PACKERS[suffix](b"".join(b"w%d\n" % number for number in range(50_000)))
    with pytest.raises(fastvec.FileError, match="cannot read"):
        fastvec.Corpus(write(whole[:-20], f"text.{suffix}"))


@pytest.fixture
def site():
    """Its address, and its pages: bytes, a path to redirect to, or None to stall in the body."""
    pages, is_over = {}, threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            page = pages.get(self.path)
            self.send_response(302 if isinstance(page, str) else 200)
            if isinstance(page, str):
                self.send_header("Location", page)
                page = b""
            self.send_header("Content-Length", 99 if page is None else len(page))
            self.end_headers()
            if page is None:
                is_over.wait(20)
            else:
                self.wfile.write(page)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}", pages
        is_over.set()
        server.shutdown()


@pytest.mark.parametrize("suffix", PACKERS)
@pytest.mark.parametrize(
    ("asked", "served"), [("/latest", "/v.{}?key=1"), ("/v.{}", "/blob"), ("/v.{}", "/w.{}")]
)
def test_either_end_of_a_redirect_may_name_the_compression(asked, served, suffix, site):
    (address, pages), asked, served = site, asked.format(suffix), served.format(suffix)
    pages |= {asked: served, served: PACKERS[suffix](VECTORS)}
    check(address + asked)


@pytest.fixture
def impatient(monkeypatch):
    for module in streams, datasets:
        monkeypatch.setattr(module, "TIMEOUT_SECONDS", 0.2, raising=False)


@pytest.mark.parametrize("name", ["v.vec", "v.vec.gz", "v.zip"])
def test_a_download_that_stalls_times_out(name, site, impatient):
    with pytest.raises(fastvec.FileError, match=f"{name}.*timed out"):
        fastvec.load_vectors(f"{site[0]}/{name}")


def test_a_data_set_that_stalls_times_out(site, impatient, tmp_path, monkeypatch):
    monkeypatch.setattr(datasets, "_HOST", site[0])
    with pytest.raises(fastvec.FileError, match="timed out"):
        datasets.fetch("men", tmp_path)


@pytest.mark.parametrize("scheme", ["http", "ftp"])
def test_a_server_that_never_answers_times_out(scheme, impatient):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"{scheme}://user@127.0.0.1:{silent.getsockname()[1]}/text.txt"
        with pytest.raises(fastvec.FileError, match="timed out"):
            fastvec.Corpus(url)
