"""Runs the line network: from the box of a line of text to what it says."""

from dataclasses import dataclass

import numpy as np

from chemextract.vision.ink import Ink
from chemextract.vision.label_strip import cut_label, label_window
from chemextract.vision.planes import Floats
from chemextract.vision.text import best_path, strip_columns
from chemextract.vision.vocabulary import LINE_ALPHABET, LINE_STRETCH

LINES_AT_ONCE = 6  # more would no longer fit a processor's cache


@dataclass(frozen=True)
class TextLine:
    text: str
    box: Floats
    certainty: float  # the geometric mean over its characters


def read_lines(ink: Ink, boxes: Floats) -> list[TextLine]:
    """A box that holds no text gives no line."""
    lines = []
    for start in range(0, len(boxes), LINES_AT_ONCE):
        group = boxes[start : start + LINES_AT_ONCE]
        pieces = [cut_label(ink, label_window(box.tolist(), 0), LINE_STRETCH) for box in group]
        for box, columns in zip(group, strip_columns("lines", pieces), strict=True):
            if text := " ".join(best_path(columns, LINE_ALPHABET)[0].split()):
                lines.append(TextLine(text, box, float(np.exp(np.log(columns.max(1)).sum() / len(text)))))
    return lines
