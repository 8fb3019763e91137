"""Which pairs of nodes might be bonded."""

import cv2
import numpy as np
from numpy.typing import NDArray

from chemextract.vision.ink import Ink

NEAR = 1.5  # bond lengths; this close, a pair is always put to the bond network
LONGEST = 5.0  # bond lengths; macrocycles and peptides are closed with bonds about this long
INKED_SHARE = 0.7  # of the middle of a longer segment; dashes and gaps leave the rest
TYPED_LONGEST = 3.2  # bond lengths; a typed bond is a hyphen between spaces, level or upright, beside a label
TYPED_SLOPE = 0.25
FAINT = 40
PASSING = 0.14  # bond lengths; a segment this close to a third node is two bonds in a row, not one
_MIDDLE = np.linspace(0.25, 0.75, 12)[:, None]


def candidate_pairs(
    nodes: NDArray[np.floating], labelled: NDArray[np.bool_], ink: Ink, bond_px: float
) -> NDArray[np.intp]:
    """Rows of (i, j) with i < j. `labelled` tells which nodes lie on text."""
    apart = np.linalg.norm(nodes[:, None] - nodes, axis=2)
    pairs = np.argwhere(np.triu(apart < LONGEST * bond_px, 1))
    start, end, lengths = nodes[pairs[:, 0]], nodes[pairs[:, 1]], apart[pairs[:, 0], pairs[:, 1]]
    probes = (start[:, None] + _MIDDLE * (end - start)[:, None]).astype(int).clip(0, np.array(ink.shape[::-1]) - 1)
    inked = (cv2.dilate(ink, np.ones((4, 4), np.uint8))[probes[..., 1], probes[..., 0]] > FAINT).mean(1)
    square = np.abs(end - start).min(1) < TYPED_SLOPE * lengths
    typed = square & labelled[pairs].any(1) & (lengths < TYPED_LONGEST * bond_px) & (inked > 0.2)
    keep = (lengths < NEAR * bond_px) | (inked >= INKED_SHARE) | typed
    pairs, start, end, lengths = pairs[keep], start[keep], end[keep], np.maximum(lengths[keep], 1e-6)[:, None]
    along, to_nodes = (end - start) / lengths, nodes - start[:, None]
    forward = (to_nodes * along[:, None]).sum(2)
    aside = np.abs(to_nodes[..., 0] * along[:, 1:] - to_nodes[..., 1] * along[:, :1])
    clear = 0.25 * bond_px
    blocked = (aside < PASSING * bond_px) & (forward > clear) & (forward < lengths - clear)
    return np.asarray(pairs[~blocked.any(1)])
