"""Whether a match has the stereocentres and the double-bond geometry that the formula draws."""

from rdkit import Chem

from chemextract.chem import Structure
from chemextract.claims.fits import Fit
from chemextract.claims.subject import Site

UNSPECIFIED = Chem.ChiralType.CHI_UNSPECIFIED
TRANS = {
    Chem.BondStereo.STEREOE: True,
    Chem.BondStereo.STEREOTRANS: True,
    Chem.BondStereo.STEREOZ: False,
    Chem.BondStereo.STEREOCIS: False,
}
HYDROGEN, UNKNOWN = -1, -2


def stereo_agrees(formula: Structure, fit: Fit, mol: Chem.Mol, geometry_is_meant: bool) -> bool | None:
    """None if the molecule does not say, or the centre cannot be followed."""
    centres = (atom for atom in formula.mol.GetAtoms() if atom.GetChiralTag() != UNSPECIFIED)
    answers = [_centre_agrees(centre, formula, fit, mol) for centre in centres]
    for bond in (bond for bond in formula.mol.GetBonds() if bond.GetStereo() in TRANS):
        agrees = _geometry_agrees(bond, formula, fit, mol)
        answers.append(agrees if geometry_is_meant else agrees or None)
    return False if False in answers else None if None in answers else True


def _counterpart(neighbour: int, beside: int, formula: Structure, fit: Fit) -> int:
    """The molecule's atom for a neighbour in the formula. `beside` is the molecule's atom that it is bonded to."""
    label = formula.labels().get(neighbour)
    sites = [binding.value for binding in fit.bindings if binding.name == label and isinstance(binding.value, Site)]
    inner = (b for site in sites for a, b in site.bonds if a == beside)
    return dict(fit.mapping).get(neighbour, next(inner, HYDROGEN if sites else UNKNOWN))


def _centre_agrees(centre: Chem.Atom, formula: Structure, fit: Fit, mol: Chem.Mol) -> bool | None:
    index = dict(fit.mapping).get(centre.GetIdx())
    if index is None:
        return None
    atom = mol.GetAtomWithIdx(index)
    if atom.GetChiralTag() == UNSPECIFIED:
        return None if _could_be_stereo(mol, Chem.StereoType.Atom_Tetrahedral, index) else True
    theirs = [bond.GetOtherAtomIdx(index) for bond in atom.GetBonds()] + [HYDROGEN] * atom.GetTotalNumHs()
    ours = [_counterpart(bond.GetOtherAtomIdx(centre.GetIdx()), index, formula, fit) for bond in centre.GetBonds()]
    ours += [HYDROGEN] * centre.GetTotalNumHs()
    if sorted(ours) != sorted(theirs):
        return None
    places = [theirs.index(neighbour) for neighbour in ours]
    swaps = sum(a > b for k, a in enumerate(places) for b in places[k + 1 :])
    return bool(atom.GetChiralTag() == centre.GetChiralTag()) == (swaps % 2 == 0)


def _geometry_agrees(drawn: Chem.Bond, formula: Structure, fit: Fit, mol: Chem.Mol) -> bool | None:
    ends = [dict(fit.mapping).get(index) for index in (drawn.GetBeginAtomIdx(), drawn.GetEndAtomIdx())]
    if ends[0] is None or ends[1] is None:
        return None
    bond = mol.GetBondBetweenAtoms(*ends)
    if bond.GetStereo() not in TRANS:
        return None if _could_be_stereo(mol, Chem.StereoType.Bond_Double, bond.GetIdx()) else True
    ours = [
        _counterpart(atom, end, formula, fit)
        for atom, end in zip(drawn.GetStereoAtoms(), (ends[0], ends[1]), strict=True)
    ]
    turns = sum(atom not in bond.GetStereoAtoms() for atom in ours)
    return None if UNKNOWN in ours else (TRANS[drawn.GetStereo()] == TRANS[bond.GetStereo()]) == (turns % 2 == 0)


def _could_be_stereo(mol: Chem.Mol, kind: Chem.StereoType, index: int) -> bool:
    return any(found.type == kind and found.centeredOn == index for found in Chem.FindPotentialStereo(Chem.Mol(mol)))
