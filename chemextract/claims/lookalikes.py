"""Tells apart variables that print alike, such as R1 and Rl, where the claims' own variables leave one choice."""

import re
from collections.abc import Collection
from itertools import permutations

from chemextract.claims.phrases import DEFINING_VERB, JOIN_VERB, NAME, Phrases
from chemextract.claims.tidy import DRAWING, rewritten_words

ALIKE = ["1 l i I j '", "0 o O", "5 s S", "8 a B g s", "6 b", "c e", "9 g q", "2 z Z", 'm n 1 1" " in rn ']
_SEEN = r"R[A-Za-z\d]{0,3}[\"']?"
_RUN = re.compile(rf"(?<![\w(]){_SEEN}(?:(?:,\s*(?:and\s+|or\s+)?|\s+and\s+|\s+or\s+){_SEEN}(?![\w(]))+")


def look_alike(seen: str, meant: str) -> bool:
    """Whether they differ in one script, and only as print may."""
    if seen[0] != meant[0] or seen.lower() == meant.lower():
        return seen.lower() == meant.lower()
    ends = [(k, tail) for k in range(1, 4) for tail in range(3) if k + tail <= min(len(seen), len(meant))]
    cuts = (
        (seen[k : len(seen) - tail], meant[k : len(meant) - tail])
        for k, tail in ends
        if seen[:k] == meant[:k] and seen[len(seen) - tail :] == meant[len(meant) - tail :]
    )
    return any(a in group and b in group and b for a, b in cuts for group in (text.split(" ") for text in ALIKE))


def drawn_variables(text: str) -> set[str]:
    drawings = " ".join(DRAWING.findall(text))
    labels = (label for part in re.findall(r"\$(.*?)\$", drawings) for label in part.split(";"))
    return {name for name in [*labels, *re.findall(r"Sg:n:[\d,]*:(\w+):", drawings)] if re.fullmatch(NAME, name)}


def _subjects(text: str) -> list[tuple[int, tuple[str, ...]]]:
    """Where each definition begins, with the variables that it defines."""
    flat = DRAWING.sub(lambda drawing: "#" * len(drawing[0]), text.replace("\n", " "))
    found = Phrases().subject.finditer(flat)
    return [
        (subject.start(), Phrases().names(subject[0])) for subject in found if DEFINING_VERB.match(flat, subject.end())
    ]


def defined_variables(text: str) -> set[str]:
    return {name for _, names in _subjects(text) for name in names}


def with_variables_repaired(text: str) -> str:
    text = rewritten_words(text, [(_RUN.pattern, _in_alphabetical_order)])
    defined, drawn = defined_variables(text), drawn_variables(text)
    counts = {name for name in defined if name.islower()}
    count = min(counts) if len(counts) == 1 else "?"
    text = rewritten_words(
        _with_joins_repaired(text),
        [
            (r"(?<=[\dA-Za-z]\)),{1,2}(?=[-A-Z(])|(?<=\(CH2\)),", count),  # a small subscript looks like a comma
            (
                rf"(?<=\n)({NAME})-(?=[a-z]{{4}}|H\b)",
                lambda match: f"{match[1]} is " if match[1] in drawn - defined else match[0],
            ),
            (r"(?<![a-z])R[A-Za-z]?\d?(?![\w'\"])", lambda match: _only_one_like(match[0], defined, defined | drawn)),
        ],
    )
    words = DRAWING.sub(" ", text)
    unused = {name for name in defined - drawn if len(re.findall(rf"{re.escape(name)}(?![a-z\d])", words)) >= 1}
    return DRAWING.sub(
        lambda drawing: re.sub(
            r"(?<=[$;])[A-Z]\w*'*(?=[$;])", lambda label: _only_one_like(label[0], unused, defined), drawing[0]
        ),
        text,
    )


def _only_one_like(seen: str, candidates: Collection[str], sound: Collection[str]) -> str:
    alike = [] if seen in sound else [name for name in candidates if look_alike(seen, name)]
    return alike[0] if len(alike) == 1 else seen


def _in_alphabetical_order(run: re.Match[str]) -> str:
    """ "Rg, Rh and R1" ends in Ri, and in "Rd, Rc and Rf" the second is Re."""
    pieces = re.split(f"({_SEEN})", run[0])
    names = pieces[1::2]

    def after(name: str, steps: int = 1) -> str:
        return name[:-1] + chr(ord(name[-1]) + steps) if re.fullmatch(r"R\d*[a-x]", name) else "?"

    if len(names) > 2 and after(names[1]) == names[2] and look_alike(names[0], after(names[1], -1)):
        names[0] = after(names[1], -1)
    for place in range(1, len(names)):
        meant = after(names[place - 1])
        led = place > 1 and after(names[place - 2]) == names[place - 1]
        followed = place + 1 < len(names) and look_alike(names[place + 1], after(names[place - 1], 2))
        if look_alike(names[place], meant) and (led or followed) and meant not in names:
            names[place] = meant
    pieces[1::2] = names
    return "".join(pieces)


def _with_joins_repaired(text: str) -> str:
    """ "...; or R1 and Rm combine" is about the variables that were just defined, if it looks like two of them."""
    subjects, flat = _subjects(text), text.replace("\n", " ")

    def repaired(pair: re.Match[str]) -> str:
        names = next((names for start, names in reversed(subjects) if start < pair.start()), ())
        if not JOIN_VERB.match(flat, pair.end()) or (pair[1] != pair[3] and {pair[1], pair[3]} <= set(names)):
            return pair[0]
        meant = [
            (a, b) for a, b in permutations(names, 2) if a < b and look_alike(pair[1], a) and look_alike(pair[3], b)
        ]
        return (
            meant[0][0] + pair[2] + meant[0][1]
            if len(meant) == 1 and not re.search(r"\d", "".join(meant[0]))
            else pair[0]
        )

    return re.sub(rf"(?<=or\s)({_SEEN})(\sand\s)({_SEEN})", repaired, text)
