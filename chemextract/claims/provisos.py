"""Reads provisos: "provided that when X is N, R2 is not H"."""

import re
from dataclasses import replace

from chemextract.claims.conditions import EVERY, Combination, Condition, Count, Implication, Partition, Sameness, Total
from chemextract.claims.definitions import DefinitionReader
from chemextract.claims.phrases import COUNTED, JOIN_VERB, SUM, Phrases
from chemextract.claims.terms import MANY, Anything, Ring, Rule, with_rule
from chemextract.claims.tokens import numbers_in

MOST_CONDITIONS = 40
OPENING = re.compile(
    r"(?:(?:(?:and|but|further|also|provided|with|subject to|under|on|except(?= that)|the(?= prov| cond| further"
    r"| exception that)|provisos?|provision"
    r"|conditions?|exception(?= that)|that|wherein|however)\b|\(?(?:[a-z]{1,2}|[ivx]+|\d+)\))[,:]? ?)*"
)
QUANTIFIER = re.compile(rf"({COUNTED}|all|both|each|either)(?: of)? (?:the )?")
VERB = re.compile(
    r",? ?(?:(?:each|both|all|independently) )*(?:is|are|may|can|cannot|must|shall|should|does|do|represents?"
    r"|denotes?|stands? for|equals?)"
    r"((?: (?:not|never|both|all|be|each|represent|denote|simultaneously|concurrently|other than|different from"
    r"|independently|only|always|at the same time)\b)*) "
)
THE_OTHERS = re.compile(
    r"[,;]? (?:and|while|with),? (?:each of )?the (?:other|others|rest|remainder|remaining)(?: \d| ones?| groups?)?"
    r"(?: of (?:\S+,? )+?)?"
    r" (?:each |independently )*(?:is|are|being|represents?|denotes?)(?: each| independently)* "
)
EXCLUDED = re.compile(
    r"(?:excluding|(?:with the )?exception of|except(?: for)?) (?:the |those )?(?:compounds?|cases?)"
    r"(?: of formula \S+)? (?:wherein|where|in which) (.+)"
    r"|(?:the )?(?:compounds?|cases?)(?: of formula \S+)? (?:wherein|where|in which) (.+?),? (?:is|are) excluded"
)


def read_proviso(text: str, reader: DefinitionReader) -> Condition | None:
    """None if it is not understood."""
    opening = OPENING.match(text)
    text = text[opening.end() if opening else 0 :].rstrip(" .,;")
    phrases = Phrases(reader.variables)
    if len(re.findall(r"\b(?:is|are)\b", text)) > MOST_CONDITIONS:
        return None
    cuts = [
        cut
        for cut in re.finditer(
            r"(?:; (and|or)|;|,? (and|or)(?= (?:\(\w+\) |that )?(?:when|if) )) (?:\(\w+\) |that )?", text
        )
        if phrases.starts_statement(text, cut.end()) or re.match("when |if |they ", text[cut.end() :])
    ]
    if cuts:
        pieces = zip([0, *(cut.end() for cut in cuts)], [*(cut.start() for cut in cuts), None], strict=True)
        parts = [part for start, end in pieces if (part := _sentence(text[start:end], reader, phrases))]
        either = any("or" in cut.groups() for cut in cuts) and not all(isinstance(part, Implication) for part in parts)
        mixed = either and any("and" in cut.groups() for cut in cuts)
        return Combination(tuple(parts), not either) if len(parts) > len(cuts) and not mixed else None
    return _sentence(text, reader, phrases)


def _sentence(text: str, reader: DefinitionReader, phrases: Phrases) -> Condition | None:
    if excluded := EXCLUDED.fullmatch(text):
        barred = _conditions(excluded[1] or excluded[2], reader, phrases)
        return barred and Combination((barred,), True, negated=True)
    if unless := re.fullmatch(r"(.+?),? unless (.+)", text):
        rule, exception = (_conditions(part, reader, phrases) for part in unless.groups())
        return Combination((rule, exception), False) if rule and exception else None
    only = re.fullmatch(r"(\S+) (?:is|can|may) (?:only be|only|be only) (.+?) (?:when|if) (.+)", text)
    if only := only or re.fullmatch(r"(\S+) (?:is|can be|may be) (.+?) only (?:when|if) (.+)", text):
        text = f"when {only[1]} is {only[2]}, then {only[3]}"
    elif inverted := re.fullmatch(r"(?!when|if)(.+?),? (?:when|if) (.+)", text):
        text = f"when {inverted[2]}, then {inverted[1]}"
    if not (conditional := re.match(r"(?:when|whenever|if|where) ", text)):
        return _conditions(text, reader, phrases)
    body = text[conditional.end() :]
    cuts = list(re.finditer(r",? then,? ", body)) or [
        cut
        for cut in re.finditer(r"(?<!\band)(?<!\bor),? (?!and|or)", body)
        if phrases.starts_statement(body, cut.end())
    ]
    readings = []
    for cut in [cut for cut in cuts if "," in cut[0]] or cuts:
        trial = DefinitionReader(reader.variables)
        premise = _conditions(body[: cut.start()], trial, phrases)
        conclusion = premise and (
            _barred_substituent(body[cut.end() :], premise, trial) or _conditions(body[cut.end() :], trial, phrases)
        )
        readings += [(Implication(premise, conclusion), trial.unparsed)] if premise and conclusion else []
    if not readings:
        return None
    # "When A, B and C" may put its "then" at either comma; a premise of several parts would have had an "and".
    clean = [reading for reading, unparsed in readings if not unparsed]
    likely = [
        one for one in clean if not isinstance(one.premise, Combination) or " and " in body or " or " in body
    ] or clean
    reader.unparsed += [] if clean else readings[-1][1]
    return Combination(tuple(likely), None) if len(likely) > 1 else likely[0] if likely else readings[-1][0]


