"""Invents label text. It need not fit the molecule: the networks learn to read ink, not chemistry."""

import re
import string
from functools import cache
from pathlib import Path
from random import Random

from training.render.lettering import formula
from training.render.skeleton import Label

ROMAN = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII", "XIV", "XX", "XXI", "XL")
COUNTS = ("n", "n", "n", "m", "m", "p", "q", "x", "y", "r", "s", "t", "k", "a", "b", "2", "3", "4", "0-3", "1-4", "n1")


@cache
def words(section: str, file: str = "label_words.txt") -> list[str]:
    text = Path(__file__).with_name(file).read_text(encoding="utf-8")
    return re.split(r"^\[\w+\]$", text.split(f"\n[{section}]\n")[1], flags=re.MULTILINE)[0].split()


def scripted(text: str, mark: str) -> str:
    return "".join(mark + char for char in text)


def _letter_pairs(rng: Random) -> list[str]:
    return ["".join(rng.choices(case, k=2)) for case in (string.ascii_uppercase,) * 3 + (string.ascii_lowercase,)]


def variable(rng: Random, mark: str | None = None) -> str:
    stem = rng.choice(["R"] * 22 + [*"XXXXYYYZZZAABLLQQWWGEMVUTJDK", "Ar", "Ar", "Het", "Cy", "Hal", "Alk"])
    number, letter = (
        str(rng.choice((rng.randint(1, 9), rng.randint(1, 9), rng.randint(0, 40)))),
        rng.choice([*"aaaabbbcccddeefghijklmmnnopqrstuvwxyzABCDEFGHLMNPSWXYZ", "aa", "cc", "Ar", *_letter_pairs(rng)]),
    )
    suffix = rng.choices(("", number, letter, number + letter, letter + number), (2.5, 6, 2.6, 1.6, 0.6))[0]
    prime = rng.choice(("'", "′", "''", '"', "’")) if rng.random() < 0.08 else ""
    return stem + scripted(suffix, rng.choice(("^", "^", "^", "_", "_", "")) if mark is None else mark) + prime


def repeated_variable(rng: Random) -> Label:
    name = variable(rng) if rng.random() < 0.85 else formula(rng.choice(("OH", "CH3", "OMe", "F", "Cl", "Hal")))
    count = scripted(rng.choice(COUNTS + ("l", "o", "u", "v", "w", "z", "i", "j")), rng.choice(("_", "_", "_", "")))
    if rng.random() < 0.1:
        return Label(f"[{name}]{count}")
    return Label(f"({name}){count}", mirrored=f"{count}({name})" if rng.random() < 0.2 else f"({name}){count}")


def end_label(rng: Random, markush: bool) -> Label:
    """Text for the end of a chain."""
    choice = rng.random()
    if markush and choice < 0.12:
        return repeated_variable(rng)
    if markush and choice < 0.6:
        return Label(variable(rng))
    if markush and choice < 0.68:
        mark = rng.choice("^_")
        one, other = variable(rng, mark), variable(rng, mark)
        stem, mirrored = rng.choice((("N", "N"), ("N", "N"), ("CON", "NOC"), ("SO_2N", "NO_2S"), ("C", "C")))
        return Label(stem + one + other, mirrored=other + one + mirrored)
    if choice < 0.5:
        forward, _, mirrored = rng.choice(words("common")).partition("|")
    elif choice < 0.62 and not markush:
        forward, _, mirrored = rng.choice(words("whole")).partition("|")
    else:
        forward = mirrored = variable(rng) if markush and rng.random() < 0.7 else rng.choice(words("groups"))
        for _ in range(rng.choices((0, 1, 2, 3), (4, 5, 1, 0.3))[0]):
            before, _, after = rng.choice(words("prefixes")).partition("|")
            forward, mirrored = before + forward, mirrored + after
    if rng.random() < 0.06:  # typewriters leave gaps
        forward = mirrored = re.sub(r"(?<=[\d)])(?=[A-Z])", " ", forward)
    return Label(formula(forward), mirrored=formula(mirrored or forward))


def link_label(rng: Random, markush: bool, in_line: bool) -> Label:
    """Text for an atom with two bonds. Long text suits only a horizontal chain."""
    if markush and rng.random() < 0.6:
        name = variable(rng)
        return rng.choice(
            (Label(name),) * 4 + (Label("N", name), Label(f"({name})_n"), Label(f"(C{name}{variable(rng)})_m"))
        )
    if in_line:
        text = formula("".join(rng.choices(words("links"), k=rng.choices((1, 2, 3), (8, 2, 0.7))[0])))
        return Label(text, mirrored=text)
    head, tail = rng.choice(
        (
            ("S", "O_2"),
            ("C", "F_2"),
            ("C", "H_2"),
            ("N", "Me"),
            ("N", "Boc"),
            ("C", "O"),
            ("N", "H"),
            ("N", "Ts"),
            ("N", "Ac"),
            ("N", "CH_3"),
            ("(CH_2)_n", ""),
            ("(CH_2)_3", ""),
            ("N", "Bn"),
        )
    )
    return Label(head, tail)


def compound_number(rng: Random) -> str:
    number = str(rng.choice((rng.randint(1, 9), rng.randint(1, 60), rng.randint(1, 60), rng.randint(1, 999))))
    roman, letter = rng.choice(ROMAN), rng.choice("abcdefghijk")
    text = rng.choice(
        (
            number,
            number,
            number + letter,
            roman,
            roman + letter,
            f"{roman}-{number}",
            f"{rng.choice(string.ascii_uppercase)}{rng.choice(('-', ''))}{number}",
        )
    )
    return rng.choice((text, text, text, f"({text})", f"({text})", f"[{text}]"))


def loose_text(rng: Random) -> str:
    """Text that no bond touches: a counter-ion, a caption, a note."""
    choice = rng.random()
    if choice < 0.25:
        return rng.choice(("", "", "·", "• ", ". ")) + formula(rng.choice(words("loose")))
    if choice < 0.33:
        return scripted(rng.choice(COUNTS), rng.choice(("_", "~", "")))
    if choice < 0.58:
        return compound_number(rng)
    if choice < 0.8:
        return rng.choice(words("captions"))
    if choice < 0.87:
        return f"{rng.choice(words('captions')[:8])} {compound_number(rng)}"
    if choice < 0.9:
        kana = [chr(rng.choice((rng.randrange(0x30A1, 0x30F6), rng.randrange(0x4E00, 0x5E00)))) for _ in range(6)]
        return "".join(rng.choices([*kana, *"12345-(),"], k=rng.randint(3, 12)))
    if choice < 0.95:
        return rng.choice((f"{rng.randint(1, 99)}%", f"{variable(rng)} = {formula(rng.choice(words('groups')))}"))
    return "".join(rng.choices(string.ascii_letters + string.digits + "-,:/", k=rng.randint(2, 8)))
