"""The built-in tokenisers, by the names that `tokenizer=` and files give them."""

from typing import Any, cast

from fastvec._base.settings import OneOf
from fastvec.text.prose import Prose
from fastvec.text.tokenizers import Custom, FirstWords, Tokenizer, Whitespace, Words

TOKENIZERS: dict[str, Tokenizer] = {
    each.rule: each for each in (Whitespace(), Words(), Prose(), FirstWords())
}
FIRST_RULES = {FirstWords.name: FirstWords.rule}  # for what was saved with a name alone


def as_tokenizer(given: Any) -> Tokenizer:
    if callable(given):
        return Custom(given)
    if Tokenizer in type(given).__mro__:
        return cast(Tokenizer, given)
    return TOKENIZERS[OneOf(tuple(TOKENIZERS))("tokenizer", given)]
