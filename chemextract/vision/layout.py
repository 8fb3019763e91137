"""Runs the layout network: from ink to arrows, plus signs and the boxes of lines of text."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from chemextract.vision.arrows import Arrow, trace_arrows
from chemextract.vision.ink import Ink, padded, rescale
from chemextract.vision.planes import Floats, peaks, text_boxes
from chemextract.vision.runtime import network
from chemextract.vision.vocabulary import LAYOUT_FONT_PX, STRIDE, Layout

MARGIN_PX = 8
MOST_VIEW_PX = 2200**2  # a poster is looked at more coarsely, so that memory stays bounded
PLUS_THRESHOLD = 0.25
THINNEST_LINE = 0.4  # font sizes


@dataclass
class PageLayout:
    """Coordinates are pixels of the image that was given."""

    view: Ink
    planes: Floats
    scale: float

    @cached_property
    def arrows(self) -> list[Arrow]:
        shift = np.full(2, -MARGIN_PX / self.scale, np.float32)
        return [arrow.moved(1 / self.scale, shift) for arrow in trace_arrows(self.planes, self.view)]

    @cached_property
    def pluses(self) -> Floats:
        rows, columns, _ = peaks(self.planes[Layout.PLUS], PLUS_THRESHOLD)
        return (((np.stack([columns, rows], 1) + 0.5) * STRIDE - MARGIN_PX) / self.scale).astype(np.float32)

    @cached_property
    def lines(self) -> Floats:
        boxes, _ = text_boxes(self.planes[Layout.TEXT], self.planes[Layout.BOX])
        sound = (boxes[:, 3] - boxes[:, 1] > THINNEST_LINE * LAYOUT_FONT_PX) & (boxes[:, 2] > boxes[:, 0])
        return np.asarray((boxes[sound] - MARGIN_PX) / self.scale, np.float32)


def find_layout(ink: Ink, font_px: float) -> PageLayout:
    scale = min(LAYOUT_FONT_PX / font_px, float(np.sqrt(MOST_VIEW_PX / ink.size)))
    view = padded(rescale(ink, scale), MARGIN_PX, 16)
    return PageLayout(view, network("layout").run(None, {"input": view[None, None] * np.float32(1 / 255)})[0][0], scale)
