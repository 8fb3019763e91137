"""Runs the label network: from text boxes to the strings they may hold."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from chemextract.vision.graph import Floats, softmax
from chemextract.vision.ink import Ink
from chemextract.vision.label_strip import cut_label, join_labels, label_window
from chemextract.vision.runtime import network
from chemextract.vision.vocabulary import ALPHABET

BEAM = 12
UNLIKELY = 0.004  # a character below this probability is not followed
# Glyphs that many typefaces draw alike, or that differ only in size, which a cut-out label does not show.
LOOKALIKES = {
    "0": "O",
    "o": "O",
    "l": "I1",
    "I": "l1",
    "1": "lI",
    "s": "S",
    "c": "C",
    "5": "S",
    "8": "B",
    "x": "X",
    "z": "Z",
    "p": "P",
}
LOOKALIKE_ODDS = 0.4


@dataclass
class Text:
    box: Floats
    columns: Floats  # the network's probabilities, one row for each column of the cut-out
    best: str
    places: list[float]  # the x of each character of `best`

    def readings(self) -> Iterator[tuple[str, float]]:
        """Strings and their probabilities, likeliest first."""
        surest = float(self.columns.max(1).prod())
        if surest > 0.9:
            yield self.best, surest
        found = _beam_search(self.columns)
        for text, probability in list(found.items()):
            for variant in _lookalikes(text):
                found[variant] = max(found.get(variant, 0), probability * LOOKALIKE_ODDS)
        yield from sorted(found.items(), key=lambda item: -item[1])


def read_texts(ink: Ink, boxes: Sequence[Floats], bond_px: float) -> list[Text]:
    if not len(boxes):
        return []
    windows = [label_window(box.tolist(), bond_px) for box in boxes]
    strip, spans = join_labels([cut_label(ink, window) for window in windows])
    probabilities = softmax(network("labels").run(None, {"input": strip[None, None]})[0][0].T)
    texts = []
    for box, (left, _, right, _), span in zip(boxes, windows, spans, strict=True):
        columns = probabilities[span]
        classes = [0, *columns.argmax(1).tolist()]
        starts = [k for k in range(len(columns)) if classes[k + 1] and classes[k + 1] != classes[k]]
        best = "".join(ALPHABET[classes[k + 1] - 1] for k in starts)
        texts.append(Text(box, columns, best, [left + (right - left) * (k + 0.5) / len(columns) for k in starts]))
    return texts


def _beam_search(columns: Floats) -> dict[str, float]:
    """CTC prefix search. A state is the text so far, and whether the last column was blank."""
    beam = {("", True): 1.0}
    for column in columns:
        grown: defaultdict[tuple[str, bool], float] = defaultdict(float)
        for index in np.flatnonzero(column > UNLIKELY).tolist():
            char, chance = ALPHABET[index - 1], float(column[index])
            for (text, after_blank), probability in beam.items():
                adds = index and (after_blank or text[-1:] != char)
                grown[text + char if adds else text, not index] += probability * chance
        beam = dict(heapq.nlargest(BEAM, grown.items(), key=lambda item: item[1]))
    totals: defaultdict[str, float] = defaultdict(float)
    for (text, _), probability in beam.items():
        totals[text] += probability
    return dict(totals)


def _lookalikes(text: str) -> Iterator[str]:
    if sum(char in LOOKALIKES for char in text) <= 3:
        yield from ("".join(chars) for chars in product(*(char + LOOKALIKES.get(char, "") for char in text)))
