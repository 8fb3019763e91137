"""A molecule under construction, with the figure it is read from."""

import numpy as np
from rdkit import Chem

from chemextract.chem.structure import Repeat
from chemextract.vision.figure import Figure, Mark, distances_to_boxes
from chemextract.vision.markush_marks import floating_ends, rings_of
from chemextract.vision.planes import Floats
from chemextract.vision.text import Text
from chemextract.vision.valence import settle_valences

UNCERTAIN = 0.3  # the certainty given to a reading in which something seen had to be left out or guessed


class Draft:
    def __init__(self, figure: Figure) -> None:
        self.figure = figure
        self.meanings = settle_valences(figure)
        self.rings = rings_of(figure)
        self.floating = floating_ends(figure, self.rings)
        self.is_generic = any(meaning.group and meaning.group.has_variables for meaning in self.meanings.values())
        self.mol = Chem.RWMol()
        self.xy: list[Floats] = []
        self.atoms: dict[Mark, range] = {}
        self.ends: dict[Mark, list[int]] = {}  # the atom that takes each of the mark's strokes
        self.repeats: list[Repeat] = []
        self.used_texts: list[Text] = []
        self.doubts: list[float] = []
        self.warnings: list[str] = []

    def doubt(self, warning: str, certainty: float = UNCERTAIN) -> None:
        self.doubts.append(certainty)
        self.warnings.append(warning)

    def take_text_near(self, point: Floats, reach: float) -> Text | None:
        texts = self.unused_texts()
        distances = distances_to_boxes(point[None], np.array([text.box for text in texts]).reshape(-1, 4))[0]
        if distances.min(initial=np.inf) > reach * self.figure.bond_px:
            return None
        self.used_texts.append(texts[int(distances.argmin())])
        return self.used_texts[-1]

    def unused_texts(self) -> list[Text]:
        return [text for text in self.figure.loose_texts if text not in self.used_texts and not text.is_foreign]
