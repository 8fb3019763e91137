"""Writes the drawings with known answers that a checkpoint must read before it is trusted."""

import json
from pathlib import Path
from random import Random

import cv2
from rdkit import Chem

from chemextract.vision.ink import rescale
from training.render.drawings import rasterise
from training.render.molecule import Depiction
from training.render.skeleton import lay_out
from training.render.style import Style

FOLDER = Path("chemextract/engines/known")
KNOWN = {
    "aspirin": "CC(=O)Oc1ccccc1C(=O)O",
    "chloropyridine": "COc1ccc(Cl)nc1",
    "morpholine": "O=C(c1ccc(Br)cc1)N1CCOCC1",
    "indole": "Cc1cc2cc(F)ccc2n1C",
    "formula": "*c1ccc(C(=O)O*)cc1 |$R1;;;;;;;;R2;;$|",
}


def main() -> None:
    answers = []
    for name, cxsmiles in KNOWN.items():
        ink, annotation = rasterise(Depiction(lay_out(Chem.MolFromSmiles(cxsmiles)), Style(), Random(0)), 110)
        cv2.imwrite(str(FOLDER / f"{name}.png"), 255 - rescale(ink, 0.5))
        labels = sorted({text for text in annotation.texts if text.isascii()})
        answers.append({"image": f"{name}.png", "cxsmiles": cxsmiles, "labels": labels})
    (FOLDER / "answers.json").write_text("[\n" + ",\n".join(map(json.dumps, answers)) + "\n]\n", encoding="utf-8")


if __name__ == "__main__":
    main()
