"""Vectors by name, from a server on the loopback."""

import gzip
import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import fastvec
from fastvec import datasets, load_vectors
from tests.static_models import TOKENS, pipeline, write_json

NAME, COMMIT = "glove-twitter-25", "c0" * 20
PACKED = gzip.compress(b"2 2\nking 1 2\nqueen 3 4\n")


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(path := self.path.partition("?")[0])
        content = self.server.files.get(path)
        self.send_response(404 if content is None else 200)
        self.send_header("Content-Length", str(len(content := content or b"")))
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        self.wfile.write(content * (self.command == "GET"))

    def do_HEAD(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.files, server.asked = {f"/{NAME}/{NAME}.gz": PACKED}, []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setattr(datasets, "_VECTORS_HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setitem(datasets._VECTORS, NAME, hashlib.md5(PACKED).hexdigest())
        monkeypatch.setenv("HF_ENDPOINT", datasets._VECTORS_HOST)
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setenv("FASTVEC_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.chdir(tmp_path)
        yield server
        server.shutdown()


def test_word_vectors_are_downloaded_once(server, cli):
    assert load_vectors(NAME)["queen"].tolist() == [3, 4]
    assert "queen" in cli("similar", NAME, "king")[1]
    assert cli("convert", NAME, "glove.fv")[0] == 0
    assert len(server.asked) == 1


def test_a_wrong_checksum_keeps_nothing(server, tmp_path):
    server.files[f"/{NAME}/{NAME}.gz"] = gzip.compress(b"1 2\nking 1 2\n")
    with pytest.raises(fastvec.FileError, match="MD5"):
        load_vectors(NAME)
    assert list((tmp_path / "cache").iterdir()) == []


def test_a_path_never_starts_a_download(server, write):
    for path in "models/potion", f"./{NAME}", Path(NAME), NAME[:-1]:
        with pytest.raises(FileNotFoundError, match="cannot read"):
            load_vectors(path)
    write("1 2\nown 1 2\n", NAME)
    assert list(load_vectors(NAME)) == ["own"]
    assert server.asked == []


def test_a_hub_name_needs_an_owner():
    with pytest.raises(fastvec.SettingError, match="hf://owner/name"):
        load_vectors("hf://potion")


def publish(server, folder):
    paths = filter(Path.is_file, folder.rglob("*"))
    files = {each.relative_to(folder).as_posix(): each.read_bytes() for each in paths}
    facts = {"id": "a/b", "sha": COMMIT, "siblings": [{"rfilename": each} for each in files]}
    tree = [{"type": "file", "path": k, "size": len(v), "oid": "0"} for k, v in files.items()]
    for revision in "main", COMMIT:
        server.files[f"/api/models/a/b/revision/{revision}"] = json.dumps(facts).encode()
        server.files[f"/api/models/a/b/tree/{revision}"] = json.dumps(tree).encode()
    server.files |= {f"/a/b/resolve/{COMMIT}/{name}": each for name, each in files.items()}


def info(name, **variables):
    """In a process of its own, since the Hub's client reads its settings when it is imported."""
    command = [sys.executable, "-m", "fastvec", "info", name, "--json"]
    own = {"PYTHONPATH": str(Path(fastvec.__file__).parent.parent), "HF_HUB_OFFLINE": "0"}
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | own | variables)


@pytest.mark.slow
def test_a_hub_model_brings_only_what_is_read_and_then_opens_offline(server, tmp_path):
    pytest.importorskip("huggingface_hub")
    folder = pipeline(tmp_path / "model", "Normalize", inside="0_StaticEmbedding")
    (folder / "pytorch_model.bin").write_bytes(b"large")
    publish(server, folder)
    for offline in "01":
        done = info("hf://a/b", HF_HUB_OFFLINE=offline)
        assert done.returncode == 0, done.stderr
        assert json.loads(done.stdout)["first_keys"] == TOKENS[:8]
    assert not any("pytorch" in each for each in server.asked)


@pytest.mark.slow
def test_a_transformer_is_refused_before_its_weights_come(server, tmp_path):
    pytest.importorskip("huggingface_hub")
    write_json(tmp_path / "model/config.json", {"model_type": "bert"})
    write_json(tmp_path / "model/model.safetensors", "large")
    publish(server, tmp_path / "model")
    assert "hf://a/b is a transformer" in info("hf://a/b").stderr
    assert not any("safetensors" in each for each in server.asked)
    assert "cannot download hf://a/c" in info("hf://a/c").stderr
