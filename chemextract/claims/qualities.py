"""What adjectives, and counts of atoms, do to a group: "saturated 5-membered ... having 1 or 2 nitrogen atoms"."""

import re
from dataclasses import replace

from lark import Token, Tree

from chemextract.claims.terms import (
    MANY,
    SATURATIONS,
    Absent,
    AllOf,
    Amount,
    AnyOf,
    Anything,
    Chain,
    Content,
    Contents,
    Formula,
    Placed,
    Reference,
    Ring,
    Rule,
    Saturation,
    Term,
    alternatives,
    any_of,
    doubted,
    with_rule,
)
from chemextract.claims.tokens import numbers_in

ELEMENTS = {
    "carbon": "C",
    "nitrogen": "N",
    "oxygen": "O",
    "sulfur": "S",
    "phosphorus": "P",
    "boron": "B",
    "silicon": "Si",
}
_PARTLY: set[Saturation] = {"unsaturated", "partly aromatic"}
SATURATION_WORDS: dict[str, set[Saturation]] = {
    "aromatic": {"aromatic"},
    "nonaromatic": {"saturated", "unsaturated"},
    "saturated": {"saturated"},
    "fullysaturated": {"saturated"},
    "unsaturated": {"unsaturated", "partly aromatic", "aromatic"},
    "fullyunsaturated": {"aromatic"},
    **{how + what: _PARTLY for how in ("partially", "partly") for what in ("", "saturated", "unsaturated")},
}
CYCLES = {"mono": {1}, "bi": {2}, "tri": {3}, "poly": set(range(2, 9))}
JUNCTIONS = {"fused": "fused", "bridged": "bridged", "spiro": "spiro", "spirocyclic": "spiro"}
SHAPES = {"linear": "linear", "unbranched": "linear", "straight": "linear", "branched": "branched"}
IDLE = {"bivalent", "divalent", "monovalent", "stable"}  # the formula shows how many bonds a group has
LOWER = range(1, 7)  # "lower" usually ends at 4 or 6 carbons, and sometimes at 8
LINKED = re.compile(
    r"(c|n|carbon|nitrogen)(?:linked|attached|bound|bonded)|.*(?:via|through|by).*?(carbon|nitrogen|c|n)(?:atom)?"
)


def qualified(term: Term, marks: list[Token], contents: list[Tree[Token]]) -> Term | None:
    """None if they make no sense together."""
    words = (re.sub(r"[- ]|chain(ed)?", "", mark.lower()) for mark in marks if mark.type in ("QUALITY", "LINKED"))
    qualities = [word for word in words if word not in IDLE]
    nested = {
        token
        for tree in contents
        for token in tree.scan_values(lambda token: isinstance(token, Token) and token.type == "SIZE")
    }
    sizes = frozenset().union(
        *(numbers_in(mark) for mark in marks if mark.type == "SIZE" and not any(mark is n for n in nested))
    )
    result = _qualified(term, qualities, sizes, contents) if qualities or sizes or contents else term
    amounts = [amount.children for tree in contents for amount in tree.find_data("amount")]
    if (
        result
        and len(amounts) == 1
        and re.fullmatch(r"carbons?( atoms?)?", str(amounts[0][-1]))
        and _has_several_parts(term)
    ):
        counts = numbers_in(str(amounts[0][0]))
        total = AllOf(parts=(term, Content(carbons=range(min(counts), max(counts) + 1))))
        sure = total if min(counts) > 1 else AllOf(parts=(result, total.parts[1]))
        return AnyOf(
            options=(
                sure,
                *(doubted(other, "which part the carbons are counted in is ambiguous") for other in (result, total)),
            )
        )
    return result


def _has_several_parts(term: Term) -> bool:
    """Whether carbons lie outside the part that a count would go to, as in alkoxycarbonyl and phenylalkyl."""
    first = list(alternatives(term))[-1]
    if isinstance(first, Formula):
        return bool(first.holes) and ("C" in first.text or first.text.count("R") > 1)
    carried = (part for rule in getattr(first, "rules", ()) for part in alternatives(rule.term))
    return any(not isinstance(part, Formula) or part.holes or re.search("C(?!l)", part.text) for part in carried)


