"""Names for what read a document and what matches its claims, so that stored work can be told to be out of date."""

import hashlib
import os
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

from chemextract.errors import InputError
from chemextract.vision.runtime import MODELS_VARIABLE


def model_version() -> str:
    """The release, and a hash of the networks' weights."""
    folder = Path(os.environ[MODELS_VARIABLE]) if MODELS_VARIABLE in os.environ else files("chemextract.models")
    weights = [file for file in folder.iterdir() if file.name.endswith(".onnx")] if folder.is_dir() else []
    if not weights:
        raise InputError(f"{folder} holds no networks; check {MODELS_VARIABLE}")
    return f"{version('chemextract')}+{_digest(weights)}"


@cache
def matcher_version() -> str:
    """A hash of the matcher's own code and tables: no change to them can leave an old screen in use."""
    packages = (files("chemextract.claims"), files("chemextract.chem"))
    return _digest(file for package in packages for file in package.iterdir() if file.is_file())


def _digest(members: Iterable[Traversable]) -> str:
    digest = hashlib.sha256()
    for file in sorted(members, key=str):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:12]
