"""Whether a ring system is what a `Ring` term describes, leaving its substituents aside."""

from collections import Counter
from itertools import combinations

from chemextract.claims.subject import Site, Subject
from chemextract.claims.terms import Contents, Ring, Saturation


def ring_doubts(term: Ring, rings: list[frozenset[int]], site: Site, subject: Subject) -> tuple[str, ...] | None:
    """None if it is not; otherwise the doubts, if any."""
    atoms = frozenset().union(*rings)
    hetero = Counter(subject.symbols[atom] for atom in atoms if subject.symbols[atom] != "C")
    cycles = sum(other in atoms for atom in atoms for other in subject.neighbours[atom]) // 2 - len(atoms) + 1
    doubts: tuple[str, ...] = ()
    if term.hetero is False and hetero and all(subject.symbols[atom] == "C" for atom in atoms - site.closing):
        doubts += (f'"{term.words}" is drawn through a heteroatom',)
    elif term.hetero not in (None, bool(hetero)):
        return None
    if (
        (term.sizes and len(atoms) not in term.sizes)
        or (term.cycles and cycles not in term.cycles)
        or (term.junctions and not term.junctions & _junctions(rings, site))
        or (
            term.double_bonds is not None
            and term.double_bonds != sum(subject.neighbours[a].get(b) == 2 for a, b in combinations(atoms, 2))
        )
        or len(atoms) - hetero.total() not in term.carbons
        or (term.linked_by and not site.closing and subject.symbols[site.bonds[0][1]] != term.linked_by)
        or (term.shapes and not any(atoms == set(match) for shape in term.shapes for match in subject.matches(shape)))
    ):
        return None
    saturation = _saturation(rings, site, subject)
    shares_a_double_bond = len(site.closing) > 1 and all(subject.pi[atom] for atom in site.closing)
    if saturation not in term.saturations and not (
        saturation == "saturated" and shares_a_double_bond and "unsaturated" in term.saturations
    ):
        if saturation not in term.arguable:
            return None
        doubts += (f'whether "{term.words}" includes a ring that is {saturation} depends on the description',)
    drawn = Counter(subject.symbols[atom] for atom in site.closing if subject.symbols[atom] != "C")
    answers = [_holds(contents, hetero, drawn, len(atoms)) for contents in term.contents]
    if answers and True not in answers:
        return (*doubts, f'whether "{term.words}" admits other heteroatoms is open') if None in answers else None
    return doubts


def _junctions(rings: list[frozenset[int]], site: Site) -> set[str]:
    """How its rings meet each other, and how a ring that variables form meets the formula's own."""
    shared = [len(a & b) for a, b in combinations(rings, 2) if a & b] + [len(site.closing)] * bool(site.closing)
    return {("spiro", "fused", "bridged")[min(count, 3) - 1] for count in shared} | (
        {"none"} if len(rings) == 1 else set()
    )


def _saturation(rings: list[frozenset[int]], site: Site, subject: Subject) -> Saturation:
    aromatic = [subject.is_aromatic(ring) for ring in rings]
    if any(aromatic):
        return "aromatic" if all(aromatic) else "partly aromatic"
    atoms = frozenset().union(*rings)
    # A bond shared with a fused aromatic ring, or drawn in the formula, is not this ring's own.
    own = (
        (a, b)
        for a in atoms - site.closing
        for b in subject.neighbours[a]
        if b in atoms and (a, b) not in subject.aromatic_bonds
    )
    return "unsaturated" if any(subject.neighbours[a][b] > 1 for a, b in own) else "saturated"


def _holds(contents: Contents, hetero: Counter[str], drawn: Counter[str], size: int) -> bool | None:
    if contents.sizes and size not in contents.sizes:
        return False
    left = hetero - drawn if any(amount.additional for amount in contents.amounts) else hetero.copy()
    for amount in contents.amounts:
        elements = amount.elements or set(left)
        if sum(left.pop(element, 0) for element in elements) not in amount.counts:
            return False
    return True if not left else None if contents.open_ended else False
