"""Invents lines of text, as markup: what stands in a scheme, and the prose of papers and claims."""

import re
from collections.abc import Callable, Sequence
from random import Random

from chemextract.vision.vocabulary import LINE_ALPHABET
from training.render import wording
from training.render.lettering import formula

_GLYPHS = LINE_ALPHABET[:-1].replace("~", "").replace(" ", "")


def _word(section: str, rng: Random) -> str:
    return rng.choice(wording.words(section, "sentence_words.txt"))


def _amount(rng: Random) -> str:
    number = rng.choice(
        (str(rng.randint(1, 99)), str(rng.randint(1, 20)), f"{rng.uniform(0, 6):.{rng.randint(1, 2)}f}")
    )
    unit = rng.choice(
        ("equiv", "equiv.", "eq.", "eq", "mol%", "mol %", "mmol", "mL", "M", "atm", "mg", "g", "mA", "nm")
    )
    return rng.choice(("({} {})", "({} {})", "{} {}", "({} {}),")).format(number, unit)


def _measure(rng: Random) -> str:
    n, other = rng.randint(1, 99), rng.randint(1, 30)
    degrees = rng.choice(("", "", "", "-", "–")) + str(rng.choice((0, 78, 25, 100, n, n + 80)))
    forms = (
        f"{degrees} °C", f"{degrees}°C", f"{degrees} ^oC", f"{degrees} °C → rt", f"{other} h", f"{other}h", f"{n} min",
        f"{other} d", f"{n}%", f"{n}%", f"({n}%)", f"{n} %", f"{n}% yield", f"{other}–{n}%", f"{n}% ee", f"{n}% ~e~e",
        f">{other}:1 dr", f"{n}:{other} er", f"d.r. = {other}:1", f"~E/~Z = {n}:{other}", f"{n}%^a",
        f"{n}%^[^b^]",
    )  # fmt: skip
    return rng.choice(forms)


def _assignment(rng: Random) -> str:
    value = formula(rng.choice(wording.words(rng.choice(("groups", "common", "whole")))).partition("|")[0])
    prefix = rng.choice(("", "", "", "4-", "3-", "2-", "~p-"))
    return f"{rng.choice((wording.variable(rng), 'R', 'Ar', 'X', 'n'))}{rng.choice((' = ', ' = ', '='))}{prefix}{value}"


def scheme_text(rng: Random) -> str:
    def reagent(rng: Random) -> str:
        return formula(_word("reagents", rng)) + (" " + _amount(rng)) * (rng.random() < 0.25)

    def remark(rng: Random) -> str:
        return " ".join(_word("remarks", rng) for _ in range(rng.randint(1, 2)))

    kind, count = rng.random(), rng.choice((1, 1, 2, 2, 3, 4))
    if kind < 0.17:
        return wording.compound_number(rng) + rng.choice(("", "", "", "a", "'", "a–f"))
    if kind < 0.23:
        return rng.choice(("{}", "({})", "{})")).format(rng.choice([*"abcdefghABCDE", "i", "ii", "iii", "iv", "a, b"]))
    if kind < 0.43:
        parts: Sequence[Callable[[Random], str]] = [wording.compound_number, _assignment, _measure, _measure]
        parts = [part for part in parts if rng.random() < 0.7] or parts
        return rng.choice((", ", ", ", ": ", " ", "; ")).join(part(rng) for part in parts)
    parts = rng.choices((reagent, _measure, remark), (5, 3, 2), k=count)
    step = rng.choice(("1) ", "2) ", "1. ", "2. ", "3. ", "i) ", "(ii) ", "a) ", "(b) ")) * (rng.random() < 0.2)
    return step + rng.choice((", ", ", ", ", ", " ", "/", "; ")).join(part(rng) for part in parts)


def _class_term(rng: Random) -> str:
    low, high, dash = (
        rng.choice((1, 1, 1, 2, 3, 5, 6, 0)),
        rng.choice((3, 4, 5, 6, 6, 7, 8, 10, 12, 20)),
        rng.choice("--–"),
    )
    sizes = (
        "C" + wording.scripted(f"{low}{dash}{high}", "_"),
        formula(f"C{low}{dash}C{high}"),
        formula(f"(C{low}{dash}C{high})"),
    )
    return rng.choice(sizes) + rng.choice(("", " ", " ", "-")) + _word("classes", rng)


