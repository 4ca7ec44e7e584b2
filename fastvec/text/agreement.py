"""Whether text that is cut already, as in a `Corpus`, can stand for text cut as a model's was.

Settings that differ are not enough to refuse it: text that has no capitals is the same with or
without `lowercase`. So the words are searched for one that shows the difference.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NoReturn, Protocol, TypeAlias
from weakref import WeakKeyDictionary

from fastvec._base.types import Token
from fastvec.errors import SettingError, warn
from fastvec.text.patterns import Pattern
from fastvec.text.phrase_table import Pass
from fastvec.text.rewriting import rewritten
from fastvec.text.settings import TextSettings
from fastvec.text.stream import Stream
from fastvec.text.subwords import SubwordRule
from fastvec.text.tokenizers import Custom

_WORDS_TRIED = 200  # of the most frequent, where trying them all would be slow
_SCANS_KEPT = 4


class Known(Protocol):
    """A model's words, which never change."""

    def __len__(self) -> int: ...
    def key(self, row: int) -> Token: ...
    def find(self, key: Token) -> int | None: ...


# Words and their parts, by the first part; under None, those that any corpus may have lost.
_Losses: TypeAlias = dict[Token | None, list[tuple[Token, Sequence[Token]]]]
_scans: WeakKeyDictionary[Known, dict[object, _Losses]] = WeakKeyDictionary()


def fully_cut(stream: Stream, own: TextSettings, drops: bool) -> Stream:
    """Refuse a corpus that the model's `own` settings would cut further.

    But its words are respelt by a corrected rule, and with `drops` it loses those that they drop.
    """
    words, given = stream.vocabulary.words, stream.text_settings
    changes: dict[Token, Sequence[Token]] = {}
    if not given.splits_like(own):
        _check_subwords(given, own)
        corrected = _by_rule_of(own, given)
        for word, parts in _changed(words, given, own):
            respelt = corrected.normalized(word)
            is_respelt = respelt != word and list(parts) == [respelt]
            if not is_respelt and (parts or not drops):
                fate = f"makes {' '.join(map(repr, parts)):.60} of" if parts else "drops"
                _refuse(given, own, f"the model {fate} its word {word!r:.60}")
            changes[word] = parts
        _warn_of_custom(words[:_WORDS_TRIED], given, own)
        if not set(own.clean) <= set(given.clean):  # no word can show it: <br> may now be br
            warn(_mismatch(given, own, "it may still hold what the model cleans away"))
    if any(a != b for a, b in zip(given.phrases.passes, own.phrases.passes, strict=False)):
        _refuse(given, own, "it has other phrases joined")
    if not changes:
        return stream
    return rewritten(stream, changes, corrected if any(changes.values()) else given)


def spelt_as_known(stream: Stream, own: TextSettings, known: Known) -> Stream:
    """Undo a correction to the model's rule in words that the model knows by one spelling only."""
    given = stream.text_settings
    if (corrected := but_for_corrections(own, given)).splits_like(own):
        return stream
    losses = _losses(known, own, corrected)
    changes: dict[Token, Sequence[Token]] = {
        word: [losses[word][0][0]]
        for word in stream.vocabulary.words
        if len(losses.get(word, ())) == 1 and known.find(word) is None
    }
    return rewritten(stream, changes, given) if changes else stream


def but_for_corrections(own: TextSettings, given: TextSettings) -> TextSettings:
    """The model's settings with the corpus's version of the rule, where that can change a word."""
    return _by_rule_of(given, own) if own.lowercase and given.lowercase else own


def check_no_extra_phrases(
    words: Sequence[Token], given: TextSettings, own: TextSettings, known: Known
) -> None:
    """Refuse a corpus that has joined words which the model knows only apart."""
    phrases = set(_phrases(given.phrases.passes[len(own.phrases.passes) :]))
    example = next((word for word in words if word in phrases), None) if phrases else None
    # A model that knows some of them was trained on text in which they were joined already.
    if example is not None and all(known.find(each) is None for each in phrases):
        _refuse(given, own, f"it has phrases that the model lacks, such as {example!r:.60}")


def warn_of_other_types(words: Sequence[Token], known: Known) -> None:
    """A data frame's 17 is a file's "17", and an update would add it as another word."""
    for word in words[:_WORDS_TRIED]:
        is_digits = isinstance(word, str) and word.isdecimal() and len(word) < 20
        twin = int(word) if is_digits else str(word)
        if known.find(word) is None and known.find(twin) is not None:
            warn(
                f"the corpus has {word!r} and the model {twin!r}, which are different keys; a file "
                "of text gives strings, so make them strings in a data frame too"
            )
            return


