"""What the models that factorise a matrix of counts share."""

from dataclasses import dataclass

from fastvec.corpus.counting import SparseRows
from fastvec.models.vector_model import Shapes, VectorModel
from fastvec.settings import Whole, setting
from fastvec.training.matrix import PaddedMatrix
from fastvec.training.svd import project, truncated_svd
from fastvec.vectors.search import Doubles, Floats


@dataclass(kw_only=True, eq=False, repr=False)
class SvdModel(VectorModel):
    iterations: int = setting(8, Whole(1, 1000), "More make the SVD of a large matrix more exact.")

    @property
    def singular_values(self) -> Floats:
        return self._learned.matrices["singular_values"]

    def _matrix_shapes(self, n_words: int, vector_size: int) -> Shapes:
        return {"singular_values": (vector_size,)}

    def _factorize(self, matrix: SparseRows, rank_name: str) -> tuple[Floats, Doubles, Floats]:
        """U S, S and V, to the rank that the setting of this name asks for or the matrix has."""
        svd = truncated_svd(
            matrix,
            getattr(self, rank_name),
            name=rank_name,
            iterations=self.iterations,
            seed=self.seed,
            n_threads=self._n_threads,
        )
        rank = len(svd.values)
        right = PaddedMatrix.holding(svd.right, rank).padded
        return project(matrix, right, rank, self._n_threads), svd.values, svd.right
