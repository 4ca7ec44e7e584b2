"""`model.f`, which programs use to get round the Python layer or to read a model's arguments."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from fastvec.errors import UnsupportedError

# Those that take and return just what a method of the model does.
_SAME = {
    "getAnalogies": "get_analogies", "getInputMatrix": "get_input_matrix",
    "getLabelId": "get_label_id", "getNN": "get_nearest_neighbors",
    "getOutputMatrix": "get_output_matrix", "getSubwordId": "get_subword_id",
    "getWordId": "get_word_id", "isQuant": "is_quantized", "loadModel": "_load",
    "saveModel": "save_model", "setMatrices": "set_matrices", "test": "test",
    "testLabel": "test_label",
}  # fmt: skip


class _MissingNameError(UnsupportedError, AttributeError):
    """So that `hasattr` behaves."""


def _as_lists(pair: tuple[list[str], Any]) -> tuple[list[str], list[int]]:
    return pair[0], pair[1].tolist()


class Binding:
    def __init__(self, model: Any, args: SimpleNamespace | None, without_end: Any) -> None:
        self._model, self._args, self._without_end = model, args, without_end

    def getArgs(self) -> SimpleNamespace | None:
        return self._args

    def predict(self, text: str, k: int, threshold: float, errors: str) -> list[tuple[float, str]]:
        if "\n" not in text:
            return [pair[::-1] for pair in self._without_end(text, k, threshold, errors)]
        labels, probabilities = self._model.predict(text.partition("\n")[0], k, threshold, errors)
        return list(zip(probabilities.tolist(), labels, strict=True))

    def multilinePredict(self, texts: list[str], k: int, threshold: float, errors: str) -> Any:
        answers = [self.predict(text, k, threshold, errors) for text in texts]
        arrays = [np.array([probability for probability, _ in own], np.float32) for own in answers]
        return [[label for _, label in own] for own in answers], arrays

    def getVocab(self, errors: str) -> tuple[list[str], list[int]]:
        return _as_lists(self._model.get_words(True, errors))

    def getLabels(self, errors: str) -> tuple[list[str], list[int]]:
        return _as_lists(self._model.get_labels(True, errors))

    def getSubwords(self, word: str, errors: str) -> tuple[list[str], list[int]]:
        return _as_lists(self._model.get_subwords(word, errors))

    def __getattr__(self, name: str) -> Any:
        if name not in _SAME:
            raise _MissingNameError(f"fastvec has no model.f.{name}; use the model's own methods")
        return getattr(self._model, _SAME[name])
