import errno
import fcntl
import os
import resource
import stat
import subprocess
import sys

import numpy as np
import pytest
import safetensors.numpy

import fastvec
from fastvec import FormatError, KeyedVectors, load, load_vectors
from fastvec._base.facade import inner
from fastvec.formats import drafts, native, output
from fastvec.formats.signatures import is_pickle
from fastvec.vectors.keys import KeyIndex, NumberIndex


@pytest.fixture
def saved(wv, tmp_path):
    wv.save(tmp_path / "v.fv")
    return tmp_path / "v.fv"


def test_it_is_a_safetensors_file(wv, saved):
    np.testing.assert_array_equal(safetensors.numpy.load_file(saved)["vectors"], wv.vectors)


def test_no_length_of_its_header_makes_it_look_like_another_format(tmp_path):
    """A file starts with that length, and 640, 896, 1,152 and 1,408 are how pickles start."""
    KeyedVectors(["a", "b"], np.eye(2)).save(path := tmp_path / "v.fv")
    content = path.read_bytes()
    own = int.from_bytes(content[:8], "little")
    header, tensors = content[8 : 8 + own], content[8 + own :]
    assert own <= 896
    for length in [*range(own, 1500, 8), 2**16 + 640]:
        path.write_bytes(length.to_bytes(8, "little") + header.ljust(length) + tensors)
        for read in (load, load_vectors):
            assert read(path, mmap=False).index_to_key == ["a", "b"]
        assert not is_pickle(path.read_bytes())  # which is how gensim's adapter tells


@pytest.mark.parametrize("length", [0, 1, 9, 10, 11, 100, 101, 2345, 100_001])
def test_numbers_are_stored_as_a_list_of_them_is(length):
    found, expected = NumberIndex(length).tensors(), KeyIndex(list(range(length))).tensors()
    assert list(found) == list(expected)
    for name, tensor in expected.items():
        np.testing.assert_array_equal(found[name], tensor, strict=True)


def test_numbers_are_found_as_in_a_list_of_them():
    numbers, listed = NumberIndex(3), KeyIndex([0, 1, 2])
    for key in (0, 2, 3, -1, "1", np.uint8(1), 2**70):
        assert numbers.find(key) == listed.find(key)
    assert (numbers.keys, numbers.rows) == (listed.keys, listed.rows)


@pytest.mark.parametrize("keys", [[0, 1, 2], [0, 2, 1], [1, 2, 3], [0, "1", 2], [0, 1, 20]])
def test_keys_are_numbered_only_if_each_is_its_row(keys, tmp_path):
    (wv := KeyedVectors(keys, np.eye(3))).save(tmp_path / "v.fv")
    for each in (wv, load_vectors(tmp_path / "v.fv")):
        assert inner(each).keys.is_numbered() == (keys == [0, 1, 2])


def test_a_save_removes_a_killed_ones_draft_and_not_a_live_ones(wv, saved):
    code = (
        "import sys; from fastvec.formats.drafts import replacing\n"
        "with replacing(sys.argv[1]) as draft: print(draft, flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", code, saved], **pipes) as child:
        draft = child.stdout.readline().strip()
        wv.save(saved)
        assert os.path.exists(draft)
        child.kill()
    assert os.path.exists(draft)
    wv.save(saved)
    assert os.listdir(saved.parent) == [saved.name]


def test_a_save_starts_again_if_another_takes_its_folder_before_the_lock(wv, saved, monkeypatch):
    def flock_after_another_save(*arguments):
        monkeypatch.undo()
        wv.save(saved)
        fcntl.flock(*arguments)

    monkeypatch.setattr(fcntl, "flock", flock_after_another_save)
    with output.open_output(str(saved)) as stream:
        stream.write(b"last")
    assert saved.read_bytes() == b"last"
    assert os.listdir(saved.parent) == [saved.name]


