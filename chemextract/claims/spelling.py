"""Puts right what line breaks and OCR do to a claim's words, where only one repair gives a known word."""

import re
from collections.abc import Collection, Iterator
from functools import cache, lru_cache
from importlib.resources import files

from chemextract.claims.composition import composed
from chemextract.claims.tidy import Rewrite, rewritten_words

CONFUSIONS = [
    ("fl", "ff"),
    ("flf", "ff"),
    ("fl", "fi"),
    ("rn", "m"),
    ("m", "rn"),
    ("li", "h"),
    ("ii", "u"),
    ("vv", "w"),
]
CONFUSIONS += [
    *zip("ceIl1i1!0SvyOnuhb", "eclilllloSyvounbh".replace("S", "s"), strict=True),
    ("1", "i"),
    ("t", "f"),
    ("f", "t"),
]
LONGEST_RUN = 40  # letters that are tried as several words run together
FORMULAS: list[Rewrite] = [
    (r"\((=?)0\)", r"(\1O)"),
    (r"(?<![\d)])([-=])0(?=[-,;]| or\b| and\b)|(?<![\w.,)-])(-?)0(?=[HRC][\w(,;)]?)", r"\1\2O"),
    (r"(?<![A-Za-z\d])(-?(?:NH)?[SNP])0(?=[23]\b|[23][A-Z(-])|\b(C)0(?=2[HRMEC])", r"\1\2O"),
    (r"\bC(?:00|0O|O0)(?=[HRCME])", "COO"),
    (r"(?<=\(O\))0(?=[HRC(])", "O"),
    (r"\bC[iIl](?= ?- ?C?\d)", "C1"),
    (r"[°`]+(?=[CN]-linked)", ""),
    (r"(?<=\n)(\d{1,3}),? (?=(?:The|An?) (?:\w+ ){1,3}(?:of|according|as)\b)", r"\1. "),
]


@cache
def _plain_words() -> frozenset[str]:
    return frozenset(files(__package__).joinpath("claim_words.txt").read_text(encoding="utf-8").split())


@lru_cache(maxsize=20_000)
def _is_word(word: str) -> bool:
    return word.lower() in _plain_words() or (len(word) > 3 and word.islower() and composed(word) is not None)


def unbroken(text: str) -> str:
    """Joins what the end of a line, a column or a page has cut."""

    def joined(match: re.Match[str]) -> str:
        before, mark, after = match["before"], match["mark"] or "", match["after"]
        if after in ("or", "and", "to", "wherein", "where") and not (before and _is_word(before + after)):
            return match[0]
        soft = (
            before.isalpha()
            and len(before) > 1
            and before[-1].islower()
            and after[:2].isalpha()
            and after[:2].islower()
            and len(after) > 1
        )
        soft = soft and (_is_word(before + after) or not (_is_word(before) and _is_word(after)))
        return f"{before}{'' if soft else '-'}{after}{match['rest']}" + (f" {mark}" if mark else "")

    hyphen = r"(?P<before>[A-Za-z]*)(?<!--)-\n(?P<mark>§\d+§\n)?(?P<after>[A-Za-z]+|[\d(\[])(?P<rest>[^\s\x01]*)"
    return rewritten_words(text, [(hyphen, joined), (r"(?<=\))\n(?=[a-z]\d?[-;,])", "")])


def respelled(text: str, variables: Collection[str]) -> str:
    """`variables` are those that the claims draw or name."""

    def repaired(match: re.Match[str]) -> str:
        word = match[0]
        if _is_word(word) or word in variables or not re.search("[a-z]", word) or len(word) > LONGEST_RUN:
            return word
        spellings = {other for other in _confusions(word) if _is_word(other)} if len(word) > 3 else set()
        if len(spellings) == 1:
            return spellings.pop()
        pieces = _apart(word, variables) or []
        is_name = (
            pieces[:1]
            and pieces[0] in variables
            and pieces[1] not in ("is", "are", "and", "or", "to")
            and len(word) < 7
        )
        return " ".join(pieces) if any(piece.lower() in _plain_words() for piece in pieces) and not is_name else word

    return rewritten_words(text, [*FORMULAS, (r"\b([a-z]+) (?=([a-z]+)\b)", _closed_up), (r"[A-Za-z\d]+", repaired)])


def _closed_up(pair: re.Match[str]) -> str:
    """A space within a word."""
    return pair[1] if _is_word(pair[1] + pair[2]) and not (_is_word(pair[1]) and _is_word(pair[2])) else pair[0]


def _confusions(word: str) -> Iterator[str]:
    for seen, meant in CONFUSIONS:
        yield from (word[: found.start()] + meant + word[found.end() :] for found in re.finditer(re.escape(seen), word))


def _apart(text: str, variables: Collection[str]) -> list[str] | None:
    """The fewest known words that spell it."""
    best: dict[int, list[str]] = {0: []}
    for end in range(1, len(text) + 1):
        for start in [start for start in best if start < end]:
            piece = text[start:end]
            whole_number = piece.isdigit() and not text[:start][-1:].isdigit() and not text[end:][:1].isdigit()
            capital = piece != piece.lower() and start > 0 and piece not in variables
            known = (
                whole_number
                or piece in variables
                or piece in ("H", "F", "Cl", "Br", "CN", "OH")
                or (_is_word(piece) and not capital)
            )
            if known and len(best[start]) + 1 < len(best.get(end, text + "  ")):
                best[end] = [*best[start], piece]
    pieces = best.get(len(text))
    return (
        pieces
        if pieces and len(pieces) > 1 and sum(len(piece) == 1 and piece.isalpha() for piece in pieces) < 2
        else None
    )
