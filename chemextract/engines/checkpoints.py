"""Finds weights: a published checkpoint by name, or a folder."""

import json
import logging
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

from chemextract.cache import cache_folder
from chemextract.engines.choices import Choice, EngineError, weights_variable

OWN_CONFIG = "chemextract.json"  # only our recipes write this; a folder without it is in a publisher's layout
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Checkpoint:
    name: str
    kind: str
    repo: str
    revision: str | None  # where no commit is known, the first download is kept
    licence: str
    files: list[str]
    run_with_real_weights: bool


@cache
def published() -> list[Checkpoint]:
    text = files("chemextract.engines").joinpath("checkpoints.json").read_text(encoding="utf-8")
    return [Checkpoint(**row) for row in json.loads(text)]


def find_published(weights: str) -> Checkpoint | None:
    """By our name or the hub's, with or without `@REVISION`."""
    name = weights.partition("@")[0].lower()
    return next((known for known in published() if name in (known.name, known.repo.lower())), None)


def require(kind: str, *modules: str) -> None:
    if missing := [module for module in modules if find_spec(module) is None]:
        raise EngineError(f"{kind} needs {', '.join(missing)}; install with: pip install 'chemextract[gpu]'")


def is_own(folder: Path) -> bool:
    return (folder / OWN_CONFIG).is_file()


def locate(choice: Choice) -> Path:
    """The folder of the chosen weights. Naming a published checkpoint is what allows its download."""
    names = " or ".join(known.name for known in published() if known.kind == choice.kind)
    if choice.weights is None:
        raise EngineError(
            f"{choice.kind} has no default weights: write {choice.kind}:WEIGHTS or set "
            f"{weights_variable(choice.kind)}, to a folder or to {names}. `chemextract models list` gives the licences"
        )
    if (folder := Path(choice.weights).expanduser()).is_dir():
        return folder
    checkpoint = find_published(choice.weights)
    if checkpoint is None or checkpoint.kind != choice.kind:
        raise EngineError(f"the weights for {choice.kind} must be a folder or {names}, and {choice.weights} is neither")
    require(choice.kind, "huggingface_hub")
    revision = choice.weights.partition("@")[2] or checkpoint.revision
    return downloaded(checkpoint, revision) or _download(checkpoint, revision)


def downloaded(checkpoint: Checkpoint, revision: str | None = None) -> Path | None:
    """The checkpoint's folder, if its download has finished. This makes no request."""
    record = _record(checkpoint, revision or checkpoint.revision)
    folder = Path(record.read_text(encoding="utf-8")) if record.is_file() else None
    return folder if folder and folder.is_dir() else None


def state_folder() -> Path:
    """Remembers what has been downloaded, and what has passed its check."""
    return cache_folder() / "checkpoints"


def remember(record: Path, text: str) -> None:
    try:
        record.parent.mkdir(parents=True, exist_ok=True)
        record.write_text(text, encoding="utf-8")
    except OSError as error:
        logger.warning("%s cannot be written (%s), so this step will be repeated", record, error.strerror)


def _record(checkpoint: Checkpoint, revision: str | None) -> Path:
    return state_folder() / f"{checkpoint.name}@{(revision or 'first').replace('/', '-')}"


def _download(checkpoint: Checkpoint, revision: str | None) -> Path:
    import huggingface_hub

    logger.warning("Downloading %s from Hugging Face. Its licence is %s.", checkpoint.repo, checkpoint.licence)
    try:
        folder = huggingface_hub.snapshot_download(checkpoint.repo, revision=revision, allow_patterns=checkpoint.files)
    except (OSError, ValueError) as error:
        raise EngineError(
            f"{checkpoint.repo} could not be downloaded ({str(error).splitlines()[0][:160]}); "
            f"fetch it some other way, and write {checkpoint.kind}:FOLDER"
        ) from error
    remember(_record(checkpoint, revision), str(folder))
    return Path(folder)
