"""Ready-made pieces of ink from which pages are composed: molecules, lines of text, and figures that are no
chemistry.
"""

import string
from dataclasses import dataclass
from functools import lru_cache, partial
from random import Random

import cv2
import numpy as np
from rdkit import Chem

from chemextract.vision.ink import Ink, rescale
from training.render import wording
from training.render.drawings import MoleculeSource, random_depiction, rasterise
from training.render.lettering import formula, set_text
from training.render.sketch import Sketch, circle
from training.render.style import Style
from training.render.wear import noise

TEXT_PX = 22
METALS = ("Pd", "Rh", "Ni", "Cu", "Ru", "Ir", "Cr", "Co", "[Au]", "[M]")
MOSTLY_TEXT = (
    "CC",
    "CCC",
    "CNC",
    "CC=CC",
    "CC=C",
    "CC#C",
    "CC(C)=O",
    "CC(C)C",
    "COC(C)=O",
    "CCCC",
    "CC#CC",
    "C[Pd](C)(C)C",
    "C[Pd]C",
    "C[Ni](C)C",
    "C[Cu]C#CC",
    "CB(O)O",
    "C[CH]C",
    "C1CC[Pd]1(C)C",
    "C[Rh]1(C)C=Cc2ccccc21",
)  # with labels at the ends
CONDITIONS = (
    "THF",
    "DMF",
    "rt",
    "80 °C",
    "12 h",
    "reflux",
    "Pd(PPh3)4",
    "K2CO3",
    "NaH",
    "CH2Cl2",
    "Et3N",
    "(2 equiv)",
    "MeOH",
    "H2, Pd/C",
    "85%",
    "1)",
    "2)",
    "a",
    "b",
    "(i)",
    "step 1",
    "10 mol%",
    "NaBH4",
    "HNR^1R^2",
    "92% ee",
    "d.r. >20:1",
)


@dataclass
class MoleculeStamp:
    ink: Ink  # cut to its ink
    bond_px: float


def trimmed(ink: Ink) -> Ink:
    x, y, width, height = cv2.boundingRect((ink > 90).astype(np.uint8))
    return ink[y : y + height, x : x + width] if width else ink


def _complex(molecules: MoleculeSource, rng: Random) -> Chem.Mol:
    """An intermediate of a catalytic cycle: one atom becomes a metal, with ligands."""
    mol = Chem.RWMol(molecules(rng))
    mol.RemoveAllConformers()
    metal = mol.GetAtomWithIdx(rng.randrange(mol.GetNumAtoms()))
    metal.SetProp("atomLabel", rng.choice(METALS) + rng.choice(("", "", "^I^I", "^I^I^I", "^I^V", "L_n")))
    for _ in range(rng.randint(0, 3) if not metal.GetIsAromatic() else 0):
        ligand = Chem.Atom(0)
        ligand.SetProp("atomLabel", rng.choice(("L", "Cp*", "OAc", "PPh3", "H", "Cl", "X", "CO", "Ar")))
        mol.AddBond(metal.GetIdx(), mol.AddAtom(ligand), Chem.BondType.SINGLE)
    mol.UpdatePropertyCache(strict=False)
    Chem.GetSymmSSSR(mol)
    return mol


def molecule_stamp(molecules: MoleculeSource, rng: Random) -> MoleculeStamp:
    small = rng.random() < 0.12
    source = (lambda rng: Chem.MolFromSmiles(rng.choice(MOSTLY_TEXT))) if small else molecules
    source = partial(_complex, source) if rng.random() < 0.12 else source
    depiction = random_depiction(source, rng, label_rate=0.9 * small)
    if rng.random() < 0.05:
        x0, y0, x1, y1 = depiction.sketch.bounds()
        centre = np.array([x1 + rng.uniform(0.3, 1.2), rng.uniform(y0, y1)])
        depiction.add_text(formula(rng.choice(wording.words("loose"))), centre, depiction.style)
    ink, annotation = rasterise(depiction, 32, margin=0.1)
    return MoleculeStamp(trimmed(ink), annotation.bond_length)


def real_stamp(ink: Ink, annotation_bounds: tuple[int, int, int, int], bond_px: float) -> MoleculeStamp:
    x0, y0, x1, y1 = annotation_bounds
    scale = min(1.0, 32 / bond_px)
    return MoleculeStamp(trimmed(rescale(ink[max(y0, 0) : y1, max(x0, 0) : x1], scale)), bond_px * scale)


