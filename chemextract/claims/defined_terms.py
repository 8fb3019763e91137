"""The description's own definitions of terms such as "alkyl". Where one differs from usage, the verdict says so."""

import re
from collections.abc import Sequence
from dataclasses import replace

from chemextract.claims.composition import groups
from chemextract.claims.terms import (
    MANY,
    SATURATIONS,
    AnyOf,
    Anything,
    Chain,
    Reference,
    Ring,
    Rule,
    Skeleton,
    Term,
    doubted,
    rewritten,
)
from chemextract.claims.tidy import tidy

DEFINED_TERM = re.compile(
    r"[\"“‘'] ?((?:hetero)?(?:cyclo)?(?:alk(?:yl|enyl|ynyl|oxy)|aryl|cycl(?:yl|e|ic)))(?: group"
    r"| radical)?[ ,]*[\"”’'][^.]{0,100}?"
    r"(?:refers? to|means|includes|denotes|represents|is defined as|is intended to|is understood)",
    re.IGNORECASE,
)
MAY_BE_SUBSTITUTED = re.compile(
    r"optionally substituted|(?:may|can) (?:optionally |also )?be (?:optionally |unsubstituted or )?substituted"
    r"|substituted or unsubstituted"
)
DEFINITION_CHARACTERS = 900


def defined_terms(description: str) -> dict[str, str]:
    """For each class term that it defines: the first sentence, and any later words that allow substituents."""
    text, found = " ".join(description.split()), dict[str, str]()
    starts = list(DEFINED_TERM.finditer(text))
    for start, end in zip(starts, [*(other.start() for other in starts[1:]), len(text)], strict=False):
        passage = text[start.start() : min(end, start.end() + DEFINITION_CHARACTERS)]
        sentence = re.split(r"(?<!e\.g)(?<!i\.e)\.(?: |$)", passage)[0]
        later = MAY_BE_SUBSTITUTED.search(passage, len(sentence))
        found.setdefault(start[1].lower(), sentence + (f" ... {later[0]}" if later else ""))
    return found


def as_described(term: Term, definitions: dict[str, str]) -> Term:
    """What only one of the two meanings includes becomes doubtful."""
    sentences = {groups()[word].name: sentence for word, sentence in definitions.items() if word in groups()}

    def described(group: Skeleton | Reference) -> Term | None:
        if not isinstance(group, Chain | Ring) or group.noun not in sentences:
            return None
        sentence = sentences[group.noun]
        doubt = f'the description\'s "{group.noun}" differs from the usual meaning here: "{sentence}"'
        inner = tuple(replace(rule, term=rewritten(rule.term, described)) for rule in group.rules)
        usual = replace(group, rules=inner + (Rule(Anything(doubt=doubt)),) * bool(MAY_BE_SUBSTITUTED.search(sentence)))
        words = re.split(r"\b(?:preferabl|such as|for example|e\.g|including but|examples)", tidy(sentence))[0]
        others = [doubted(other, doubt) for other in [usual, *_wider(usual, words)]]
        return AnyOf(options=(_narrower(usual, words), *others), words=group.words)

    return rewritten(term, described) if sentences else term


def _narrower(group: Chain | Ring, words: str) -> Term:
    carbons = re.search(r"(\d{1,2})(?: to (?:about )?|-)(\d{1,2}) (?:ring )?carbon", words)
    if carbons and group.carbons.stop == MANY:  # a range in the claim itself prevails
        group = replace(group, carbons=range(int(carbons[1]), int(carbons[2]) + 1))
    if isinstance(group, Chain):
        return group
    members = re.search(r"(\d{1,2})(?:-? to |-)(\d{1,2})(?:[- ]membered| ring (?:atoms|members))", words)
    if members and not group.sizes and len(re.findall("membered|ring atoms", words)) == 1:
        group = replace(group, sizes=frozenset(range(int(members[1]), int(members[2]) + 1)))
    if re.search(r"non-?aromatic|not aromatic|saturated or partially", words) and not re.search(
        r"(?<!non-)(?<!not )\b(hetero)?aromatic|heteroaryl", words
    ):
        group = replace(group, saturations=group.saturations - {"aromatic"})
    return group


def _wider(group: Chain | Ring, words: str) -> Sequence[Term]:
    unsaturated = re.search(r"(?<!no )\bunsaturat|double bond", words) and not re.search(
        r"\b(no|without) (\w+ )?(unsaturat|double)", words
    )
    if isinstance(group, Ring):
        hetero = group.hetero is False and re.search(r"(?<!no )heteroa(?:ryl|tom|romatic)", words)
        return [replace(group, hetero=None)] * bool(hetero) + [
            replace(group, saturations=SATURATIONS - {"aromatic"})
        ] * bool(unsaturated and "saturated" in group.saturations)
    wider: list[Term] = [replace(group, bonds=frozenset(("alkyl", "alkenyl", "alkynyl")))] * bool(unsaturated)
    if re.search(r"(?<!non-)\bcycl(?:ic|oalkyl)", words):
        ring = Ring(
            hetero=False,
            saturations=frozenset(("saturated",)),
            carbons=range(group.carbons.stop),
            rules=(*group.rules, Rule(Chain())),
        )
        wider += [ring, replace(group, carbons=range(1, group.carbons.stop), rules=(*group.rules, Rule(ring, 1)))]
    return wider
