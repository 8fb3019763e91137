"""A check that needs no labels: the compounds that a patent shows mostly lie inside its own formula."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

from rdkit import Chem

from chemextract.chem import read_cxsmiles, write_cxsmiles
from chemextract.claims.claim_set import Claims
from chemextract.claims.model import Claim, ClaimSet
from chemextract.claims.preamble import LOW_CONFIDENCE
from chemextract.claims.reading import BOND_NOTE
from chemextract.claims.tidy import DRAWING
from chemextract.claims.verdicts import listed_molecule

CONFIRMING = 2  # so many of its own compounds must fit a formula that was read with low confidence
MOST_COMPOUNDS = 12
NEAREST_PAGES = 5
MOST_EXAMPLE_PAGES = 16
SMALLEST_EXAMPLE = 8  # heavy atoms


def corroborated(claims: Claims, read_page: Callable[[int], str]) -> ClaimSet:
    """Lifts the doubt from a formula that its compounds confirm, and puts one on a claim that they contradict."""
    saved = claims.saved.model_copy(deep=True)
    for claim in (claim for claim in saved.claims if claim.core):
        weak = [doubt for doubt in claim.doubts if doubt.startswith(LOW_CONFIDENCE)]
        if len(weak) < len(claim.doubts) or len(weak) > 1 or (weak and claim.other_cores):
            continue
        # What the description means by a word has no bearing on whether the formula was read rightly.
        trusting = claim.model_copy(update={"doubts": [], "defined_terms": {}})
        trial = Claims(ClaimSet(claims=[trusting if other is claim else other for other in saved.claims]))
        listed = [
            compound
            for other in saved.claims
            if other.depends_on and _only_within(other, claim.number, claims)
            for compound in other.compounds
        ]
        if any(BOND_NOTE.search(words) for words in claim.unparsed):
            claim.core = trusting.core = _with_loose_bond(trusting, listed[:MOST_COMPOUNDS])
        counts = Counter(_verdicts(trial, claim.number, listed[:MOST_COMPOUNDS]))
        if counts["not_covered"] and counts["not_covered"] >= counts.total() / 2:
            claim.doubts.append(
                f"{counts['not_covered']} of {counts.total()} compounds in its dependent claims do not fit it, so it "
                "may be misread; check `core` and `variables` against the page"
            )
        elif weak and _is_confirmed(trial, claim, listed[:MOST_COMPOUNDS], read_page):
            claim.doubts = []
    return saved


def _with_loose_bond(claim: Claim, compounds: list[str]) -> str | None:
    """If the formula's single-or-double bond was not seen, the one bond that lets more of its compounds fit is it."""

    def fitting(core: str | None) -> int:
        trial = Claims(ClaimSet(claims=[claim.model_copy(update={"core": core, "depends_on": []})]))
        return list(_verdicts(trial, claim.number, compounds)).count("covered")

    structure, as_read = read_cxsmiles(claim.core or ""), fitting(claim.core)
    cores = []
    for bond in structure.mol.GetBonds() if as_read < len(compounds) else ():
        if bond.GetBondType() == Chem.BondType.DOUBLE or all(
            end.GetTotalNumHs() for end in (bond.GetBeginAtom(), bond.GetEndAtom())
        ):
            loosened = Chem.RWMol(structure.mol)
            loosened.ReplaceBond(bond.GetIdx(), Chem.BondFromSmarts("~"))
            cores.append(write_cxsmiles(replace(structure, mol=loosened.GetMol())).text)
    better = [core for core in cores if fitting(core) > as_read]
    return better[0] if len(better) == 1 else claim.core


def _only_within(claim: Claim, number: int, claims: Claims) -> bool:
    """Whether it depends on that claim by some route that adds no formula of its own."""
    earlier = [claims.claim(other) for other in claim.depends_on if other in claims.numbers]
    formulas = [other.number for other in earlier if other.core]
    return formulas == [number] if formulas else bool(earlier) and _only_within(earlier[0], number, claims)


def _verdicts(claims: Claims, number: int, compounds: list[str]) -> Iterator[str]:
    molecules = (listed_molecule(compound) for compound in dict.fromkeys(compounds))
    return (next(claims.match("", mol, number)).verdict for mol in molecules if mol)


def _is_confirmed(claims: Claims, claim: Claim, listed: list[str], read_page: Callable[[int], str]) -> bool:
    """The examples stand before the claims, sometimes behind pages of test results."""
    first, compounds = min(page for other in claims.saved.claims for page in other.pages), list(listed)
    for number in [*range(first, 0, -1)[:NEAREST_PAGES], *range(first - NEAREST_PAGES, 0, -3)][:MOST_EXAMPLE_PAGES]:
        drawn = (drawing[1:-1] for drawing in DRAWING.findall(read_page(number)) if not set("*?") & set(drawing))
        compounds += [
            smiles for smiles in drawn if (mol := Chem.MolFromSmiles(smiles)) and mol.GetNumAtoms() >= SMALLEST_EXAMPLE
        ]
        if list(_verdicts(claims, claim.number, compounds)).count("covered") >= CONFIRMING:
            return True
    return False
