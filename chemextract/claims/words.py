"""The meaning of one chemical word: a variable, a formula, or a name composed of parts."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import Any

from rdkit import Chem

from chemextract.chem import read_cxsmiles
from chemextract.chem.labels import is_variable, read_label
from chemextract.chem.structure import ATTACHMENT
from chemextract.claims.opsin import name_to_smiles
from chemextract.claims.terms import (
    MANY,
    SATURATIONS,
    Absent,
    AnyOf,
    Chain,
    Content,
    Formula,
    Hydrogen,
    Reference,
    Ring,
    Rule,
    Skeleton,
    Term,
    any_of,
    unknown,
    with_rule,
)  # fmt: skip
from chemextract.errors import NotationError

CARBONS = re.compile(r"<(\d+)-(\d+)>")  # how `tidy` writes C1-6
MULTIPLIERS = {"mono": 1, "di": 2, "bis": 2, "tri": 3, "tris": 3, "tetra": 4, "penta": 5, "per": MANY, "poly": MANY}
REPEATING = ("halo", "halogen", "halogeno", "deutero", "deuterio")  # "haloalkyl" has any number, "cyanoalkyl" one
EMBEDDED = re.compile(r"(?:(?:(?<![A-Z])[a-z]+)?<\d+-\d+>-?[a-z<>\d-]*[a-z]|(?:(?<![A-Z])|(?<=[ONSH]))[a-z]{4,})")
DAMAGED_RANGE = re.compile(
    r"C[\d,]*-C[\d,]*(?:[)a-z]|$)|C1(?!\d)|C\d*-\d*[a-km-z]"
)  # C1-C4 with a digit lost is no formula
FIRST_HOLE = 900
_ISOMER_PREFIX = re.compile(r"\b(n|i|s|t|sec|tert|iso)-(?=[pbh])")


@cache
def _groups() -> dict[str, list[str]]:
    lines = files(__package__).joinpath("groups.tsv").read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return {spelling: meaning.split() for spellings, meaning in rows for spelling in spellings.split()}


def read_word(word: str, variables: Collection[str]) -> Term | None:
    """None if it is not understood."""
    bare = word.strip("-")
    if bare in variables:
        term: Term | None = Reference(name=bare)
    elif bare == "H" or bare.lower() in ("hydrogen", "hydrido"):
        term = Hydrogen()
    elif bare.lower() in ("bond", "absent", "null", "nothing"):
        term = Absent()
    elif word.startswith("{"):
        term = _drawing(word[1:-1])
    else:
        term = _composed(bare) or _formula(word, variables) or _systematic(bare)
    return term and replace(term, words=printed(word))


def printed(text: str) -> str:
    return CARBONS.sub(r"C\1-\2 ", text).strip()


def _drawing(cxsmiles: str) -> Term | None:
    try:
        labels = read_cxsmiles(cxsmiles).labels()
    except NotationError:
        return None
    return Formula(text=cxsmiles, drawn=True) if ATTACHMENT in labels.values() else None


def _formula(word: str, variables: Collection[str]) -> Term | None:
    if DAMAGED_RANGE.search(word):
        return None
    holes: dict[str, Term] = {}

    def hole(term: Term, linking: bool) -> str:
        name = f"{'L' if linking else 'R'}{FIRST_HOLE + len(holes)}"
        holes[name] = term
        return name.translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))

    def replaced(match: re.Match[str]) -> str:
        if match["variable"]:
            return hole(Reference(name=match[0]), not match[0].startswith("R"))
        inner = _composed(match[0].strip("-"))
        return hole(
            replace(inner, words=printed(match[0])) if inner else unknown(printed(match[0])), match[0].endswith("ene")
        )

    names = "|".join(
        re.escape(name)
        for name in sorted(variables, key=len, reverse=True)
        if name[0].isupper() and name not in "BCDFHIKNOPS"
    )
    text = re.sub(rf"(?P<variable>(?:{names or '(?!)'})(?![a-z']))|{EMBEDDED.pattern}", replaced, word.strip("-"))
    order = {"=": 2, "≡": 3}.get(text[:1])
    text = text.lstrip("=≡").rstrip("=")
    if not re.search("[A-Z]", word) or (is_variable(text) and text not in ("B", "D")):
        return None
    shapes = ((0, 1),), ((0, 2),), ((0, 1), (len(text), 1)), ((0, 1), (len(text), 2)), ((0, 1),) * 3
    if not any(read_label(text, stubs) for stubs in shapes):
        return None
    return Formula(text=text, order=order, holes=holes)


def _systematic(name: str) -> Term | None:
    if "<" in name or not re.search(r"(yl|oxy|amino|thio|ylene|amido)\)?$", name):
        return None
    smiles = name_to_smiles(name)
    mol = Chem.MolFromSmiles(smiles) if smiles and "*" in smiles else None
    if mol is None:
        return None
    has_locant = re.search(r"\d'?-(di)?yl|^\d+-[a-z]+$|phenyl$|methyl$|ethyl$|propyl$|oxy$|amino$|benzyl$", name)
    rest = Chem.DeleteSubstructs(mol, Chem.MolFromSmarts("[#0]"))
    if not has_locant and all(
        atom.IsInRing() for atom in mol.GetAtoms() if atom.GetAtomicNum()
    ):  # any position is meant
        shape = Chem.MolFromSmarts(Chem.MolToSmiles(rest).replace("[nH]", "n").replace("[cH]", "c"))
        exact: Term = Ring(shapes=(shape,), noun=name)
    else:
        exact = Formula(text=Chem.MolToSmiles(mol), drawn=True, noun=name)
    if has_locant:
        return exact
    # A name with too few locants has isomers besides the one that OPSIN chose.
    carbons = sum(atom.GetAtomicNum() == 6 for atom in mol.GetAtoms())
    elements = frozenset(atom.GetSymbol() for atom in mol.GetAtoms())
    isomer = Content(
        elements=elements,
        carbons=range(carbons, carbons + 1),
        atoms=rest.GetNumAtoms(),
        doubt=f'"{name}" may name several isomers',
    )
    return AnyOf(options=(exact, isomer))


def _composed(word: str) -> Term | None:
    """Right to left, each part carries the one before it: amino-carbonyl-alkyl."""
    word = re.sub(r"^(N,N|N)-", "", word)
    if not re.fullmatch(r"[a-z()<>\d\[\]-]+", word := word[:1].lower() + word[1:] if word[1:3].islower() else word):
        return None
    text = re.sub(r"[()\[\]]|(?<!\d)-|-(?!\d)", "", _ISOMER_PREFIX.sub(r"\1", word))
    parts = next(_splits(text), None)
    if parts is None:
        return None
    term: Term | None = None
    carbons: range | None = None
    count = times = 0
    for place, part in enumerate(parts):
        if bounds := CARBONS.fullmatch(part):
            carbons = range(int(bounds[1]), int(bounds[2]) + 1)
            continue
        if part in MULTIPLIERS:
            times = MULTIPLIERS[part]
            if term is not None:  # chlorodifluoromethyl: two different substituents, which OPSIN reads better
                return None
            continue
        kind, *meaning = _groups()[part]
        counted = kind in ("chain", "class", "content") and (kind, len(meaning)) != ("chain", 2) or part == "alkanoyl"
        if term is not None and kind == "formula":
            return None
        host = _part(part, carbons if counted else None, term, count)
        if host is None:
            return None
        term, carbons = host, None if counted else carbons
        count, times = (
            times
            or (
                -1
                if part in REPEATING
                or (
                    place + 1 < len(parts)
                    and parts[-1] == "alkyl"
                    and kind == "formula"
                    and meaning in (["F"], ["Cl"], ["OH"])
                )
                else 1
            ),
            0,
        )
    return term if carbons is None and not times and count in (1, -1) else None


def _splits(text: str) -> Iterator[list[str]]:
    if not text:
        yield []
    elif bounds := CARBONS.match(text):
        yield from ([bounds[0], *rest] for rest in _splits(text[bounds.end() :]))
    else:
        for end in range(min(len(text), 24), 1, -1):
            part = text[:end]
            is_stem = part in ("ar", "alk", "meth", "eth", "prop", "but", "pent", "hex", "hept", "oct", "phen", "benz")
            if (part in _groups() or part in MULTIPLIERS) and not (is_stem and end == len(text)):
                yield from ([part, *rest] for rest in _splits(text[end:]))
        if text == "s":
            yield []


def _part(part: str, carbons: range | None, carried: Term | None, count: int) -> Term | None:
    """One part, bearing `count` of `carried`; -1 means one or more."""
    kind, *meaning = _groups()[part]
    if kind == "carrier":
        if carried is not None and count >= len(meaning):
            return None
        text = meaning[max(count, 1) if carried else 0]
        return Formula(
            text=text.lstrip("=").replace("#", "R⁹⁰⁰"),
            order=2 if text[0] == "=" else None,
            noun=part,
            holes={"R900": carried} if carried else {},
        )
    options = list(_options(part, kind, meaning, carbons))
    if carried is None:
        return any_of(options)
    rule = Rule(carried, 1 if count in (-1, MANY) else count, MANY if count == -1 else count, in_name=True)
    if count == MANY or not all(isinstance(option, Skeleton) for option in options):
        return _perhalo(options, rule) if count == MANY else None
    return any_of([replace(option, rules=(*option.rules, rule)) for option in options if isinstance(option, Skeleton)])


def _perhalo(options: list[Term], rule: Rule) -> Term:
    return replace(with_rule(any_of(options), rule), doubt="whether every hydrogen is replaced was not checked")


def _options(part: str, kind: str, meaning: list[str], carbons: range | None) -> Iterator[Term]:
    sized: dict[str, Any] = {"carbons": carbons} if carbons else {}
    if kind == "formula":
        for text in meaning:
            inner = re.search(r"alkyl|aryl|\?", text)
            tail = range(max(carbons.start - 1, 1), carbons.stop - 1) if carbons else None
            hole = None if not inner else _acyl_tail() if inner[0] == "?" else _part(inner[0], tail, None, 0)
            text = text.replace(inner[0], "R⁹⁰⁰") if inner else text
            yield Formula(
                text=text.lstrip("="),
                order=2 if text[0] == "=" else None,
                holes={"R900": hole} if hole else {},
                noun=part,
            )
    elif kind == "drawn":
        yield Formula(text=meaning[0], drawn=True, noun=part)
    elif kind == "chain":
        if carbons and carbons.start == 0:
            yield Absent()
        size = {"carbons": range(int(meaning[1]), int(meaning[1]) + 1)} if len(meaning) > 1 else sized
        yield Chain(bonds=frozenset(meaning[0].split(",")), noun=meaning[0] if len(meaning) == 1 else part, **size)
    elif kind == "ring":
        yield Ring(shapes=tuple(Chem.MolFromSmarts(smarts) for smarts in meaning), noun=part)
    elif kind == "content":
        doubt = f'what "{part}" includes depends on the description' * (len(meaning) > 1)
        yield Content(elements=frozenset(meaning), doubt=doubt, **sized)
    else:
        sure, arguable = (
            SATURATIONS if text == "any" else SATURATIONS & set(text.replace("_", " ").split(","))
            for text in meaning[1:]
        )
        ring = Ring(hetero={"C": False, "H": True}.get(meaning[0]), saturations=sure, arguable=arguable, noun=part)
        if carbons and ring.hetero:  # drafters count either the carbons or all the ring atoms
            yield replace(ring, carbons=carbons, sizes=frozenset(carbons))
            doubt = f"the C{carbons.start}-{carbons.stop - 1} of a {part} may count carbons or ring atoms"
            yield from (
                replace(ring, carbons=carbons, doubt=doubt),
                replace(ring, sizes=frozenset(carbons), doubt=doubt),
            )
        else:
            yield replace(ring, **sized)


def _acyl_tail() -> Term:
    return AnyOf(
        options=(
            Content(elements=frozenset("C")),
            replace(unknown("acyl"), doubt='what "acyl" includes depends on the description'),
        )
    )


def same_noun(word: str, noun: str) -> bool:
    """Whether "said heterocycle" names a term that was written as `noun`, such as heterocyclyl."""
    parts = next(_splits(re.sub(r"[()-]", "", CARBONS.sub("", word.lower()))), None) or [word]
    if parts[-1] == "oxy" and len(parts) > 1:
        parts.pop()
    meaning = _groups().get(parts[-1])
    return noun in (word, parts[-1]) or (meaning is not None and meaning == _groups().get(noun))
