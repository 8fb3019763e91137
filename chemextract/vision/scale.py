"""A first guess at a drawing's bond length, from plain geometry."""

import cv2
import numpy as np

from chemextract.vision.ink import INKED, Ink, darker_than, rescale

WORKING_PX = 700
RING_AREA = 2.45  # square bond lengths inside a typical ring; a regular hexagon has 2.6
SMALLEST_RING_PX = 350  # in area; below it the hole of an O has as few corners as a hexagon
LETTER_HEIGHT = 0.46  # bond lengths


def guess_bond_lengths(ink: Ink) -> list[float]:
    """In pixels, likeliest first."""
    shrink = 0.5 ** max(0, round(float(np.log2(np.sqrt(ink.size) / WORKING_PX))))
    lines = darker_than(rescale(ink, shrink), INKED * (0.4 + 0.3 * shrink))
    outlines, nesting = cv2.findContours(lines, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    letters, holes, rings = [], [], []
    for outline, (*_, parent) in zip(outlines, nesting[0] if outlines else (), strict=True):
        _, _, width, height = cv2.boundingRect(outline)
        if height < 5 or not 0.45 < width / height < 1.7:
            continue
        length = cv2.arcLength(outline, True)
        if parent >= 0 and (area := cv2.contourArea(outline)) > 0.45 * width * height:
            # A small loop that nothing touches is an O.
            alone = max(cv2.boundingRect(outlines[parent])[2:]) < min(1.4 * height, 0.3 * max(lines.shape))
            holes += [area] * (not alone)
            corners = cv2.approxPolyDP(outline, max(0.012 * length, 1.3), True)
            rings += [area] * (5 <= len(corners) <= 6 and area > SMALLEST_RING_PX and cv2.isContourConvex(corners))
        elif parent < 0 and width < 1.25 * height < 0.55 * max(lines.shape) and length > 2.35 * np.hypot(width, height):
            letters.append(height)
    letter = float(np.percentile(letters, 60, method="lower")) if letters else 0.0
    # Clean pentagons and hexagons are rings. Failing those, so is any hole too large for a letter.
    largest = [area for area in holes if area > max(1.3 * letter**2, 60)]
    rings = [area for area in rings if area > 0.3 * np.percentile(largest or [letter**2], 75)] or largest
    guesses = [float(np.sqrt(np.percentile(rings, 60) / RING_AREA))] if rings else []
    small_rings = [float(np.sqrt(np.percentile(holes, 75) / RING_AREA))] if len(holes) > 3 and not rings else []
    guesses += [letter / LETTER_HEIGHT] * bool(letter) + small_rings + [float(np.sqrt(lines.size)) / 4.5]
    return [guess / shrink for guess in guesses]
