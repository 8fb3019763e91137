"""Says in one way what drafters say in many. Every rewrite keeps the meaning, and drops no limit."""

import re

from chemextract.claims.tidy import Rewrite, rewritten_words

_TIMES = {"mono": 1, "di": 2, "bi": 2, "tri": 3, "tetra": 4, "penta": 5, "once": 1, "twice": 2, "singly": 1}
_MULTIPLE = r"(?:mono|di|tri|tetra|penta|poly|multi)"
_NUMBER = r"(?:from )?(?:at least \d+|up to \d+|\d+ or more|\d+(?:(?:,? (?:to|or) |, | ?- ?)\d+){0,9})"
_ASIDE = (
    r"(?:,? \(?(?:(?:which|that) (?:are|is|may be|can be|is optionally) |being )?(?:the same|identical(?:ly)?) "
    r"or different(?:ly)?\)?,?|,? independently (?:of|from) eachother,?|,? (?:at|in|for|on) each (?:occurrence|instance"
    r"|case),?|,? (?:as|where|if) (?:valenc[ey] (?:permits|allows)|allowed by valence|chemically possible),?)"
)
_ADVERB = r"(?:also|further|additionally|in turn|itself|themselves|independently|each|all|either|and independently)"
_RING_ATOM = r"(?:ring )?(?:atoms?|members?)"


def _multiplicity(match: re.Match[str]) -> str:
    """mono-, di- or tri- gives 1, 2, 3; mono- to tri- gives 1 to 3."""
    words = match["times"]
    if re.search("poly|multi|more", words):
        return f"substituted with {1 if re.search('mono|once|1', words) else 2} or more "
    numbers = [str(_TIMES.get(word, word)) for word in re.findall(rf"{'|'.join(_TIMES)}|\d+", words)]
    return f"substituted with {'up to ' * ('up to' in words)}{(' to ' if ' to ' in words else ', ').join(numbers)} "


def _each_isomer(match: re.Match[str]) -> str:
    """n- or i-propyl gives n-propyl or i-propyl."""
    return match[1].replace("-", f"-{match[2]}") + match[0][len(match[1]) :]


