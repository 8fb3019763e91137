"""MolDetv2, the published YOLO11 detector, from its ONNX file and without Ultralytics."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np

from chemextract.documents import Page
from chemextract.engines.choices import EngineError
from chemextract.vision.detector import Detection
from chemextract.vision.runtime import PROVIDERS
from chemextract.vision.vocabulary import Region

LEAST_SCORE = 0.5  # the publisher's default
SAME_BOX = 0.7  # intersection over union; Ultralytics' default
LETTERBOX_GREY = 114
OVERSAMPLE = 2  # a page is drawn larger and then shrunk, as the publisher's 200 dpi rendering is


class MolDet:
    def __init__(self, session: Any, side: int) -> None:
        self.session, self.side = session, side

    @classmethod
    def load(cls, folder: Path) -> "MolDet":
        """The model for whole pages if the folder has it, or else the general one."""
        import onnxruntime
        from onnxruntime.capi import onnxruntime_pybind11_state as faults

        path = min(folder.glob("*.onnx"), key=lambda path: (not path.stem.endswith("_doc"), path.name), default=None)
        if path is None:
            raise EngineError(f"{folder} holds no .onnx file; MolDet's .pt files are pickles, which are not loaded")
        onnxruntime.disable_telemetry_events()
        providers = [provider for provider in PROVIDERS if provider in onnxruntime.get_available_providers()]
        try:
            session = onnxruntime.InferenceSession(path.read_bytes(), providers=providers)
        except (faults.InvalidProtobuf, faults.InvalidGraph, faults.InvalidArgument, faults.Fail) as error:
            raise EngineError(f"{path} is not a valid ONNX model") from error
        taken, given = session.get_inputs()[0].shape, session.get_outputs()[0].shape
        if len(taken) != 4 or taken[1] != 3 or len(given) != 3 or given[1] != 5:
            raise EngineError(f"{path.name} maps {taken} to {given}; a YOLO11 detector of one class was expected")
        return cls(session, taken[2] if isinstance(taken[2], int) else 960 if path.stem.endswith("_doc") else 640)

    def __call__(self, page: Page) -> list[Detection]:
        scale = self.side / max(page.width, page.height)
        size = np.maximum(np.round([page.width * scale, page.height * scale]), 1).astype(int)
        pixels = page.render(page.box, min(scale, 1) if page.is_image else scale * OVERSAMPLE, colour=True)[0]
        left, top = (self.side - size) // 2
        view = np.full((self.side, self.side, 3), LETTERBOX_GREY, np.float32)
        view[top : top + size[1], left : left + size[0]] = cv2.resize(pixels, size.tolist())
        feed = {self.session.get_inputs()[0].name: view.transpose(2, 0, 1)[None] / 255}
        rows = self.session.run(None, feed)[0][0].T
        rows = rows[rows[:, 4] > LEAST_SCORE]
        corners, sizes = rows[:, :2] - rows[:, 2:4] / 2 - (left, top), rows[:, 2:4]
        kept = cv2.dnn.NMSBoxes(np.hstack([corners, sizes]).tolist(), rows[:, 4].tolist(), 0, SAME_BOX)
        boxes = (np.hstack([corners, corners + sizes]) / scale).clip(0, (page.width, page.height) * 2)
        return [Detection(tuple(boxes[k].tolist()), float(rows[k, 4]), Region.MOLECULE) for k in kept]
