"""Skip-gram and CBOW with character n-grams (Bojanowski et al. 2017)."""

from dataclasses import dataclass
from typing import Self, cast

import numpy as np

from fastvec.corpus.tokenizer import Splitter, Token
from fastvec.errors import FormatError, NotAModelError, SettingError, warn
from fastvec.formats.fasttext import LOSSES, MODELS, Arguments, FastTextFile, write_fasttext
from fastvec.formats.native import blaming
from fastvec.formats.output import Format
from fastvec.models.start import Words
from fastvec.models.vector_model import Fitted
from fastvec.models.window_model import WindowModel
from fastvec.models.word2vec import Word2Vec
from fastvec.settings import Whole, checked_settings, inherited, setting
from fastvec.training.chunked import ChunkedTask
from fastvec.training.window_task import Plan
from fastvec.vectors.keys import KeyIndex, encode_key
from fastvec.vectors.search import Floats
from fastvec.vectors.subwords import Ngrams, RowLists, SubwordVectors, set_means

_MAX_N = 100


@dataclass(kw_only=True, eq=False, repr=False)
class FastText(Word2Vec):
    """Word vectors made of character n-grams, so that unseen words have them too.

    Where the defaults differ from `Word2Vec`'s, they are those of the fastText program.
    """

    _kind = "fasttext"

    sample: float = inherited(WindowModel, "sample", 1e-4)
    ns_exponent: float = inherited(WindowModel, "ns_exponent", 0.5)
    epochs: int = inherited(WindowModel, "epochs", 5)
    min_n: int = setting(3, Whole(0, _MAX_N), "Characters in the shortest n-gram.")
    max_n: int = setting(6, Whole(0, _MAX_N), "Characters in the longest; 0 for no n-grams.")
    bucket: int = setting(2_000_000, Whole(0, 2**31 - 1), "Rows that the n-grams are hashed into.")

    def _check_settings(self) -> None:
        super()._check_settings()
        if 0 < self.max_n < self.min_n:
            raise SettingError(f"min_n ({self.min_n}) must not be above max_n ({self.max_n})")

    def _shaping_settings(self) -> list[str]:
        return [*super()._shaping_settings(), "min_n", "max_n", "bucket"]

    def _ngrams(self, words: Words) -> Ngrams:
        if words.old:
            return cast(SubwordVectors, words.old.wv)._ngrams
        return Ngrams(self.min_n, self.max_n, self.bucket if self.max_n else 0)

    def _subwords(self, words: Words) -> RowLists:
        """A frozen word trains without n-grams, since other words move those."""
        spellings: list[Token] = list(words.vocabulary.words)
        for row in () if words.is_frozen is None else np.flatnonzero(words.is_frozen):
            spellings[row] = 0  # an integer has none
        return self._ngrams(words).rows(spellings, range(len(words)), len(words))

    def _word_vectors(self, words: Words, inputs: Floats) -> SubwordVectors:
        index, counts = KeyIndex(words.vocabulary.words), words.vocabulary.counts
        wv = SubwordVectors._of_parts(index, inputs, self._ngrams(words), counts, words.tokenizer)
        if words.is_frozen is not None:
            wv.vectors[words.is_frozen] = inputs[: len(words)][words.is_frozen]
        return wv

    def _put_inputs(self, task: ChunkedTask, words: Words, plan: Plan) -> None:
        inputs, rows = task.matrices["inputs"], words.given_rows
        if words.old:
            old = cast(SubwordVectors, words.old.wv)
            inputs.put(old._parts[: len(old)])
            inputs.put(old._parts[len(old) :], len(words))
        set_means(inputs.padded, cast(RowLists, plan.subwords), rows, words.given_vectors)

    def _weights(self, fitted: Fitted) -> dict[str, Floats]:
        return fitted.matrices | {"inputs": cast(SubwordVectors, fitted.wv)._parts}

    def _export(self, name: str, chosen: Format) -> None:
        if chosen != "binary":
            super()._export(name, chosen)
            return
        wv, fit, matrices = (
            cast(SubwordVectors, self.wv),
            self._learned.settings,
            self._learned.matrices,
        )
        wv._fold_in_edits()
        if wv._ngrams.uncut is None and "</s>" in wv.key_to_index:
            warn(f"the vector of </s> will differ in {name}, as today's format gives it no n-grams")
        if "context_vectors" in matrices:
            loss, output_rows = "negative", matrices["context_vectors"]
        else:  # fastText has the same tree, with the root last and then a spare row
            loss, output_rows = "hierarchical", np.pad(matrices["nodes"][::-1], [(0, 1), (0, 0)])
        arguments = Arguments(
            dim=wv.vector_size,
            ws=fit["window"],
            epoch=fit["epochs"],
            min_count=min(fit["min_count"], 2**31 - 1),
            neg=fit["negative"],
            word_ngrams=1,
            loss=LOSSES[loss],
            model=MODELS[fit["architecture"]],
            bucket=wv._ngrams.bucket,
            minn=wv._ngrams.min_n,
            maxn=wv._ngrams.max_n if wv._ngrams.bucket else 0,
            lr_update_rate=100,
            t=fit["sample"] or 1.0,  # there, 0 would drop every word
        )
        words = [encode_key(word, wv._ngrams.encoding) for word in wv]
        write_fasttext(
            name, FastTextFile(arguments, words, wv._require_counts(), wv._parts, output_rows)
        )

    @classmethod
    def _from_fasttext(cls, file: FastTextFile, name: str, splitter: Splitter | None) -> Self:
        found = file.arguments
        architecture = {code: each for each, code in MODELS.items()}.get(found.model)
        loss = {code: each for each, code in LOSSES.items()}.get(found.loss)
        if architecture == "supervised" or loss is None:
            raise NotAModelError(
                f"{name} is a classifier or has a loss that fastvec lacks; "
                "load_vectors() reads its word vectors"
            )
        if len(file.output_rows) != len(file.words):
            raise FormatError(f"{name} is damaged: its words do not match its output matrix")
        with blaming(name):
            model = cls(
                architecture=str(architecture),
                loss=loss,
                vector_size=found.dim,
                window=found.ws,
                min_count=found.min_count,
                sample=found.t,
                negative=found.neg,
                epochs=found.epoch,
                min_n=found.minn,
                max_n=found.maxn if found.maxn >= found.minn else 0,
                bucket=found.bucket,
            )
        rows = file.output_rows
        matrices = {"context_vectors": rows} if loss == "negative" else {"nodes": rows[-2::-1]}
        wv = SubwordVectors._from_fasttext(file, "utf-8", splitter)
        model._fitted = Fitted(checked_settings(model), [], wv, matrices)
        return model
