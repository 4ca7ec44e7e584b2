import pytest

import fastvec
from tests.formats.fuzzing import TARGETS, cases, small


@pytest.mark.slow
@pytest.mark.parametrize("target", TARGETS)
def test_damaged_files_are_read_or_refused(target, tmp_path):
    results = list(cases(target, tmp_path, range(300)))
    assert {seed: repr(error) for seed, _, error in results if error} == {}
    assert any(was_read for _, was_read, _ in results)


@pytest.mark.parametrize(
    "damage", [(rb"\"utf-8\"", b"123456789"), (rb"_loss\": null", rb"_loss\": [{}]")]
)
def test_a_description_of_the_wrong_types_is_refused(damage, tmp_path):
    small(fastvec.FastText, bucket=9).save(path := tmp_path / "m.fv")
    path.write_bytes(path.read_bytes().replace(*damage))
    with pytest.raises(fastvec.FormatError, match=r"encoding|history"):
        fastvec.load(path)
