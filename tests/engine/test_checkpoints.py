import copy
import errno
import multiprocessing
import os
import signal
import subprocess
import sys
import time
import warnings
from functools import partial

import numpy as np
import pytest

import fastvec
from fastvec import Doc2Vec, Word2Vec
from fastvec.cli import main
from fastvec.cli.support.flags import flag
from fastvec.engine import hogwild, rounds
from fastvec.engine.checkpoints import Checkpoints, checked_interval
from fastvec.formats.native import read_native
from fastvec.models.glove import task as glove_task
from tests.measures import answers

# Their epochs have many chunks here. Any other model may be cut between epochs too.
PAUSING = {"skipgram", "cbow", "fasttext", "doc2vec", "glove"}


class PowerCutError(Exception):
    pass


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.fv"


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(glove_task, "_CHUNK_PRODUCTS", 40)


def unrounded(model):
    """A loss is summed in another order after a pause."""
    seen = answers(model)
    return seen | {"losses": pytest.approx(seen["losses"])}


def cut_three_times(case, train, path, monkeypatch):
    """Die at the first checkpoint inside an epoch, three times over, and then finish."""
    save, claim = Checkpoints.save, hogwild._Turns.claim

    def save_and_die(checkpoints):
        save(checkpoints)
        if position_of(path)["turn"] or case.command not in PAUSING:
            raise PowerCutError

    with monkeypatch.context() as patch:
        patch.setattr(Checkpoints, "save", save_and_die)
        patch.setattr(hogwild, "_REFRESH_SECONDS", 0.001)
        patch.setattr(hogwild._Turns, "claim", lambda self, _: time.sleep(0.002) or claim(self, 1))
        for n_cuts in range(3):
            with pytest.raises(PowerCutError):
                train(checkpoint=path, checkpoint_every=0, resume=n_cuts > 0)
    return train(checkpoint=path, resume=True)


def position_of(path):
    file = read_native(str(path), verify=True)
    return file.description["checkpoint"]["position"]


@pytest.mark.having("checkpoint")
def test_a_run_that_is_cut_and_resumed_gives_the_same_bits(make, topics, path, monkeypatch):
    resumed = cut_three_times(make, lambda **run: make().fit(topics, **run), path, monkeypatch)
    assert answers(resumed) == unrounded(make().fit(topics))
    assert answers(fastvec.load(path, verify=True)) == answers(resumed)


@pytest.mark.having("checkpoint", "update")
def test_so_does_an_update_with_frozen_words(make, topics, path, monkeypatch):
    frozen = {"freeze": ["t0w0", "t1w1"]} if make.has("freeze") else {}
    old = make().fit(topics[:500])

    def train(**run):
        return copy.copy(old).update([*topics, ["new"] * 9], **frozen, **run)

    assert answers(cut_three_times(make, train, path, monkeypatch)) == unrounded(train())


@pytest.mark.slow
def test_so_do_repeatable_threads(skipgram, topics, path, monkeypatch):
    monkeypatch.setattr(rounds, "_TOKENS_A_ROW", 8)  # or only epochs would end with a full merge
    make = partial(skipgram, workers=3, deterministic=True)
    resumed = cut_three_times(skipgram, lambda **run: make().fit(topics, **run), path, monkeypatch)
    assert answers(resumed) == unrounded(make().fit(topics))


@pytest.mark.parametrize("stop", [lambda: True, lambda: 1 / 0])
def test_a_callback_that_stops_or_fails_leaves_a_checkpoint(skipgram, topics, path, stop):
    try:
        skipgram().fit(topics, checkpoint=path, callbacks=lambda *_: stop())
    except ZeroDivisionError:
        assert path.exists()
    assert len(fastvec.load(path).history) == 1
    resumed = skipgram().fit(topics, checkpoint=path, resume=True)
    assert answers(resumed) == answers(skipgram().fit(topics))


def test_checkpoints_by_epoch(skipgram, topics, path):
    saved = []
    skipgram(epochs=5).fit(
        topics,
        checkpoint=path,
        checkpoint_every="2 epochs",
        callbacks=lambda *_: saved.append(path.exists() and len(fastvec.load(path).history)),
    )
    assert saved == [False, 2, 2, 4, 5]


@pytest.mark.parametrize(
    ("every", "expected"),
    [(1.5, (1.5, np.inf)), ("90", (90, np.inf)), ("2 H", (7200, np.inf)), ("epoch", (np.inf, 1))],
)
def test_intervals(every, expected):
    assert checked_interval(every) == expected


