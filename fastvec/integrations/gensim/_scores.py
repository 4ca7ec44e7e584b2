"""The evaluation methods of gensim's `KeyedVectors`, with its ways of matching and reporting."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fastvec._base.types import PathName
from fastvec.errors import FormatError, warn
from fastvec.formats.word_lists import Questions, ScoredPairs, read_word_list
from fastvec.integrations.gensim._arguments import most
from fastvec.integrations.gensim._errors import explaining_types
from fastvec.integrations.gensim._queries import Queries
from fastvec.vectors.index.exact import best_rows, unit

_GUESSES = 5  # enough to pass over other spellings of a question's own words


@explaining_types()
class Scores(Queries):
    def _match(
        self, groups: Sequence[Sequence[str]], limit: int | None, ignores_case: bool
    ) -> tuple[list[str], list[tuple[str, ...]], list[list[int]]]:
        """The keys and the groups as they are compared, and the groups' rows: -1 for none."""
        fold = str.upper if ignores_case else str
        keys = [fold(str(key)) for key in self.index_to_key[:limit]]
        rows = dict(zip(reversed(keys), reversed(range(len(keys))), strict=True))
        folded = [tuple(map(fold, group)) for group in groups]
        return keys, folded, [[rows.get(word, -1) for word in group] for group in folded]

    def evaluate_word_analogies(
        self,
        analogies: PathName,
        restrict_vocab: int | None = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
        similarity_function: str = "most_similar",
    ) -> tuple[float, list[dict[str, Any]]]:
        """The share of a file's analogies that are answered rightly, and each section's
        questions."""
        if similarity_function != "most_similar":
            warn("similarity_function has no effect, as in gensim; fastvec.evaluation has 3CosMul")
        restrict_vocab = most("restrict_vocab", restrict_vocab)
        if not isinstance(table := read_word_list(analogies, "utf-8"), Questions):
            raise FormatError(f"{analogies} holds scored pairs, not analogies")
        keys, questions, rows = self._match(table.words, restrict_vocab, case_insensitive)
        asked = np.array([each[:3] for each in rows if -1 not in each], int).reshape(-1, 3)
        vectors = self._floats()[:restrict_vocab]
        terms = np.array([[-1, 1, 1]], np.float32) @ unit(vectors[asked])
        guesses = iter(best_rows(vectors, terms, _GUESSES, asked.tolist())[0].tolist())

        names = [*dict.fromkeys(table.sections), "Total accuracy"]
        sections: Any = {name: {"section": name, "correct": [], "incorrect": []} for name in names}
        for name, question, found in zip(table.sections, questions, rows, strict=True):
            if -1 in found and not dummy4unknown:
                continue
            words = [] if -1 in found else [keys[row] for row in next(guesses) if row >= 0]
            answer = next((word for word in words if word not in question[:3]), None)
            for each in (name, names[-1]):
                sections[each]["correct" if answer == question[3] else "incorrect"].append(question)
        right, wrong = (len(sections[names[-1]][each]) for each in ("correct", "incorrect"))
        return right / max(right + wrong, 1), list(sections.values())

    def evaluate_word_pairs(
        self,
        pairs: PathName,
        delimiter: str = "\t",
        encoding: str = "utf8",
        restrict_vocab: int | None = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
    ) -> tuple[Any, Any, float]:
        """Pearson, Spearman and the percentage of unknown pairs. `delimiter` is heeded only where
        the file does not show its own."""
        from scipy.stats import pearsonr, spearmanr

        restrict_vocab = most("restrict_vocab", restrict_vocab)
        try:
            table = read_word_list(pairs, encoding)
        except FormatError:
            if len(mark := (delimiter or "").strip()) != 1:
                raise
            table = read_word_list(pairs, encoding, mark)
        if not isinstance(table, ScoredPairs):
            raise FormatError(f"{pairs} holds analogies, not scored pairs")
        rows = np.array(self._match(table.words, restrict_vocab, case_insensitive)[2])
        is_known = (rows >= 0).all(axis=1)
        if np.count_nonzero(used := is_known | bool(dummy4unknown)) < 2:
            raise FormatError(f"fewer than two pairs of {pairs} have vectors")
        cosines = unit(self._floats()[rows]).prod(axis=1).sum(axis=1) * is_known
        both = np.array(table.scores)[used], cosines[used]
        return pearsonr(*both), spearmanr(*both), 100 * float(np.mean(~is_known))
