"""Pairs each drawing with the number printed beside it."""

import re
from collections.abc import Iterator
from itertools import groupby

from chemextract.chem.formula import FLAT
from chemextract.documents import Word
from chemextract.pages.boxes import centre, share_inside, union
from chemextract.pages.drawings import Drawing

CORE = (
    r"(?:[A-Z]{1,4}[- ]?){0,2}\d{1,6}[a-zA-Z]{0,2}['′]?(?:[-–.](?:[A-Z]?\d{1,3}[a-z]?|[a-z]))?"
    r"|[IVX]{1,5}(?:-?[a-hA-H]|-\d{1,3}[a-z]?)?['′]?"
)
NUMBER = re.compile(
    rf"(?P<named>(?i:compound|example|formula|intermediate|cpd\.?|ex\.)|化合物|式|实施例)?\s*(?:\([+±RS,-]+\)-)?"
    rf"(?:[(\[（](?P<bracketed>{CORE}|[A-Z])[)\]）]|(?P<bare>{CORE}))(?:\s*[,:;(]\s*.*|\s+\d+\s?%.*)?"
)
TRAILING = re.compile(rf"[A-Za-z][\w\s,'()-]*?\s\((?P<bracketed>{CORE})\)")  # a name, then its number
# In an experimental section, a heading gives the number after a systematic name, or as that of an example.
HEADING = re.compile(
    rf".*(?:\d-|yl[)\]]?[a-z])\S*(?: \S+){{0,3}}?(?:ol|[aeio]ne|[ai][dt]e|acid|[io]le|yde|urea|ium|ester|ether|salt)"
    rf",? \(?(?P<number>{CORE})\)?(?:[.:]|, [A-Z][\w -]+\d)?"
    rf"|(?i:example|intermediate|compound) (?P<example>{CORE})(?:[.:] .*|[.:]?)"
)
LONGEST_HEADING = 200  # characters on one line
NOT_A_NUMBER = re.compile(r"R\d+[a-z]?|T3P|(H|N|O|CO|NH|NO|SO|CH|CF|BF|PF|BH)\d|\d+[hMdgL]|\d{2,}[C]|\d\.\d+|0.*")
REACH_BELOW, REACH_ABOVE, REACH_ASIDE = 3.2, 1.6, 2.5  # bond lengths
REACH_ALONG_COLUMN = 14  # patents set a formula's number flush right, however narrow the drawing
REACH_OF_HEADING = 9  # line heights
PROSE_WIDTH = 14  # line heights
HEADING_COST, MOST_COST = 3.5, 4.0


def compound_numbers(drawings: list[Drawing], words: list[Word]) -> list[str | None]:
    """For each drawing; a printed number serves one drawing only."""
    phrases = list(_phrases(words)) if drawings else []
    candidates = [found for found in _candidates(phrases) if not _is_running_text(found[0], phrases)]
    # The page's own text is surer than the label network's reading of the same spot.
    for word in (word for drawing in drawings for word in drawing.nearby_words):
        if not any(share_inside(word.box, other.box) > 0.3 for other in words + [known for known, _, _ in candidates]):
            candidates += _candidates([word])
    options = [
        (_cost(drawing, word, marked), index, place)
        for index, drawing in enumerate(drawings)
        for place, (word, _, marked) in enumerate(candidates)
        if not any(share_inside(word.box, box) > 0.4 for other in drawings for box in other.label_boxes)
    ]
    for heading, number, index in _headings(phrases, drawings):
        options.append((HEADING_COST, index, len(candidates)))
        candidates.append((heading, number, True))
    numbers: list[str | None] = [None] * len(drawings)
    taken = set()
    for cost, index, place in sorted(options):
        if cost < MOST_COST and numbers[index] is None and place not in taken:
            numbers[index] = candidates[place][1]
            taken.add(place)
    return numbers


def _is_running_text(line: Word, lines: list[Word]) -> bool:
    """It is long or ends a sentence, and starts or ends where a long line above or below it does."""
    x0, y0, x1, y1 = line.box
    height = y1 - y0
    return (x1 - x0 > PROSE_WIDTH * height or line.text.endswith(".")) and any(
        0.5 * height < abs(top - y0) < 2.5 * height
        and right - left > PROSE_WIDTH * height
        and min(abs(left - x0), abs(right - x1)) < 0.3 * height
        for left, top, right, _ in (other.box for other in lines)
    )


