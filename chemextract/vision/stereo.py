"""Stereochemistry from wedges and from the shape of double bonds."""

from rdkit import Chem, rdBase

from chemextract.vision.figure import Stroke
from chemextract.vision.vocabulary import Line

UP, DOWN = (Line.WEDGE, Line.WEDGE_BACK, Line.BOLD), (Line.HASH, Line.HASH_BACK, Line.DASHED)
UNDIRECTED = (Line.BOLD, Line.DASHED)


def assign_stereo(mol: Chem.RWMol, strokes: dict[int, Stroke]) -> dict[Stroke, float]:
    """Marks centres and double bonds in `mol`, whose bonds are the keys of `strokes`.

    Returns, for each bond that may decide a centre, the chance that its style was read rightly.
    """
    with rdBase.BlockLogs():
        Chem.SanitizeMol(mol, Chem.SANITIZE_CLEANUP | Chem.SANITIZE_SYMMRINGS, catchErrors=True)
        mol.UpdatePropertyCache(strict=False)
        chances, wavy, wedges = {}, list[int](), []
        for index, stroke in strokes.items():
            if stroke.line == Line.DOUBLE or stroke.odds[Line.SINGLE] > 0.99:
                continue
            bond = mol.GetBondWithIdx(index)
            ends = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
            if stroke.line == Line.CROSSED:
                bond.SetBondDir(Chem.BondDir.EITHERDOUBLE)
                bond.SetStereo(Chem.BondStereo.STEREOANY)
            elif stroke.line == Line.WAVY:
                bond.SetBondDir(Chem.BondDir.UNKNOWN)
                bond.SetIntProp("_UnknownStereo", 1)
                wavy += ends
            elif stroke.order == 1 and (_may_be_centre(bond.GetBeginAtom()) or _may_be_centre(bond.GetEndAtom())):
                alike = UP if stroke.line in UP else DOWN if stroke.line in DOWN else (stroke.line,)
                chances[stroke] = sum(stroke.odds[line] for line in alike) / max(stroke.certainty, 1e-9)
                emphasis = stroke.line == Line.BOLD and bond.IsInRing()  # the near edge of a ring in perspective
                if stroke.line in UP + DOWN and not emphasis:
                    wedges.append((*ends, _starts_at_wrong_end(bond, stroke), stroke.line in UP))
        _mark_centres(mol, wedges)
        for index in wavy:
            mol.GetAtomWithIdx(index).SetChiralTag(Chem.ChiralType.CHI_UNSPECIFIED)
        Chem.DetectBondStereochemistry(mol)
    return chances


def _mark_centres(mol: Chem.RWMol, wedges: list[tuple[int, int, bool, bool]]) -> None:
    """Each wedge is (atom, atom, whether it must be turned round, whether it points up)."""
    for a, b, turned, up in wedges:
        if turned:
            mol.RemoveBond(a, b)
            mol.AddBond(b, a, Chem.BondType.SINGLE)
        mol.GetBondBetweenAtoms(a, b).SetBondDir(Chem.BondDir.BEGINWEDGE if up else Chem.BondDir.BEGINDASH)
    if wedges:
        mol.UpdatePropertyCache(strict=False)
        Chem.GetSymmSSSR(mol)
        Chem.AssignChiralTypesFromBondDirs(mol)
    for a, b, _, _ in wedges:
        mol.GetBondBetweenAtoms(a, b).SetBondDir(Chem.BondDir.NONE)


def _may_be_centre(atom: Chem.Atom) -> bool:
    if atom.GetAtomicNum() in (15, 16):
        return bool(atom.GetDegree() >= 3)
    return bool(atom.GetAtomicNum() and atom.GetDegree() >= 3 and atom.GetTotalDegree() == 4)


def _starts_at_wrong_end(bond: Chem.Bond, stroke: Stroke) -> bool:
    """A stereo bond describes the atom it starts at. Bold and dashed lines have no start; hashes may be backwards."""
    begin, end = bond.GetBeginAtom(), bond.GetEndAtom()
    if not _may_be_centre(end):
        return False
    if not _may_be_centre(begin):
        return stroke.line in UNDIRECTED + DOWN
    return stroke.line in UNDIRECTED and end.IsInRing() and not begin.IsInRing()
