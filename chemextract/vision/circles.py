"""Rings drawn with a circle, and bonds drawn as single or double."""

from rdkit import Chem, rdBase

from chemextract.vision.draft import Draft
from chemextract.vision.markush_marks import ring_around
from chemextract.vision.vocabulary import Line


def fill_circled_rings(draft: Draft) -> None:
    """Gives double bonds to rings drawn with a circle, or with a dashed line inside every bond."""
    circled = [ring for centre in draft.figure.circles if (ring := ring_around(centre, draft.rings))]
    for ring in draft.rings:
        inner = [stroke for mark in ring for stroke in mark.strokes if stroke.other(mark) in ring]
        if all(stroke.line == Line.PARTIAL for stroke in inner):
            circled.append(ring)
    members = {draft.ends[mark][0] for ring in circled for mark in ring if mark in draft.ends}
    for stroke in draft.figure.strokes:
        a, b = (draft.ends[mark][mark.strokes.index(stroke)] for mark in (stroke.a, stroke.b))
        if stroke.line == Line.PARTIAL and not {a, b} <= members:
            draft.mol.GetBondBetweenAtoms(a, b).SetBondType(Chem.BondType.UNSPECIFIED)
            draft.doubt("a bond is drawn as single or double, and is written `~`", 0.8)
    if not members:
        return
    nitrogens = [
        i
        for i in sorted(members)
        if draft.mol.GetAtomWithIdx(i).GetSymbol() == "N" and draft.mol.GetAtomWithIdx(i).GetDegree() == 2
    ]
    drawn = {
        draft.ends[mark][0]
        for mark, meaning in draft.meanings.items()
        if mark in draft.ends and meaning.group and meaning.group.hydrogens
    }
    for protonated in (drawn, *({*drawn, index} for index in nitrogens)):
        trial = Chem.RWMol(draft.mol)
        for index in members:
            trial.GetAtomWithIdx(index).SetIsAromatic(True)
            trial.GetAtomWithIdx(index).SetNumExplicitHs(index in protonated and index in nitrogens)
        for ring in circled:
            for first, second in zip(ring, ring[1:] + ring[:1], strict=True):
                bond = trial.GetBondBetweenAtoms(draft.ends[first][0], draft.ends[second][0])
                if bond and bond.GetBondType() == Chem.BondType.SINGLE:
                    bond.SetBondType(Chem.BondType.AROMATIC)
                    bond.SetIsAromatic(True)
        with rdBase.BlockLogs():
            if not Chem.SanitizeMol(trial, Chem.SANITIZE_SYMMRINGS | Chem.SANITIZE_KEKULIZE, catchErrors=True):
                draft.mol = trial
                return
    draft.doubt("a ring is drawn with a circle, but its double bonds could not be placed")
