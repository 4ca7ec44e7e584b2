"""What GloVe learns."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

from fastvec._base.types import Settings, Splitter
from fastvec.engine.learned import Embedding, Shapes
from fastvec.formats.native import NativeFile
from fastvec.text.stream import checksum
from fastvec.vectors.keyed_vectors import KeyedVectors


@dataclass(frozen=True, eq=False, repr=False)
class GloveEmbedding(Embedding):
    kind: ClassVar = "glove"

    # Of `wv` as it was made. It tells an update whether a user has edited that or the two sides.
    wv_checksum: int | None = None

    @staticmethod
    def shapes(settings: Settings, n_words: int, vector_size: int) -> Shapes:
        shape = n_words, settings["vector_size"]
        sides = {"word_vectors": shape, "context_vectors": shape}
        return {"vectors": shape, "biases": (n_words, 2), **sides}

    @property
    def shaping_settings(self) -> list[str]:
        return ["vector_size", "combine"]

    def contents(self) -> NativeFile:
        return super().contents().with_more({"wv_checksum": self.wv_checksum}, {})

    @classmethod
    def read(cls, file: NativeFile, settings: Settings, tokenizer: Splitter | None) -> Self:
        learned = super().read(file, settings, tokenizer)
        return replace(learned, wv_checksum=file.description.get("wv_checksum"))


def checksum_of(wv: KeyedVectors) -> int:
    return checksum(0, wv.vectors)
