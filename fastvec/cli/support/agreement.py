"""What `align --also` and `average` print: how closely some aligned spaces agree."""

from fastvec._base.frames import Columns
from fastvec.cli.support.printing import print_records, records_of
from fastvec.vectors.alignment import agreement, shared_keys
from fastvec.vectors.keyed_vectors import KeyedVectors


def print_agreement(names: list[str], spaces: list[KeyedVectors], as_json: bool) -> None:
    """For each aligned space, the mean cosine of a shared word with itself in the others."""
    columns: Columns = {"file": names, "words": list(map(len, spaces))}
    if len(spaces) > 1:
        words = shared_keys(spaces)
        cosines = agreement(spaces, words).mean(axis=1)
        columns = {**columns, "shared": [len(words)] * len(names), "cosine": cosines}
    print_records(records_of(columns), as_json)
