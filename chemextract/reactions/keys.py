"""Looks up the keys at an arrow, such as (a) or ii, in the scheme's caption."""

import re

import numpy as np

from chemextract.reactions.conditions import SERIES, plain
from chemextract.reactions.scene import Item, as_one

KEY = r"[a-p]|[ivx]{1,4}|[A-H]"
KEYS = re.compile(rf"\(?(?:{KEY})\b\)?(?>\s?(?:[,;-]|or|and|then)?\s?\(?\b(?:{KEY})\b\)?)*+[.,]?")
MARK = re.compile(rf"(?:^|(?<=[\s;:.]))(?:\((?P<a>{KEY})\)|(?P<b>{KEY})(?:\)|[:.,](?=\s)))[\s:]*")
CAPTION_START = re.compile(r"(?i)scheme|reagents|conditions|^fig|^\(?(a|i)[).] ")
CAPTION_REACH = 45  # font sizes below the arrow
LINE_GAP = 1.4
SENTENCE_END = re.compile(
    r"(?<!\beq)(?<!equiv)(?<!\baq)(?<!\bcat)(?<!\br\.t)(?<!\bsat)(?<!conc)\.\s+(?=[A-Z][a-z]+ [a-z])"
)


def keys_in(text: str) -> list[str]:
    """The keys, if a line holds nothing else; a range is written out."""
    keys: list[str] = []
    for line in plain(text).splitlines():
        if KEYS.fullmatch(line.strip()):
            for first, last in re.findall(rf"\b({KEY})\b\)?(?:\s?-\s?\(?({KEY})\b)?", line):
                series = next((s for s in SERIES if first in s and last in s), [first])
                keys += series[series.index(first) : series.index(last or first) + 1 if last in series else 1]
    return keys


def caption_entries(lines: list[Item], below: np.ndarray) -> dict[str, str]:
    """What each key stands for, from the first caption under the point `below` that defines any."""
    near = [line for line in lines if 0 < line.centre[1] - below[1] < CAPTION_REACH]
    for start in (line for line in near if CAPTION_START.search(line.text) and len(line.text) > 8):
        paragraph = [start]
        for line in near[near.index(start) + 1 :]:
            across, down = line.gaps(as_one(paragraph))
            paragraph += [line] * bool(down < LINE_GAP and across < 1)
        if entries := _entries(plain(as_one(paragraph).text).replace("\n", " ")):
            return entries
    return {}


def _entries(text: str) -> dict[str, str]:
    best: list[re.Match[str]] = []
    for series in (*SERIES[1:], list("ABCDEFGH")):
        marks: list[re.Match[str]] = []
        for match in MARK.finditer(text):
            balanced = text.count("(", 0, match.start()) <= text.count(")", 0, match.start())
            marks += [match] * (balanced and (match["a"] or match["b"]) in series[len(marks) : len(marks) + 1])
        # Roman numerals are often the parts of a lettered step.
        if marks and (not best or marks[0].start() < best[0].start()):
            best = marks
    ends = [mark.start() for mark in best[1:]] + [len(text)]
    return {
        mark["a"] or mark["b"]: SENTENCE_END.split(text[mark.end() : end])[0].strip(" ;,.")
        for mark, end in zip(best, ends, strict=False)
    }
