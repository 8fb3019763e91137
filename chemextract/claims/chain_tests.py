"""Whether part of a molecule is what a `Chain` or a `Content` term describes, leaving its substituents aside."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

from chemextract.claims.patterns import Exit, Link
from chemextract.claims.subject import Site, Subject
from chemextract.claims.terms import MANY, AnyOf, Chain, Content, Formula, Hydrogen, Rule, Term, doubted_rule

LONGEST_INTERRUPTED = 30  # units


def chains(
    term: Chain, site: Site, subject: Subject, is_substituent: Callable[[Site], bool], may_close: bool
) -> Iterator[frozenset[int]]:
    """Each set of carbons that could be the chain. `may_close`: its substituents may join to form a ring."""
    root = site.bonds[0][1]

    def is_member(atom: int) -> bool:
        carbon = (
            atom in site.atoms and atom not in site.stubs and subject.symbols[atom] == "C" and not subject.charges[atom]
        )
        return carbon and (
            may_close
            or atom not in subject.ring_atoms
            or (len(site.bonds) > 1 and not subject.in_ring_within(atom, site))
        )

    def grown(chain: frozenset[int], edge: tuple[tuple[int, int], ...]) -> Iterator[frozenset[int]]:
        if not edge:
            yield chain
            return
        (parent, atom), rest = edge[0], edge[1:]
        if len(chain) + 1 < term.carbons.stop and atom not in chain:
            onward = tuple(
                (atom, other) for other in subject.neighbours[atom] if other not in chain and is_member(other)
            )
            yield from grown(chain | {atom}, rest + onward)
        if term.rules and (
            (may_close and (parent, atom) in subject.ring_bonds) or is_substituent(subject.beyond(parent, atom, site))
        ):
            yield from grown(chain, rest)

    if not is_member(root):
        return
    for chain in grown(
        frozenset((root,)), tuple((root, other) for other in subject.neighbours[root] if is_member(other))
    ):
        if may_close and any(ring <= chain for ring in subject.rings):
            continue
        orders = {subject.neighbours[a][b] for a in chain for b in subject.neighbours[a] if b in chain}
        kind = "alkynyl" if 3 in orders else "alkenyl" if 2 in orders else "alkyl"
        forked = any(sum(b in chain or (b, a) in site.bonds for b in subject.neighbours[a]) > 2 for a in chain)
        bare = not term.no_hydrogen or not any(subject.hydrogens[atom] for atom in chain)
        if (
            len(chain) in term.carbons
            and kind in term.bonds
            and ("branched" if forked else "linear") in term.shapes
            and bare
        ):
            yield chain


def has_content(term: Content, site: Site, subject: Subject) -> bool:
    atoms = site.atoms - site.stubs
    symbols = [subject.symbols[atom] for atom in atoms]
    return (
        (not term.elements or term.elements >= set(symbols))
        and (symbols.count("C") in term.carbons or (not term.elements and term.carbons.stop == MANY))
        and term.atoms in (None, len(symbols))
        and not (term.acyclic and any(subject.in_ring_within(atom, site) for atom in atoms))
        and not (term.saturated and any(subject.pi[atom] for atom in atoms))
        and (term.holds is None or any(atoms.issuperset(match) for match in subject.matches(term.holds)))
        and not (term.terminal and (len(site.bonds) > 1 or site.open_ends or site.stubs))
        and not (term.hetero and set(symbols) == {"C"})
    )


def units_of(term: Chain) -> Term:
    """A chain with groups inside it, as a row of links: each is a carbon, or one of those groups."""
    assert term.inserts is not None
    inserts, doubt = (
        term.inserts,
        "whether the branches and substituents of an interrupted chain are too many was not checked",
    )
    rules = tuple(
        replace(rule, least=0) if rule.most == MANY and not rule.least else doubted_rule(rule, doubt)
        for rule in term.rules
    )
    rules += (doubted_rule(Rule(Chain()), doubt),) * ("branched" in term.shapes)
    units: list[tuple[Term, int]] = [(Chain(carbons=range(1, 2), rules=rules), 1)]
    units += [
        (Formula(text=text), 2) for text, kind in (("CH=CH", "alkenyl"), ("C≡C", "alkynyl")) if kind in term.bonds
    ]
    end = AnyOf(
        options=(Exit(), Hydrogen()),
        doubt=doubt * ("alkyl" not in term.bonds or any(rule.least for rule in term.rules)),
    )

    @cache
    def rest(length: int, inserted: int, after_insert: bool) -> Term:
        may_end = length in term.carbons and inserted >= inserts.least and (term.inserts_replace or not after_insert)
        options: list[Term] = [end] * may_end
        room = min(term.carbons.stop - 1, LONGEST_INTERRUPTED) - length
        options += [
            Link(name="", term=unit, children=(rest(length + size, inserted, False),))
            for unit, size in units
            if size <= room
        ]
        if inserted < inserts.most and room and (term.inserts_replace or (length and not after_insert)):
            counted = inserted + 1 if inserts.most < MANY else min(inserted + 1, inserts.least)
            options.append(
                Link(name="", term=inserts.term, children=(rest(length + term.inserts_replace, counted, True),))
            )
        return AnyOf(options=tuple(options))

    return rest(0, 0, False)
