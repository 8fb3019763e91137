from importlib.resources import files
from importlib.util import find_spec
from itertools import cycle
from random import Random

import cv2
import pytest
from typer.testing import CliRunner

from chemextract.chem import read_cxsmiles
from chemextract.engines.verification import known_drawings

NEEDED = ("accelerate", "onnx", "sentencepiece", "timm", "torch", "transformers")  # the gpu and dev extras
collect_ignore_glob = [] if all(map(find_spec, NEEDED)) else ["test_*.py"]
TABLE = {"R1": ["H", "methyl"], "R2": ["halogen"]}


@pytest.fixture(autouse=True)
def no_chosen_weights(monkeypatch):
    for kind in ("MOLPARSER", "MARKUSHGRAPHER", "CHEMICALOCR", "MOLDET"):
        monkeypatch.delenv(f"CHEMEXTRACT_{kind}", raising=False)
    monkeypatch.setenv("CHEMEXTRACT_DEVICE", "cpu")


@pytest.fixture(scope="session")
def run():
    from chemextract.tools.cli import app

    return lambda *arguments: CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="session")
def known():
    """The path of each bundled drawing, and its answer."""
    return {files("chemextract.engines.known") / row["image"]: row["cxsmiles"] for row in known_drawings()}


@pytest.fixture(scope="session")
def examples(known):
    from training.engines.examples import Example

    return [Example(255 - cv2.imread(str(path), 0), read_cxsmiles(answer)) for path, answer in known.items()]


@pytest.fixture(scope="session")
def defined():
    """A formula with its definitions printed below it."""
    from training.engines.examples import drawn
    from training.render.style import Style

    return drawn(read_cxsmiles("*c1ccc(*)nc1 |$R1;;;;;R2;;$|"), TABLE, Style(), Random(1))


@pytest.fixture(scope="session")
def molparser(tmp_path_factory, known, examples, defined):
    """The folder of a tiny MolParser that the real recipe has taught the known drawings."""
    import torch

    from chemextract.engines.image_encoder import EncoderConfig
    from chemextract.engines.molparser.network import MolParser, MolParserConfig, decoder_of
    from training.engines.train_molparser import fit, options

    torch.set_num_threads(1)
    torch.manual_seed(0)
    folder, lessons = tmp_path_factory.mktemp("molparser"), cycle([*examples, defined])
    stages = {"features_only": True, "out_indices": [2], "channels": [16, 32, 32, 32]}
    encoder = EncoderConfig(backbone="resnet10t", size=32, options=stages, positions=True)
    config = MolParserConfig(
        encoder=encoder, decoder=decoder_of(48, 2, 2, 96, dropout=0.0, init_std=0.1), most_tokens=48
    )
    settings = "--steps 150 --batch 6 --optimiser muon --rate 2 --tokens 36 36 --random-root 0 --real-share 0.02"
    arguments = options().parse_args(["unused", "--run", str(folder), *settings.split()])
    fit(MolParser(config), lambda *_: next(lessons), [(next(iter(known)), examples[0].structure)], arguments)
    return folder
