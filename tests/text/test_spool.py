"""Streams that outgrow memory, and full disks."""

import errno
import os
import tempfile

import numpy as np
import pytest

import fastvec
from fastvec import Corpus, CountMatrix, NGramLM, _text
from fastvec.text.settings import TextSettings
from fastvec.text.spool import NO_BUDGET
from fastvec.text.stream import StreamWriter


def test_a_stream_counts_and_cuts_past_two_to_the_32():
    with StreamWriter(TextSettings(), NO_BUDGET) as writer:
        writer.n_tokens = 2**32
        writer.append(np.zeros(3, np.uint32), np.array([1, 3]))
        assert writer._spool.arrays()[1].tolist() == [0, 2**32 + 1, 2**32 + 3]
    totals = np.array([2**32 - 1], np.int64)
    _text.count_ids(np.zeros(2, np.uint32), totals, np.zeros(1, np.uint32), 1)
    assert totals.tolist() == [2**32 + 1]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("stage", [lambda corpus: None, CountMatrix.cooccurrence, NGramLM().fit])
def test_a_full_disk_is_a_clear_error(topic_lines, stage, monkeypatch):
    corpus = Corpus(topic_lines, memory=0)
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda dir: open("/dev/full", "r+b"))  # noqa: SIM115
    with pytest.raises(fastvec.FileError, match=r"temp_dir.*No space left") as error:
        stage(corpus)
        Corpus(topic_lines, memory=0)
    assert error.value.errno == errno.ENOSPC


@pytest.mark.parametrize("failure", [KeyboardInterrupt, ZeroDivisionError])
def test_temporary_files_never_have_names(cases, topic_lines, tmp_path, failure):
    def lines():
        yield from topic_lines * 20
        assert os.listdir(tmp_path) == []
        raise failure

    with pytest.raises(failure):
        cases["glove"]().fit(Corpus(lines(), memory=0, temp_dir=tmp_path))
    assert os.listdir(tmp_path) == []
