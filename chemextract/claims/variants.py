"""Writes a formula out once for each value of its counts, so that what is matched has a fixed shape."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from chemextract.chem.structure import ATTACHMENT, Structure

MOST_VARIANTS = 1500


class TooManyVariants(Exception):
    pass


@dataclass(frozen=True)
class Atom:
    symbol: str  # `*` for a variable or an attachment point
    label: str = ""
    charge: int = 0


@dataclass(frozen=True)
class Floating:
    end: int
    ring: frozenset[int]
    count: str | None  # None for exactly one


@dataclass(frozen=True)
class Variant:
    atoms: dict[int, Atom]
    bonds: dict[tuple[int, int], int]  # each one both ways round; 0 for "single or double"
    floating: tuple[Floating, ...] = ()
    repeats: tuple[tuple[frozenset[int], str], ...] = ()
    choices: tuple[tuple[str, int | str], ...] = ()  # such as ("n", 2) or ("R1", "double bond")
    doubts: tuple[str, ...] = field(default=())

    @cached_property
    def _around(self) -> dict[int, list[int]]:
        around: dict[int, list[int]] = {atom: [] for atom in self.atoms}
        for a, b in self.bonds:
            around[a].append(b)
        return around

    def neighbours(self, atom: int) -> list[int]:
        return self._around[atom]

    def reach(self, start: int, barred: Callable[[int, int], bool] = lambda a, b: False) -> list[int]:
        found = [start]
        for atom in found:
            found += [other for other in self.neighbours(atom) if other not in found and not barred(atom, other)]
        return found

    def in_ring(self, a: int, b: int) -> bool:
        ends = min(len(self.neighbours(a)), len(self.neighbours(b))) < 2
        return not ends and b in self.reach(a, lambda x, y: {x, y} == {a, b})

    def choosing(self, name: str, value: int | str) -> "Variant":
        return replace(self, choices=(*self.choices, (name, value)))

    def edited(
        self, remove: frozenset[int] = frozenset(), bonds: dict[tuple[int, int], int] | None = None
    ) -> "Variant":
        added = {pair: order for (a, b), order in (bonds or {}).items() for pair in ((a, b), (b, a))}
        return replace(
            self,
            atoms={index: atom for index, atom in self.atoms.items() if index not in remove},
            bonds={pair: order for pair, order in (self.bonds | added).items() if not remove & set(pair)},
            floating=tuple(replace(f, ring=f.ring - remove) for f in self.floating if f.end not in remove),
            repeats=tuple((atoms - remove, count) for atoms, count in self.repeats if atoms - remove),
        )


Counts = Callable[[str], tuple[list[int], str]]  # a count's values, and a doubt if they are guessed


def variant_of(structure: Structure) -> Variant:
    labels, mol = structure.labels(), structure.mol
    atoms = {
        a.GetIdx(): Atom(
            _symbol(a.GetSymbol(), a.GetIsotope()) if a.GetAtomicNum() else "*",
            labels.get(a.GetIdx(), ""),
            a.GetFormalCharge(),
        )
        for a in mol.GetAtoms()
    }
    bonds = {
        (b.GetBeginAtomIdx(), b.GetEndAtomIdx()): 0 if b.HasQuery() else int(b.GetBondTypeAsDouble())
        for b in mol.GetBonds()
    }
    variant, repeats, floating = (
        Variant(atoms, {}).edited(bonds=bonds),
        [(r.atoms, r.count) for r in structure.repeats],
        [],
    )
    for end, ring in structure.positions.items():
        whole = next((repeat for repeat in repeats if repeat[0] - {end} == set(variant.reach(end)) - {end}), None)
        repeats = [repeat for repeat in repeats if repeat is not whole]
        if len(ring) == 1:  # on an abstract ring, where any position is meant anyway
            repeats += [(whole[0] - {end}, whole[1])] if whole else []
            variant = variant.edited(frozenset((end,)), {(variant.neighbours(end)[0], min(ring)): 1})
        else:
            floating.append(Floating(end, ring, whole[1] if whole else None))
    return replace(variant, floating=tuple(floating), repeats=tuple(sorted(repeats, key=lambda repeat: len(repeat[0]))))


def written_out(variant: Variant, counts: Counts) -> list[Variant]:
    done, waiting = list[Variant](), [variant]
    while waiting:
        if len(done) + len(waiting) > MOST_VARIANTS:
            raise TooManyVariants
        current = waiting.pop()
        loose = next((f for f in current.floating if _must_be_placed(current, f)), None)
        if current.repeats:
            waiting += _repeated(current, counts)
        elif loose:
            (first,) = current.neighbours(loose.end)
            waiting += [current.edited(frozenset((loose.end,)), {(first, atom): 1}) for atom in loose.ring]
        else:
            done.append(current)
    return done[::-1]


def without_link(variant: Variant, atom: int) -> Variant:
    """A two-ended atom taken out, and its neighbours joined."""
    a, b = variant.neighbours(atom)
    return variant.edited(frozenset((atom,)), {(a, b): max(variant.bonds[a, atom], variant.bonds[atom, b])})


def _symbol(symbol: str, isotope: int) -> str:
    return "D" if (symbol, isotope) == ("H", 2) else symbol


def _must_be_placed(variant: Variant, floating: Floating) -> bool:
    """A floating bond that leads on to the rest of the molecule cannot be matched as a mere substituent."""
    members = variant.reach(floating.end)
    return (
        any(variant.atoms[k].label == ATTACHMENT for k in members)
        or sum(f.end in members for f in variant.floating) > 1
    )


def _repeated(variant: Variant, counts: Counts) -> Iterator[Variant]:
    (unit, name), base = variant.repeats[0], replace(variant, repeats=variant.repeats[1:])
    crossing = sorted((a, b) for a, b in variant.bonds if a in unit and b not in unit)
    if len(crossing) not in (1, 2):
        raise TooManyVariants
    values, doubt = counts(name)
    for value in values:
        result, links = base, dict[tuple[int, int], int]()
        (head, before), (tail, after) = crossing[0], crossing[-1]
        previous = before
        for _ in range(value):
            new = {old: max(result.atoms) + 1 + place for place, old in enumerate(unit)}
            links |= {(new[a], new[b]): order for (a, b), order in variant.bonds.items() if a in unit and b in unit}
            links[previous, new[head]] = variant.bonds[head, before]
            previous = new[tail] if len(crossing) == 2 else before
            result = replace(
                result,
                atoms=result.atoms | {new[old]: variant.atoms[old] for old in unit},
                floating=tuple(replace(f, ring=f.ring | {new[k] for k in f.ring & unit}) for f in result.floating),
                repeats=tuple((atoms | {new[k] for k in atoms & unit}, count) for atoms, count in result.repeats),
            )
        links |= {(previous, after): variant.bonds[tail, after]} if len(crossing) == 2 else {}
        yield replace(
            result.edited(unit, links),
            choices=(*base.choices, (name, value)),
            doubts=base.doubts + (doubt,) * bool(doubt),
        )
