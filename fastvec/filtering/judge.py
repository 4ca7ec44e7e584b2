"""Deciding which texts to keep."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from fastvec._base.types import Array, Longs, Mask
from fastvec.errors import SettingError
from fastvec.filtering.recipe import Recipe, Threshold
from fastvec.filtering.scorers import Scorer, load_model, scorer_for
from fastvec.models.classifier.spelling import LABEL_PREFIX
from fastvec.vectors.keys import KeyIndex


class Verdict(NamedTuple):
    kept: Longs  # places among the texts
    scores: dict[str, Array]  # of those, by field
    dropped: Counter[str]  # by the first rule that each failed


@dataclass(frozen=True)
class Rule:
    """A threshold on the highest of some fields. A missing score fails it."""

    threshold: Threshold
    fields: list[str]

    def passes(self, scores: dict[str, Array]) -> Mask:
        highest, limit = np.max([scores[each] for each in self.fields], 0), self.threshold.value
        return np.asarray(highest >= limit if self.threshold.side == "min" else highest <= limit)


class Judge:
    """Asks the models in turn. Each sees only the texts that have passed so far."""

    def __init__(self, recipe: Recipe, models: Sequence[Any], n_threads: int) -> None:
        named = zip(recipe.models, models, strict=True)
        scorers = [scorer_for(file, model, n_threads) for file, model in named]
        _refuse_shared_fields(scorers)
        self._stages: list[tuple[Scorer, list[Rule]]] = [(each, []) for each in scorers]
        for threshold in dict.fromkeys(recipe.thresholds):
            place, fields = _fields_named(threshold.score, scorers)
            _check_range(threshold, recipe.models[place].kind)
            for field in fields:
                scorers[place].add(field)
            self._stages[place][1].append(Rule(threshold, fields))
        _refuse_shared_fields(scorers)
        self.fields = {name: kind for each in scorers for name, kind in each.fields.items()}
        self.reasons = [str(rule.threshold) for _, rules in self._stages for rule in rules]

    @classmethod
    def loaded(cls, recipe: Recipe, n_threads: int) -> Self:
        return cls(recipe, list(map(load_model, recipe.models)), n_threads)

    def judge(self, texts: list[str]) -> Verdict:
        kept, dropped = np.arange(len(texts)), Counter[str]()
        scores: dict[str, Array] = {}
        for scorer, rules in self._stages:
            if len(kept) == 0:
                return Verdict(kept, {name: np.zeros(0, object) for name in self.fields}, dropped)
            scores |= scorer.score([texts[place] for place in kept.tolist()])
            for rule in rules:
                passes = rule.passes(scores)
                dropped[str(rule.threshold)] = len(kept) - int(passes.sum())
                kept, scores = kept[passes], {name: each[passes] for name, each in scores.items()}
        return Verdict(kept, scores, dropped)


def _refuse_shared_fields(scorers: list[Scorer]) -> None:
    for field, count in Counter(field for each in scorers for field in each.fields).items():
        if count > 1:
            raise SettingError(f"two models would write {field!r}; name each, as in NAME=FILE")


def _fields_named(score: str, scorers: list[Scorer]) -> tuple[int, list[str]]:
    """Which model gives a score, or several with commas between, and in which fields."""
    offers = [each.offers() for each in scorers]
    is_one = any(score in each for each in offers)
    found = [
        _field_named(name.strip(), offers) for name in ([score] if is_one else score.split(","))
    ]
    if len({place for place, _ in found}) > 1:
        raise SettingError(f"the scores in {score!r} are of several models; give each a threshold")
    return found[0][0], [field for _, field in found]


def _field_named(name: str, offers: list[dict[str, str]]) -> tuple[int, str]:
    bare = name.removeprefix(LABEL_PREFIX)
    found = [(place, each[bare]) for place, each in enumerate(offers) if bare in each]
    found = [each for each in found if each[1] == name] or found  # a field wins over a label
    if not found:
        names = dict.fromkeys(name for each in offers for name in each)
        some = dict.fromkeys(name for each in offers for name in [*each][:3] + [*each][-1:])
        listed = f"; the names include {', '.join(map(repr, some))}"
        hint = KeyIndex([*names]).did_you_mean(bare) or listed
        raise SettingError(f"no model has a label or a score called {name!r}{hint}")
    if len(found) > 1:
        choices = " or ".join(field for _, field in found)
        raise SettingError(f"several models have the label {name!r}; write {choices}")
    return found[0]


def _check_range(threshold: Threshold, kind: str) -> None:
    if kind == "classifier" and not 0 <= threshold.value <= 1:
        problem = f"{threshold.score} is a probability, from 0 to 1"
        raise SettingError(f"{problem}, so its threshold cannot be {threshold.value:g}")
