"""A figure that needs no pyplot. Importing this needs Matplotlib."""

import io

from matplotlib import figure
from matplotlib.backends.backend_agg import FigureCanvasAgg


class Figure(figure.Figure):
    def __init__(self, size: tuple[float, float]) -> None:
        super().__init__(size, dpi=150, layout="constrained")
        FigureCanvasAgg(self)

    def _repr_png_(self) -> bytes:
        """A notebook learns to show Matplotlib's own figures only once pyplot has drawn one."""
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=100)
        return image.getvalue()
