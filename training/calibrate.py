"""Fits the confidence model on the real drawings that were held out of training, each also seen worn."""

import argparse
import json
from pathlib import Path
from random import Random

import cv2
import numpy as np

from chemextract.errors import NoStructureError
from chemextract.vision.ink import rescale
from chemextract.vision.reader import read_drawing
from training.render.wear import reproduce, scan
from training.self_label import identity, training_drawings

# Where the fit starts and is drawn back to. These drawings hold no variables, so that weight is set by judgement.
PRIOR = {
    "base": 4.5, "marks": 1.0, "bonds": 1.5, "labels": 1.5, "guesses": 1.5, "unknown_labels": 3.0, "variables": 1.2,
    "fragments": 1.5, "dihydroarenes": 2.5, "charge": 1.5, "stray_ink": 1.5, "stray_text": 1.5, "odd_scale": 6.0,
    "disagreement": 3.0, "confirmation": 0.5,
}  # fmt: skip
FIXED = ("variables", "odd_scale")
PULL = 4.0  # the prior's strength, as a precision


def fit(doubts: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Logistic regression by Newton's method. Column 0 is the base; the others lower the odds."""
    prior = np.array(list(PRIOR.values()))
    pull = np.array([1e9 if name in FIXED else PULL for name in PRIOR])
    inputs, weights = np.hstack([np.ones((len(doubts), 1)), -doubts]), prior.copy()
    for _ in range(60):
        chance = 1 / (1 + np.exp(-inputs @ weights))
        curvature = inputs.T * (chance * (1 - chance)) @ inputs + np.diag(pull)
        weights -= 0.5 * np.linalg.solve(curvature, inputs.T @ (chance - right) + pull * (weights - prior))
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--into", type=Path, default=Path("models") / "calibration.json")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    rng, doubts, right = Random(0), [], []
    for ink, smiles in training_drawings(arguments.data, held_out=True):
        try:
            readings = [read_drawing(ink)]
            bond_px = readings[0].measured_bond_px
            if rng.random() < 0.5:
                small = reproduce(rescale(ink, rng.uniform(12, 20) / bond_px), rng)
                readings.append(read_drawing(rng.choice((small, scan(rescale(ink, 28 / bond_px), 28, True, rng)))))
        except NoStructureError:
            continue
        answers = [identity(reading.cxsmiles) == identity(smiles) for reading in readings]
        # A sure reading that differs from a drug's label mostly means that the label is for another salt form.
        if answers[0] or identity(max(smiles.split("."), key=len)) != identity(
            max(readings[0].cxsmiles.split("."), key=len)
        ):
            doubts += [[reading.doubts[name] for name in list(PRIOR)[1:]] for reading in readings]
            right += answers
    weights = dict(zip(PRIOR, fit(np.array(doubts), np.array(right)).round(2).tolist(), strict=True))
    arguments.into.write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")
    print(f"fitted on {len(right)} readings, {len(right) - sum(right)} of them wrong: {weights}")


if __name__ == "__main__":
    main()