def test_without_locks_saves_work_and_remove_no_other_draft(wv, saved, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(fcntl, "flock", refuse)
    with drafts.replacing(str(saved)) as draft:
        wv.save(saved)
        assert os.path.exists(draft)
    assert os.listdir(saved.parent) == [saved.name]


def test_any_key_is_found_without_a_dictionary(tmp_path):
    odd = ["", "red wine", "a\nb", "12", 12, -3, 2**70, "é", "\udcff", "\0"]
    keys = odd + [f"w{number}" for number in range(2000)]
    KeyedVectors(keys, np.arange(len(keys))[:, np.newaxis]).save(tmp_path / "v.fv")
    wv = load(tmp_path / "v.fv")
    assert [wv[key][0] for key in odd] == list(range(len(odd)))
    assert not any(key in wv for key in ("-3", 13, "zzz", "\ud800"))
    assert "rows" not in vars(inner(wv).keys)
    assert wv.index_to_key == keys and wv.counts is None
    assert all(wv[key][0] == row for row, key in enumerate(keys))


def test_a_strided_matrix_is_saved_rightly(tmp_path):
    strided = np.arange(12, dtype=np.float32).reshape(3, 4)[:, ::2]
    native.write_native(str(tmp_path / "v.fv"), native.NativeFile("test", {}, {"m": strided}))
    found = native.read_native(str(tmp_path / "v.fv"), verify=True).tensors["m"]
    np.testing.assert_array_equal(found, strided)


def test_edits_stay_in_memory_until_saved_over_the_same_file(wv, saved):
    edited = load(saved)
    edited.vectors[0] = 0
    np.testing.assert_array_equal(load(saved).vectors, wv.vectors)
    edited.save(saved)
    np.testing.assert_array_equal(load(saved, verify=True).vectors, edited.vectors)


def test_limit(wv, saved):
    assert load_vectors(saved, limit=2).counts.tolist() == [300, 299]


def test_a_file_cut_short(saved):
    saved.write_bytes(saved.read_bytes()[:-16])
    with pytest.raises(FormatError, match="cut short"):
        load(saved)


def test_verify_finds_a_changed_number(wv, saved):
    saved.write_bytes(saved.read_bytes().replace(wv.vectors[5].tobytes(), wv.vectors[6].tobytes()))
    with pytest.raises(FormatError, match="checksum of 'vectors'"):
        load(saved, verify=True)


def test_files_from_the_future_or_from_elsewhere(wv, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(native, "_FIRST_VERSION", 99)
        wv.save(tmp_path / "future.fv")
    safetensors.numpy.save_file({"weight": wv.vectors}, tmp_path / "other.fv")
    wv.save(tmp_path / "v.bin")
    for name, message in [
        ("future.fv", "upgrade"),
        ("other.fv", "not one that"),
        ("v.bin", "load_vectors"),
    ]:
        with pytest.raises(FormatError, match=message):
            load(tmp_path / name)


@pytest.mark.parametrize("name", ["v.fv", "v.bin", "v.vec.gz"])
def test_a_full_disk_leaves_the_old_file_whole(wv, name, write):
    path = write(b"old", name)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
    try:
        with pytest.raises(fastvec.FileError, match=name):
            wv.save(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (b"old", [path])


@pytest.mark.parametrize("name", ["v.fv", "v.bin"])
def test_an_interrupted_save_leaves_the_old_file_whole(wv, name, write, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    path = write(b"old", name)
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        wv.save(path)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (b"old", [path])


def test_modes_and_links_are_respected(wv, saved, write):
    assert saved.stat().st_mode == write("").stat().st_mode
    saved.chmod(0o640)
    link = saved.with_name("link.fv")
    link.symlink_to(saved)
    wv.save(link)
    assert link.is_symlink() and stat.S_IMODE(saved.stat().st_mode) == 0o640


def test_places_that_cannot_be_written(wv, tmp_path):
    with pytest.raises(FileNotFoundError, match="missing"):
        wv.save(tmp_path / "missing" / "v.fv")
    with pytest.raises(fastvec.FileError, match="folder"):
        wv.save(tmp_path)
    with pytest.raises(FormatError, match="not compressed"):
        wv.save(tmp_path / "v.fv.gz")
