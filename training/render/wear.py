"""What printing, scanning and compression do to ink.

The MolParser paper's augmentations are here (JPEG, downscaling, contrast, affine change, stray circles) or in
`drawings` (surrounding characters, bounds). Its colour inversion is undone before any network sees an image.
"""

from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray

from chemextract.vision.ink import Ink, rescale
from training.render.annotation import Annotation

_NOISE = np.random.default_rng(0).standard_normal((700, 700)).astype(np.float32)


def noise(shape: tuple[int, ...], rng: Random, grain: float = 1.0) -> NDArray[np.float32]:
    """Unit noise whose blobs are `grain` pixels wide."""
    height, width = int(shape[0] / grain) + 1, int(shape[1] / grain) + 1
    piece = _NOISE[rng.randrange(200) :, rng.randrange(200) :][:height, :width]
    piece = np.pad(piece, ((0, height - piece.shape[0]), (0, width - piece.shape[1])), "wrap")
    return np.asarray(cv2.resize(piece, (shape[1], shape[0])), np.float32)


def wear(ink: Ink, annotation: Annotation, rng: Random) -> tuple[Ink, Annotation]:
    """The drawing as it might reach a user: at some lower resolution, perhaps scanned."""
    if rng.random() < 0.2:
        ink, annotation = _skew(ink, annotation, rng)
    kind = rng.choices(("clean", "small", "scan", "bad scan", "fax"), (0.27, 0.2, 0.27, 0.19, 0.07))[0]
    highlighted = cv2.erode(cv2.inRange(ink, np.array(15), np.array(125)), np.ones((6, 6), np.uint8)).any()
    if highlighted or annotation.has_pale_bonds:  # a threshold would turn the one into a blot, and lose the other
        kind = rng.choice(("clean", "small"))
    bond_px = {"clean": rng.uniform(22, 50), "small": rng.uniform(12, 22), "fax": rng.uniform(15, 26)}.get(
        kind, rng.uniform(22, 50)
    )
    scale = min(1.0, bond_px / annotation.bond_length)
    ink, annotation = rescale(ink, scale), annotation.moved(scale)
    if kind == "fax":  # thresholded with no blur, so that thin lines turn into staircases
        return ((ink > ink.max() * rng.uniform(0.15, 0.4)) * 255).astype(np.uint8), annotation
    if rng.random() < 0.08:
        ink = _wobble(ink, annotation.bond_length, rng)
    if "scan" in kind:
        ink = scan(ink, annotation.bond_length, kind == "bad scan", rng)
    return (ink if "scan" in kind else reproduce(ink, rng)), annotation


def scan(ink: Ink, bond_px: float, bad: bool, rng: Random) -> Ink:
    """Black and white, with ragged edges; if `bad`, also with blots, gaps and specks."""
    blurred = cv2.GaussianBlur(ink, (0, 0), bond_px * rng.uniform(0.01, 0.034 if bad else 0.022)).astype(np.float32)
    line_level = float(np.percentile(blurred[::2, ::2][ink[::2, ::2] > 60], 35)) if ink[::2, ::2].max() > 60 else 255.0
    blurred *= 1 + noise(ink.shape, rng, rng.uniform(1, 2.5)) * rng.uniform(0.03, 0.3 if bad else 0.12)
    if bad:
        blurred *= 1 + noise(ink.shape, rng, bond_px * rng.uniform(0.2, 1)) * rng.uniform(0, 0.2)
    result = ((blurred > line_level * rng.uniform(0.3, 0.75 if bad else 0.68)) * 255).astype(np.uint8)
    for _ in range(int(ink.size / bond_px**2 * rng.choice((0, 0.03, 0.3 if bad else 0)))):
        centre = rng.randrange(ink.shape[1]), rng.randrange(ink.shape[0])
        cv2.circle(result, centre, int(bond_px * rng.uniform(0.01, 0.05)), (255,), -1)
    return result


def reproduce(ink: Ink, rng: Random) -> Ink:
    """Greyscale faults: blur, uneven colour, sensor noise and JPEG."""
    if rng.random() < 0.2:
        ink = np.asarray(cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.4, 0.8)), np.uint8)
    if rng.random() < 0.25:
        ink = (ink * np.clip(0.9 + 0.3 * noise(ink.shape, rng, 25), 0.45, 1)).astype(np.uint8)
    if rng.random() < 0.2:  # a part in a pale colour
        y, x = (rng.randrange(side) for side in ink.shape)
        part = slice(y // 2, y + ink.shape[0] // 4), slice(x // 2, x + ink.shape[1] // 4)
        ink = ink.copy()
        ink[part] = ink[part] * rng.uniform(0.22, 0.7)
    if rng.random() < 0.1:
        ink = np.clip(ink + noise(ink.shape, rng) * rng.uniform(2, 12), 0, 255).astype(np.uint8)
    if rng.random() < 0.3:
        encoded = cv2.imencode(".jpg", 255 - ink, (cv2.IMWRITE_JPEG_QUALITY, rng.randint(25, 90)))[1]
        ink = 255 - np.asarray(cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE), np.uint8)
    return ink


def _wobble(ink: Ink, bond_px: float, rng: Random) -> Ink:
    """Lines as a hand draws them. Nothing moves far enough to need a new annotation."""
    rows, columns = np.indices(ink.shape, np.float32)
    dx, dy = (noise(ink.shape, rng, bond_px * 0.55) * np.float32(bond_px * rng.uniform(0.015, 0.04)) for _ in range(2))
    return np.asarray(cv2.remap(ink, columns + dx, rows + dy, cv2.INTER_LINEAR), np.uint8)


def _skew(ink: Ink, annotation: Annotation, rng: Random) -> tuple[Ink, Annotation]:
    height, width = ink.shape
    linear = np.array([[rng.uniform(0.85, 1.15), rng.gauss(0, 0.03)], [rng.gauss(0, 0.02), 1.0]])
    corners = np.array([[0, 0], [width, 0], [0, height], [width, height]]) @ linear.T
    matrix = np.hstack([linear, -corners.min(0)[:, None]])
    size = np.ptp(corners, axis=0).astype(int).tolist()
    return np.asarray(cv2.warpAffine(ink, matrix, size), np.uint8), annotation.sheared(matrix)
