"""Compiles a claim's formula into every shape that its counts, bonds and joins allow."""

from dataclasses import dataclass, field, replace
from itertools import combinations

from rdkit import Chem

from chemextract.chem import Structure
from chemextract.chem.structure import ATTACHMENT
from chemextract.claims.inlining import inlined, spans_several_atoms
from chemextract.claims.patterns import Piece, Unsupported, query_for
from chemextract.claims.subject import Subject
from chemextract.claims.terms import Absent, Anything, Content, Reference, Ring
from chemextract.claims.variants import MOST_VARIANTS, TooManyVariants, Variant, variant_of, without_link, written_out
from chemextract.claims.vocabulary import Join, Vocabulary


@dataclass(frozen=True)
class Gap:
    """Why the variants may not be all there are. It concerns only molecules with a further ring at each of `hosts`."""

    reason: str
    hosts: tuple[tuple[Chem.Mol, int, int], ...] = ()  # a drawn part, an atom of it, and its ring bonds as drawn

    def concerns(self, subject: Subject) -> bool:
        return all(
            any(subject.ring_degree(match[place]) > drawn for match in subject.matches(query))
            for query, place, drawn in self.hosts
        )


@dataclass
class Core:
    structure: Structure
    needed: list[Chem.Mol]  # drawn parts that every variant has, for quick rejection
    variants: list[tuple[Piece, Variant]] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)

    def is_in(self, mol: Chem.Mol) -> bool:
        return all(mol.HasSubstructMatch(query) for query in self.needed)


def compile_core(structure: Structure, vocabulary: Vocabulary, loose_bonds: bool) -> Core:
    Chem.SetBondStereoFromDirections(structure.mol)
    base = variant_of(structure)
    varying = {index for index, atom in base.atoms.items() if atom.symbol == "*"}.union(
        *(atoms for atoms, _ in base.repeats)
    )
    varying.update(atom for floating in base.floating for atom in base.reach(floating.end))
    fixed = base.edited(frozenset(varying))
    parts = {part: query_for(fixed, list(part)) for part in {tuple(sorted(fixed.reach(atom))) for atom in fixed.atoms}}
    core = Core(structure, sorted(parts.values(), key=lambda query: -query.GetNumAtoms()))
    try:
        for written in written_out(base, vocabulary.counts):
            for variant in _shapes(written, vocabulary, core, loose_bonds):
                core.variants.append((vocabulary.compiler(variant, in_core=True).core(), variant))
            if len(core.variants) > MOST_VARIANTS:
                raise TooManyVariants
    except (Unsupported, TooManyVariants) as error:
        core.gaps.append(Gap(str(error) or "the formula has too many forms to search"))
    if ATTACHMENT in structure.labels().values():
        core.gaps.append(Gap("the formula has open ends, so it is only part of a molecule"))
    for join in vocabulary.joins:
        for pair in _pairs(base, join, vocabulary):
            if not _can_follow(base, pair, join, vocabulary):
                hosts = [
                    base.neighbours(atom)[0]
                    for atom in pair
                    if base.atoms[atom].label in join.names and len(base.neighbours(atom)) == 1
                ]
                places = (
                    (query, part.index(host), sum(base.in_ring(host, other) for other in base.neighbours(host)))
                    for host in hosts
                    for part, query in parts.items()
                    if host in part
                )
                core.gaps.append(
                    Gap(f'"{join.words}" joins parts of the formula in a way that cannot be followed', tuple(places))
                )
    return core


