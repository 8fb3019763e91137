"""Names for the networks and the code in use, so that stored work can be told to be out of date."""

import hashlib
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from importlib.resources.abc import Traversable

from chemextract.vision.runtime import model_file


def model_version() -> str:
    """The release, and a hash of the networks' weights."""
    names = sorted(file.name for file in files("chemextract.models").iterdir() if file.name.endswith(".onnx"))
    weights = [model_file(name.removesuffix(".onnx")) for name in names]
    return f"{version('chemextract')}+{_digest([*weights, files('chemextract.models') / 'calibration.json'])}"


@cache
def matcher_version() -> str:
    """A hash of the claim matcher's code and tables."""
    members = (file for name in ("claims", "chem") for file in files("chemextract").joinpath(name).iterdir())
    return _digest(sorted((file for file in members if file.is_file()), key=str))


def _digest(members: Iterable[Traversable]) -> str:
    digest = hashlib.sha256()
    for file in members:
        digest.update(file.read_bytes())
    return digest.hexdigest()[:12]
