"""Writes one value of a variable into the formula, where the matcher could not cut it out as a branch."""

from collections.abc import Iterator
from dataclasses import replace

from chemextract.claims.terms import AnyOf, Chain, Formula, Hydrogen, Reference, Term, doubted
from chemextract.claims.variants import Atom, Variant, variant_of, written_out
from chemextract.claims.vocabulary import Vocabulary, structures_of

LONGEST_BRIDGE = 12  # carbons of an alkylene within a ring
BRANCH_DOUBT = "whether a chain within a ring may be branched or substituted like this was not checked"


def spans_several_atoms(term: Term) -> bool:
    if isinstance(term, Formula):
        shapes = (found for orders in ((1, 1), (2, 1), (1, 2)) for found in structures_of(term, orders))
        return any(
            s.repeats or len({s.mol.GetAtomWithIdx(end).GetNeighbors()[0].GetIdx() for end in ends}) > 1
            for s, ends in shapes
        )
    return isinstance(term, Chain) and term.carbons.stop > 2


def inlined(variant: Variant, index: int, value: Term, vocabulary: Vocabulary) -> Iterator[Variant]:
    """`variant`, with the variable at `index` replaced by `value`, in each way that it fits."""
    name, around = variant.atoms[index].label, variant.neighbours(index)
    doubt = value.doubt or (
        "" if vocabulary.surely_allows(name, value) else f"whether {name} may be {value.words} was not checked"
    )
    orders = tuple(variant.bonds[index, other] or 1 for other in around)
    for part, ends in _parts(value, orders, vocabulary):
        shift = max(variant.atoms) + 1
        atoms = {shift + k: atom for k, atom in part.atoms.items() if k not in ends}
        new = {k: shift + k for k in part.atoms} | dict(zip(ends, around, strict=True))
        result = replace(
            variant,
            atoms=variant.atoms | atoms,
            floating=tuple(
                replace(f, ring=f.ring | {k for k, a in atoms.items() if a.symbol != "*"}) if index in f.ring else f
                for f in variant.floating
            ),
            choices=variant.choices + part.choices,
            doubts=variant.doubts + part.doubts + (doubt,) * bool(doubt),
        )
        bonds = {(new[a], new[b]): order for (a, b), order in part.bonds.items()}
        yield result.edited(frozenset((index,)), bonds).choosing(name, value.words or "as written")


def _parts(value: Term, orders: tuple[int, ...], vocabulary: Vocabulary) -> Iterator[tuple[Variant, list[int]]]:
    if isinstance(value, Formula):
        names = {
            label: hole.name if isinstance(hole, Reference) and not hole.rules else vocabulary.name_for(hole)
            for label, hole in value.holes.items()
        }
        for structure, ends in structures_of(value, orders):
            for part in written_out(variant_of(structure), vocabulary.counts):
                atoms = {k: replace(atom, label=names.get(atom.label, atom.label)) for k, atom in part.atoms.items()}
                yield replace(part, atoms=atoms), ends
    elif isinstance(value, Chain) and orders == (1, 1):
        branches = AnyOf(options=(Chain(), *(rule.term for rule in value.rules)))
        label = vocabulary.name_for(AnyOf(options=(Hydrogen(), doubted(branches, BRANCH_DOUBT))))
        plain = "alkyl" in value.bonds and not any(rule.least for rule in value.rules)
        for length in range(2, min(value.carbons.stop, LONGEST_BRIDGE + 1)):
            atoms = {k: Atom("C") for k in range(length + 2)} | {
                100 + k: Atom("*", label) for k in range(2, 2 * length + 2)
            }
            bonds = {(k, k + 1): int(plain or k in (0, length)) for k in range(length + 1)} | {
                (k // 2, 100 + k): 1 for k in range(2, 2 * length + 2)
            }
            doubts = () if plain and length in value.carbons else (BRANCH_DOUBT,)
            yield Variant(atoms, {}, doubts=doubts).edited(bonds=bonds), [0, length + 1]
