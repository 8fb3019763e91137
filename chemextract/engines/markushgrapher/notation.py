"""The text that the decoder writes: CXSMILES with its labels inline, and a table of substituents."""

import re
from dataclasses import replace

from chemextract.chem import Structure
from chemextract.chem.smiles import parse_skeleton, skeleton_smiles
from chemextract.chem.structure import ATTACHMENT, LABEL, Repeat
from chemextract.engines.definitions import Table
from chemextract.engines.molparser.tokenizer import ATOM
from chemextract.errors import NotationError

INLINE_ATOM = re.compile(rf"<r>(?P<label>.*?)</r>|{ATOM.pattern}")
SECTION = re.compile(r"m:(\d+):(\d+(?:\.\d+)*)(?:,|$)|Sg:\w+:(\d+(?:,\d+)*)(?::([^:]*))?(?::[a-z]*)?:*(?:,|$)")
LONGEST_RANGE = 100  # `1-4` is written out as integers, up to this many


def write_markush(structure: Structure, table: Table, first_atom: int = -1) -> tuple[str, Structure]:
    """The text, and the structure renumbered to match it."""
    smiles, ordered = skeleton_smiles(structure, first_atom)
    labels = iter(label for _, label in sorted(ordered.labels().items()))
    text = re.sub(r"\[\d*\*\]|\*", lambda _: _inline(next(labels)), smiles)
    sections = [f"m:{end}:{'.'.join(map(str, sorted(ring)))}" for end, ring in sorted(ordered.positions.items())]
    sections += sorted(f"Sg:n:{','.join(map(str, sorted(r.atoms)))}:{r.count}:ht" for r in ordered.repeats)
    names_of: dict[tuple[str, ...], list[str]] = {}
    for name, values in table.items():
        names_of.setdefault(tuple(values), []).append(name)
    rows = "<ns>".join(f"{'<n>'.join(names)}:{'<n>'.join(values)}" for values, names in names_of.items())
    text += "|" * bool(sections) + ",".join(sections)
    return f"<markush><cxsmi>{text}</cxsmi><stable>{rows}</stable></markush>", ordered


def read_markush(text: str) -> tuple[Structure, Table]:
    formula, table = (re.search(rf"<{tag}>(.*?)</{tag}>", text, re.DOTALL) for tag in ("cxsmi", "stable"))
    if not formula or "<unk>" in formula[1]:
        raise NotationError("it holds a symbol that is not in the vocabulary" if formula else "it holds no formula")
    return _structure(re.sub(r"<i>.*?</i>|\s", "", formula[1])), _table(table[1]) if table else {}


def _inline(label: str) -> str:
    return f"<r>{'<eom>' if label == ATTACHMENT else label}</r>" if label else "*"


def _structure(text: str) -> Structure:
    smiles, _, sections = text.partition("|")
    labels = [atom["label"] for atom in INLINE_ATOM.finditer(smiles)]
    mol = parse_skeleton(re.sub(r"<r>.*?</r>", "*", smiles))
    if len(labels) != mol.GetNumAtoms():
        raise NotationError(f"not valid SMILES: {smiles[:80]!r}")
    for index, label in enumerate(labels):
        if label:
            mol.GetAtomWithIdx(index).SetProp(LABEL, ATTACHMENT if label in ("<eom>", "eom", ATTACHMENT) else label)
    structure, sections, at = Structure(mol), sections.rstrip("|"), 0
    while at < len(sections):
        if not (section := SECTION.match(sections, at)):
            raise NotationError(f"not a CXSMILES section: {sections[at:][:40]!r}")
        at, atoms = section.end(), frozenset(map(int, re.findall(r"\d+", section[2] or section[3])))
        if max(atoms) >= len(labels):
            raise NotationError(f"{section[0]} names an atom that the structure does not have")
        if section[3]:
            structure = replace(structure, repeats=(*structure.repeats, Repeat(atoms, section[4] or "")))
            continue
        end = int(section[1])
        if structure.labels().get(end) != "" or mol.GetAtomWithIdx(end).GetDegree() != 1 or end in atoms:
            raise NotationError(f"{section[0]} does not begin at the free end of a bond")
        structure = replace(structure, positions={**structure.positions, end: atoms})
    return structure.checked()


def _table(text: str) -> Table:
    table: Table = {}
    for names, _, words in (row.partition(":") for row in text.split("<ns>")):
        values = [value for word in words.split("<n>") for value in _values(" ".join(word.split()))]
        for name in filter(None, names.replace(" ", "").split("<n>")) if values else ():
            table.setdefault(name, []).extend(values)
    return table


def _values(word: str) -> list[str]:
    span = re.fullmatch(r"(\d{1,6}) ?- ?(\d{1,6})", word)
    if span and 0 <= int(span[2]) - int(span[1]) <= LONGEST_RANGE:
        return [str(number) for number in range(int(span[1]), int(span[2]) + 1)]
    return [word] if word else []
