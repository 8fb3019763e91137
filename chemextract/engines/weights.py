"""Reads and writes weights. Loading is strict, and runs no code from the file."""

import pickle
from collections import defaultdict
from pathlib import Path

import torch
from pydantic import BaseModel
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from chemextract.engines.checkpoints import OWN_CONFIG
from chemextract.engines.choices import EngineError

Tensors = dict[str, Tensor]


def save(model: nn.Module, config: BaseModel, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    once_each = {id(tensor): (name, tensor) for name, tensor in reversed(model.state_dict(keep_vars=True).items())}
    save_file({name: tensor.detach().contiguous() for name, tensor in once_each.values()}, folder / "model.safetensors")
    (folder / OWN_CONFIG).write_text(config.model_dump_json(indent=1), encoding="utf-8")
    (folder / "calibration.json").unlink(missing_ok=True)  # it was fitted to the weights just replaced


def read_tensors(folder: Path) -> Tensors:
    try:
        if (folder / "pytorch_model.bin").exists() and not (folder / "model.safetensors").exists():
            return torch.load(folder / "pytorch_model.bin", map_location="cpu", weights_only=True)
        return load_file(folder / "model.safetensors")
    except (SafetensorError, pickle.UnpicklingError, EOFError) as error:
        raise EngineError(f"the weights file in {folder} is damaged, or holds more than tensors") from error


def load_strictly(model: nn.Module, tensors: Tensors) -> None:
    """Every tensor must have its place and every place its tensor. A tied weight needs only one of its names."""
    places, names_of = model.state_dict(keep_vars=True), defaultdict(list)
    for name, place in places.items():
        names_of[id(place)].append(name)
    tensors = dict(tensors)
    for names in names_of.values():
        given = [tensors[name] for name in names if name in tensors]
        if any(not torch.equal(given[0], other) for other in given[1:]):
            raise EngineError(f"the weights do not fit the network: {' and '.join(names)} should be equal")
        tensors |= dict.fromkeys(names, given[0]) if given else {}
    faults = {
        "missing": sorted(places.keys() - tensors.keys()),
        "unexpected": sorted(tensors.keys() - places.keys()),
        "of another shape": [name for name in places if name in tensors and places[name].shape != tensors[name].shape],
    }
    if found := [f"{len(names)} {fault}, such as {names[0]}" for fault, names in faults.items() if names]:
        raise EngineError(f"the weights do not fit the network: {'; '.join(found)}")
    model.load_state_dict(tensors)