_REWRITES: list[Rewrite] = [
    (_ASIDE, ""),
    (r"\b([a-z]+)\(s\)", r"\1s"),
    (r"\bselected,? (?:independently,? )?from", "selected from"),
    (r"(?<=more) \((?:e\.g\.|such as|for example|preferably),? [\d, orte-]+\)", ""),
    (r"(?<=wherein),? (?:when|if) substituted,?", ""),
    (
        r"(?<![\w-])((?:(?:[nist]|sec|tert|iso|\d)-(?:,? or |,? and |, )){1,5})(?:[nist]|sec|tert|iso|\d)-"
        r"(?!member)([a-z]+yl|[a-z]+oxy)\b",
        _each_isomer,
    ),
    (
        r"\b([3-7]),([3-7])-(?:fused(?: bicyclic)?|bicyclic)\b",
        lambda match: f"{int(match[1]) + int(match[2]) - 2}-membered fused bicyclic",
    ),
    (r",? inclusive\b|(?<=\d) \(inclusive\)", ""),
    (r"\b(?:is |are )?not present\b|\bdo(?:es)? not exist\b|\bnon-?existent\b", "absent"),
    (r"\b(?:single|direct|covalent|chemical|valence)(?: covalent)? (?=bond)", ""),
    (r"\b(?:1 or (?:a plurality of|several)|any number of|a plurality of)\b", "1 or more"),
    (r"\b(?:no more than|not more than|at most|a maximum of) (?=\d)", "up to "),
    (r"\bbetween (\d+) and (\d+)", r"\1 to \2"),
    (r"\b(\d+) through (\d+)", r"\1 to \2"),
    (r"\b(\d+)-(to|or)-(\d+)", r"\1 \2 \3"),
    (r"\b(?:a )?(?:member|1) (?=(?:independently )?selected from)", ""),
    (r"^(?:any )?1 of(?: the following)?:?(?! the groups?) ", "selected from "),
    (r"\bselected (?:in|among|out of)\b", "selected from"),
    (r"\b(?:the|a) (?:group|list|set) (?:consisting|comprised|composed) of\b|\bthe group (?:comprising|of)\b", "\2"),
    (r"(?<!from )(?<!from: )\x02", "selected from"),
    (r" ?\x02", ""),
    (r"\bfrom the series(?: of)?\b", "from"),
    (r"\bor,? (?:is|are|represents?|denotes?) (?!(?:\w+ )?\S*substituted (?:with|by|on))", "or "),
    (r"\bring-forming\b", "ring"),
    (
        r",? (?:preferably|more preferably|most preferably|in particular|especially|particularly|notably),?",
        " preferably",
    ),
    (r"\((such as|e\.g\.|for example|preferably),? ([^()]*)\)", r"preferably \2"),
    (r"\(?\bi\.e\.,?", " preferably"),
    # Verbs of substitution.
    (
        rf"\b(?:may|can|could) (?:(?:{_ADVERB}|optionally) )*be\b(?= (?:\w+ )*?\S*(?:substitu|fused|replaced"
        r"|interrupted))",
        "is optionally",
    ),
    (r"\b(?:may|can) (?:optionally |also |further )*(?=have|contain|compris|includ|bear|carry)", "optionally "),
    (r"\boptionally (is|are|being|be)\b", r"\1 optionally"),
    (r"\b(?:possibly|if appropriate|if desired|where appropriate)\b", "optionally"),
    (rf"\boptionally,? (?:{_ADVERB},? )+", "optionally "),
    (r"(?<![-\w])substituted or unsubstituted\b", "optionally substituted"),
    (
        rf"\bunsubstituted,? or,? (?:is |are |optionally |{_ADVERB} )*(?=substituted|{_MULTIPLE}\b|{_MULTIPLE}subs)",
        "optionally ",
    ),
    (r"\boptionally (?:optionally )+", "optionally "),
    (r"\bsubstituted,? independently,? ", "substituted "),
    (r"\bsubstituted,? (?:at|in|on) (?:any|each|an?|1 or more) (?:\w+ )?positions?,? ", "substituted "),
    (r"(substituted(?: (?:on|at) [\w ]{1,40}?)?|replaced|interrupted) by\b", r"\1 with"),
    (r"\b(?:ortho-)?(?:fused|condensed|annelated) (?:to|with|onto)\b", "fused with"),
    (
        rf"\b(?P<times>(?:{_MULTIPLE}(?:substituted)?-?,? ?(?:or |to |and )?){{0,5}}{_MULTIPLE})-? ?substituted with ",
        _multiplicity,
    ),
    (
        rf"\bsubstituted (?P<times>(?:once|twice|{_NUMBER})(?: or (?:twice|more(?: than once)?))?)(?: times?)?,? "
        r"(?:with|by) ",
        _multiplicity,
    ),
    (r"\bsubstituted with (\d[\d,a-z ]{0,14}?) (?:an?|1 or more) ", r"substituted with \1 "),
    (r"\bwith (\d+) or with (?=\d)", r"with \1 or "),
    (r"\b(or|and|and/or) (optionally )?(?:with|by) ", r"\1 \2likewise substituted with "),
    (r"\b(is|are) (optionally )?partially or (?:fully|completely) halogenated\b", r"\1 \2substituted with halogen"),
    (r"\bmay be partially or (?:fully|completely) halogenated\b", "is optionally substituted with halogen"),
    (
        r"\bif (said \S+) contains an -NH- moiety,? that nitrogen is optionally substituted with",
        r"\1 is optionally substituted on nitrogen with",
    ),
    (
        r"\b(?:an?|any) ring (carbon|nitrogen) atom of (.{1,60}?) (is optionally substituted) with",
        r"\2 \3 on \1 with",
    ),
    (r"(?<=oxo) to form a carbonyl(?: group)?", ""),
    (
        rf"\b(?:ha(?:ving|ve|s)|bear(?:ing|s)?|carr(?:ying|ies|y)) (?:an? )?((?:{_NUMBER} )?(?:suitable "
        r"|further )?substituents?)",
        r"substituted with \1",
    ),
    (r"\b(?:bear(?:ing|s)?|carr(?:ying|ies|y))\b", "substituted with"),
    (r"\bunsubstituted or substituted with", "optionally substituted with"),
    (
        r"\b(?:the |any )?(?:N|nitrogen) (?:and|or) (?:S|sulfur)(?: (?:ring )?(?:hetero)?atoms?)? (?:is|are|may be) "
        r"(?:optionally )?oxidi[sz]ed",
        "ring is optionally substituted on sulfur with oxo and optionally substituted on nitrogen with oxido",
    ),
    (
        rf"\boptionally ha(?:ving|ve|s) (?=(?:{_NUMBER} |an? )?(?:halogen|fluorine|chlorine))",
        "optionally substituted with ",
    ),
    (
        rf",? (?:in which|wherein|where)(?: also)? (?:optionally )?({_NUMBER}|any|an?) (?:of the )?(?:H|hydrogen)s?"
        r"(?: atoms?)? "
        r"(?:is|are) (optionally )?replaced with",
        lambda match: f" {match[2] or ''}substituted with {'' if match[1] == 'any' else match[1]}",
    ),
    (
        rf",? (?:in which|wherein|where) ({_NUMBER}|any|an?) (?:of the )?(?:methylene|-?CH2-?|carbon|C)s?(?: "
        r"(?:units?|groups?|atoms?))?"
        r"(?: (?:of|in) (?:the |said )?\S+(?: chain)?)? (?:is|are) (?:independently |each )*(optionally )?"
        r"(?:independently )?replaced with",
        lambda match: f" {match[2] or ''}replaced with {'' if match[1] == 'any' else match[1]}",
    ),
    (r"\bsubstituted with (?:an? )?(?:suitable )?substituents?(?=[,;)]|$| or | and )", "substituted"),
    (r"\b(\d|more) (?:independently|each independently) (?:selected|chosen) (?!from)", r"\1 "),
    (r"\bwith \((\w+'*)\)([a-z]\d?)\b", r"with \2 instances of \1"),
    (r"(?<=[\d\w]) (?:instances?|occurrences?) of\b", " instances of"),
    (r"(?<=\d) of (?=[A-Z]|the following)|(?<=or more) of (?=[A-Za-z<-])(?!the group)", " "),
    (
        r"\b(substituents?|groups?|radicals?),? (?:each (?:of which |substituent )?(?:is |being )?|(?:which|that) "
        r"(?:is|are) |each )",
        r"\1 ",
    ),
    (r"\b(substituents?|groups?|radicals?) from (?=\S)", r"\1 selected from "),
    (
        r"\b(substituents?|groups?|radicals?) (?:which |that )?(?:is|are) independently (?!selected|chosen)",
        r"\1 selected from ",
    ),
    # Names.
    (r"(?<=yl)[- ]?amine\b", "amino"),
    (r"\bmono-? ?(?:,|or|and|and/or|/) ?di-? ?(?=[(<\[]|alk|lower|N-|meth|halo|fluoro)", "mono/di"),
    (r"(?<=[a-z)/(-])-? ?lower (?=alk)|(?<=[a-z]y) lower (?=alk)", "<1-6>"),
    (r"\b(?:hetero|heterocyclic) ?ring\b", "heterocyclic ring"),
    (r"\b(spiro|bi|mono|tri)-?cycle\b", r"\1cyclic ring"),
    (r"\b(spiro|bi)(?=(?:hetero)?cyclo?(?:alk|yl))", r"\1cyclic "),
    (r"(<\d+-\d+>)?(?<![\w-])aromatic (<\d+-\d+>)?hydrocarbon(?: ring)?\b", r"aromatic \1\2carbocycle"),
    (r"\b(aliphatic|alicyclic) hydrocarbon\b", r"\1"),
    (r"\bhydrocarbon chain\b", "aliphatic"),
    (r"\bhydrocarbon ring\b|\bcyclic hydrocarbon\b", "carbocycle"),
    (r"\bcyclic (<\d+-\d+>)?(?=alk)", r"\1cyclo"),
    (r"\bhetero(mono|bi)cycl", r"\1cyclic heterocycl"),
    (
        r"\b(?:a )?(?:group|radical|moiety|residue)s? (?:of|having|represented by|with)(?: the)?(?: following)?"
        r"(?: general)? (?:formula[es]?|structures?):?",
        " ",
    ),
    (
        r"\b(?:a )?(?:group|radical|moiety|residue)s? represented by\b|\bthe following(?: groups| structures"
        r"| moieties)?:",
        " ",
    ),
    # What a ring holds.
    (
        r"(?<=heteroatom)(s?),? (?:(?:which|that|each|of|is|are|being|independently|from) )+(?=(?:[NOS]|nitrogen"
        r"|oxygen|sulfur)\b)",
        r"\1 selected from ",
    ),
    (r"(?<=heteroatom)(s?) \(((?:[NOS],? (?:or |and )?)*[NOS])\)", r"\1 selected from \2"),
    (r"\bat least 1 ring carbon atom and (?=\d)", ""),
    (rf"\bring (of|having|with) ({_NUMBER}) atoms", r"ring \1 \2 ring atoms"),
    (
        r"(?<=\d )(oxygen|nitrogen|sulfur)(?=$|[,;]| optionally)(?!, (?:or |and )?(?:nitrogen|oxygen|sulfur))",
        r"\1 atom",
    ),
    (
        r"\b(containing|having|contains?) (\d[\d, tor-]{0,9} )?([NOS](?:(?:,? or |, )[NOS])*)(?=$|[,;]| and"
        r"| optionally)",
        lambda match: f"{match[1]} {match[2] or '1 or more '}{match[3]} atoms",
    ),
    (r"\bspiro-(?:(?:fused|linked) )?(?!cycl(?:e|ic))", "spiro "),
    (
        r"\b(?:,? in addition to|besides|apart from) (?:the )?(?:ring )?carbon atoms?,?| as (?:a )?ring[- ]"
        r"(?:constitut\w+ )?(?:atoms?|members?|vertices)",
        "",
    ),
    (r"\b(comprising|containing|having|consisting of):? (?:ring )?carbon atoms,? and (?=\d|from|at|up)", "having "),
    (
        r"(?<=atom) (?:in|within) (?:the|its|each|said) (?:ring|chain)(?: system)?|(?<=atoms) (?:in|within) (?:the"
        r"|its|each|said) (?:ring|chain)(?: system)?",
        "",
    ),
    (
        rf",? (?:in which|wherein|of which) ({_NUMBER}) (?:of the )?(?:{_RING_ATOM} )?(?:is|are) (?:an? )?heteroatoms?",
        r" having \1 heteroatoms",
    ),
    (
        rf",? (?:in which|wherein) ({_NUMBER}) (?:of the )?{_RING_ATOM} (?:is|are) (?=(?:independently )?selected)",
        r" having \1 heteroatoms ",
    ),
    (
        r"\b(containing|having|contains?|comprising|and|or|optionally) (?:an? (?=(?:nitrogen|oxygen|sulfur|[NOS]"
        r"|further|additional) ?\w*atom|heteroatom)|another )",
        lambda match: (
            f"{match[1]} 1 {'further ' * ('another' in match[0])}"
            if match[1] not in ("and", "or") or "another" in match[0]
            else match[0]
        ),
    ),
    (r"\b(containing|having|contains?|comprising) (?=(?:further |additional )?heteroatoms)", r"\1 1 or more "),
    (r"\b(\d|more) C[- ]atoms\b", r"\1 carbon atoms"),
    # Where a clause begins.
    (
        r"(?:(?<=[,;]) (?:and )?| and )(?=(?:the said|said|the|such|these|each(?! of which)|any(?! of which)) "
        r"(?!following|same|group consisting|as )"
        r"(?:(?! (?:wherein|selected|which|having|and the|and said)\b)[^;:]){1,160}? (?:is|are|being"
        r"|optionally ha)\w*\b)",
        " wherein ",
    ),
    (r"\b(?:wherein|where|in which|whereby|whereas)\b,?(?: wherein\b)?", "wherein"),
    (
        r",? which (?=(?:[a-z<>\d-]+(?:yl|oxy|cycle|ring|groups?|ene)\b,? (?:or |and )?){1,8}(?:is|are|optionally) )",
        ", wherein ",
    ),
    (r"\s+", " "),
]


def paraphrased(text: str) -> str:
    """`text` has been through `tidy`."""
    return rewritten_words(" " + text if text.startswith("(") else text, _REWRITES).strip()