def test_what_cannot_be_resumed_is_refused_and_the_checkpoint_is_kept(
    skipgram, topics, path, topic_lines
):
    skipgram().fit(topics, checkpoint=path, callbacks=lambda *_: True)
    before, resume = path.read_bytes(), {"checkpoint": path, "resume": True}
    with pytest.raises(fastvec.SettingError, match="another corpus"):
        skipgram().fit([*topic_lines[1:], topic_lines[0]], **resume)
    with pytest.raises(fastvec.SettingError, match="epochs=3, vector_size=20"):
        skipgram(epochs=4, vector_size=8).fit(topics, **resume)
    with pytest.raises(fastvec.FormatError, match="not a checkpoint of a doc2vec run"):
        Doc2Vec().fit(topics, **resume)
    with pytest.raises(fastvec.FileError, match="unfinished run"):
        skipgram().fit(topics, checkpoint=path)
    assert path.read_bytes() == before
    path.write_bytes(before[:-1] + b"\7")
    with pytest.raises(fastvec.FormatError, match="checksum"):
        skipgram().fit(topics, **resume)


def test_mistakes_are_found_before_any_reading(path, write):
    never_read = (1 / 0 for _ in "a")
    for options, error in [
        ({"checkpoint": path / "missing" / "run.fv"}, fastvec.FileError),
        ({"checkpoint": path.with_suffix(".vec")}, fastvec.FormatError),
        ({"checkpoint": path, "checkpoint_every": "soon"}, fastvec.SettingError),
        ({"resume": True}, fastvec.SettingError),
    ]:
        with pytest.raises(error):
            Word2Vec().fit(never_read, **options)
    with pytest.raises(fastvec.FileError, match="also an input"):
        Doc2Vec().fit(text := write("a b", "text"), checkpoint=text)


def test_resuming_before_there_is_a_checkpoint_starts_afresh(skipgram, topics, path):
    with pytest.warns(fastvec.FastvecWarning, match="afresh"):
        assert len(skipgram().fit(topics, checkpoint=path, resume=True).history) == 3


def wait_for_new(path, child):
    def stamp():
        return path.exists() and path.stat().st_mtime_ns

    before = stamp()
    while stamp() == before and child.is_alive():
        time.sleep(0.001)


