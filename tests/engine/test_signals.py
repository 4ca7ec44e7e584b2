"""A signal waits for a checkpoint, and the process gets its handlers back."""

import shutil
import signal
import subprocess
import sys

import pytest

import fastvec

PROGRAM = """
import multiprocessing, os, signal, sys, fastvec

signal.signal(signal.SIGHUP, signal.SIG_DFL)  # nohup may have started the tests

def callback(model, epoch):
    if epoch.epoch == 1:
        {}

model = fastvec.Word2Vec(vector_size=8, epochs=5, workers=1, sample=0)
model.fit(["a b c d"] * 50, checkpoint=sys.argv[1], callbacks=callback)
"""


def run(action, checkpoint, *prefix):
    command = [*prefix, sys.executable, "-c", PROGRAM.format(action), checkpoint]
    status = subprocess.run(command, check=False, timeout=60).returncode
    return status, len(fastvec.load(checkpoint).history)


def test_a_hang_up_saves_although_it_comes_twice(tmp_path):
    action = "signal.raise_signal(signal.SIGHUP); signal.raise_signal(signal.SIGHUP)"
    status, n_epochs = run(action, tmp_path / "run.fv")
    assert status == -signal.SIGHUP and n_epochs < 5


def test_a_containers_first_process_saves_and_exits(tmp_path):
    as_first = "unshare", "--user", "--map-root-user", "--pid", "--fork"
    if not shutil.which("unshare") or subprocess.run([*as_first, "true"], check=False).returncode:
        pytest.skip("needs a namespace for process ids")
    action = "assert os.getpid() == 1; signal.raise_signal(signal.SIGTERM)"
    status, n_epochs = run(action, tmp_path / "run.fv", *as_first)
    assert status == 128 + signal.SIGTERM and n_epochs < 5


def test_a_child_has_the_processs_own_handlers(tmp_path):
    action = """context = multiprocessing.get_context("fork")
        with context.Pool(3) as pool:
            assert pool.apply(signal.getsignal, [signal.SIGTERM]) == signal.SIG_DFL
        (child := context.Process(target=signal.pause, daemon=True)).start()
        child.terminate(), child.join()
        assert child.exitcode == -signal.SIGTERM"""
    assert run(action, tmp_path / "run.fv") == (0, 5)


@pytest.fixture
def own_handler():
    heard = []
    before = signal.signal(signal.SIGHUP, lambda *_: heard.append(True))
    yield heard
    signal.signal(signal.SIGHUP, before)


def test_a_program_that_survives_a_signal_gets_a_checkpoint_for_each(
    skipgram, topics, tmp_path, own_handler, caplog
):
    def send(_, epoch):
        if epoch.epoch in (1, 4):
            signal.raise_signal(signal.SIGHUP)

    model = skipgram(epochs=7).fit(topics, checkpoint=tmp_path / "run.fv", callbacks=send)
    assert len(model.history) == 7 and len(own_handler) == 2
    assert caplog.text.count("saved a checkpoint") == 2


def test_a_handler_that_is_set_during_a_run_stays(skipgram, topics, tmp_path):
    before = signal.getsignal(signal.SIGTERM)
    try:
        ignore = lambda *_: signal.signal(signal.SIGTERM, signal.SIG_IGN)  # noqa: E731
        skipgram().fit(topics, checkpoint=tmp_path / "run.fv", callbacks=ignore)
        assert signal.getsignal(signal.SIGTERM) == signal.SIG_IGN
    finally:
        signal.signal(signal.SIGTERM, before)
