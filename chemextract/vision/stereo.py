"""Stereochemistry from wedges and from the shape of double bonds."""

from rdkit import Chem, rdBase

from chemextract.vision.figure import Stroke
from chemextract.vision.vocabulary import Line

UP, DOWN = (Line.WEDGE, Line.WEDGE_BACK, Line.BOLD), (Line.HASH, Line.HASH_BACK, Line.DASHED)
UNDIRECTED = (Line.BOLD, Line.DASHED)
SURE = 0.8  # a centre less certain than this is named in a warning


def assign_stereo(mol: Chem.RWMol, strokes: dict[int, Stroke], warnings: list[str]) -> float:
    """Marks centres and double bonds in `mol`, whose bonds are the keys of `strokes`. Returns the certainty of the centres."""
    with rdBase.BlockLogs():
        Chem.SanitizeMol(mol, Chem.SANITIZE_CLEANUP | Chem.SANITIZE_SYMMRINGS, catchErrors=True)
        mol.UpdatePropertyCache(strict=False)
        certainty, wavy = 1.0, []
        for index, stroke in strokes.items():
            if stroke.line == Line.DOUBLE or stroke.odds[Line.SINGLE] > 0.99:
                continue
            bond = mol.GetBondWithIdx(index)
            if stroke.line == Line.CROSSED:
                bond.SetBondDir(Chem.BondDir.EITHERDOUBLE)
                bond.SetStereo(Chem.BondStereo.STEREOANY)
            elif stroke.line == Line.WAVY:
                bond.SetBondDir(Chem.BondDir.UNKNOWN)
                bond.SetIntProp("_UnknownStereo", 1)
                wavy += [bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()]
            elif stroke.order == 1 and (_may_be_centre(bond.GetBeginAtom()) or _may_be_centre(bond.GetEndAtom())):
                alike = UP if stroke.line in UP else DOWN if stroke.line in DOWN else (stroke.line,)
                chance = float(stroke.odds[list(alike)].sum()) / stroke.certainty
                certainty *= chance
                if chance < SURE:
                    x, y = stroke.ends.mean(0)
                    warnings.append(f"the stereo bond near ({x:.0f}, {y:.0f}) is unclear")
                _set_wedge(bond, stroke)
        flipped = [
            bond
            for index in strokes
            if strokes[index].line in UP + DOWN
            and _starts_at_wrong_end(bond := mol.GetBondWithIdx(index), strokes[index])
        ]
        for a, b, direction in [(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx(), bond.GetBondDir()) for bond in flipped]:
            mol.RemoveBond(a, b)
            mol.GetBondWithIdx(mol.AddBond(b, a, Chem.BondType.SINGLE) - 1).SetBondDir(direction)
        if flipped:
            mol.UpdatePropertyCache(strict=False)
            Chem.GetSymmSSSR(mol)
        Chem.AssignChiralTypesFromBondDirs(mol)
        for index in wavy:
            mol.GetAtomWithIdx(index).SetChiralTag(Chem.ChiralType.CHI_UNSPECIFIED)
        for index in range(mol.GetNumBonds()):
            if mol.GetBondWithIdx(index).GetBondDir() in (Chem.BondDir.BEGINWEDGE, Chem.BondDir.BEGINDASH):
                mol.GetBondWithIdx(index).SetBondDir(Chem.BondDir.NONE)
        Chem.DetectBondStereochemistry(mol)
    return certainty


def _may_be_centre(atom: Chem.Atom) -> bool:
    if atom.GetAtomicNum() in (15, 16):
        return bool(atom.GetDegree() >= 3)
    return bool(atom.GetAtomicNum() and atom.GetDegree() >= 3 and atom.GetTotalDegree() == 4)


def _set_wedge(bond: Chem.Bond, stroke: Stroke) -> None:
    emphasis = stroke.line == Line.BOLD and bond.IsInRing()  # the near edge of a ring drawn in perspective
    if stroke.line in UP + DOWN and not emphasis:
        bond.SetBondDir(Chem.BondDir.BEGINWEDGE if stroke.line in UP else Chem.BondDir.BEGINDASH)


def _starts_at_wrong_end(bond: Chem.Bond, stroke: Stroke) -> bool:
    """A stereo bond describes the atom it starts at. Plain bold and dashed bonds, and hashes drawn backwards, must be turned."""
    begin, end = bond.GetBeginAtom(), bond.GetEndAtom()
    if bond.GetBondDir() == Chem.BondDir.NONE or not _may_be_centre(end):
        return False
    if not _may_be_centre(begin):
        return stroke.line in UNDIRECTED + DOWN
    return stroke.line in UNDIRECTED and end.IsInRing() and not begin.IsInRing()
