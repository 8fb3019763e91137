"""What "substituted with", "fused with" and "replaced with" do to a group."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from lark import Token

from chemextract.claims.clauses import SCOPE_DOUBT
from chemextract.claims.terms import (
    SUBSTITUENT,
    AnyOf,
    Anything,
    Chain,
    Formula,
    Fused,
    Placed,
    Reference,
    Rule,
    Skeleton,
    Term,
    alternatives,
    any_of,
    bearing,
    doubted,
    doubted_rule,
    is_unlisted,
    rewritten,
    with_rules,
)
from chemextract.claims.tokens import numbers_in

FUSED_DOUBT = "whether the fused ring may bear the substituents too is open"


@dataclass(frozen=True)
class Substitution:
    verb: str  # substituted, fused, replaced or interrupted
    rules: tuple[Rule, ...]
    looser: tuple[Rule, ...] = ()  # another reading, which is doubtful

    def on(self, group: Skeleton | Reference, doubt: str = "") -> Term:
        if self.verb in ("replaced", "interrupted"):
            return self._within(group, doubt)
        unlisted = [rule for rule in group.rules if is_unlisted(rule.term)]
        rules = [doubted_rule(rule, doubt) for rule in self.rules]
        if self.verb == "fused":  # the ring that is fused on may bear what this one does
            shared = [doubted_rule(rule, FUSED_DOUBT) for rule in group.rules if not rule.in_name]
            rules = [replace(rule, term=with_rules(rule.term, shared)) for rule in rules]
        elif unlisted and not doubt:  # the list says what "substituted" meant
            group = replace(group, rules=tuple(rule for rule in group.rules if rule not in unlisted))
            rules[0] = replace(rules[0], least=unlisted[0].least)
        result = with_rules(group, rules)
        if self.looser and not doubt:
            return AnyOf(options=(result, doubted(with_rules(group, self.looser), SCOPE_DOUBT)), words=group.words)
        return result

    def _within(self, group: Skeleton | Reference, doubt: str) -> Term:
        if isinstance(group, Chain):
            rule = replace(self.rules[0], term=any_of([rule.term for rule in self.rules]))
            return replace(group, inserts=doubted_rule(rule, doubt), inserts_replace=self.verb == "replaced")
        if isinstance(group, Formula) and not group.holes and "CH" not in group.text:
            return group
        return AnyOf(options=(group, Anything(doubt=f'how "{group.words}" is {self.verb} was not understood')))


def substitution_of(opening: Sequence[Token], options: list[Term], perhaps: list[Term], each: bool) -> Substitution:
    """`perhaps` are entries that may belong to its list. `each`: the list ends in "and", and so may want them all."""
    verb, words = opening[0], ", ".join(option.words for option in options)
    kind = next(word for word in ("substituted", "fused", "replaced", "interrupted") if word in verb)
    term = any_of(options + [doubted(option, SCOPE_DOUBT) for option in perhaps], words)
    if element := re.search("carbon|nitrogen|sulfur", verb):
        term = Placed(inner=term, element=element[0][0].upper(), words=words)
    least = int("optionally" not in verb)
    if kind == "fused":
        return Substitution(kind, (Rule(Fused(inner=term, words=words), least, 1),))
    for token in opening:
        if token.type == "TIMES":
            return Substitution(kind, (Rule(term, least, times=str(token)),))
        if token.type == "NUMBERS":
            numbers = numbers_in(token) | ({0} if not least else set())
            skipped = frozenset(range(min(numbers), max(numbers))) - numbers
            return Substitution(kind, (Rule(term, min(numbers), max(numbers), skipped=skipped),))
    announced = opening[-1].type == "SELECTED" or element or perhaps
    variables = all(isinstance(part, Reference) for part in alternatives(term))
    if each and not announced and (least or variables):  # "with Rd, Re and Rf"
        rules = tuple(Rule(option, least, 1) for option in options)
        return Substitution(kind, rules, () if variables else (Rule(term, least),))
    if re.search(r" an?:?$", verb) or (variables and len(options) == 1 and not announced):
        more = doubted_rule(Rule(term), f"whether {words} may occur more than once is open")
        return Substitution(kind, (Rule(term, least, 1), more))
    return Substitution(kind, (Rule(term, least),))


def substituted(term: Term, substitution: Substitution, doubt: str = "") -> Term:
    return rewritten(term, lambda group: substitution.on(group, doubt))


def unlisted_on(group: Skeleton | Reference, doubt: str = "") -> Term:
    """A bare "optionally substituted"."""
    return bearing(group, doubted_rule(Rule(Reference(name=SUBSTITUENT)), doubt))
