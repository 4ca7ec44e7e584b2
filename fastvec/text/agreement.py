"""Whether text that is cut already, as in a `Corpus`, can stand for text cut as a model's was.

Settings that differ are not enough to refuse it: text that has no capitals is the same with or
without `lowercase`. So the words are searched for one that shows the difference.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NoReturn

from fastvec._base.types import Token
from fastvec.errors import SettingError, warn
from fastvec.text.phrase_table import Pass
from fastvec.text.settings import TextSettings
from fastvec.text.tokenizers import Custom

_WORDS_TRIED = 200  # with the user's own tokenizer, which may be slow


def check_fully_cut(words: Sequence[Token], given: TextSettings, own: TextSettings) -> None:
    """Refuse a corpus, with these words, that the model's `own` settings would cut further."""
    if not given.splits_like(own):
        for word, parts in _changed(words, given, own):
            fate = f"makes {' '.join(map(repr, parts)):.60} of" if parts else "drops"
            _refuse(given, own, f"the model {fate} its word {word!r:.60}")
        _warn_of_custom(words[:_WORDS_TRIED], given, own)
    if any(a != b for a, b in zip(given.phrases.passes, own.phrases.passes, strict=False)):
        _refuse(given, own, "it has other phrases joined")


def check_nothing_lost(
    words: Sequence[Token], given: TextSettings, own: TextSettings, known: Iterable[Token]
) -> None:
    """Refuse a corpus whose settings have cut, dropped or joined words that the model knows."""
    phrases = set(_phrases(given.phrases.passes[len(own.phrases.passes) :]))
    if given.splits_like(own) and not phrases:
        return
    present, known = set(words), list(known)
    if not given.splits_like(own):
        for word, parts in _changed(known, own, given):
            # A model of characters has "A" for a corpus that has it only inside words.
            if present.issuperset(parts) or len(str(word)) == 1:
                _refuse(given, own, f"it cannot hold the model's word {word!r:.60}")
    # A model that knows some of them was trained on text in which they were joined already.
    if not present.isdisjoint(phrases) and phrases.isdisjoint(known):
        example = next(word for word in words if word in phrases)
        _refuse(given, own, f"it has phrases that the model lacks, such as {example!r:.60}")


def _changed(
    words: Iterable[Token], before: TextSettings, after: TextSettings
) -> Iterator[tuple[Token, Sequence[Token]]]:
    """Each word that other settings would not leave as it is, and what they would make of it."""
    first, second = before.tokenizer, after.tokenizer
    splits = first.takes_pieces and second.takes_pieces and first.name != second.name
    for word in words:
        is_split = splits and isinstance(word, str)
        parts = after.split_piece(str(word)) if is_split else after.keep_token(word)
        if len(parts) != 1 or parts[0] != word:
            yield word, parts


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
    theirs, ours = (each.describe() | {"tokenizer": each.tokenizer.rule} for each in (given, own))
    needed = [f"{name}={value!r}" for name, value in ours.items() if value != theirs[name]]
    shown = [each if len(each) < 60 else "the model's stopwords" for each in needed]
    if given.phrases and given.phrases.passes != own.phrases.passes:
        shown.append("no phrases but the model's")
    raise SettingError(
        f"the corpus was not cut as the model's text was: {evidence}; "
        f"pass the text itself, or make the corpus with {', '.join(shown)}"
    )
