"""Shares out the branches on a skeleton among its rules: one each, or two at once where variables join."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from chemextract.claims.fits import Binding, Fit, Miss
from chemextract.claims.patterns import Exit, Link, Piece
from chemextract.claims.subject import NOTHING, Site
from chemextract.claims.terms import Formula, Fused, Rule, Term, alternatives, is_unlisted

if TYPE_CHECKING:
    from chemextract.claims.matching import Matcher


class Branches:
    def __init__(self, matcher: "Matcher") -> None:
        self.matcher = matcher

    def explain(
        self,
        branches: list[Site],
        rules: list[Rule],
        used: list[int],
        skeleton: frozenset[int],
        so_far: Fit,
        in_core: bool,
    ) -> Iterator[Fit]:
        """Gives each branch to a rule, then fills what the rules still want with hydrogen."""
        if not branches:
            yield from self._filled(rules, used, 0, so_far)
            return
        branch = branches[0]
        for chosen, fit in self._takers(branch, rules, used, skeleton, in_core):
            if len(so_far.misses) + len(fit.misses) <= self.matcher.tolerance:
                now = [count + chosen.count(index) for index, count in enumerate(used)]
                yield from self.explain(branches[1:], rules, now, skeleton, so_far.joined(fit), in_core)

    def _takers(
        self, branch: Site, rules: list[Rule], used: list[int], skeleton: frozenset[int], in_core: bool
    ) -> Iterator[tuple[tuple[int, ...], Fit]]:
        order = self.matcher.subject.order(branch)
        outers = [outer for outer, _ in branch.bonds]
        able = [
            [k for k, rule in enumerate(rules) if used[k] < rule.most and (rule.atoms is None or outer in rule.atoms)]
            for outer in outers
        ]
        if len(outers) == 1:
            for k in able[0]:
                yield from (
                    ((k,), fit) for fit in self.matcher.options(rules[k].term, branch) if order >= rules[k].order
                )
            if self.matcher.is_deuterium(branch):
                yield (), self.matcher.deuterium()
        if len(outers) == 2 or (len(outers) == 1 and order == 2):
            closing = self.matcher.subject.path(outers[0], outers[-1], skeleton) if len(outers) == 2 else frozenset()
            for pair in {
                (min(i, j), max(i, j)) for i in able[0] for j in able[-1] if i != j or used[i] + 2 <= rules[i].most
            }:
                yield from (
                    (pair, fit)
                    for fit in self._joins(
                        rules[pair[0]].term, rules[pair[1]].term, branch._replace(closing=closing), in_core
                    )
                )
        for k in set(able[0]) & set(able[-1]) if len(outers) == 2 else ():
            yield from (((k,), fit) for fit in self._bridges(rules[k], branch, skeleton))
        if len(outers) > 1:  # words that were not understood might allow any ring
            vague = [
                (k, self.matcher.best(term, NOTHING._replace(open_ends=9)))
                for ks in able
                for k in ks
                if (term := _definition(rules[k].term))
            ]
            doubts = tuple(doubt for _, fit in vague if fit for doubt in fit.doubts)
            if doubts and all(able):
                yield tuple(ks[0] for ks in able), Fit(doubts[:1])
        if in_core and self.matcher.tolerance and not branch.stubs and (len(outers) > 1 or not able[0]):
            yield tuple(ks[0] for ks in able if ks), Fit(misses=(Miss("", branch),))

    def _bridges(self, rule: Rule, branch: Site, skeleton: frozenset[int]) -> Iterator[Fit]:
        """A ring that is fused on, or a two-ended substituent such as methylenedioxy."""
        closing = self.matcher.subject.path(branch.bonds[0][0], branch.bonds[1][0], skeleton)
        for part in self.matcher.vocabulary.bridges_in(rule.term) if rule.atoms is None else ():
            fused = isinstance(part, Fused) and len(closing) == 2
            fit = (
                self.matcher.best(part.inner, branch._replace(closing=closing))
                if isinstance(part, Fused) and fused
                else self.matcher.best(part, branch)
            )
            doubts = (rule.term.doubt,) * bool(rule.term.doubt)
            yield from [Fit(fit.doubts + doubts)] if fit else []

    def _joins(self, first: Term, second: Term, site: Site, in_core: bool) -> Iterator[Fit]:
        terms = [_definition(term) for term in (first, second)]
        names = [self.matcher.vocabulary.names_in(term) if term else frozenset() for term in terms]
        for join in self.matcher.vocabulary.joins:
            pairs = [
                (a, b) for a in names[0] & join.names for b in names[1] & join.names if a != b or len(join.names) == 1
            ]
            if (
                pairs
                and (not join.spans or max(len(site.closing), 1) in join.spans)
                and (fit := self._formed(join.term, site))
            ):
                yield Fit(fit.doubts, tuple(Binding(name, site, fit.by) for name in pairs[0]) * in_core)

    def _formed(self, term: Term, site: Site) -> Fit | None:
        """ "Together form a carbonyl" counts in the atom that they share, and "together form oxo" does not."""
        fits = [self.matcher.best(term, site)]
        if (
            not site.closing
            and len(
                (whole := self.matcher.subject.with_closing(site._replace(closing=frozenset(site.bonds[0][:1])))).bonds
            )
            == 2
        ):
            formulas = (part for part in alternatives(term) if isinstance(part, Formula) and not part.holes)
            fits += [self.matcher.best(term, whole)] * any(self.matcher.best(part, whole) for part in formulas)
        return min(filter(None, fits), key=lambda fit: len(fit.doubts), default=None)

    def _filled(self, rules: list[Rule], used: list[int], index: int, so_far: Fit) -> Iterator[Fit]:
        if index == len(rules):
            yield so_far
            return
        rule, count = rules[index], max(used[index], rules[index].least)
        if rule.count and isinstance(rule.term, Link | Piece) and rule.term.in_core:
            so_far = so_far._replace(bindings=(*so_far.bindings, Binding(rule.count, count)))
        if count in rule.skipped and not self.matcher.best(rule.term, NOTHING):
            return
        if used[index] >= rule.least:
            yield from self._filled(rules, used, index + 1, so_far)
        elif rule.order == 1 and not is_unlisted(rule.term):  # hydrogen is no substituent
            for fit in self.matcher.within_tolerance(so_far, self.matcher.options(rule.term, NOTHING)):
                yield from self._filled(rules, used, index + 1, fit)


def _definition(term: Term) -> Term | None:
    """What a rule's term allows, if it is a variable or a list and nothing is drawn beyond it."""
    if isinstance(term, Link):
        return None if term.children else term.term
    return None if isinstance(term, Piece | Exit) else term
