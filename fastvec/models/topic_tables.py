"""What LDA and LSI share in showing their topics."""

from typing import Any

from fastvec._base.extras import require
from fastvec._base.frames import index_of, matrix_frame
from fastvec._base.settings import Whole
from fastvec._base.types import Texts


def documents_by_topics(model: Any, texts: Texts | None, topn: int) -> Any:
    series = require("pandas").Series
    topics = model.topics(Whole(0)("topn", topn))
    headings = [
        " ".join([str(number), *(f"{'-' * (weight < 0)}{word}" for word, weight in words)])
        for number, words in enumerate(topics)
    ]
    matrix = model.dv.vectors if texts is None else model.transform(texts)
    index = texts.index if isinstance(texts, series) else index_of("document", range(len(matrix)))
    return matrix_frame(matrix, index, index_of("topic", headings))
