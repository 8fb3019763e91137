"""What every kind of document offers: pages with pixels and words."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from chemextract.errors import InputError

Box = tuple[float, float, float, float]  # x0, y0, x1, y1 from the top left of the page as displayed
Pixels = NDArray[np.uint8]


@dataclass(frozen=True)
class Word:
    text: str
    box: Box
    line: int  # words of one printed line share this


class Page(ABC):
    """Its unit is the point in a PDF and the pixel in an image."""

    number: int
    width: float
    height: float
    is_image: bool  # then rendering at a scale above 1 adds no detail

    @property
    def box(self) -> Box:
        return 0, 0, self.width, self.height

    @abstractmethod
    def render(self, box: Box, scale: float, colour: bool = False) -> tuple[Pixels, tuple[float, float]]:
        """`box` at `scale` pixels a unit, and the page position of the first pixel's corner."""

    @abstractmethod
    def words(self) -> list[Word] | None:
        """The text layer, or None if the page needs OCR."""

    def typeset_words(self) -> list[Word]:
        """Words that are surely what the page shows: no OCR went into them."""
        return []

    def clipped(self, box: Box) -> Box:
        x0, y0, x1, y1 = max(box[0], 0), max(box[1], 0), min(box[2], self.width), min(box[3], self.height)
        if not (x1 - x0 >= 1 and y1 - y0 >= 1):
            raise InputError(
                f"the box {list(box)} holds nothing of page {self.number}, which is {self.width:g} wide and "
                f"{self.height:g} high; a box is [x0, y0, x1, y1] from the top left"
            )
        return x0, y0, x1, y1


class Document(ABC):
    path: Path
    page_count: int

    def page(self, number: int) -> Page:
        """Pages count from 1."""
        self.check_page(number)
        return self._page(number)

    def page_numbers(self, wanted: Iterable[int] | None) -> list[int]:
        """`wanted`, checked; or every page."""
        numbers = []
        for number in range(1, self.page_count + 1) if wanted is None else wanted:
            self.check_page(number)
            numbers.append(number)
        return numbers

    def pages_in(self, ranges: list[range] | None) -> list[int]:
        """Each once, in order."""
        return sorted(set(self.page_numbers(None if ranges is None else chain(*ranges))))

    def check_page(self, number: int) -> None:
        if not 1 <= number <= self.page_count:
            pages = "1 page" if self.page_count == 1 else f"pages 1 to {self.page_count}"
            raise InputError(f"page {number} is out of range: {self.path.name} has {pages}")

    @abstractmethod
    def _page(self, number: int) -> Page: ...

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> "Document":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
