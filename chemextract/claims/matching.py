"""Parses a molecule with a claim: maps the drawn atoms, cuts off each branch, and tests it against its definition."""

import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, cycle, product

from chemextract.claims.branches import Branches
from chemextract.claims.chain_tests import chains, has_content
from chemextract.claims.fits import Binding, Fit, Miss
from chemextract.claims.patterns import Exit, Link, Piece, has_drawn_atoms
from chemextract.claims.ring_tests import ring_doubts
from chemextract.claims.subject import NOTHING, PLAIN_BOND, OutOfTime, Site, Subject
from chemextract.claims.terms import (
    Absent,
    AllOf,
    AnyOf,
    Anything,
    Chain,
    Content,
    Formula,
    Hydrogen,
    Placed,
    Reference,
    Ring,
    Rule,
    Term,
    Without,
)
from chemextract.claims.vocabulary import Vocabulary

STEPS_A_LOOK = 32  # at the clock, which costs as much as a step
DEUTERIUM_DOUBT = "the molecule has deuterium where the claim has hydrogen"


class Matcher:
    """`tolerance` is how many variables of the core may fail, for finding the nearest miss."""

    def __init__(self, subject: Subject, vocabulary: Vocabulary, deadline: float) -> None:
        self.subject, self.vocabulary, self.deadline = subject, vocabulary, deadline
        self.tolerance = 0
        self._steps = cycle(range(STEPS_A_LOOK))
        self._best: dict[tuple[Term, Site], Fit | None] = {}

    def best(self, term: Term, site: Site) -> Fit | None:
        key = (term, site)
        if key not in self._best:
            self._best[key] = found = None  # and so a definition that is its own first option ends
            for fit in self.fits(term, site):
                found = fit if found is None or len(fit.doubts) < len(found.doubts) else found
                if not fit.doubts:
                    break
            self._best[key] = found and Fit(found.doubts + (term.doubt,) * bool(term.doubt), by=found.by or term.words)
        return self._best[key]

    def options(self, term: Term, site: Site) -> Iterator[Fit]:
        """Every fit for a part of the core, since a proviso may rule some out; otherwise only the best."""
        if isinstance(term, Link | Piece) and term.in_core:
            yield from self.fits(term, site)
        elif fit := self.best(term, site):
            yield fit

    def fits(self, term: Term, site: Site) -> Iterator[Fit]:
        if not next(self._steps) and time.thread_time() > self.deadline:
            raise OutOfTime
        subject = self.subject
        match term:
            case Reference():
                yield from self.options(self.vocabulary.resolved(term), site)
            case AnyOf():
                yield from (fit for option in term.options if (fit := self.best(option, site)))
            case AllOf():
                fits = [self.best(part, site) for part in term.parts]
                if all(fits):
                    yield Fit(
                        tuple(doubt for fit in fits if fit for doubt in fit.doubts), by=fits[-1].by if fits[-1] else ""
                    )
            case Placed() if not site.atoms or self._is_in_place(term, site.bonds[0][0]):
                yield from self.options(term.inner, site)
            case Without():
                inner = self.best(term.inner, site)
                barred = inner and self.best(term.barred, site)
                if inner and not (barred and not barred.doubts):
                    yield inner._replace(doubts=inner.doubts + (barred.doubts if barred else ()))
            case Anything():
                yield Fit()
            case Hydrogen() | Absent() if not site.atoms and (isinstance(term, Absent) or len(site.bonds) < 2):
                yield Fit()
            case Hydrogen() if self.is_deuterium(site):
                yield self.deuterium()
            case Exit() if site == PLAIN_BOND or (site.atoms and site.atoms == site.stubs):
                yield Fit()
            case Link():
                yield from self._link(term, site)
            case Formula() if site in (NOTHING, PLAIN_BOND):  # its repeats may be none, and its variables bonds
                trees = self.vocabulary.compiled(term, (1,) * (len(site.bonds) or 1), 0)
                trees = [(tree, doubts) for tree, doubts in trees if not has_drawn_atoms(tree)]
                yield from (Fit(fit.doubts + doubts) for tree, doubts in trees if (fit := self.best(tree, site)))
            case _ if not site.atoms - site.stubs:
                return
            case Piece():
                yield from self._piece(term, site)
            case Formula():
                yield from self._formula(term, site)
            case Chain() if subject.order(site) == 1:
                yield from self._chain(term, site)
            case Ring() if site.closing or subject.order(site) == 1:
                yield from self._ring(term, site)
            case Content() if has_content(term, site, subject):
                yield Fit()

    def _is_in_place(self, term: Placed, host: int) -> bool:
        return term.element in ("", self.subject.symbols[host]) and (
            host in self.subject.ring_atoms or not term.on_ring
        )

    def is_deuterium(self, site: Site) -> bool:
        return len(site.atoms) == 1 and self.subject.symbols[min(site.atoms)] == "H"

    def deuterium(self) -> Fit:
        return Fit(() if self.vocabulary.isotopes else (DEUTERIUM_DOUBT,))

    def _formula(self, term: Formula, site: Site) -> Iterator[Fit]:
        if site.closing and term.drawn and not term.text.count("*") > 1:
            site = self.subject.with_closing(site)  # "together with the nitrogen form morpholino"
        if not site.bonds or (site.closing and len(site.bonds) != 2):
            return
        inside, orders, open_ends = self._from_inside(site)
        # An aromatic bond may be written either way, and an open end may hold hydrogen or nothing.
        aromatic = [bond in self.subject.aromatic_bonds for bond in site.bonds]
        choices = product(*((1, 2) if either else (order,) for order, either in zip(orders, aromatic, strict=False)))
        for chosen, ends in product(choices, range(open_ends, -1, -1)):
            for tree, doubts in self.vocabulary.compiled(term, chosen, ends):
                if fit := self.best(tree, inside):
                    yield Fit(fit.doubts + doubts)

    def _from_inside(self, site: Site) -> tuple[Site, tuple[int, ...], int]:
        """The site with one way in and its other ends as stubs; the orders of its bonds; and its open ends."""
        orders = tuple(self.subject.neighbours[outer][inner] for outer, inner in site.bonds)
        stubs = frozenset(outer for outer, _ in site.bonds[1:])
        if site.bonds[0][0] in stubs:  # both ends are on one atom, so the way in must not count as a way out
            return Site(site.atoms, site.bonds[:1]), orders[:1], 1
        return Site(site.atoms | stubs, site.bonds[:1], stubs), orders, site.open_ends

    def _link(self, link: Link, site: Site) -> Iterator[Fit]:
        if not link.children:
            yield from () if site.stubs else self._bound(link, site)
            return
        if len(link.children) == 1 and (bond := self.best(link.term, PLAIN_BOND)):
            own = Fit(bond.doubts, (Binding(link.name, "a bond", bond.by),) * link.in_core)
            yield from (own.joined(fit) for fit in self.options(link.children[0], site))
        if site.atoms - site.stubs:
            yield from self._cut(link, site, 0, site, Fit())

    def _cut(self, link: Link, whole: Site, index: int, rest: Site, so_far: Fit, last: int = -1) -> Iterator[Fit]:
        """Chooses the bond at which each of the link's children begins."""
        if index == len(link.children):
            yield from () if rest.stubs else self.within_tolerance(so_far, self._bound(link, rest))
            return
        subject, child, root = self.subject, link.children[index], whole.bonds[0][1]
        twin = (
            index
            and isinstance(child, Link)
            and not child.children
            and getattr(link.children[index - 1], "name", "") == child.name
        )
        cuts = [(NOTHING, rest._replace(open_ends=rest.open_ends + 1), -1)] if not twin or last < 0 else []
        kept = {inner for _, inner in rest.bonds}
        for a, b in subject.cuttable(rest):
            if b > last or not twin:  # copies of one variable are taken in one order only
                part = subject.beyond(a, b, rest)
                if root not in part.atoms and not kept & part.atoms:
                    cuts.append(
                        (
                            part,
                            Site(
                                rest.atoms - part.atoms, (*rest.bonds, (b, a)), rest.stubs - part.stubs, rest.open_ends
                            ),
                            b,
                        )
                    )
        for part, left, place in cuts:
            for fit in self.within_tolerance(so_far, self.options(child, part)):
                yield from self._cut(link, whole, index + 1, left, fit, place)

    def _bound(self, link: Link, site: Site) -> Iterator[Fit]:
        fit = self.best(link.term, site)
        if fit:
            yield Fit(fit.doubts, (Binding(link.name, site, fit.by),) * link.in_core, by=fit.by)
        elif link.in_core and self.tolerance:
            yield Fit(misses=(Miss(link.name, site),))

    def within_tolerance(self, so_far: Fit, fits: Iterator[Fit]) -> Iterator[Fit]:
        return (so_far.joined(fit) for fit in fits if len(so_far.misses) + len(fit.misses) <= self.tolerance)

    def _piece(self, piece: Piece, site: Site) -> Iterator[Fit]:
        subject, own = self.subject, site.atoms - site.stubs
        if site.bonds and piece.root not in ("*", subject.symbols[site.bonds[0][1]]):
            return
        if not (piece.rules or piece.ring_variables or piece.in_core) and subject.outgrows(own, len(piece.origins)):
            return
        variable_places = {place for place, _ in piece.ring_variables}
        for match in subject.matches(piece.query):
            if (site.bonds and match[0] != site.bonds[0][1]) or not own.issuperset(match):
                continue
            fixed = [(atom, place) for place, atom in enumerate(match) if place not in variable_places]
            if any(
                subject.charges[atom] != piece.charges[place] or subject.pi[atom] < piece.pi[place].start
                for atom, place in fixed
            ):
                continue
            skeleton = frozenset(match)
            if (
                sum(other in skeleton for atom in match for other in subject.neighbours[atom])
                != 2 * piece.query.GetNumBonds()
            ):
                continue
            branches = subject.branches(skeleton, site)
            if not all(self._pi_agrees(atom, piece.pi[place], branches) for place, atom in enumerate(match)):
                continue
            rules = [
                rule if rule.atoms is None else replace(rule, atoms=frozenset(match[k] for k in rule.atoms))
                for rule in piece.rules
            ]
            start = Fit(mapping=tuple(zip(piece.origins, match, strict=True)) if piece.in_core else ())
            variables = [(match[place], link) for place, link in piece.ring_variables]
            for left, fit in self._ring_variables(variables, branches, start):
                yield from Branches(self).explain(left, rules, [0] * len(rules), skeleton, fit, piece.in_core)

    def _pi_agrees(self, atom: int, wanted: range, branches: list[Site]) -> bool:
        subject, pi, fused = self.subject, self.subject.pi[atom], False
        for branch in branches if pi else ():
            for outer, inner in branch.bonds:
                if outer == atom and len(branch.bonds) > 1:
                    fused = fused or (outer, inner) in subject.aromatic_bonds or subject.neighbours[outer][inner] > 1
                elif outer == atom and branch.atoms != branch.stubs:
                    pi -= subject.neighbours[outer][inner] - 1
        return pi in wanted or (fused and pi - 1 in wanted)

    def _ring_variables(
        self, variables: list[tuple[int, Link]], branches: list[Site], so_far: Fit
    ) -> Iterator[tuple[list[Site], Fit]]:
        """A branch on a variable ring atom may be part of its value (CR5), or be left to the formula's substituents."""
        if not variables:
            yield branches, so_far
            return
        (atom, link), around = variables[0], self.subject.neighbours[variables[0][0]]
        here = [
            branch for branch in branches if len(branch.bonds) == 1 and branch.bonds[0][0] == atom and not branch.stubs
        ]
        for taken in (chosen for count in range(len(here) + 1) for chosen in combinations(here, count)):
            atoms = frozenset((atom,)).union(*(branch.atoms for branch in taken))
            outside = sorted(
                (other for other in around if other not in atoms),
                key=lambda other: (atom, other) not in self.subject.ring_bonds,
            )
            # A substituent left to the formula has replaced either a bond that is drawn or a hydrogen of the value.
            drawn = [other for other in outside if not any(other in branch.atoms for branch in here)]
            sites = [Site(atoms, tuple((other, atom) for other in bonded)) for bonded in (outside, drawn)]
            site = next((site for site in sites if self.best(link.term, site)), sites[0])
            for fit in self.within_tolerance(so_far, self._bound(link, site)):
                yield from self._ring_variables(
                    variables[1:], [branch for branch in branches if branch not in taken], fit
                )

    def _chain(self, term: Chain, site: Site) -> Iterator[Fit]:
        if term.inserts and (fit := self.best(self.vocabulary.units(term), self._from_inside(site)[0])):
            yield fit
        if (term.inserts and term.inserts.least) or (
            not term.rules and self.subject.outgrows(site.atoms, term.carbons.stop)
        ):
            return
        joined = {name for join in self.vocabulary.joins for name in join.names}
        may_close = any(joined & self.vocabulary.names_in(rule.term) for rule in term.rules)
        for chain in chains(
            term, site, self.subject, lambda part: any(self.best(rule.term, part) for rule in term.rules), may_close
        ):
            yield from self._substituted(chain, term.rules, site, Fit())

    def _ring(self, term: Ring, site: Site) -> Iterator[Fit]:
        needed = frozenset(inner for _, inner in site.bonds) | site.closing
        for rings in self.subject.ring_systems(needed, site.atoms | site.closing):
            doubts = ring_doubts(term, rings, site, self.subject)
            if doubts is not None:
                yield from self._substituted(frozenset().union(*rings), term.rules, site, Fit(doubts))

    def _substituted(self, skeleton: frozenset[int], rules: tuple[Rule, ...], site: Site, so_far: Fit) -> Iterator[Fit]:
        if all(inner in skeleton for _, inner in site.bonds):
            counted = [self.vocabulary.counted(rule) for rule in rules]
            yield from Branches(self).explain(
                self.subject.branches(skeleton, site), counted, [0] * len(rules), skeleton, so_far, False
            )
