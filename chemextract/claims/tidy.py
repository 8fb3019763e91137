"""Brings a claim's spelling to one form, so that the grammar has less to know."""

import re
import unicodedata
from collections.abc import Callable, Sequence

Rewrite = tuple[str, str | Callable[[re.Match[str]], str]]

NUMBER_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen twenty"
).split()
DRAWING = re.compile(r"((?<![_^])\{(?![^{}|]*(?:yl|oxy|amin|thio))[^{}]*\})")  # systematic names have braces too
CARBONS = re.compile(r"<(\d+)-(\d+)>")  # how C1-6 is written here
_CHARACTERS = str.maketrans("—–−‐‑―′’‘`´″“”═＝；，：⁻₋{}<>«»", "------'''''\"\"\"==;,:--()‹›‹›", "\0\u00ad\u200b")
_RANGE = r"C ?(\d{1,2}) ?(?:-|to|~) ?C? ?(\d{1,2})(?![\dH])"
_ADJECTIVE = (
    r"(?:linear|straight|(?:un)?branched|chain(?:ed)?|or|(?:un)?saturated|partially|fully|(?:mono|bi|poly)cyclic|mono"
    r"|[bd]ivalent|optionally|(?:un)?substituted|fused|bridged|halogenated|fluorinated|deuterated|(?:non-?)?aromatic"
    r"(?= \w*cycl)|lower)"
)


def _as_range(match: re.Match[str]) -> str:
    """C1, C2 or C3 gives C1-C3."""
    unbroken = int(match[3]) - int(match[1]) == match[2].count("C") + 1
    return f"C{match[1]}-C{match[3]}" if unbroken else match[0]