def check_nothing_lost(
    words: Sequence[Token], given: TextSettings, own: TextSettings, known: Known, is_strict: bool
) -> None:
    """Warn of a corpus whose settings may have cut or dropped words that the model knows.

    Its text may never have held them, so only a model that `is_strict` refuses it.
    """
    if given.splits_like(own):
        return
    losses, present = _losses(known, own, given), set(words)
    suspects = (each for first in (None, *words) for each in losses.get(first, ()))
    lost = (word for word, parts in suspects if _is_letter(word) or present.issuperset(parts))
    if (word := next(lost, None)) is not None:
        evidence = f"it cannot hold the model's word {word!r:.60}"
        if is_strict and not _by_rule_of(given, own).splits_like(given):
            _refuse(given, own, evidence)
        warn(_mismatch(given, own, evidence))


def _losses(known: Known, own: TextSettings, given: TextSettings) -> _Losses:
    """Kept, since a program may pass many small corpora that are cut alike."""
    asked = own.word_rules, given.word_rules
    if asked in (kept := _scans.get(known, {})):
        return kept[asked]
    losses: _Losses = {}
    for word, parts in _changed(map(known.key, range(len(known))), own, given):
        first = parts[0] if parts and not _is_letter(word) else None
        losses.setdefault(first, []).append((word, parts))
    _scans[known] = (kept if len(kept) < _SCANS_KEPT else {}) | {asked: losses}
    return losses


def _is_letter(word: Token) -> bool:
    """A model of characters has "A" for a corpus that has it only inside words."""
    return len(str(word)) == 1


def _by_rule_of(other: TextSettings, settings: TextSettings) -> TextSettings:
    """The settings with the other's version of their tokenizer, if it has the same one."""
    if other.tokenizer.name != settings.tokenizer.name:
        return settings
    settings = replace(settings, tokenizer=other.tokenizer)
    return replace(settings, stopwords=frozenset(map(settings.normalized, settings.stopwords)))


def _changed(
    words: Iterable[Token], before: TextSettings, after: TextSettings
) -> Iterator[tuple[Token, Sequence[Token]]]:
    """Each word that other settings would not leave as it is, and what they would make of it."""
    first, second = before.tokenizer, after.tokenizer
    splits = first.takes_pieces and second.takes_pieces and first.name != second.name
    if after.stem and after.stem == before.stem:  # the words are stems already
        lacking = after.stopwords - before.stopwords
        after = replace(after.for_stems, stopwords=lacking)
    for word in words:
        is_split = splits and isinstance(word, str)
        parts = after.split_piece(str(word)) if is_split else after.keep_token(word)
        if len(parts) != 1 or parts[0] != word:
            yield word, parts


def _check_subwords(given: TextSettings, own: TextSettings) -> None:
    """No word can show this difference, since a piece is cut from the text round it."""
    is_alike = (given.tokenizer.name, given.lowercase) == (own.tokenizer.name, own.lowercase)
    is_comparable = isinstance(own.tokenizer, SubwordRule) and given.tokenizer.name != Custom.name
    if is_comparable and not is_alike:
        _refuse(given, own, "it does not hold the model's subwords")


def _warn_of_custom(words: Iterable[Token], given: TextSettings, own: TextSettings) -> None:
    """Not an error, since a tokenizer such as a stemmer may change even its own tokens."""
    rule = own.tokenizer
    if isinstance(rule, Custom) and rule.splitter and not isinstance(given.tokenizer, Custom):
        for word in words:
            if isinstance(word, str) and list(map(own.normalized, rule.splitter(word))) != [word]:
                warn(
                    f"the model's own tokenizer would change the corpus's word {word!r:.60}; "
                    "unless these are its tokens, pass the text itself, or give Corpus tokenizer="
                )
                return


def _phrases(passes: list[Pass]) -> Iterator[Token]:
    return (each for pairs in passes for rest in pairs.values() for each in rest.values())


def _refuse(given: TextSettings, own: TextSettings, evidence: str) -> NoReturn:
    raise SettingError(_mismatch(given, own, evidence))


def _as_arguments(settings: TextSettings) -> dict[str, object]:
    described, rule = settings.describe(), settings.tokenizer.rule
    has_pattern = rule.startswith(Pattern.prefix)
    return {
        "tokenizer": "whitespace" if has_pattern else rule,
        "token_pattern": rule.removeprefix(Pattern.prefix) if has_pattern else None,
    } | {name: described.get(name) for name in ("lowercase", "stopwords", "clean", "stem")}


def _mismatch(given: TextSettings, own: TextSettings, evidence: str) -> str:
    theirs, ours = map(_as_arguments, (given, own))
    needed = {name: f"{name}={value!r}" for name, value in ours.items() if value != theirs[name]}
    shown = [each if len(each) < 60 else f"the model's {name}" for name, each in needed.items()]
    if given.frequent.words != own.frequent.words:
        shown.append("the model's frequent words as stopwords, in place of max_df")
    if isinstance(own.tokenizer, SubwordRule):
        shown = ["the model's SubwordTokenizer" if "tokenizer=" in each else each for each in shown]
    if given.phrases and given.phrases.passes != own.phrases.passes:
        shown.append("no phrases but the model's")
    return (
        f"the corpus was not cut as the model's text was: {evidence}; "
        f"pass the text itself, or make the corpus with {', '.join(shown)}"
    )
