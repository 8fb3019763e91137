"""Brings a claim's wording to one spelling, so that the grammar has less to know."""

import re
import unicodedata

NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()
DRAWING = re.compile(r"(\{[^{}]*\})")
_CHARACTERS = str.maketrans("—–−‐‑―′’‘`″“”═＝；，：", "------''''\"\"\"==;,:")
_RANGE = r"C ?(\d{1,2}) ?(?:-|to|~) ?C? ?(\d{1,2})(?![\dH])"
_REWRITES = [
    (r"-->|\[Figure [^\]]*\]", lambda match: " {?} " if "Figure" in match[0] else " "),
    (r"\s+", " "),
    (r" ([,;:.)\]])", r"\1"),
    (r"([(\[]) ", r"\1"),
    (r"[\"']+([CN]-linked)[\"']*", r"\1"),
    (r'(?<=[A-Za-z\d])"', "''"),
    (r"\bnon-?substituted", "unsubstituted"),
    (r"(?i)sulph", "sulf"),
    (r"\bCI\b|\bC1\b(?! ?(?:-|to|~|alk|or C\d))", "Cl"),
    (r"\bC[lI](?= ?- ?C?\d)", "C1"),
    (r"(?<=[a-z]y)[1I]\b", "l"),
    (r"\bone another\b|\beach other\b", "eachother"),
    (rf"(?i)\b({'|'.join(NUMBER_WORDS)})\b", lambda match: str(NUMBER_WORDS.index(match[0].lower()))),
    (rf"\({_RANGE}\)[- ]*|{_RANGE}[- ]*", lambda match: f"<{match[1] or match[3]}-{match[2] or match[4]}>"),
    (r"\(?\bC(\d{1,2})\)?[- ]?(?=alk|cyclo|aryl|halo)", r"<\1-\1>"),
    (r"(?i)\blower[- ](?=alk|halo)", "lower "),
    (r"(<\d+-\d+>)((?:(?:linear|straight|branched|chain|or|saturated|unsaturated|monocyclic|bicyclic)[ -])+)", r"\2\1"),
    (r"(?<=\s)- (?=[A-Z(])", "-"),
    (r"N, N-", "N,N-"),
    (r"\b([A-Z][a-z]{0,2}\d*[a-z]?'*) ?= ?(?=[a-z]{3}|H\b|\d)", r"\1 is "),
    (r"\b([a-z]) ?= ?(?=\d)", r"\1 is "),
]


def tidy(text: str) -> str:
    """Drawings in braces are left as they are."""
    pieces = DRAWING.split(text)
    drawings = pieces[1::2]
    words = unicodedata.normalize("NFKC", "\0".join(pieces[::2]).translate(_CHARACTERS)).replace("\0", " \0 ")
    for pattern, replacement in _REWRITES:
        words = re.sub(pattern, replacement, words)  # type: ignore[call-overload]
    return re.sub("\0", lambda _: drawings.pop(0), words).strip()
