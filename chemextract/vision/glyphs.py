"""Checks the network's text boxes against separate blobs of ink, which show exactly where a letter ends."""

import cv2
import numpy as np

from chemextract.vision.ink import INKED, Ink, darker_than
from chemextract.vision.planes import Floats

SMALLEST_GLYPH, LARGEST_GLYPH = 0.13, 0.85  # bond lengths; less is a speck, and more is a line
CLEAR_OF_BONDS = 0.4  # bond lengths; nearer than this, a blob may be a double bond's second line or a hash
ON_A_BOND = 0.09
COUNT_SIZE, COUNT_REACH = 0.45, 1.5  # a blob this small, this near a bracket, may be its count even beside a bond
LETTER_GAP = 0.17
MOST_BLOBS = 3000


def blob_boxes(ink: Ink) -> Floats:
    """The box of each connected piece of ink."""
    outlines, nesting = cv2.findContours(darker_than(ink, INKED), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    outer = np.flatnonzero(nesting[0, :, 3] < 0)[:MOST_BLOBS].tolist() if outlines else []
    boxes = np.array([cv2.boundingRect(outlines[index]) for index in outer], np.float32).reshape(-1, 4)
    return np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])


def distances_to_segments(points: Floats, ends: Floats) -> Floats:
    """(points, segments), for `ends` of shape (segments, 2, 2)."""
    steps, offsets = ends[:, 1] - ends[:, 0], points[:, None] - ends[:, 0]
    along = ((offsets * steps).sum(2) / np.maximum((steps**2).sum(1), 1e-6)).clip(0, 1)
    return np.asarray(np.linalg.norm(offsets - along[..., None] * steps, axis=2))


def completed_boxes(boxes: Floats, blobs: Floats, bonds: Floats, brackets: Floats, bond_px: float) -> Floats:
    """`boxes`, grown over the letters they cut and the scripts they missed; then one for each letter left over."""
    sides = (blobs[:, 2:] - blobs[:, :2]).max(1, initial=0) / bond_px
    glyphs = blobs[(sides > SMALLEST_GLYPH) & (sides < LARGEST_GLYPH)]
    if not len(glyphs) or not len(bonds):
        return boxes
    centres, sizes = (glyphs[:, :2] + glyphs[:, 2:]) / 2, (glyphs[:, 2:] - glyphs[:, :2]) / bond_px
    from_bonds = distances_to_segments(centres, bonds).min(1) / bond_px
    from_brackets = np.linalg.norm(centres[:, None] - brackets, axis=2).min(1, initial=np.inf) / bond_px
    counts = (from_brackets < COUNT_REACH) & (sizes.max(1) < COUNT_SIZE) & (sizes.min(1) > SMALLEST_GLYPH)
    shared = (
        (np.minimum(glyphs[:, None, 2:], boxes[:, 2:]) - np.maximum(glyphs[:, None, :2], boxes[:, :2])).clip(0).prod(2)
    )
    inside = shared / (glyphs[:, 2:] - glyphs[:, :2]).prod(1)[:, None]
    result = list(boxes)
    for index in np.argsort(glyphs[:, 0]).tolist():
        glyph, held = glyphs[index], inside[index].max(initial=0)
        if held > 0.95:
            continue
        if held > 0.6 or (held > 0.3 and from_bonds[index] > ON_A_BOND * 2):
            owner = int(inside[index].argmax())
        elif from_bonds[index] > (2 * ON_A_BOND if counts[index] else CLEAR_OF_BONDS):
            owner = next((k for k, box in enumerate(result) if _follows(box, glyph, bond_px)), len(result))
            result += [glyph] * (owner == len(result))
        else:
            continue
        result[owner] = np.concatenate(
            [np.minimum(result[owner][:2], glyph[:2]), np.maximum(result[owner][2:], glyph[2:])]
        )
    return np.array(result, np.float32).reshape(-1, 4)


def bracketed_count(fragment: Floats, blobs: Floats, bond_px: float) -> Floats | None:
    """If tall brackets stand on both sides of the box `fragment`, the place at their foot where a count would be."""
    (left, top, right, bottom), (x0, y0, x1, y1) = fragment, blobs.T
    tall = (
        (y1 - y0 > np.maximum(0.7 * (bottom - top), bond_px)) & (y1 - y0 > 3.5 * (x1 - x0)) & (y0 < bottom) & (y1 > top)
    )
    before, after = tall & (x0 < left) & (x1 > left - 1.5 * bond_px), tall & (x1 > right) & (x0 < right + 1.5 * bond_px)
    return blobs[after][0, 2:] if before.any() and after.any() else None


def _follows(box: Floats, glyph: Floats, bond_px: float) -> bool:
    if any(x1 - x0 > 2.5 * (y1 - y0) and y1 - y0 < SMALLEST_GLYPH * bond_px for x0, y0, x1, y1 in (box, glyph)):
        return False  # a dash
    gaps = np.maximum(box[:2] - glyph[2:], glyph[:2] - box[2:])
    return bool(gaps[0] < LETTER_GAP * bond_px and gaps[1] < 0.03 * bond_px)