@lru_cache(maxsize=20_000)
def text_stamp(markup: str, font: str) -> Ink:
    """At font size `TEXT_PX`."""
    lettering = set_text(markup, Style(font=font, font_size=TEXT_PX))
    sketch = Sketch()
    sketch.add(lettering.sketch, shift=(1, TEXT_PX * 0.6))
    return sketch.to_ink(int(lettering.line[1]) + 3, int(TEXT_PX * 1.25))


def prose(rng: Random) -> str:
    """One of a few hundred lines, so that their stamps are reused."""
    rng = Random(rng.randrange(40))
    if rng.random() < 0.15:
        return "".join(chr(rng.randrange(0x4E00, 0x5E00)) for _ in range(45))
    letters = "eeeettaaooiinnsshrdlcumwfgypb"
    kinds = (
        lambda: "".join(rng.choices(letters, k=rng.randint(2, 10))),
        lambda: formula(rng.choice(CONDITIONS)),
        lambda: formula("—" + rng.choice(wording.words("links")) + "—,"),
        lambda: "".join(rng.choices(string.digits + "(),-[]=.", k=rng.randint(3, 8))),
        lambda: wording.variable(rng),
    )
    return " ".join(kind() for kind in rng.choices(kinds, (10, 1, rng.choice((0, 6)), rng.choice((1, 8)), 1), k=18))


def figure_stamp(width: int, height: int, rng: Random) -> Ink:
    """A plot, a spectrum, a bar chart, a flow chart, a network or a photograph."""
    random = np.random.default_rng(rng.getrandbits(32))
    kind, sketch, size = (
        rng.choice(("plot", "spectrum", "bars", "flow", "network", "photo")),
        Sketch(),
        np.array([width, height]),
    )
    line = rng.uniform(1, 3)
    if kind == "photo":
        texture = noise((height, width), rng, rng.uniform(3, 40)) + 0.4 * noise((height, width), rng, 3)
        return np.clip(rng.uniform(0, 200) + texture * rng.uniform(30, 120), 0, 255).astype(np.uint8)
    if kind in ("plot", "spectrum", "bars"):
        sketch.stroke(
            np.array([(0.05, 0), (0.05, 0.9), (0.99, 0.9), (0.99, 0), (0.05, 0)])[: rng.choice((3, 5))] * size, line
        )
        for x in np.linspace(0.05, 0.99, rng.randint(4, 11)):
            sketch.stroke(np.array([(x, 0.9), (x, 0.93)]) * size, line)
    for _ in range(rng.randint(1, 4) if kind == "plot" else 0):
        count = rng.randint(5, 30)
        points = (
            np.stack(
                [np.linspace(0.08, 0.95, count), (0.5 + random.normal(0, 0.09, count).cumsum()).clip(0.05, 0.88)], 1
            )
            * size
        )
        sketch.stroke(points, line)
        for point in points[:: rng.choice((1, 99))]:
            sketch.fill(circle(point, line * 2.5))
    if kind == "spectrum":
        x = np.linspace(0.06, 0.98, 300)
        peaks = (random.random(25) ** 2 / (1 + ((x[:, None] - random.random(25)) / rng.uniform(0.001, 0.02)) ** 2)).sum(
            1
        )
        sketch.stroke(np.stack([x, 0.87 - 0.8 * peaks / peaks.max()], 1) * size, line)
    for x in np.arange(0.1, 0.9, 0.12) if kind == "bars" else ():
        top = rng.uniform(0.1, 0.8)
        sketch.fill(np.array([(x, 0.9), (x, top), (x + 0.08, top), (x + 0.08, 0.9)]) * size, rng.uniform(0.2, 1))
    if kind in ("flow", "network"):
        centres = random.uniform(0.15, 0.85, (rng.randint(3, 9), 2)) * size
        for start, end in zip(centres, centres[1:], strict=False):
            sketch.stroke([start, (start[0], end[1]), end] if kind == "flow" else [start, end], line)
            corners = end + np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) * size * (0.12, 0.06)
            sketch.stroke(corners if kind == "flow" else circle(end, min(width, height) * 0.05), line)
    return sketch.to_ink(width, height)
