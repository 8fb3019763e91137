import json

import numpy as np
import pytest

from chemextract.vision.ink import to_ink
from chemextract.vision.reader import all_readings
from training.harvest import harvest
from training.self_label import VARIABLE_WEIGHT, annotation_of, corrected_drawings, from_agreement, identity


def test_a_harvest_drops_duplicates_and_takes_corrections_back(example_pdf, tmp_path):
    folder = tmp_path / "crops"
    assert harvest([example_pdf, tmp_path / "gone.pdf", example_pdf], folder) == 5
    rows = [json.loads(line) for line in (folder / "labels.jsonl").read_text().splitlines()]
    (row,) = (row for row in rows if row["readings"][0] == "CC(=O)Oc1ccccc1C(=O)O")
    (folder / "labels.jsonl").write_text("\n".join(map(json.dumps, [*rows, row | {"smiles": "OC(=O)c1ccccc1OC(C)=O"}])))
    ((ink, smiles),) = corrected_drawings(folder)
    reading = all_readings(ink)[0]
    assert identity(reading.cxsmiles) == identity(smiles)
    assert len(annotation_of(reading).bonds) == 13


def test_a_harvest_never_overwrites_an_earlier_one(example_pdf, tmp_path):
    with pytest.raises(FileExistsError):
        harvest([example_pdf], tmp_path)


def test_an_unlabelled_drawing_is_kept_only_if_it_reads_well_at_every_scale(drawing):
    ink = to_ink(np.asarray(drawing("*Oc1ccccc1 |$R1$|")))
    _, annotation, weight = from_agreement(ink)
    assert (len(annotation.bonds), sorted(annotation.texts), weight) == (8, ["O", "R¹"], VARIABLE_WEIGHT)
    assert from_agreement(np.maximum(ink, np.roll(ink, (9, 14), (0, 1)))) is None
