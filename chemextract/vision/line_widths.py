"""Tells bold bonds from plain ones by measuring them. At the network's scale the two can differ by under a pixel."""

import cv2
import numpy as np

from chemextract.vision.figure import Figure, Stroke
from chemextract.vision.ink import Ink
from chemextract.vision.vocabulary import Line

SUSPECT = 0.001  # the network's odds of bold, above which a bond is measured
BOLD_RATIO, PLAIN_RATIO = 1.9, 1.35  # to the width of the drawing's plain bonds; between them the network decides
REFERENCE_BONDS = 9
_ALONG = np.linspace(0.35, 0.65, 7, dtype=np.float32)[:, None, None]
_ACROSS = np.linspace(-0.13, 0.13, 21, dtype=np.float32)[None, :, None]  # bond lengths


def settle_bold_bonds(figure: Figure, ink: Ink) -> None:
    singles = [stroke for stroke in figure.strokes if stroke.line in (Line.SINGLE, Line.BOLD)]
    suspects = [stroke for stroke in singles if stroke.odds[Line.BOLD] > SUSPECT]
    plain = [stroke for stroke in singles if stroke.odds[Line.SINGLE] > 0.95][:REFERENCE_BONDS]
    if not suspects or len(plain) < 3:
        return
    usual = np.median([_width(stroke, ink, figure.bond_px) for stroke in plain])
    for stroke in suspects:
        ratio = _width(stroke, ink, figure.bond_px) / max(usual, 1e-6)
        if ratio > BOLD_RATIO or ratio < PLAIN_RATIO:
            winner, loser = (Line.BOLD, Line.SINGLE) if ratio > BOLD_RATIO else (Line.SINGLE, Line.BOLD)
            stroke.odds[winner] += stroke.odds[loser]
            stroke.odds[loser], stroke.line = 0, winner


def _width(stroke: Stroke, ink: Ink, bond_px: float) -> float:
    start, step = stroke.ends[0], stroke.ends[1] - stroke.ends[0]
    normal = np.array([-step[1], step[0]]) * bond_px / np.linalg.norm(step)
    points = (start + _ALONG * step + _ACROSS * normal).astype(np.float32)
    return float(np.median(cv2.remap(ink, points[..., 0], points[..., 1], cv2.INTER_LINEAR).sum(1)))
