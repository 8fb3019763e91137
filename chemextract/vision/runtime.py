"""Loads the bundled networks."""

import os
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

MODELS_VARIABLE = "CHEMEXTRACT_MODELS"
PROVIDERS = ("CUDAExecutionProvider", "CPUExecutionProvider")


@cache
def network(name: str) -> "InferenceSession":
    """`name`.onnx, from the folder that CHEMEXTRACT_MODELS names or else from the package."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # these networks are too small to split; callers run several images at once
    options.enable_mem_pattern = False  # every input has its own size
    # With onnxruntime-gpu installed, CUDA is offered. Others, such as the Azure provider, are never wanted.
    providers = [provider for provider in PROVIDERS if provider in onnxruntime.get_available_providers()]
    folder = Path(os.environ[MODELS_VARIABLE]) if MODELS_VARIABLE in os.environ else files("chemextract.models")
    return onnxruntime.InferenceSession(folder.joinpath(f"{name}.onnx").read_bytes(), options, providers)
