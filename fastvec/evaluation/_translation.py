"""How often an alignment finds a word's translation."""

from dataclasses import dataclass

from fastvec._base.facade import inner
from fastvec.errors import SettingError, warn
from fastvec.evaluation._results import Interval, Result, coverage_of, share, share_interval
from fastvec.formats.delimited import Columns
from fastvec.vectors.alignment import Alignment, Pairs, as_word_pairs, pair_rows
from fastvec.vectors.matching import fold


@dataclass(frozen=True, kw_only=True)
class TranslationResult(Result):
    """How often an alignment finds a word's translation.

    Attributes:
        precision_at_1: The share of the words whose first answer is right. It is the main score.
        precision_at_5: The share of the words that have a right answer among their first five.
        interval_at_5: The 95% confidence interval of `precision_at_5`.
    """

    measure = "precision_at_1"

    precision_at_1: float
    precision_at_5: float
    interval_at_5: Interval


def translation(
    alignment: Alignment,
    pairs: Pairs,
    *,
    lookup: str = "csls",
    encoding: str = "utf-8",
    delimiter: str | None = None,
    columns: Columns = None,
) -> TranslationResult:
    """Score an alignment on a dictionary that it was not fitted to.

    Each source word is one item, and any of its translations is right. It counts as unknown if it
    has no vector, or if none of its translations has one.

    Args:
        alignment: What `align` returned.
        pairs: Pairs of a word and a translation, or a file with one pair on each line.
        lookup: How translations are ranked, as in `Alignment.translate`.
        encoding: The file's encoding.
        delimiter: The character between cells. By default it is found from the file.
        columns: The columns of the word and the translation, by name or by number from 0. By
            default they are found from the file.

    Returns:
        How often the first answer is right, and how often one of the first five is.

    Raises:
        SettingError: If `alignment` is not an `Alignment`.
        FormatError: If the file's layout is not clear.
    """
    if not isinstance(alignment, Alignment):
        raise SettingError("alignment must be what fastvec.align returns")
    table = as_word_pairs(pairs, encoding, delimiter, columns)
    wanted: dict[int, set[int]] = {}
    words: set[int | str] = set()
    rows = pair_rows(alignment.source, alignment.target, table.words)
    for (word, _), (source, target) in zip(table.words, rows, strict=True):
        words.add(source if source >= 0 else fold(word))
        if min(source, target) >= 0:
            wanted.setdefault(source, set()).add(target)
    if not wanted:
        warn("no pair of the dictionary has vectors on both sides")
    queries = alignment.source.vectors[list(wanted)]
    found = inner(alignment).best_rows(queries, 5, lookup)[0].tolist()
    answers = list(zip(wanted.values(), found, strict=True))
    at_1, at_5 = (sum(not right.isdisjoint(best[:n]) for right, best in answers) for n in (1, 5))
    return TranslationResult(
        precision_at_1=share(at_1, len(wanted)),
        precision_at_5=share(at_5, len(wanted)),
        interval=share_interval(at_1, len(wanted)),
        interval_at_5=share_interval(at_5, len(wanted)),
        **coverage_of(len(wanted), len(words), table.malformed),
    )