def _shapes(variant: Variant, vocabulary: Vocabulary, core: Core, loose_bonds: bool) -> list[Variant]:
    """Adds the variants in which a ring variable is no atom or several, or a variable holds half of a join."""
    variants = [variant]
    for index, atom in variant.atoms.items():
        if atom.symbol == "*" and any(variant.in_ring(index, other) for other in variant.neighbours(index)):
            options, two_ended = vocabulary.options(atom.label), len(variant.neighbours(index)) == 2
            longer = [option for option in options if spans_several_atoms(option)]
            before = list(variants)
            if two_ended and any(isinstance(option, Absent) for option in options):
                variants += [without_link(other, index).choosing(atom.label, "a bond") for other in before]
            variants += [
                new
                for other in before
                if two_ended
                for option in longer
                for new in inlined(other, index, option, vocabulary)
            ]
            if (longer and not two_ended) or any(isinstance(option, Anything | Ring | Content) for option in options):
                core.gaps.append(Gap(f"{atom.label} may put several atoms into a ring"))
            if len(variants) > MOST_VARIANTS:
                raise TooManyVariants
    for join in vocabulary.joins:
        for pair in _pairs(variant, join, vocabulary):
            variants += (
                _opened(variant, pair, join, vocabulary)
                if any(variant.atoms[k].label not in join.names for k in pair)
                else []
            )
    for names in vocabulary.double_bonds:
        for other in list(variants):
            ends = [index for index, atom in other.atoms.items() if atom.label in names]
            hosts = tuple(host for end in ends for host in other.neighbours(end)[:1])
            if len(set(hosts)) == len(hosts) == 2:
                doubled = other.edited(
                    frozenset(ends), {(hosts[0], hosts[1]): other.bonds.get((hosts[0], hosts[1]), 0) + 1}
                )
                variants.append(doubled.choosing(min(names), "a double bond").choosing(max(names), "a double bond"))
    if loose_bonds:
        doubt = "one bond may be single or double, and which one was not seen; write it as `~` in `core`"
        variants += [replace(v, bonds=dict.fromkeys(v.bonds, 0), doubts=(*v.doubts, doubt)) for v in variants]
    return variants


def _pairs(variant: Variant, join: Join, vocabulary: Vocabulary) -> list[tuple[int, int]]:
    """The pairs of drawn variables that are, or directly hold, the two ends of a join."""
    held = {}
    for index, atom in variant.atoms.items():
        inner = len(variant.neighbours(index)) > 1 and atom.symbol == "*"
        options = vocabulary.options(atom.label) if atom.symbol == "*" and atom.label not in join.names else []
        holes = {
            hole.name
            for option in options
            for hole in getattr(option, "holes", {}).values()
            if isinstance(hole, Reference)
        }
        if names := join.names & ({atom.label} | (holes if inner or not holes >= join.names else set())):
            held[index] = names
    return [(a, b) for a, b in combinations(held, 2) if len(held[a] | held[b]) >= min(len(join.names), 2)]


def _opened(variant: Variant, pair: tuple[int, int], join: Join, vocabulary: Vocabulary) -> list[Variant]:
    """With X written out as CR1, the R1 of a join is drawn like any other."""
    variants = [variant]
    for index in (index for index in pair if variant.atoms[index].label not in join.names):
        options = [o for o in vocabulary.options(variant.atoms[index].label) if join.names & vocabulary.names_in(o)]
        variants = [
            new for other in variants for option in options for new in inlined(other, index, option, vocabulary)
        ]
    return variants


def _can_follow(variant: Variant, pair: tuple[int, int], join: Join, vocabulary: Vocabulary) -> bool:
    """Whether the two ends, once drawn, hang from one piece."""
    ends = [index for index in pair if variant.atoms[index].label in join.names]
    if any(len(variant.neighbours(end)) != 1 for end in ends) or any(len(variant.neighbours(k)) > 2 for k in pair):
        return False
    floating = {f.end: min(f.ring) for f in variant.floating}
    first, second = (floating.get(host := variant.neighbours(k)[0], host) if k in ends else k for k in pair)
    links = {k for k, atom in variant.atoms.items() if atom.symbol == "*" and k not in pair}
    return not {first, second} & links - _in_rings(variant) and second in variant.reach(
        first, lambda x, y: y in links and not variant.in_ring(x, y)
    )


def _in_rings(variant: Variant) -> set[int]:
    return {a for a, b in variant.bonds if variant.atoms[a].symbol == "*" and variant.in_ring(a, b)}