def _qualified(term: Term, qualities: list[str], sizes: frozenset[int], contents: list[Tree[Token]]) -> Term | None:
    if isinstance(term, AnyOf):
        options = [_qualified(option, qualities, sizes, contents) for option in term.options]
        return (
            replace(any_of([option for option in options if option]), words=term.words, doubt=term.doubt)
            if any(options)
            else None
        )
    if isinstance(term, AllOf):
        first = _qualified(term.parts[0], qualities, sizes, contents)
        return first and replace(term, parts=(first, *term.parts[1:]))
    if isinstance(term, Reference) and (ring := _ring(Ring(), qualities, sizes, contents)):
        return AllOf(parts=(term, with_rule(ring, Rule(Anything()))))  # "C-linked Het2"
    if isinstance(term, Formula) and term.holes:
        holes = {name: _qualified(hole, qualities, sizes, contents) for name, hole in term.holes.items()}
        changed = {name: hole for name, hole in holes.items() if hole}
        return replace(term, holes={**term.holes, **changed}) if len(changed) == 1 else None
    if isinstance(term, Ring):
        if term.noun == "cycloalkyl" and set(qualities) <= set(SHAPES) and qualities and not sizes:
            chain = _chain(Chain(carbons=term.carbons, noun="alkyl"), qualities, contents)  # "branched or cyclic alkyl"
            ring = _ring(term, [], sizes, contents)
            return chain and ring and AnyOf(options=(chain, ring))
        return _ring(term, qualities, sizes, contents)
    if isinstance(term, Absent):
        return term
    if isinstance(term, Chain | Content) and not sizes and (chain := _chain(term, qualities, contents)):
        return chain
    if isinstance(term, Content) and sizes and not qualities and not contents:  # 2- to 6-membered heteroalkyl
        return any_of([replace(term, atoms=size) for size in sorted(sizes)[:40]])
    rings = [
        rule for rule in getattr(term, "rules", ()) if rule.in_name and isinstance(next(alternatives(rule.term)), Ring)
    ]
    if isinstance(term, Chain) and rings and (ring := _qualified(rings[0].term, qualities, sizes, contents)):
        return replace(term, rules=tuple(replace(rule, term=ring) if rule is rings[0] else rule for rule in term.rules))
    return None


def _chain(term: Chain | Content, qualities: list[str], contents: list[Tree[Token]]) -> Term | None:
    if set(qualities) - {*SHAPES, "lower", "saturated", "unsaturated", "acyclic"}:
        return None
    shapes = frozenset(SHAPES[word] for word in qualities if word in SHAPES)
    if isinstance(term, Content) and term.elements == {"C"} and (shapes or "acyclic" in qualities):
        term = Chain(
            bonds=frozenset(("alkyl", "alkenyl", "alkynyl")), carbons=term.carbons, noun=term.noun, names=term.names
        )
    for amount in (amount for tree in contents for amount in tree.find_data("amount")):
        noun, counts = (
            str(amount.children[-1]),
            numbers_in(str(amount.children[0]) + "0" * (amount.children[0] == "optionally")),
        )
        halogens = [
            rule for rule in term.rules if rule.in_name and getattr(next(alternatives(rule.term)), "text", "") == "F"
        ]
        if re.match(r"carbon|C[ -]", noun):
            term = replace(term, carbons=range(min(counts), max(counts) + 1))
        elif re.match("halogen|fluorine", noun) and halogens:  # haloalkyl having 1 to 5 halogen atoms
            bounded = replace(halogens[0], least=min(counts), most=max(counts))
            term = replace(term, rules=tuple(bounded if rule is halogens[0] else rule for rule in term.rules))
        else:
            return None
    saturations = set(qualities) & {"saturated", "unsaturated"}
    if isinstance(term, Chain):
        kinds = {"alkyl"} if "saturated" in saturations else set()
        kinds |= {"alkenyl", "alkynyl"} if "unsaturated" in saturations else set()
        term = replace(term, shapes=shapes or term.shapes, bonds=frozenset(kinds) or term.bonds)
    elif saturations == {"unsaturated"}:
        return None
    else:
        term = replace(term, saturated=term.saturated or saturations == {"saturated"})
    if "lower" in qualities and term.carbons.stop == MANY:
        longer = replace(
            term, carbons=range(LOWER.stop, 9), doubt='how long a "lower" group may be depends on the description'
        )
        return AnyOf(options=(replace(term, carbons=LOWER), longer), words=term.words)
    return term