def _group_formula(rng: Random) -> str:
    mark = rng.choice("^^^_")
    parts = rng.choices(wording.words("links") + ["C(O)", "O", "N", "S(O)2", "C(=O)", "NH"] * 5, k=rng.randint(1, 2))
    names = "".join(wording.variable(rng, mark) for _ in range(rng.choice((0, 1, 1, 2))))
    names = rng.choice(("{}", "{}", "{}", "({})_2")).format(names) if names else rng.choice(("H", "CH_3", "H_2", "—"))
    return rng.choice(("—", "—", "-", "–", "")) + formula("".join(parts)) + names


def _lettered(rng: Random) -> str:
    """Small letters in a script are what a reader most often gets wrong."""
    letter, number = rng.choice("aaabcccdeeefghiiijjkllmmmnnpqrstuvwxyz"), str(rng.randint(1, 12))
    script = wording.scripted(rng.choice((letter,) * 5 + (number + letter, letter + number)), rng.choice("^^^_"))
    forms = ("R{s}",) * 6 + ("(CH_2)_{c}", "(X)_{c}", "S(O)_{c}", "(R^1)_{c}", "“{c}”", "R{s}=H", "R^7={c}")
    return rng.choice(forms).format(s=script, c=rng.choice("mnpqrstxy"))


def _name(rng: Random) -> str:
    def part() -> str:
        locants = ",".join(str(rng.randint(1, 9)) for _ in range(rng.choice((1, 1, 1, 2))))
        text = rng.choice(("", "", f"-{locants}-", "-", f"({locants}-")) + _word("name_parts", rng)
        return text + rng.choice(("", "", "", "", ")", "]", ")-", "}"))

    return "".join(part() for _ in range(rng.randint(2, 6))).lstrip("-")


def prose_line(real: Sequence[str], rng: Random, length: int = 44) -> str:
    """`real` holds words from real documents, in their order."""
    kind = rng.random()
    if kind < 0.015:
        glyphs = [chr(rng.randrange(0x4E00, 0x5E00)) for _ in range(12)]
        return "".join(rng.choices([*glyphs, *"12(),R"], k=length // 3))
    if real and kind < 0.35:
        start = rng.randrange(len(real))
        words = [formula(w) if re.fullmatch(r"\W?([A-Z][a-z]?\d*){2,}\W?", w) else w for w in real[start : start + 14]]
    else:
        makers: Sequence[Callable[[Random], str]] = (
            lambda rng: _word("claim", rng),
            lambda rng: _word("claim", rng).upper() if rng.random() < 0.3 else _word("claim", rng).capitalize(),
            lambda rng: wording.variable(rng) if rng.random() < 0.6 else _lettered(rng),
            _class_term,
            _group_formula,
            _name,
            lambda rng: f"{rng.randint(1, 60)}{rng.choice(('.', '', '', f'-{rng.randint(2, 30)}'))}",
            lambda rng: "".join(rng.choices(_GLYPHS, k=rng.randint(1, 6))),
            lambda rng: rng.choice(("“{}”", "‘{}’", '"{}"', "({})", "[{}]")).format(_word("classes", rng)),
        )
        weights = (
            10,
            0.7,
            rng.choice((3, 10)),
            rng.choice((1, 5)),
            rng.choice((0.5, 6)),
            rng.choice((0, 0, 6)),
            1.2,
            0.6,
            0.2,
        )
        ends = rng.choices(("", ",", ";", ".", ":"), (10, 5, 1, 0.5, 0.3), k=14)
        words = [make(rng) + end for make, end in zip(rng.choices(makers, weights, k=14), ends, strict=True)]
    line = words[0]
    for word in words[1:]:
        if len(re.sub("[_^~]", "", line + word)) > length:
            break
        line += " " + word
    return line + "-" * (line[-1].islower() and rng.random() < 0.15)
