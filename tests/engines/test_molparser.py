import json
import shutil

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file, save_file

import chemextract
from chemextract import api
from chemextract.engines.captioning import UNCALIBRATED_CAP, Calibration
from chemextract.engines.choices import EngineError
from chemextract.engines.image_encoder import stacked
from chemextract.engines.molparser.network import SIZES, MolParser
from chemextract.engines.molparser.reader import MolParserReader
from chemextract.engines.molparser.tokenizer import END, PAD, UNKNOWN, Tokenizer, default_vocabulary
from chemextract.engines.second_opinion import identity
from training.engines.calibrate import fitted


def test_the_recipe_overfits_and_the_command_reads_it_back(run, molparser, known):
    done = run("recognize", *known, "--engine", f"molparser:{molparser}", "--format", "jsonl")
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert [identity(row["cxsmiles"]) for row in rows] == [identity(answer) for answer in known.values()]
    assert "<a>" in rows[-1]["esmiles"] and rows[-1]["smiles"] is None


def test_cached_decoding_with_pruning_equals_one_pass_over_the_answer(molparser, examples):
    network = MolParserReader.load(molparser).network
    pixels = stacked([example.squared(32)[0] for example in examples])
    with torch.no_grad():
        tokens, probabilities = network.write(pixels)
        scores, best = network(pixels, tokens).log_softmax(-1).max(-1)
    written = tokens != PAD
    assert len(set(written.sum(1).tolist())) > 2
    assert torch.equal(best[written], tokens[written])
    assert torch.allclose((scores * written).sum(1).exp(), probabilities, atol=1e-4)


def test_confidence_is_capped_until_the_weights_are_calibrated(molparser, known, tmp_path):
    image = next(iter(known))
    raw = api.recognize(image, engine=f"molparser:{molparser}")
    assert raw.confidence <= UNCALIBRATED_CAP and "not calibrated" in raw.warnings[0]
    folder = shutil.copytree(molparser, tmp_path / "calibrated")
    Calibration(slope=0, intercept=np.log(19)).save(folder)
    calibrated = api.recognize(image, engine=f"molparser:{folder}")
    assert (calibrated.confidence, calibrated.warnings) == (0.95, [])


def test_calibration_finds_the_share_that_is_right():
    curve = fitted([0.99] * 100 + [0.3] * 100, [k < 70 for k in range(100)] + [k < 10 for k in range(100)])
    assert (curve(0.99), curve(0.3)) == pytest.approx((0.7, 0.1), abs=0.01)


def test_calibration_does_not_extrapolate_to_a_confidence_that_it_has_not_seen():
    assert fitted([k / 1000 for k in range(1, 101)], [False] * 100)(0.999) < 0.05


def test_a_batch_goes_on_past_a_blank_image_and_a_missing_file(molparser, known, saved, tmp_path):
    paths = [saved(Image.new("L", (90, 90), 255)), tmp_path / "absent.png", next(iter(known))]
    blank, absent, good = api.recognize_many(paths, engine=f"molparser:{molparser}")
    assert isinstance(blank, chemextract.NoStructureError) and isinstance(absent, chemextract.InputError)
    assert good.smiles == "CC(=O)Oc1ccccc1C(=O)O"


def test_no_molecule_is_invented_for_a_picture_of_something_else(molparser, saved):
    bars = np.full((300, 400), 255, np.uint8)
    bars[100:280, 60:120] = bars[40:280, 180:240] = bars[280:283, 20:380] = 0
    with pytest.raises(chemextract.NoStructureError):
        api.recognize(saved(Image.fromarray(bars)), engine=f"molparser:{molparser}")


def test_parse_rereads_each_box_with_the_engine(molparser, known):
    (page,) = api.parse(next(iter(known)), ocr=False, engine=f"molparser:{molparser}").pages
    (molecule,) = page.molecules
    assert molecule.smiles == "CC(=O)Oc1ccccc1C(=O)O" and "not calibrated" in molecule.warnings[0]


def test_fingerprints_depend_on_the_structure_and_not_on_the_batch(molparser):
    both, alone = (api.fingerprints(smiles, f"molparser:{molparser}") for smiles in (["CCO", "c1ccncc1"], ["CCO"]))
    assert both.shape == (2, 32) and np.allclose(both[0], alone[0], atol=1e-4) and not np.allclose(*both, atol=1e-2)


@pytest.mark.parametrize(("size", "millions"), [("tiny", 66), ("small", 108), ("base", 216)])
def test_each_size_has_the_papers_number_of_parameters(size, millions):
    with torch.device("meta"):
        count = sum(weight.numel() for weight in MolParser(SIZES[size]).parameters())
    assert count == pytest.approx(millions * 1e6, rel=0.012)


def test_the_tokenizer_spells_any_esmiles_and_numbers_its_atoms():
    tokenizer, text = Tokenizer(default_vocabulary()), "*C[13CH2]c1ccc(Cl)cc1<sep><a>0:R[12]</a><r>0:OMe?1-3</r>"
    ids, atoms = tokenizer.encode(text)
    assert tokenizer.decode(ids) == text and ids[-1] == END
    assert [atom for atom in atoms if atom >= 0] == list(range(10))
    assert tokenizer.vocabulary[ids[atoms.index(7)]] == "Cl"


def test_an_unknown_token_is_not_skipped(molparser):
    reader = MolParserReader.load(molparser)
    carbon = reader.tokenizer.ids["C"]
    with pytest.raises(chemextract.NotationError):
        reader.parse(reader.tokenizer.decode([carbon, UNKNOWN, carbon, END]))


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda tensors: tensors.pop("compressor.0.bias"), "1 missing, such as compressor.0.bias"),
        (lambda tensors: tensors.update(extra=torch.ones(1)), "1 unexpected, such as extra"),
        (lambda tensors: tensors.update({"compressor.0.bias": torch.ones(1)}), "1 of another shape"),
        (lambda tensors: tensors.update({"decoder.lm_head.weight": torch.ones(1)}), "should be equal"),
    ],
)
def test_weights_load_strictly(molparser, known, tmp_path, damage, words):
    folder, tensors = shutil.copytree(molparser, tmp_path / "damaged"), load_file(molparser / "model.safetensors")
    damage(tensors)
    save_file(tensors, folder / "model.safetensors")
    with pytest.raises(EngineError, match=words):
        api.recognize(next(iter(known)), engine=f"molparser:{folder}")


@pytest.mark.parametrize("name", ["model.safetensors", "chemextract.json"])
def test_a_truncated_file_gives_a_message(run, molparser, known, tmp_path, name):
    folder = shutil.copytree(molparser, tmp_path / "cut")
    (folder / name).write_bytes((folder / name).read_bytes()[:200])
    done = run("recognize", next(iter(known)), "--engine", f"molparser:{folder}")
    assert (done.exit_code, done.stdout) == (1, "") and str(folder) in done.stderr
