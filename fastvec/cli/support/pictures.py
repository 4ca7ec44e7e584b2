"""Checking the file of a picture before the work that it shows."""

from collections.abc import Iterable

from fastvec.formats.drafts import check_writable
from fastvec.formats.streams import path_name
from fastvec.viz._canvas import image_format


def check_picture(output: str, inputs: Iterable[str]) -> None:
    image_format(path_name(output))
    check_writable(output, inputs)
