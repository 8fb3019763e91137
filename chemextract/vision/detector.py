"""Runs YOLO11: boxes around molecules and arrows."""

from dataclasses import dataclass

import cv2
import numpy as np

from chemextract.vision.ink import Ink, padded
from chemextract.vision.runtime import network
from chemextract.vision.vocabulary import Region

MARGIN_PX = 8
LEAST_SCORE = 0.1  # low, because the reader then confirms or rejects each box
SAME_BOX = 0.5  # intersection over union


@dataclass(frozen=True)
class Detection:
    box: tuple[float, float, float, float]
    score: float
    kind: Region


def detect(ink: Ink, scale: float = 1.0) -> list[Detection]:
    """Best first. `ink` shows the page at `scale`, and boxes are in the page's units."""
    view = padded(ink, MARGIN_PX, 32)
    rows = network("detector").run(None, {"input": view[None, None] * np.float32(1 / 255)})[0][0].T
    rows = rows[rows[:, 4:].max(1) > LEAST_SCORE]
    corners, sizes = rows[:, :2] - rows[:, 2:4] / 2 - MARGIN_PX, rows[:, 2:4]
    scores, kinds = rows[:, 4:].max(1), rows[:, 4:].argmax(1)
    kept = cv2.dnn.NMSBoxesBatched(np.hstack([corners, sizes]).tolist(), scores.tolist(), kinds.tolist(), 0, SAME_BOX)
    boxes = np.hstack([corners, corners + sizes]).clip(0, ink.shape[::-1] * 2) / scale
    return [Detection(tuple(boxes[k].tolist()), float(scores[k]), Region(int(kinds[k]))) for k in kept]
