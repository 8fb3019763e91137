"""Reads the text at an arrow into fields."""

import re
from collections.abc import Callable

from chemextract.reactions.model import MOST_CHARACTERS, Details, Step, Substance
from chemextract.reactions.substances import role_of, structure_of

PLAIN = str.maketrans("₀₁₂₃₄₅₆₇₈₉⁰¹²³⁴⁵⁶⁷⁸⁹–—−‐º˚∘•∙∆\uf0b0\uf0d7\uf044", "0123456789" * 2 + "----°°°··Δ°·Δ")
NUMBER = r"\d{1,4}(?:\.\d{1,3})?"
DEGREES = rf"-?\s?{NUMBER}\s?(?:[°o]\s?C\b\.?|℃|°)"
NAMED_HEAT = r"\b(?:r\.?t\b\.?|RT\b|room temp(?:erature|\.)?|reflux(?:ing)?\b|heat\b)|Δ"
THEN = r"\s?(?:to|→|->|~|-)\s?"
TEMPERATURE = re.compile(
    rf"(?<![\w.])(?:-?{NUMBER}{THEN})?(?:{DEGREES}|{NAMED_HEAT})(?:{THEN}(?:{DEGREES}|{NAMED_HEAT}))*"
)
TIME = re.compile(
    rf"(?<![\w.]){NUMBER}(?:\s?-\s?{NUMBER})?\s?"
    r"(?:h|hrs?|hours?|mins?|minutes|days?|(?<= )[ds])\b\.?|\bovernight\b|\bo/n\b"
)
EE = re.compile(rf"[>≥]?\s?({NUMBER})\s?%\s?e\.?e\b\.?|\be\.?e\.?\s?[=:]?\s?[>≥]?\s?({NUMBER})\s?%")
RATIO = rf"[>≥]?\s?{NUMBER}\s?[:/]\s?{NUMBER}"
DR = re.compile(rf"({RATIO})\s?d\.?r\b\.?|\bd\.?r\.?\s?[=:]?\s?({RATIO})")
PERCENT = re.compile(
    rf"(?<![\d.])(?P<range>{NUMBER}\s?%?\s?-\s?)?(?P<value>{NUMBER})\s?%"
    r"(?! ?(?!(?i:yield|avg|average|crude|over|for|isolated|from|brsm|after|NMR|GC))"
    r"(?:[A-Za-z]{2}|[wv]/))|\bquant\w*\.?"
)
LOADING = re.compile(r"\b[A-Z][\w()]{2,20} \([12]?\d(?:\.\d)? ?%\)(?=,)")  # a catalyst, in a list
YIELD_WORDS = re.compile(
    r"\b(?:isolated |overall |avg\.? |average )?yields?\b:?|\bY\.|"
    r"\(?\b(?:over|for) (?:\d+|two|three|four) steps\)?|\bup to\b"
)
UNITS = r"(?:equivs?|eq|mol\s?-?%|wt\s?%|mmol|mol|mL|ml|[µμ]L|mg|g|M|N|atm|bar|psi)\b\.?|mol\s?-?%"
AMOUNT = re.compile(
    rf"\(\s?(?P<bracketed>[^()]*?\d\s?(?:\w+ (?=eq))?(?:{UNITS}|%)[^()]*|cat\.?|excess|xs|aq\.?|\d+\s?:\s?\d+[^()]*)\)"
    rf"|(?<![\w(])(?P<bare>{NUMBER}\s?(?:{UNITS}|%)|cat\.)(?: of\b)?"
)
ADJECTIVE = re.compile(r"\b(?:aq|sat|satd|conc|dry|anhyd|anhydrous|dil|then)\b\.?|\bc\.?-(?=H)", re.IGNORECASE)
STEP_MARK = re.compile(r"(?:^|(?<=[\s;,]))(?:\(?(?P<mark>\d|[ivx]{1,4}|[a-h])\)|(?P<dotted>\d|[ivx]{1,4})\.(?!\d))\s*")
SERIES = ("1 2 3 4 5 6 7 8 9".split(), "i ii iii iv v vi vii viii ix x xi xii".split(), list("abcdefghijklmnop"))
SEPARATOR = re.compile(r"[()\[\]]|[;\n]|,(?!\d[,'-])|\s(?:and|or|in|with|\+)\s")
Resolver = Callable[[str], str | None]  # from a compound number to its structure


def plain(text: str) -> str:
    return text[:MOST_CHARACTERS].translate(PLAIN)


def yield_in(text: str) -> float | None:
    """None if there is none, or a range, or several that could each be meant."""
    text = re.sub(rf"{NUMBER}\s?(?:mol|wt)\s?-?%", " ", EE.sub(" ", plain(text)))
    text = LOADING.sub("", text)
    found = list(PERCENT.finditer(text))
    if len(found) == 2 and re.fullmatch(r"[a-z]?\s?\(\s?", text[found[0].end() : found[1].start()]):
        found = found[1:]  # measured in the mixture, then isolated
    if len(found) != 1 or found[0]["range"]:
        return None
    value = float(found[0]["value"] or 100)
    return value if value <= 100 else None


