"""Chooses where a network runs, and in what precision."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from chemextract.engines.choices import EngineError

DEVICE_VARIABLE = "CHEMEXTRACT_DEVICE"
SMALL_BATCH = 8  # without CUDA, a larger batch is no faster and only delays the first answer
LARGEST_BATCH = 2048
# cuDNN's attention plans afresh for every shape, and each step of decoding has a new one.
ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def best_device() -> torch.device:
    available = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    name = os.environ.get(DEVICE_VARIABLE) or available
    try:
        torch.zeros(1, device=name)
    except (RuntimeError, AssertionError, ImportError) as error:
        raise EngineError(f"the device {name!r} cannot be used; set {DEVICE_VARIABLE} to another") from error
    return torch.device(name)


def precision(device: torch.device, overflows: bool = False) -> torch.dtype:
    """Half precision on a GPU. A network that `overflows` float16, as T5 does, gets bfloat16 or nothing."""
    if device.type == "cpu":
        return torch.float32
    if not overflows:
        return torch.float16
    return torch.bfloat16 if device.type == "cuda" and torch.cuda.is_bf16_supported(False) else torch.float32


def batch_size(device: torch.device, bytes_each: float) -> int:
    """As many images as half of the free memory holds."""
    if device.type != "cuda":
        return SMALL_BATCH
    return int(max(1, min(LARGEST_BATCH, torch.cuda.mem_get_info(device)[0] / 2 // bytes_each)))


@contextmanager
def inference() -> Iterator[None]:
    try:
        with torch.inference_mode(), sdpa_kernel(ATTENTION):
            yield
    except torch.OutOfMemoryError as error:
        raise EngineError(f"the GPU ran out of memory; free some, or set {DEVICE_VARIABLE}=cpu") from error
