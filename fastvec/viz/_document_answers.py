"""What the explorer's page asks of a model of documents."""

import threading
import warnings
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from fastvec._base.facade import inner
from fastvec._base.types import Token
from fastvec.errors import FastvecWarning, SettingError
from fastvec.models.base import learned_by
from fastvec.text.tokenizers import printable
from fastvec.vectors.keys import KeyIndex
from fastvec.viz._answers import Answer, row_number
from fastvec.viz._texts import LONGEST, Highlighter, excerpt, marked, texts_by_key
from fastvec.viz._topics import topic_sizes

_FOUND = 20
_RELATED = 10
_TOPIC_WORDS = 20
_NAMING_WORDS = 5
_MAIN_TOPICS = 5


class DocumentAnswers:
    """For any model with `search(text, topn)`. The page names a document by its row."""

    def __init__(self, model: Any, corpus: Any) -> None:
        self._model, self._dv = model, getattr(model, "dv", None)
        learned = learned_by(model)
        self.keys: KeyIndex = learned.documents if self._dv is None else inner(self._dv).keys
        self._texts = {} if corpus is None else texts_by_key(corpus, self.keys.keys)
        self._highlighter = Highlighter(learned.text_settings)
        self._searching = threading.Lock()  # since catching warnings is not safe on threads
        self.has_texts, self.has_topics = corpus is not None, hasattr(type(model), "topics")
        self._topics = model.topics(_TOPIC_WORDS) if self.has_topics else []
        self._sizes, self._notes = topic_sizes(model) if self.has_topics else (np.zeros(0), [])

    def search(self, text: str) -> Answer:
        found, note = self._search(text, _FOUND)
        return {"documents": self._listed(found, self._highlighter.words_of(text)), "note": note}

    def document(self, row: str, text: str) -> Answer:
        """One document, with the words of the query `text` marked, and those that are like it."""
        key = self.keys.key(at := self._number(row, len(self.keys), "document"))
        whole, topics = self._highlighter.shown(self._texts.get(key)), []
        if self._dv is None:
            similar = self._search(whole[:LONGEST], _RELATED + 1)[0]
            similar = [(other, score) for other, score in similar if other != key][:_RELATED]
        else:
            vector = self._dv.vectors[at]
            similar = self._dv.most_similar([key], topn=_RELATED) if vector.any() else []
            main = np.argsort(-np.abs(vector))[: _MAIN_TOPICS * self.has_topics].tolist()
            topics = [self._topic(n) | {"score": float(vector[n])} for n in main]
        pattern = self._highlighter.pattern(self._highlighter.words_of(text), whole)
        parts = marked(whole[:LONGEST] + " …" * (len(whole) > LONGEST), pattern)
        related = self._listed(similar, ())
        return {"name": printable(key), "parts": parts, "topics": topics, "documents": related}

    def topics(self) -> Answer:
        """The largest first."""
        return {"topics": list(map(self._topic, np.argsort(-self._sizes, kind="stable").tolist()))}

    def topic(self, number: str) -> Answer:
        """Its words and documents. One of LSI's is an axis, and has documents at either end."""
        at, dv = self._number(number, len(self._topics), "topic"), self._model.dv
        words = [
            {"text": printable(word), "row": inner(self._model.wv).find(word), "score": weight}
            for word, weight in self._topics[at]
        ]
        weights = np.nan_to_num(dv.vectors[:, at])
        weights[learned_by(self._model).are_empty(slice(None))] = 0

        def end(sign: int) -> list[Answer]:
            rows = np.argsort(-sign * weights, kind="stable")[:_RELATED]
            found = [
                (self.keys.key(int(row)), weights[row]) for row in rows if sign * weights[row] > 0
            ]
            leading = [str(word) for word, weight in self._topics[at] if sign * weight > 0]
            return self._listed(found, leading)

        return self._topic(at) | {"words": words, "documents": end(1), "opposite": end(-1)}

    def _search(self, text: str, topn: int) -> tuple[list[tuple[Token, float]], str]:
        """Also the model's reason for finding nothing, which belongs on the page."""
        with self._searching, warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", FastvecWarning)
            found = list(self._model.search(text, topn))
        return found, " ".join(printable(each.message) for each in caught)

    def _listed(self, found: Iterable[tuple[Token, Any]], words: Collection[str]) -> list[Answer]:
        def parts(key: Token) -> list[str]:
            text = self._highlighter.shown(self._texts.get(key))
            pattern = self._highlighter.pattern(words, text)
            return marked(excerpt(text, pattern), pattern)

        return [
            {
                "name": printable(key),
                "row": self.keys.find(key),
                "score": float(score),
                "parts": parts(key),
            }
            for key, score in found
        ]

    def _topic(self, number: int) -> Answer:
        first = self._topics[number][:_NAMING_WORDS]
        name = ", ".join(
            "\N{MINUS SIGN}" * (weight < 0) + printable(word) for word, weight in first
        )
        size, note = float(self._sizes[number]), self._notes[number]
        return {"number": number, "name": name, "size": size, "note": note}

    @staticmethod
    def _number(text: str, count: int, name: str) -> int:
        if (number := row_number(text, count)) is None:
            raise SettingError(f"there is no {name} {text!r:.40}")
        return number