def _barred_substituent(text: str, premise: Condition, reader: DefinitionReader) -> Condition | None:
    """ "... then said substitution is not oxo"."""
    match = re.fullmatch(r"(?:said|the) substitu\w+ is not (.+)", text)
    if not match or not isinstance(premise, Count):
        return None
    bearing = with_rule(with_rule(Ring(), Rule(reader.read(match[1]), 1)), Rule(Anything()))
    return replace(premise, term=bearing, wanted=range(1))


def _conditions(text: str, reader: DefinitionReader, phrases: Phrases) -> Condition | None:
    joints = [
        joint for joint in re.finditer(r",? (and/or|and|or) |, ", text) if phrases.starts_statement(text, joint.end())
    ]
    parts, kinds, start = [], set[str | None](), 0
    for joint in [*joints, None]:
        part = _condition(text[start : joint.start() if joint else None], reader, phrases)
        if part:
            parts.append(part)
            start, kinds = (joint.end(), kinds | {joint[1] and joint[1][-2:]}) if joint else (start, kinds)
        elif not joint:
            return None
    kinds -= {None}
    return None if len(kinds) > 1 else parts[0] if len(parts) == 1 else Combination(tuple(parts), kinds != {"or"})


def _condition(text: str, reader: DefinitionReader, phrases: Phrases) -> Condition | None:
    if total := re.match(SUM, text):
        return _total(total[0], text[total.end() :])
    quantifier = QUANTIFIER.match(text)
    subject = phrases.subject.match(text.replace(" nor ", " and "), quantifier.end() if quantifier else 0)
    if not subject:
        return None
    names, rest = phrases.names(subject[0]), text[subject.end() :]
    if together := JOIN_VERB.match(rest):
        return Count(names, reader.read(rest[together.end() :]), range(1) if " not " in together[0] else EVERY)
    rest = re.sub(r" do(?:es)? not exist| (?:is|are) not present", " is absent", rest)
    verb = VERB.match(rest)
    if not verb or (re.search(r"\b(may|can)\b", verb[0]) and not re.search("not|only", verb[0])):
        return None
    value = re.sub(r" (at the same time|simultaneously|concurrently)$", "", rest[verb.end() :])
    other_than = bool(re.search("other than|different from", verb[0]))
    negated = bool(re.search(r"not\b|never", verb[0])) != other_than
    if same := re.fullmatch(r"(the same|identical)|different(?: from eachother)?", value):
        return Sameness(names, bool(same[1]) != negated) if len(names) > 1 else None
    how = quantifier[1] if quantifier else "either" if " or " in subject[0] and not negated else "all"
    if others := THE_OTHERS.search(value):
        parts = reader.read(value[: others.start()]), reader.read(value[others.end() :])
        return None if negated or how == "all" else Partition(names, parts[0], _wanted(how, exact=True), parts[1])
    term, jointly = (
        reader.read(value),
        re.search("both|all|simultaneously|concurrently|same time", verb[0] + rest[verb.end() + len(value) :]),
    )
    not_all = Count(names, term, range(1, MANY), negated=True)
    if negated and not other_than and (jointly or (quantifier and how in ("both", "all"))):
        return not_all
    each = Count(names, term, _wanted(how), negated)
    if (
        negated
        and not other_than
        and not quantifier
        and len(names) > 1
        and " or " not in subject[0]
        and "each" not in verb[0]
    ):
        return Combination((each, not_all), None)  # "R1 and R2 are not H" is said for both meanings
    if how.isdigit():  # "one of" may mean at least one, or just one
        return Combination((each, replace(each, wanted=_wanted(how, exact=True))), None)
    return each


def _wanted(how: str, exact: bool = False) -> range:
    if how in ("none", "neither"):
        return range(1)
    if how in ("all", "both", "each"):
        return EVERY
    numbers = numbers_in(re.sub("or (both|all)", "or more", how)) if re.search(r"\d", how) else frozenset((1,))
    if re.match("at most|no more|not more", how):
        return range(max(numbers) + 1)
    return range(min(numbers), MANY if not exact and (how.isdigit() or how == "either") else max(numbers) + 1)


def _total(subject: str, rest: str) -> Condition | None:
    match = re.fullmatch(
        r" ?(?:is |equals |must be |(?P<no>is not |cannot be |does not equal )|=|(?=[≥≤‹›])) ?(?:equal to "
        r"|an integer (?:of |from )?|from )*"
        r"(?P<how>(?:greater|more|less) than(?: or equal to)? |[≥≤‹›] ?|at most )?(?P<numbers>"
        r"(?:at least )?\d[\d ,orte-]*(?:more)?)",
        rest,
    )
    if not match:
        return None
    values, how, every = numbers_in(match["numbers"]), match["how"] or "", frozenset(range(MANY + 1))
    if how:
        beyond = {n for n in every if (n > max(values) if re.match("greater|more|[≥›]", how) else n < min(values))}
        values = frozenset(beyond) | (values if re.search("equal|[≥≤]|at most", how) else frozenset())
    return Total(tuple(re.findall(r"\b[a-z]\d?\b", subject)), every - values if match["no"] else values)