def read_steps(text: str, resolve: Resolver) -> list[Step]:
    """Empty unless the text is numbered."""
    text, marks = plain(text), list[re.Match[str]]()
    for series in SERIES:
        own: list[re.Match[str]] = []
        for match in STEP_MARK.finditer(text):
            balanced = text.count("(", 0, match.start()) <= text.count(")", 0, match.start())
            own += [match] * (balanced and (match["mark"] or match["dotted"]) in series[len(own) : len(own) + 1])
        marks = max(marks, own, key=len)
    ends = [mark.start() for mark in marks[1:]] + [len(text)]
    parts = [text[mark.end() : end].strip(" ,;\n") for mark, end in zip(marks, ends, strict=False)]
    parts[:1] = [f"{text[: marks[0].start()]}{parts[0]}"] if marks else []
    return [step_of(part, resolve) for part in parts] if len(parts) > 1 else []


def step_of(text: str, resolve: Resolver) -> Step:
    return Step(text=" ".join(text.split()), **dict(read_details(text, resolve)))


def read_details(text: str, resolve: Resolver) -> Details:
    text, details = re.sub(rf"(?m)^{STEP_MARK.pattern}", "", plain(text)), Details()
    text = re.sub(r"\n(?=\()", " ", re.sub(r"(?<=[a-z])-\n(?=[a-z])", "", text))

    def take(pattern: re.Pattern[str]) -> list[str]:
        nonlocal text
        found = [next(filter(None, match.groups()), match[0]).strip() for match in pattern.finditer(text)]
        text = pattern.sub(",", text)
        return list(dict.fromkeys(found))

    ee, dr, temperatures, times = take(EE), take(DR), take(TEMPERATURE), take(TIME)
    details.ee_percent = float(ee[0]) if len(ee) == 1 and float(ee[0]) <= 100 else None
    details.dr, details.temperature, details.time = ("; ".join(found) or None for found in (dr, temperatures, times))
    for piece in _pieces(YIELD_WORDS.sub("", text)):
        _add(details, piece, resolve)
    return details


def merged(steps: list[Step]) -> Details:
    """The fields of all steps together."""
    details = Details()
    for name in ("reagents", "catalysts", "solvents", "other"):
        values = [value for step in steps for value in getattr(step, name)]
        setattr(details, name, [value for k, value in enumerate(values) if value not in values[:k]])
    for name in ("temperature", "time", "dr"):
        setattr(details, name, "; ".join(filter(None, (getattr(step, name) for step in steps))) or None)
    details.ee_percent = next((step.ee_percent for step in reversed(steps) if step.ee_percent is not None), None)
    return details


def _pieces(text: str) -> list[str]:
    """Split at commas and the like, but not inside brackets."""
    pieces, start, depth = [], 0, 0
    for match in SEPARATOR.finditer(text):
        depth = 0 if match[0] == "\n" else max(depth + (match[0] in "([") - (match[0] in ")]"), 0)
        if not depth and match[0] not in ")]":
            pieces.append(text[start : match.start()])
            start = match.end()
    return [piece for piece in [*pieces, text[start:]] if any(map(str.isalnum, piece))]


def _add(details: Details, piece: str, resolve: Resolver) -> None:
    amounts = [match["bracketed"] or match["bare"] for match in AMOUNT.finditer(piece)]
    name = " ".join(re.sub(r"\(\W*\)", "", ADJECTIVE.sub("", AMOUNT.sub("", piece))).split()).strip(" .:")
    if not any(map(str.isalnum, name)) or PERCENT.fullmatch(name):
        return
    if not structure_of(name):
        parts = [part for part in re.split(r"\s*[/:]\s*|\s+", name) if part]
        parts = parts if len(parts) > 1 else name.split("-")
        if len(parts) > 1 and all(role_of(part) or structure_of(part) for part in parts):  # THF/H2O
            for part in parts:
                _add(details, part, resolve)
            return
    # With an amount in mol%, a yield cannot be meant; one in plain % after a name is a yield.
    amounts = [
        amount
        for amount in amounts
        if not (re.fullmatch(rf"{NUMBER}\s?%", amount) and not piece.strip().startswith(amount))
    ]
    amount, role = ", ".join(amounts) or None, role_of(name)
    substance = Substance(name=name, smiles=resolve(name) or structure_of(name), amount=amount)
    if re.search(r"mol\s?-?%|cat", amount or "") or (role == "catalyst" and "eq" not in (amount or "")):
        details.catalysts.append(substance)
    elif role == "solvent" and "eq" not in (amount or ""):
        details.solvents.append(substance)
    elif role or substance.smiles or amount or re.fullmatch(r"\S*[A-Z]\S*[A-Z\d]\S*", name):
        details.reagents.append(substance)
    else:
        details.other.append(name)
