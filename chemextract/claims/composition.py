"""Names composed of parts, such as di(C1-4 alkyl)aminocarbonylalkyl. The parts are in `groups.tsv`."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

from rdkit import Chem

from chemextract.claims.terms import (
    MANY,
    SATURATIONS,
    Absent,
    AllOf,
    AnyOf,
    Chain,
    Content,
    Formula,
    Hydrogen,
    Ring,
    Rule,
    Skeleton,
    Term,
    alternatives,
    any_of,
    doubted,
    rewritten,
)
from chemextract.claims.tidy import CARBONS, printed

MULTIPLIERS = {
    "mono": 1,
    "di": 2,
    "bis": 2,
    "tri": 3,
    "tris": 3,
    "tetra": 4,
    "penta": 5,
    "hexa": 6,
    "poly": -1,
    "per": MANY,
}
REPEATING = ("halo", "deutero")  # "haloalkyl" has any number, "cyanoalkyl" one
STEMS = ("ar", "alk", "meth", "eth", "prop", "but", "pent", "hex", "hept", "oct", "phen", "benz")  # never last
LINKING = ("oxy", "thio", "sulfinyl", "sulfonyl", "carbonyl")  # never first
MOST_PARTS = 14
PHRASE = re.compile(r"«(\d+)»")  # stands for a bracketed phrase that has been read already
_ISOMER_PREFIX = re.compile(r"\b(n|i|s|t|sec|tert|iso|neo|cyclo)\.?-(?=[pbh])")
_HOLE = "R⁹⁰⁰"


class Group(NamedTuple):
    name: str  # its first spelling
    kind: str
    meaning: list[str]
    perhaps: str  # a name that some descriptions count in


class _Part(NamedTuple):
    text: str
    carbons: range | None
    times: int  # 0 if not said; -1 for one or more


@cache
def groups() -> dict[str, Group]:
    lines = files(__package__).joinpath("groups.tsv").read_text(encoding="utf-8").splitlines()
    rows = ([*line.split("\t"), ""] for line in lines if not line.startswith("#"))
    return {
        spelling: Group(row[0].split()[0], row[1].split()[0], row[1].split()[1:], row[2])
        for row in rows
        for spelling in row[0].split()
    }


def composed(word: str, phrases: Mapping[str, Term] | None = None) -> Term | None:
    """Right to left, each part carries the one before it: amino-carbonyl-alkyl."""
    if "mono/di" in word:
        both = [composed(word.replace("mono/di", times, 1), phrases) for times in ("", "di")]
        return any_of([term for term in both if term]) if all(both) else None
    word = re.sub(r"(?<![A-Za-z])N(,N)?-(?=.*(?:amino|amido|amoyl|amyl|amide|ureido))", "", word)
    word = re.sub(
        r"^(?:di-?)?[(\[]([^()]+)[)\]]2", r"di\1", word[:1].lower() + word[1:] if word[1:3].islower() else word
    )
    if not re.fullmatch(r"[a-z()<>«»\d\[\]-]+", word):
        return None
    spelled = re.sub(r"[()\[\]]|(?<!\d)-|-(?!\d)", "", _ISOMER_PREFIX.sub(r"\1", word))
    parts = _parts(_split(spelled) or ())
    term = _built(parts, phrases or {}) if parts else None
    term = term and _other_readings(term, parts, word, phrases or {})
    name = "+".join(groups()[part.text].name if part.text in groups() else part.text for part in parts)
    return term and named(term, name)


def ring_shape(smiles: str) -> Chem.Mol:
    """An atom that is not aromatic here may be where an aromatic ring is fused on."""
    plain = re.sub(r"\[([cn])H\]", r"\1", smiles)
    return Chem.MolFromSmarts(
        re.sub(r"\[[^\]]*\]|([CN])", lambda m: f"[{m[1]},{m[1].lower()}&!R1]" if m[1] else m[0], plain)
    )


def named(term: Term, name: str) -> Term:
    return rewritten(
        term, lambda group: replace(group, names=group.names | {name}) if isinstance(group, Skeleton) else group
    )


@lru_cache(maxsize=20_000)
def _split(text: str, room: int = 2 * MOST_PARTS) -> tuple[str, ...] | None:
    if text in ("", "s"):
        return ()
    mark = CARBONS.match(text) or PHRASE.match(text)
    for part in [mark[0]] if mark else (text[:end] for end in range(min(len(text), 24), 1, -1)):
        known = mark or part in groups() or part in MULTIPLIERS
        if (
            known
            and room
            and not (part in STEMS and part == text)
            and (rest := _split(text[len(part) :], room - 1)) is not None
        ):
            meaning = groups().get(part)
            return (*(meaning.meaning if meaning and meaning.kind == "same" else (part,)), *rest)
    return None


def _parts(pieces: tuple[str, ...]) -> list[_Part]:
    """Each range goes to the next part that can be counted, and each multiplier to the next part."""
    parts, carbons, times = list[_Part](), None, 0
    for piece in pieces:
        if bounds := CARBONS.fullmatch(piece):
            if carbons is not None:
                return []
            carbons = range(int(bounds[1]), int(bounds[2]) + 1)
        elif piece in MULTIPLIERS:
            if parts or times:  # chlorodifluoromethyl: two different substituents, which OPSIN reads better
                return []
            times = MULTIPLIERS[piece]
        else:
            counted = _is_counted(piece)
            parts.append(_Part(piece, carbons if counted else None, times))
            carbons, times = None if counted else carbons, 0
    return parts if carbons is None and not times and len(parts) <= MOST_PARTS else []


def _is_counted(part: str) -> bool:
    group = groups().get(part)
    return group is not None and (
        group.kind in ("class", "content")
        or (group.kind == "chain" and len(group.meaning) == 1)
        or group.name in ("alkanoyl", "acyl", "aroyl")
    )


def _built(parts: list[_Part], phrases: Mapping[str, Term]) -> Term | None:
    term, count = None, 0
    for place, part in enumerate(parts):
        group = groups().get(part.text)
        if term is None and place + 1 < len(parts) and (part.text == "benzo" or part.text in LINKING):
            return None  # benzopyrazolyl and thiopyranyl are rings of their own
        if group is None:
            term = phrases.get(part.text) if term is None else _carrying([phrases[part.text]], term, count)
        elif (
            (term is None and len(parts) == 1)
            or group.kind not in ("formula", "function")
            or (term is None and group.kind == "formula")
        ):
            term = _part(group, part.carbons, term, count)
        else:
            return None
        if term is None:
            return None
        simple = group is not None and group.meaning in (["F"], ["Cl"], ["Br"], ["OH"]) and place + 1 < len(parts)
        on_class = simple and _is_counted(parts[place + 1].text)
        count = part.times or (-1 if on_class or (group and group.name in REPEATING) else 1)
        if part.times > 1 and place + 2 < len(parts) and groups().get(parts[place + 1].text, group) is groups()["oxy"]:
            parts[place + 1], count = parts[place + 1]._replace(times=part.times), 1  # di-meth-oxy-phenyl
    return term if count in (1, -1) and parts[-1].times in (0, 1) else None


def _other_readings(term: Term, parts: list[_Part], word: str, phrases: Mapping[str, Term]) -> Term | None:
    """Drafters differ on what a range before several parts counts, and on which way round "alkylaryl" is."""
    counted = [place for place, part in enumerate(parts) if _is_counted(part.text)]
    kinds = [groups()[part.text].kind if part.text in groups() else "class" for part in parts]
    first = parts[counted[0]] if counted else None
    if first and first.carbons and first.carbons.start > 1 and first.text in ("alk", "alkyl") and word.startswith("<"):
        whole = _built([part._replace(carbons=None) for part in parts], phrases)  # an alkyl alone would start at C1
        if (
            whole
            and (len(counted) > 1 or first.times > 1 or any("carb" in part.text for part in parts))
            and not any(part.carbons for part in parts if part is not first)
        ):
            total = AllOf(parts=(whole, Content(carbons=first.carbons)))
            return AnyOf(options=(total, doubted(term, "whether the range counts every carbon is ambiguous")))
    if kinds in (["chain", "class"], ["chain", "ring"]) and counted[:1] == [0]:
        doubt = f'"{printed(word)}" may be attached by either part'
        turned = _built(parts[::-1], phrases)
        return turned and AnyOf(options=(doubted(term, doubt * ("-" in CARBONS.sub("", word))), doubted(turned, doubt)))
    carbons = parts[counted[0]].carbons if counted else None
    if carbons is None or not word.startswith("<") or any(parts[place].carbons for place in counted[1:]):
        return term
    if len(counted) > 1:
        doubt = f'which part of "{printed(word)}" the range counts is ambiguous'
        bare = [part._replace(carbons=None) for part in parts]
        last = _built([p._replace(carbons=carbons) if k == counted[-1] else p for k, p in enumerate(bare)], phrases)
        whole = _built(bare, phrases)
        if whole is None or last is None:
            return None
        total = AllOf(parts=(whole, Content(carbons=carbons)))
        if carbons.start > 6:
            return total
        if kinds[counted[0]] == "class" and carbons.start < 3:
            return last
        return AnyOf(
            options=(AllOf(parts=(term, Content(carbons=carbons))), *(doubted(t, doubt) for t in (term, last, total)))
        )
    return term


def _part(group: Group, carbons: range | None, carried: Term | None, count: int) -> Term | None:
    """One part, bearing `count` of `carried`; -1 means one or more."""
    if group.kind == "carrier" and carried is None and group.name in LINKING[1:] and not count:
        doubt = f'what a lone "{group.name}" includes depends on the description'
        ended = [_part(group, None, tail, 1) for tail in (Content(terminal=True), Hydrogen())]
        vague = [*filter(None, ended), *[Formula(text="O", order=2)] * (group.name == "carbonyl")]
        return AnyOf(options=(*filter(None, [_part(group, None, None, 1)]), *(doubted(term, doubt) for term in vague)))
    if group.kind == "carrier":
        if carried is not None and count >= len(group.meaning):
            return None
        holes = {"R900": carried} if carried else {}
        texts = group.meaning[max(count, 1) if carried else 0].split("/")
        return any_of(
            [
                Formula(
                    text=text.lstrip("=").replace("#", _HOLE), order=1 + (text[0] == "="), noun=group.name, holes=holes
                )
                for text in texts
            ]
        )
    options = list(_options(group, carbons))
    if group.perhaps:
        doubt = f'whether "{group.name}" includes {group.perhaps} depends on the description'
        options += [replace(option, doubt=doubt) for option in _options(groups()[group.perhaps], carbons)]
    return any_of(options) if carried is None else _carrying(options, carried, count)


def _carrying(options: list[Term], carried: Term, count: int) -> Term | None:
    hosts = [host for option in options for host in alternatives(option)]
    rule = Rule(carried, 1 if count in (-1, MANY) else count, MANY if count == -1 else count, in_name=True)
    found: list[Term] = [carried] * (count == 1 and any(isinstance(host, Absent) for host in hosts))  # C0-2 alkyl
    for host in hosts:
        if isinstance(host, Content):
            found.append(Content(doubt=f'a group on "{host.noun}" cannot be told from the group itself'))
        elif isinstance(host, Chain):
            found.append(replace(host, rules=(*host.rules, rule), no_hydrogen=count == MANY))
        elif isinstance(host, Skeleton):
            doubt = host.doubt or "whether every hydrogen is replaced was not checked" * (count == MANY)
            found.append(replace(host, rules=(*host.rules, rule), doubt=doubt))
        elif not isinstance(host, Absent):
            return None
    return any_of(found) if found else None


def _options(group: Group, carbons: range | None) -> Iterator[Term]:
    name, kind, meaning, _ = group
    sized: dict[str, Any] = {"carbons": carbons} if carbons else {}
    if kind == "formula":
        for text in meaning:
            inner = re.search(r"alkyl|aryl|hydrocarbyl", text)
            if inner or text != "CHO" or not carbons or 1 in carbons:
                holes = {"R900": _acyl_tail(groups()[inner[0]], carbons)} if inner else {}
                text = text.replace(inner[0], _HOLE) if inner else text
                yield Formula(text=text.lstrip("="), order=2 if text[0] == "=" else None, holes=holes, noun=name)
    elif kind == "drawn":
        yield from (Formula(text=smiles, drawn=True, noun=name) for smiles in meaning)
    elif kind == "chain":
        if carbons and carbons.start == 0:
            yield Absent()
        size = {"carbons": range(int(meaning[1]), int(meaning[1]) + 1)} if len(meaning) > 1 else sized
        yield Chain(bonds=frozenset(meaning[0].split(",")), noun=name, **size)
    elif kind == "ring":
        yield Ring(shapes=tuple(map(ring_shape, meaning)), noun=name)
    elif kind == "function":
        rest = AnyOf(options=(Hydrogen(), Content(elements=frozenset("C"))))
        for text in meaning[1:]:
            holes = {"R900": Content(elements=frozenset("C")), "R901": rest}
            yield Formula(text=text.replace("#", _HOLE).replace("?", "R⁹⁰¹"), holes=holes, noun=name)
        yield Content(holds=Chem.MolFromSmarts(meaning[0]), doubt=f'what "{name}" includes depends on the description')
    elif kind == "content":
        yield from _contents(name, frozenset(meaning), sized)
    else:
        yield from _ring_class(group, carbons)


def _contents(name: str, elements: frozenset[str], sized: dict[str, Any]) -> Iterator[Term]:
    if elements == {"C"}:
        yield Content(elements=elements, noun=name, **sized)
        return
    sure = elements & set("CNOS")
    yield Content(elements=sure, acyclic=True, saturated=True, hetero=True, noun=name, **sized)
    doubt = f'what "{name}" includes depends on the description'
    fewer: dict[str, Any] = {"carbons": range(sized["carbons"].stop)} if sized else {}
    yield Content(elements=elements, acyclic=name != "heteroaliphatic", hetero=True, doubt=doubt, noun=name, **fewer)


def _ring_class(group: Group, carbons: range | None) -> Iterator[Term]:
    sure, arguable = (
        SATURATIONS if text == "any" else SATURATIONS & set(text.replace("_", " ").split(","))
        for text in group.meaning[1:]
    )
    ring = Ring(
        hetero={"C": False, "H": True}.get(group.meaning[0]), saturations=sure, arguable=arguable, noun=group.name
    )
    if not carbons or not ring.hetero:
        yield replace(ring, carbons=carbons or ring.carbons)
    elif carbons.start < 3:  # no ring has so few atoms, so it counts carbons
        yield replace(ring, carbons=carbons)
    else:  # drafters count either the carbons or all the ring atoms
        doubt = f"the C{carbons.start}-{carbons.stop - 1} of a {group.name} may count carbons or ring atoms"
        yield replace(ring, carbons=carbons, sizes=frozenset(carbons))
        yield from (replace(ring, carbons=carbons, doubt=doubt), replace(ring, sizes=frozenset(carbons), doubt=doubt))


def _acyl_tail(group: Group, carbons: range | None) -> Term:
    """The range of an acyl group counts its carbonyl."""
    options = list(_options(group, range(max(carbons.start - 1, 1), carbons.stop - 1) if carbons else None))
    vague = Content(doubt='what "acyl" includes depends on the description')
    return any_of(options + [vague] * (group.kind == "content"))
