"""Groups of words, and the colour and marker of each."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

from fastvec._base.settings import is_several
from fastvec._base.types import Token
from fastvec.errors import SettingError
from fastvec.viz._canvas import caption

Groups: TypeAlias = Mapping[Any, Any] | Iterable[Hashable]

MAX_GROUPS = 30
# Okabe and Ito's hues, which stay apart in the common kinds of colour blindness, each with a shade
# that is dark enough for text. Each round of the colours shifts the markers by one.
_COLOURS = (
    ("#0072b2", "#005a8d"), ("#e69f00", "#8f6200"), ("#009e73", "#007555"), ("#cc79a7", "#a3467a"),
    ("#222222", "#222222"), ("#56b4e9", "#1f7bb0"), ("#d55e00", "#b34f00"),
)  # fmt: skip
_MARKERS = "os^DvPX"
_EXAMPLES = 2


class Look(NamedTuple):
    """How some of the dots are drawn, and what the legend calls them."""

    name: str
    rows: list[int]
    colour: str
    ink: str
    marker: str = "o"


def group_of_each(groups: Groups, keys: list[Token]) -> dict[Token, Hashable]:
    """From any form that `plot_words` takes. `keys` are the words that a plain list stands beside.

    Words whose group is None or NaN are left out.
    """
    if not is_several(groups) or hasattr(groups, "columns"):
        raise SettingError(
            "groups must be a dict of groups to lists of words, a dict or Series of words to "
            f"groups, or a list with a group for each word, not {type(groups).__name__}"
        )
    pairs: list[Any] = list(getattr(groups, "items", tuple)())
    if any(is_several(words) for _, words in pairs):
        pairs = [
            (w, group) for group, each in pairs for w in (each if is_several(each) else [each])
        ]
    elif not isinstance(groups, Mapping) and not _is_keyed(pairs, keys):
        if len(values := list(groups)) != len(keys):
            raise SettingError(
                f"there are {len(values):,} groups in a row, for {len(keys):,} words"
            )
        pairs = list(zip(keys, values, strict=True))
    found: dict[Token, Hashable] = {}
    for word, group in pairs:
        if not isinstance(group, Hashable):
            raise SettingError(f"the group of {word!r} must be one name or number, not {group!r}")
        if not _is_missing(group) and found.setdefault(word, group) != group:
            both = f"{found[word]!r} and {group!r}"
            raise SettingError(f"{word!r} is in the groups {both}, but a dot has one colour")
    return found


def _is_keyed(pairs: list[Any], keys: list[Token]) -> bool:
    """Whether a Series has words as its index, unlike a column beside a column of words."""
    index = [word for word, _ in pairs]
    if len(index) == len(keys) and keys == list(range(len(keys))):  # documents go by position
        if index != keys and set(index) == set(keys):
            raise SettingError(
                "the index of groups has the documents' numbers in another order; pass "
                "groups.tolist() to go by position, or groups.to_dict() to go by the index"
            )
        return False
    return any(isinstance(word, str) for word in index) or not set(index).isdisjoint(keys)


def _is_missing(group: object) -> bool:
    return group is None or (not isinstance(group, str) and str(group) in ("nan", "<NA>", "NaT"))


def looks_of(keys: list[Token], group_of: dict[Token, Hashable]) -> list[Look]:
    """One for each group that is drawn. Of too many, the largest get one and the rest share grey.

    Numbered groups come in their order and show their first words, since a number says nothing.
    """
    sizes = Counter(group_of[key] for key in keys if key in group_of)
    largest = {group for group, _ in sizes.most_common(MAX_GROUPS)}
    shown: list[Any] = [group for group in dict.fromkeys(group_of.values()) if group in largest]
    are_numbers = all(isinstance(group, Real) for group in shown)
    rows: dict[Hashable, list[int]] = {
        each: [] for each in (sorted(shown) if are_numbers else shown)
    }
    rest: list[int] = []
    for row, key in enumerate(keys):
        rows.get(group_of.get(key), rest).append(row)
    looks = []
    for at, (group, members) in enumerate(rows.items()):
        examples = [word for row in members[:_EXAMPLES] if isinstance(word := keys[row], str)]
        name = f"{group}: {', '.join(examples)}" if are_numbers and examples else group
        colour, ink = _COLOURS[at % len(_COLOURS)]
        marker = _MARKERS[(at + at // len(_COLOURS)) % len(_MARKERS)]
        looks.append(Look(caption(name), members, colour, ink, marker))
    if rest:
        n_left = len(sizes) - len(shown)
        name = f"others, with {n_left:,} more group(s)" if n_left else "no group"
        looks.append(Look(name, rest, "#c3c7cf", "#5d6675"))
    return looks
