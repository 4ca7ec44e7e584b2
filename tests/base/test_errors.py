import fastvec
from fastvec import errors


def test_every_error_is_exported():
    defined = {name: each for name, each in vars(errors).items() if isinstance(each, type)}
    assert {name: getattr(fastvec, name, None) for name in defined} == defined
    assert "NotAModelError" in fastvec.__all__