def _headings(lines: list[Word], drawings: list[Drawing]) -> Iterator[tuple[Word, str, int]]:
    """Each heading that stands over just one drawing, with its number and that drawing's index."""
    served = set()
    for line in sorted(lines, key=lambda line: -line.box[1]):
        if len(line.text) >= LONGEST_HEADING or not (match := HEADING.fullmatch(line.text.translate(FLAT))):
            continue
        x0, y0, x1, y1 = line.box
        reach = REACH_OF_HEADING * (y1 - y0)
        below = [k for k, d in enumerate(drawings) if y0 < d.box[1] < y1 + reach and x0 - reach < d.box[2]]
        below = [k for k in below if drawings[k].box[0] < x1 + reach]
        if len(below) == 1 and below[0] not in served and not _has_neighbour(drawings[below[0]], drawings):
            served.add(below[0])
            yield line, match["number"] or match["example"], below[0]


def _has_neighbour(drawing: Drawing, drawings: list[Drawing]) -> bool:
    """Then it is part of a scheme, and need not be the compound that the heading names."""
    x0, y0, x1, y1 = drawing.box
    reach = REACH_ALONG_COLUMN * drawing.bond_length
    level = (other.box for other in drawings if other is not drawing and other.box[1] < y1 and other.box[3] > y0)
    return any(left < x1 + reach and right > x0 - reach for left, _, right, _ in level)


def _candidates(phrases: list[Word]) -> Iterator[tuple[Word, str, bool]]:
    """Each phrase that is a compound number, the number, and whether brackets or a word say so."""
    for phrase in phrases:
        text = phrase.text.translate(FLAT).strip()
        if match := NUMBER.fullmatch(text) or TRAILING.fullmatch(text):
            parts = match.groupdict()
            number, marked = parts["bracketed"] or parts["bare"], bool(parts["bracketed"] or parts.get("named"))
            paragraph = re.fullmatch(r"\[\d{4,}\].*", text)
            if not paragraph and number not in ("R", "S", "E", "Z") and (marked or not NOT_A_NUMBER.fullmatch(number)):
                yield phrase, number, marked


def _phrases(words: list[Word]) -> Iterator[Word]:
    """Words joined up to each gap wider than a letter's height."""
    for _, line in groupby(words, key=lambda word: word.line):
        runs: list[list[Word]] = []
        for word in line:
            if not runs or word.box[0] - runs[-1][-1].box[2] > 0.8 * (word.box[3] - word.box[1]):
                runs.append([])
            runs[-1].append(word)
        yield from (
            Word(" ".join(word.text for word in run), union(word.box for word in run), run[0].line) for run in runs
        )


def _cost(drawing: Drawing, word: Word, marked: bool) -> float:
    """Lowest for a number centred just below the drawing."""
    (x0, y0, x1, y1), (x, y), bond = drawing.box, centre(word.box), drawing.bond_length
    aside = max(x0 - word.box[2], word.box[0] - x1, 0) / bond
    below, above = (word.box[1] - y1) / bond, (y0 - word.box[3]) / bond
    off_centre = abs(x - (x0 + x1) / 2) / (x1 - x0 + bond)
    if not aside and y > y1 - 0.35 * (y1 - y0) and below < REACH_BELOW:
        # Inside the box, a small bare digit is usually a ring position.
        locant = below < -0.5 and not marked and word.box[3] - word.box[1] < 0.55 * bond and word.text.isdigit()
        return MOST_COST if locant else 0.6 * abs(below) ** (1 if below > 0 else 0.5) + 2.5 * off_centre
    if not aside and 0 < above < REACH_ABOVE and marked:
        return 1.6 + above + off_centre
    if (
        aside
        and below < 0.5
        and above < REACH_ABOVE
        and marked
        and (x > x1 and aside < REACH_ALONG_COLUMN or aside < REACH_ASIDE)
    ):
        return 1.5 + aside / REACH_ALONG_COLUMN
    return MOST_COST
