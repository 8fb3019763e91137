"""Runs the label network: from text boxes to the strings they may hold."""

import heapq
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import product

import numpy as np

from chemextract.chem.formula import FLAT
from chemextract.vision.ink import Ink
from chemextract.vision.label_strip import cut_label, join_labels, label_stretch, label_window
from chemextract.vision.planes import Floats, softmax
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
    "Q": "O",
    "]": "I",
}
LOOKALIKE_ODDS = 0.4


@dataclass(eq=False)
class Text:
    box: Floats
    strip: Floats  # the band through the middle of its main line
    columns: Floats  # the network's probabilities, one row for each column of the cut-out
    best: str
    places: list[float]  # the x of each character of `best`
    is_foreign: bool = False  # it lies outside the region being read

    typeset: str | None = None  # what the PDF says is written here, where that differs from `best`

    def trust(self, words: Sequence[tuple[str, Floats]]) -> None:
        """Takes the PDF's own text for this box, given as words and their centres, if it resembles what was seen."""
        reach = 0.3 * (self.box[3] - self.box[1]) * np.array([-1, -1, 1, 1])
        x0, y0, x1, y1 = (self.box + reach).tolist()
        typeset = "".join(
            word for x, word in sorted((x, word) for word, (x, y) in words if x0 < x < x1 and y0 < y < y1)
        )
        seen = self.best.translate(FLAT)
        if (
            sorted(typeset) != sorted(seen)
            and len(typeset) >= len(seen)
            and SequenceMatcher(None, typeset.lower(), seen.lower()).ratio() >= 0.5
        ):
            self.typeset = typeset

    @cached_property
    def certainty(self) -> float:
        """A lower bound on the probability of `best`."""
        return float(self.columns.max(1).prod())

    def readings(self, floor: Callable[[], float] = lambda: 0.0) -> Iterator[tuple[str, float]]:
        """Strings and their probabilities, likeliest first. Those below `floor()` may be left out, which is quicker."""
        if self.typeset:
            yield self.typeset, 1.0
        clear = dict.fromkeys([self.best, *_lookalikes(self.best)] if self.certainty > 0.9 else ())
        for text in clear:
            yield text, self.certainty * (1 if text == self.best else LOOKALIKE_ODDS)
        if not clear or floor() < 1 - self.certainty:
            yield from (reading for reading in self._alternatives if reading[0] not in clear)

    @cached_property
    def _alternatives(self) -> list[tuple[str, float]]:
        found = _beam_search(self.columns)
        for text, probability in list(found.items()):
            for variant in _lookalikes(text):
                found[variant] = max(found.get(variant, 0), probability * LOOKALIKE_ODDS)
        return sorted(found.items(), key=lambda item: -item[1])


def read_texts(ink: Ink, boxes: Sequence[Floats], bands: Sequence[Floats], bond_px: float) -> list[Text]:
    if not len(boxes):
        return []
    windows = [label_window(box.tolist(), bond_px) for box in boxes]
    probabilities = strip_columns("labels", [cut_label(ink, w, label_stretch(w, bond_px)) for w in windows])
    texts = []
    for box, band, (left, _, right, _), columns in zip(boxes, bands, windows, probabilities, strict=True):
        best, starts = best_path(columns, ALPHABET)
        texts.append(Text(box, band, columns, best, [left + (right - left) * (k + 0.5) / len(columns) for k in starts]))
    return texts


def strip_columns(name: str, pieces: Sequence[Floats]) -> list[Floats]:
    """What the network `name` makes of each piece: a row of probabilities for each column."""
    strip, spans = join_labels(pieces)
    probabilities = softmax(network(name).run(None, {"input": strip[None, None]})[0][0].T)
    return [probabilities[span] for span in spans]


def best_path(columns: Floats, alphabet: str) -> tuple[str, list[int]]:
    """The likeliest class of each column as text, and the column at which each character starts."""
    classes = [0, *columns.argmax(1).tolist()]
    starts = [k for k in range(len(columns)) if classes[k + 1] and classes[k + 1] != classes[k]]
    return "".join(alphabet[classes[k + 1] - 1] for k in starts), starts


def _beam_search(columns: Floats) -> dict[str, float]:
    """CTC prefix search. A state is the text so far, and whether the last column was blank."""
    beam = {("", True): 1.0}
    blank = columns[:, 0] > 1 - UNLIKELY
    for column in columns[~(blank & np.append(True, blank[:-1]))]:  # a run of blanks does no more than one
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
    # Among small letters, as in Glc, an l is an l.
    if not re.search("l[a-z]", text) and sum(char in LOOKALIKES for char in text) <= 3:
        yield from ("".join(chars) for chars in product(*(char + LOOKALIKES.get(char, "") for char in text)))