def _ring(ring: Ring, qualities: list[str], sizes: frozenset[int], contents: list[Tree[Token]]) -> Term | None:
    if "fully" in qualities:  # "fully or partially saturated"
        qualities = [*qualities, "fullyunsaturated" if any("unsat" in word for word in qualities) else "saturated"]
    if saturations := frozenset().union(*(SATURATION_WORDS.get(word, ()) for word in qualities)):
        arguable = {"partly aromatic"} if {"aromatic", "nonaromatic"} & set(qualities) else set()
        ring = replace(
            ring, saturations=saturations & (ring.saturations | ring.arguable), arguable=SATURATIONS & arguable
        )
    cycles = frozenset().union(*(CYCLES.get(word.removesuffix("cyclic"), ()) for word in qualities))
    junctions = frozenset(JUNCTIONS[word] for word in qualities if word in JUNCTIONS)
    if junctions and 1 in cycles:  # "monocyclic, fused or bridged"
        cycles, junctions = cycles if len(cycles) > 1 else frozenset(), junctions | {"none"}
    ring = replace(ring, cycles=cycles or ring.cycles, sizes=sizes or ring.sizes, junctions=junctions or ring.junctions)
    for word in qualities:
        if word.endswith("containing"):
            element = ELEMENTS.get(word.removesuffix("containing"), word[0].upper())
            needed = Amount(frozenset(range(1, MANY)), frozenset((element,)))
            ring = replace(ring, contents=(Contents((needed, Amount(frozenset(range(MANY))))),))
        elif linked := LINKED.fullmatch(word):
            ring = replace(ring, linked_by=(linked[1] or linked[2])[0].upper())
        elif word in SHAPES or word == "acyclic":
            return None
        elif word == "lower":
            return replace(ring, carbons=range(3, 9)) if ring.noun == "cycloalkyl" else None
    for tree in contents:
        if (filled := _holding(ring, tree)) is None:
            return None
        ring = filled
    return ring


def _on_heteroatoms(words: str) -> tuple[Rule, ...]:
    """What a list of heteroatoms such as "NR5, O and S(O)p" lets them bear."""
    held: list[tuple[str, Term]] = [("N", Reference(name=name)) for name in re.findall(r"\bN\(?(R\w*)", words)]
    held += [("S", Formula(text="O", order=2))] * bool(re.search(r"\bS\(?=?O", words))
    return tuple(Rule(Placed(inner=term, element=element)) for element, term in held)


def _holding(ring: Ring, tree: Tree[Token]) -> Ring | None:
    verb, options = str(tree.children[0]), list[Contents]()
    for option in tree.find_data("option"):
        amounts = []
        for amount in (child for child in option.children if isinstance(child, Tree)):
            parts = {token.type: token for token in amount.children if isinstance(token, Token)}
            numbers, noun = numbers_in(parts["NUMBERS"]), str(amount.children[-1])
            names = re.findall(rf"\b({'|'.join(ELEMENTS)}|S[ie]\b|[CNOSPB](?![a-z]))", re.sub(r"\(.*?\)", " ", noun))
            elements = frozenset(ELEMENTS.get(name, name) for name in names)
            if "RING_ATOMS" in parts:
                ring = replace(ring, sizes=numbers)
            elif elements == {"C"}:
                ring = replace(ring, carbons=range(min(numbers), max(numbers) + 1))
            elif re.match("halogen|fluorine", noun):
                return None
            else:
                ring = replace(ring, rules=ring.rules + _on_heteroatoms(noun))
                optional = {0} if "optionally" in verb or "OPTIONALLY" in parts else set()
                amounts.append(Amount(numbers | optional, elements, "ADDITIONAL" in parts))
        size = next((numbers_in(c) for c in option.children if isinstance(c, Token) and c.type == "SIZE"), None)
        at_least = any(MANY in amount.counts for amount in amounts)
        open_ended = ("compris" in verb or at_least) and all(len(amount.elements) == 1 for amount in amounts)
        options += [Contents(tuple(amounts), size, open_ended)] * bool(amounts)
    if len(ring.contents) == 1 and any(amount.additional for option in options for amount in option.amounts):
        before = tuple(amount for amount in ring.contents[0].amounts if MANY - 1 not in amount.counts)
        options = [replace(option, amounts=before + option.amounts) for option in options]
    return replace(ring, contents=tuple(options) or ring.contents)