_MARKUP: list[Rewrite] = [
    (r"-->", " "),
    (r"\[Figure [^\]]*\]|##STR\d+##|embedded image", " {?} "),
    (r"</?su[bp]>|\.su[bp]\.", ""),
    (r"(?<=[\w)])[_^]\{([\w,' -]{1,8})\}|(?<=[\w)])[_^](?=\w)", lambda match: match[1] or ""),
    (r"\.dbd\.", "="),
    (r"\.tbd\.", "≡"),
]
_REWRITES: list[Rewrite] = [
    (r"\s+", " "),
    (r"(?<!-)--(?![-\s])|(?<=[\w)])--(?!-)", "-"),
    (r" ([,;:.)\]])", r"\1"),
    (r"([(\[]) ", r"\1"),
    (r"[\"']*([CN]-linked)[\"']*", r"\1"),
    (r'"((?:optionally )?substituted)"|(?<!\w)"([a-z]\d?)"', r"\1\2"),
    (r'(?<=[A-Za-z\d])"', "''"),
    (r"\b(?:non[- ]?|un-)substituted", "unsubstituted"),
    (r"\boptionally-", "optionally "),
    (r"(?i)sulph", "sulf"),
    (r"\b(hetero|cyclo|spiro)[- ](?=al[ik]|ar[oy]|cycl|atom|ring)", r"\1"),
    (r"\bR (\d{1,2}[a-z]?)\b", r"R\1"),
    (r"\bC[lI](?= ?- ?C?\d)", "C1"),
    (r"\bC(\d)-?((?:, C\d-?)+),? (?:or|and) C(\d)(?=[- ]?[a-z]{4})", _as_range),
    (r"\bCI\b|\bC1\b(?! ?(?:-|to|~|alk|halo|or C\d))", "Cl"),
    (r"(?<=[a-z]y)[1I]\b", "l"),
    (r"\bone another\b|\beach other\b", "eachother"),
    (
        rf"(?i)(?<![\w)\]]-)\b({'|'.join(NUMBER_WORDS)})\b|(?<=-to-)({'|'.join(NUMBER_WORDS)})\b",
        lambda match: str(NUMBER_WORDS.index(match[0].lower())),
    ),
    (r"\b(\d+) \(\1\)", r"\1"),
    (r"\((\d{1,2}) ?- ?(\d{1,2}) ?C\)|C\((\d{1,2})-(\d{1,2})\)", lambda m: f"C{m[1] or m[3]}-{m[2] or m[4]}"),
    (r"\bC(\d{1,2})-? (?:or|and) C(\d{1,2})[- ]?([a-z]{4,})", r"C\1 \3 or C\2 \3"),
    (rf"\({_RANGE}\)[- ]*|{_RANGE}[- ]*", lambda match: f"<{match[1] or match[3]}-{match[2] or match[4]}>"),
    (
        r"(?:\(C(\d{1,2})\)|\bC(\d{1,2}))[- ]?(?=alk|cyclo|aryl|halo|hetero)",
        lambda m: f"<{m[1] or m[2]}-{m[1] or m[2]}>",
    ),
    (r"(?i)\blower[- ]?(?=alk|halo|cyclo)", "lower "),
    (rf"(?<![\w)-])(<\d+-\d+>)((?:{_ADJECTIVE}-?,?[ -]){{1,12}})", r"\2\1"),
    (r"(?<=\s)- (?=[A-Z(<])", "-"),
    (r"(?<=[a-zA-Z)]-) (?=<\d)", ""),
    (r"N, N-", "N,N-"),
    (
        r"(?<=or )(?:the (?:group|moiety) )?-?N\(?(R\w{1,2})\)?\(?(R\w{1,2})\)?,? (?:(?:taken )?together )?"
        r"(?:is|represents?|forms?|may form)\b",
        r"\1 and \2 together form",
    ),
    (
        r"\b(R\w{0,3}'*) ((?:is optionally|may be|can be) (?:linked|joined|bonded|connected|combined)) (?:to|with) "
        r"(R\w{0,3}'*)(?=,? (?:to form|so as|forming))",
        r"\1 and \3 \2",
    ),
    (r"(?<![A-Za-z])l(?=H[-)]|, ?\d|-[a-z(]{2})", "1"),
    (
        r"\b(R\w{0,3}'*),? (?:(?:when|may be|can be|is) )?((?:taken |joined )?(?:together )?)with (R\w{0,3}'*)"
        r"(?:,? and(?= the))?(?=[, ])",
        lambda m: f"{m[1]} and {m[3]} {m[2]}{'with' * m[0].endswith('and')}".strip() if m[2] else m[0],
    ),
    (r"(?<=\S)(?=[(\[](?:where|which|in which|optionally))(?<![-(])", " "),
    (r"\b([RXYZLAQW][a-z]{0,2}\d*[a-z]?'*)(?: = | ?= ?(?=[a-z]{3}|H\b|\d|<))", r"\1 is "),
    (r"\b(\d+) ?[≤≦] ?([a-z]\d?(?: ?\+ ?[a-z]\d?)*) ?[≤≦] ?(\d+)", r"\2 is \1 to \3"),
    (r"\b[Ss]ubstituent [Gg]roup ([A-Zα-ω]\d?)\b", r"Group\1"),
    (r"\b([a-z]\d?) ?= ?(?=\d)", r"\1 is "),
]


def tidy(text: str) -> str:
    """Of a drawing in braces, only the spaces change."""
    text = rewritten_words(DRAWING.sub(lambda drawing: " ".join(drawing[0].split()), text), _MARKUP)
    plain: list[Rewrite] = [(r"[^\x01]+", lambda match: unicodedata.normalize("NFKC", match[0].translate(_CHARACTERS)))]
    return rewritten_words(DRAWING.sub(r" \1 ", text), plain + _REWRITES).strip()


def rewritten_words(text: str, rewrites: Sequence[Rewrite]) -> str:
    """Applies each rewrite in turn to what is outside the drawings."""
    pieces = DRAWING.split(text.replace("\x01", " "))
    drawings, words = iter(pieces[1::2]), "\x01".join(pieces[::2])
    for pattern, replacement in rewrites:
        words = re.sub(pattern, replacement, words)
    return re.sub("\x01", lambda _: next(drawings, "{?}"), words)


def printed(text: str) -> str:
    """Tidied words, as a person would write them."""
    return CARBONS.sub(r"C\1-\2 ", text).strip()
