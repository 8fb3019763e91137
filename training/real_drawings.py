"""Real drawings with annotations, as `training.self_label` stores them."""

import pickle
from pathlib import Path
from random import Random

import cv2
import numpy as np

from chemextract.vision.ink import Ink
from training.render.annotation import Annotation
from training.render.wear import wear

DEFAULT_STORE = Path("runs") / "real_drawings.pickle"
Stored = tuple[bytes, Annotation, float]  # a PNG of the ink, and how often to show it
DEFAULT_PAGES = Path("runs") / "real_pages.pickle"
DEFAULT_PROSE = Path("runs") / "prose.txt"
RealPage = tuple[bytes, np.ndarray]  # a PNG at twice the detector's size, and rows of (x0, y0, x1, y1, Region)


class RealDrawings:
    def __init__(self, store: Path) -> None:
        self.items: list[Stored] = pickle.loads(store.read_bytes()) if store.exists() else []
        self.weights = np.cumsum([weight for _, _, weight in self.items]).tolist()

    def sample(self, rng: Random) -> tuple[Ink, Annotation]:
        png, annotation, _ = rng.choices(self.items, cum_weights=self.weights)[0]
        ink = np.asarray(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_GRAYSCALE), np.uint8)
        if rng.random() < 0.2:
            ink = (
                np.asarray(cv2.dilate(ink, np.ones((3, 3), np.uint8)), np.uint8) if annotation.bond_length > 40 else ink
            )
        return wear(ink, annotation, rng) if rng.random() < 0.6 else (ink, annotation)
