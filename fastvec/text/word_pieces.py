"""Which subword tokenisers may be given a word at a time, and which cut as BERT's does."""

import json
import re
from dataclasses import dataclass
from typing import Any, Self

from fastvec.formats.static_models import unknown_token
from fastvec.text.subwords import SubwordRule

# The steps of a tokenizer.json that never look past white space, and those that split at all of it.
_LOCAL_NORMALIZERS = {"BertNormalizer", "Lowercase", "StripAccents", "NFC", "NFD", "NFKC", "NFKD"}
_SPLITTERS = {"BertPreTokenizer", "Whitespace", "WhitespaceSplit"}


def wordwise_definition(rule: SubwordRule) -> Any:
    """Its tokenizer.json, if a text's tokens are surely those of its words and no word can fail."""
    rule.split("", lowercase=False)  # so the definition is sound
    if not rule.definition.lstrip().startswith(b"{"):
        return None
    parts = json.loads(rule.definition)
    normalizer = parts.get("normalizer") or {"normalizers": []}
    steps = {each.get("type") for each in normalizer.get("normalizers", [normalizer])}
    is_wordwise = (
        steps <= _LOCAL_NORMALIZERS
        and (parts.get("pre_tokenizer") or {}).get("type") in _SPLITTERS
        and not any(re.search(r"\s", token) for token in _added_tokens(parts))
        and parts["model"].get("type") in ("WordPiece", "WordLevel")
        and unknown_token(parts) in parts["model"]["vocab"]
    )
    return parts if is_wordwise else None


def _added_tokens(parts: Any) -> list[str]:
    return [each["content"] for each in parts.get("added_tokens", [])]


@dataclass(frozen=True)
class BertRule:
    """What the native `WordPieces` needs to know."""

    tokens: list[str]
    unknown: str
    prefix: str  # of a token that goes on with a word
    longest_word: int
    lowercase: bool
    openers: str  # the first characters of added tokens, such as [CLS]

    @classmethod
    def of(cls, parts: Any) -> Self | None:
        """From a `wordwise_definition`."""
        steps = [parts.get(each) or {} for each in ("normalizer", "pre_tokenizer", "model")]
        kinds, added = [each.get("type") for each in steps], _added_tokens(parts)
        is_bert = kinds == ["BertNormalizer", "BertPreTokenizer", "WordPiece"]
        normalizer, _, model = steps
        prefix, longest = map(model.get, ["continuing_subword_prefix", "max_input_chars_per_word"])
        if not is_bert or prefix is None or longest is None or "lowercase" not in normalizer:
            return None  # the library has defaults of its own
        if not re.fullmatch("[!-~]*", "".join(added) + prefix):
            return None
        openers = "".join({token[:1] for token in added})
        return cls(
            list(model["vocab"]),
            model["unk_token"],
            prefix,
            longest,
            normalizer["lowercase"],
            openers + openers.swapcase(),
        )