@pytest.mark.slow
def test_twenty_sigkills_never_leave_an_unreadable_checkpoint(topic_lines, write, path, tmp_path):
    corpus, random = write("\n".join(topic_lines * 3)), np.random.default_rng(0)
    settings = {"workers": 1, "epochs": 100, "sample": 0, "vector_size": 20}
    train = ["train", "cbow", str(corpus), f"--output={tmp_path / 'out.fv'}", "--quiet", "--resume"]
    train += [f"--checkpoint={path}", *(f"{flag(name)}={n}" for name, n in settings.items())]
    processes = multiprocessing.get_context("forkserver")  # which imports once for all
    processes.set_forkserver_preload(["pytest", "fastvec.cli.train", "tqdm"])
    for _ in range(20):
        child = processes.Process(target=main, args=([*train, "--checkpoint-every=0"],))
        child.start()
        wait_for_new(path, child)
        time.sleep(random.uniform(0, 0.05))
        child.kill()
        child.join()
        assert len(fastvec.load(path, verify=True).wv) == 96
    subprocess.run([sys.executable, "-m", "fastvec", *train], check=True)
    unbroken = Word2Vec(architecture="cbow", **settings).fit(corpus)
    np.testing.assert_array_equal(fastvec.load(tmp_path / "out.fv").wv.vectors, unbroken.wv.vectors)
    assert sorted(os.listdir(tmp_path)) == ["file.txt", "out.fv", "run.fv"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_waits_for_a_checkpoint(skipgram, topics, path, number):
    """It comes between two epochs, from a callback, so that the test needs no clock."""

    def handler(*_):
        raise PowerCutError

    def send(_, epoch):
        if epoch.epoch == 1:
            signal.raise_signal(number)

    before = signal.signal(number, handler)
    try:
        with pytest.raises(PowerCutError):
            skipgram().fit(topics, checkpoint=path, callbacks=send)
        assert signal.getsignal(number) is handler
    finally:
        signal.signal(number, before)
    assert len(fastvec.load(path).history) in (1, 2)
    resumed = skipgram().fit(topics, checkpoint=path, resume=True)
    assert answers(resumed) == unrounded(skipgram().fit(topics))


@pytest.mark.parametrize("name", ["skipgram", "fasttext", "dm", "glove"])
def test_a_run_is_not_resumed_from_other_vectors_or_another_model(cases, name, topics, path):
    make, resume = partial(cases[name], epochs=2), {"checkpoint": path, "resume": True}
    one, other = make().fit(topics), make(seed=2).fit(topics)
    other.seed = one.seed
    make().fit(topics, vectors=one.wv, checkpoint=path)
    with pytest.raises(fastvec.SettingError, match="starting vectors"):
        make().fit(topics, vectors=other.wv, **resume)
    one.save(path.with_name("one.fv"))
    one.update(topics, checkpoint=path)
    with pytest.raises(fastvec.SettingError, match="model to update"):
        other.update(topics, **resume)
    assert answers(fastvec.load(path.with_name("one.fv")).update(topics, **resume)) == answers(one)


def test_a_checkpoint_does_not_overwrite_a_model(skipgram, topics, path):
    skipgram().fit(topics).save(path)
    before = path.read_bytes()
    with pytest.raises(fastvec.FileError, match="not a checkpoint, and would be overwritten"):
        fastvec.load(path).update(topics, checkpoint=path)
    assert path.read_bytes() == before


def test_nor_the_checkpoint_that_a_command_updates(skipgram, topics, path, cli, write):
    skipgram().fit(topics, checkpoint=path)
    before, output = path.read_bytes(), path.with_name("more.fv")
    status, _, err = cli("update", path, write("t0w0 t0w1"), "-o", output, "--checkpoint", path)
    assert status == 1 and "input" in err and path.read_bytes() == before


def test_a_signal_is_answered_at_once_and_does_not_hide_a_failed_checkpoint(caplog):
    def write():
        raise fastvec.FileError("the disk is full")

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt), Checkpoints((60, np.inf), write) as checkpoints:
            signal.raise_signal(signal.SIGINT)
            assert checkpoints.is_due() and checkpoints.is_due()
            checkpoints.save()
    finally:
        signal.signal(signal.SIGINT, before)
    assert caplog.messages == [
        "stopping at the next checkpoint; a second Ctrl-C does not wait for it",
        "no checkpoint was saved on stopping: the disk is full",
    ]


def test_the_bar_of_a_resumed_run_starts_where_that_stopped(
    skipgram, topics, path, capsys, monkeypatch
):
    skipgram().fit(topics, checkpoint=path, callbacks=lambda *_: True)
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    skipgram().fit(topics, checkpoint=path, resume=True)
    assert capsys.readouterr().err.lstrip().startswith("training  33%")


@pytest.mark.parametrize("content", ["word2vec", "pickle", "newer"])
@pytest.mark.parametrize("resume", [False, True])
def test_nor_a_strangers_file(skipgram, topics, write, content, resume):
    skipgram().fit(topics, checkpoint=(path := write("", "vectors.w2v")))
    newer = path.read_bytes().replace(b'"version":"1"', b'"version":"9"')
    before = {"word2vec": b"1 2\na 1 2\n", "pickle": b"\x80\x04N.", "newer": newer}[content]
    path.write_bytes(before)
    with pytest.raises(fastvec.FastvecError, match=r"vectors\.w2v"):
        skipgram().fit(topics, checkpoint=path, resume=resume)
    assert path.read_bytes() == before


def test_nor_the_vectors_that_the_run_starts_from(skipgram, topics, path):
    skipgram().fit(topics, checkpoint=path)
    with pytest.raises(fastvec.FileError, match="also an input"):
        skipgram().fit(topics, vectors=path, checkpoint=path)


@pytest.mark.parametrize("action", ["always", "error"])
def test_a_failed_checkpoint_is_reported_and_tried_again(
    skipgram, topics, path, monkeypatch, caplog, action
):
    def fail_once(*_):
        monkeypatch.undo()
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail_once)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter(action)
        model = skipgram().fit(topics, checkpoint=path, checkpoint_every="1 epoch")
    assert "No space left" in (caplog.text if action == "error" else str(caught[0].message))
    assert answers(fastvec.load(path)) == answers(model) == answers(skipgram().fit(topics))
