"""Whether a match has the stereocentres that the formula draws."""

from rdkit import Chem

from chemextract.chem import Structure
from chemextract.claims.fits import Fit
from chemextract.claims.subject import Site

UNSPECIFIED = Chem.ChiralType.CHI_UNSPECIFIED


def stereo_agrees(formula: Structure, fit: Fit, mol: Chem.Mol) -> bool | None:
    """None if the molecule does not say, or the centre cannot be followed."""
    mapping, labels, answers = dict(fit.mapping), formula.labels(), list[bool | None]()
    for centre in (atom for atom in formula.mol.GetAtoms() if atom.GetChiralTag() != UNSPECIFIED):
        if centre.GetIdx() not in mapping:
            answers.append(None)
            continue
        atom = mol.GetAtomWithIdx(mapping[centre.GetIdx()])
        theirs = [bond.GetOtherAtomIdx(atom.GetIdx()) for bond in atom.GetBonds()] + [-1] * atom.GetTotalNumHs()
        sites = {b.name: b.value for b in fit.bindings if isinstance(b.value, Site)}
        ours = []
        for other in (bond.GetOtherAtomIdx(centre.GetIdx()) for bond in centre.GetBonds()):
            site = sites.get(labels.get(other, ""))
            ours.append(
                mapping.get(other, -2) if site is None else next((b for a, b in site.bonds if a == atom.GetIdx()), -1)
            )
        ours += [-1] * centre.GetTotalNumHs()
        if atom.GetChiralTag() == UNSPECIFIED:
            possible = atom.GetIdx() in dict(
                Chem.FindMolChiralCenters(mol, includeUnassigned=True, useLegacyImplementation=False)
            )
            answers.append(None if possible else True)
        elif sorted(ours) != sorted(theirs):
            answers.append(None)
        else:
            places = [theirs.index(neighbour) for neighbour in ours]
            swaps = sum(a > b for k, a in enumerate(places) for b in places[k + 1 :])
            answers.append((atom.GetChiralTag() == centre.GetChiralTag()) == (swaps % 2 == 0))
    return False if False in answers else None if None in answers else True
