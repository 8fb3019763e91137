"""Accuracy on fresh renderings of each Markush feature, alone and mixed, in random styles and worn."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random

import cv2
import numpy as np
from rdkit import Chem

from benchmarks.scoring import data_arguments, labelled, recognize_all, same_structure, share
from chemextract.chem import Structure, write_cxsmiles
from chemextract.chem.structure import ATTACHMENT, Repeat, labelled_atom
from chemextract.vision.vocabulary import Line
from training.render import wording
from training.render.bond_lines import unit_and_normal
from training.render.drawings import rasterise
from training.render.molecule import Depiction
from training.render.skeleton import Bond, Label, Skeleton, lay_out
from training.render.style import random_style
from training.render.wear import wear

ATOMS = (9, 20)


@dataclass
class Case:
    """A drawing and its truth, changed together. Their atoms have the same numbers."""

    skeleton: Skeleton
    mol: Chem.RWMol
    rng: Random
    used: set[int] = field(default_factory=set)
    positions: dict[int, frozenset[int]] = field(default_factory=dict)
    repeats: list[Repeat] = field(default_factory=list)

    def take(self, smarts: str) -> tuple[int, ...]:
        """Raises `IndexError` if no unused atoms fit."""
        matches = self.mol.GetSubstructMatches(Chem.MolFromSmarts(smarts))
        atoms = self.rng.choice([match for match in matches if not self.used & set(match)])
        self.used |= set(atoms)
        return tuple(atoms)

    def variable(self) -> tuple[str, str]:
        """Its name, and its markup."""
        script = self.rng.choice((str(self.rng.randint(1, 19)), self.rng.choice("abd"), "2a"))
        return "R" + script, "R" + wording.scripted(script, self.rng.choice("^^_"))

    def rename(self, atom: int, name: str, markup: str | None) -> None:
        self.mol.ReplaceAtom(atom, labelled_atom(name, abstract_ring=atom in self.skeleton.abstract_rings))
        self.skeleton.labels[atom] = Label(markup) if markup else None


END = "[D1;$(*-*);+0]"


def variable_at_an_end(case: Case) -> None:
    case.rename(case.take(END)[0], *case.variable())


def variable_in_a_ring(case: Case) -> None:
    name = case.rng.choice("XYZ")
    case.rename(case.take("[#6;D2;R]")[0], name, name)


def bond_into_a_ring(case: Case, count: str = "") -> None:
    a, b = case.take("[#6;D2;r6]~[#6;D2;r6]")
    ring = next(ring for ring in case.skeleton.rings if a in ring and b in ring)
    xy, (name, markup) = case.skeleton.xy, case.variable()
    centre, middle = xy[list(ring)].mean(0), xy[[a, b]].mean(0)
    markup = f"({markup})_{count}" if count else markup
    inner = case.skeleton.add_atom(centre + case.rng.uniform(0, 0.6) * (middle - centre))
    outer = case.skeleton.add_atom(
        centre + case.rng.uniform(2, 2.5) * (middle - centre), Label(markup, mirrored=markup)
    )
    case.skeleton.bonds.append(Bond(inner, outer))
    case.skeleton.floating.add(inner)
    case.mol.AddBond(case.mol.AddAtom(labelled_atom("")), case.mol.AddAtom(labelled_atom(name)), Chem.BondType.SINGLE)
    case.used |= {inner, outer, *ring}
    case.positions[inner] = frozenset(ring)
    case.repeats += [Repeat(frozenset([outer]), count)] * bool(count)


def counted_variable(case: Case) -> None:
    bond_into_a_ring(case, case.rng.choice("nmp"))


def brackets(case: Case, smarts: str = "[CH2;D2;R0]") -> None:
    (atom,), count = case.take(smarts), case.rng.choice("nmp")
    first, second = (bond for bond in case.skeleton.bonds if atom in (bond.a, bond.b))
    case.skeleton.brackets.append((first, second, count))
    case.repeats.append(Repeat(frozenset([atom]), count))


def brackets_in_a_ring(case: Case) -> None:
    brackets(case, "[CH2;R]")


def attachment_mark(case: Case) -> None:
    (atom,), mark = case.take(END), case.rng.choice(("wavy", "wavy", "star"))
    case.rename(atom, ATTACHMENT, "*" if mark == "star" else None)
    case.skeleton.attachments |= {atom} if mark == "wavy" else set()


def abstract_ring(case: Case) -> None:
    (atom,), name = case.take(END), case.rng.choice("ABC")
    case.skeleton.abstract_rings[atom] = name
    case.rename(atom, name, None)
    case.skeleton.xy[atom] += (
        0.7 * unit_and_normal(case.skeleton.xy[case.skeleton.neighbours()[atom][0]], case.skeleton.xy[atom])[0]
    )


def aromatic_circle(case: Case) -> None:
    skeleton = case.skeleton
    skeleton.circled_rings = [case.rng.choice([k for k in skeleton.aromatic_rings if _is_lone_benzene(case, k)])]
    for bond in (bond for bond in skeleton.bonds if bond.ring in skeleton.circled_rings):
        bond.line = Line.SINGLE


def _is_lone_benzene(case: Case, number: int) -> bool:
    ring, others = set(case.skeleton.rings[number]), case.skeleton.rings[:number] + case.skeleton.rings[number + 1 :]
    plain = all(case.mol.GetAtomWithIdx(k).GetAtomicNum() == 6 for k in ring)
    return len(ring) == 6 and plain and not any(ring & set(other) for other in others)


Feature = Callable[[Case], None]
FEATURES: tuple[Feature, ...] = (
    variable_at_an_end, variable_in_a_ring, bond_into_a_ring, counted_variable, brackets, brackets_in_a_ring,
    attachment_mark, abstract_ring, aromatic_circle,
)  # fmt: skip


def example(molecules: list[Chem.Mol], features: list[Feature], path: Path, rng: Random) -> str:
    """Draws one, clean at `path` and worn beside it, and gives its CXSMILES."""
    while True:
        mol = Chem.RWMol(rng.choice(molecules))
        case = Case(lay_out(mol, rng), mol, rng)
        Chem.Kekulize(mol, clearAromaticFlags=True)
        try:
            for feature in features:
                feature(case)
        except IndexError:
            continue
        depiction = Depiction(case.skeleton, replace(random_style(rng), punctuation=0), rng)
        texts = sum(map(bool, case.skeleton.labels)) + len(case.skeleton.brackets) + len(case.skeleton.abstract_rings)
        if depiction.is_legible() and len(depiction.annotation().texts) == texts:
            clean = rasterise(depiction, 50)
            cv2.imwrite(str(path), 255 - clean[0])
            cv2.imwrite(f"{path}.worn.png", 255 - wear(*clean, rng)[0])
            return write_cxsmiles(Structure(mol.GetMol(), case.positions, tuple(case.repeats)).checked()).text


def main() -> None:
    parser = data_arguments(__doc__)
    parser.add_argument("--each", type=int, default=40)
    arguments = parser.parse_args()
    same, rng = same_structure(arguments.data), Random(2027)
    read = (Chem.MolFromSmiles(row["smiles"]) for row in labelled(arguments.data / "molecules" / "dev" / "uob"))
    molecules = [m for m in read if m and ATOMS[0] <= m.GetNumAtoms() <= ATOMS[1] and len(Chem.GetMolFrags(m)) == 1]
    for mol in molecules:
        Chem.RemoveStereochemistry(mol)
    print("| feature | clean | worn | wrong at a confidence of 0.9 or more |\n|---|---|---|---|")
    for name, choose in [(f.__name__.replace("_", " "), [f]) for f in FEATURES] + [("three at once", None)]:
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder) / f"{k}.png" for k in range(arguments.each)]
            truths = [
                example(molecules, choose or sorted(rng.sample(FEATURES, 3), key=FEATURES.index), path, rng)
                for path in paths
            ]
            answers = recognize_all([f"{path}{ending}" for ending in ("", ".worn.png") for path in paths])
        right = np.array([same(truth, answer["cxsmiles"]) for truth, answer in zip(2 * truths, answers, strict=True)])
        sure = np.array([(answer["confidence"] or 0) >= 0.9 for answer in answers])
        shares = " | ".join(share(int(half.sum()), len(half)) for half in np.split(right, 2))
        print(f"| {name} | {shares} | {int((sure & ~right).sum())} |", flush=True)


if __name__ == "__main__":
    main()
