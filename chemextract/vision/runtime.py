"""Loads the bundled networks."""

import os
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import TYPE_CHECKING

from chemextract.errors import InputError

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

MODELS_VARIABLE = "CHEMEXTRACT_MODELS"
PROVIDERS = ("CUDAExecutionProvider", "CPUExecutionProvider")


@cache
def network(name: str) -> "InferenceSession":
    """`name`.onnx, from the folder that CHEMEXTRACT_MODELS names if it is there, or else from the package."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # these networks are too small to split; callers run several images at once
    options.enable_mem_pattern = False  # every input has its own size
    # With onnxruntime-gpu installed, CUDA is offered. Others, such as the Azure provider, are never wanted.
    providers = [provider for provider in PROVIDERS if provider in onnxruntime.get_available_providers()]
    return onnxruntime.InferenceSession(model_file(name).read_bytes(), options, providers)


def model_file(name: str) -> Traversable:
    if folder := os.environ.get(MODELS_VARIABLE):
        if not any(Path(folder).glob("*.onnx")):
            raise InputError(f"{MODELS_VARIABLE} names {folder}, which holds no ONNX file")
        if (own := Path(folder) / f"{name}.onnx").is_file():
            return own
    return files("chemextract.models").joinpath(f"{name}.onnx")
