"""A first guess at a drawing's bond length, from plain geometry."""

import cv2
import numpy as np

from chemextract.vision.ink import INKED, Ink, rescale

WORKING_PX = 700
RING_AREA = 2.0  # square bond lengths inside a typical ring, less its double bonds
LETTER_HEIGHT = 0.46  # bond lengths


def guess_bond_lengths(ink: Ink) -> list[float]:
    """In pixels, likeliest first."""
    shrink = min(1.0, WORKING_PX / np.sqrt(ink.size))
    lines = (rescale(ink, shrink) > INKED * (0.4 + 0.3 * shrink)).astype(np.uint8)
    outlines, nesting = cv2.findContours(lines, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    letters, holes = [], []
    for outline, (*_, parent) in zip(outlines, nesting[0] if outlines else (), strict=True):
        _, _, width, height = cv2.boundingRect(outline)
        if parent >= 0:
            area = cv2.contourArea(outline)
            if 0.45 < area / (width * height) < 0.85 and 0.6 < width / height < 1.7:
                holes.append(area)
        elif (
            height >= 5
            and 0.45 < width / height < 1.25
            and (length := cv2.arcLength(outline, True)) > 2.6 * max(width, height)
        ):
            letters.append((height, length))
    small = [height for height, _ in letters if height < 0.45 * max(lines.shape)]
    letter = float(np.percentile(small, 60, method="lower")) if small else 0.0
    rings = [area for area in holes if area > max(1.3 * letter**2, 60) or (area > 150 and len(small) < 3)]
    rings = [area for area in rings if area > 0.25 * np.percentile(rings, 75)]
    guesses = [float(np.sqrt(np.median(rings) / RING_AREA))] if rings else []
    guesses += [letter / LETTER_HEIGHT] * bool(letter) + [float(np.sqrt(lines.size)) / 4.5]
    return [guess / shrink for guess in guesses]
