"""Feeds the parsers mutated text, and prints each input that crashes one or takes it over two seconds."""

import argparse
import re
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from random import Random

from chemextract.chem import read_structure, write_cxsmiles, write_esmiles, write_molfile
from chemextract.chem.labels import read_counter_ion, read_label, rightward_spelling
from chemextract.claims.claim_set import Claims
from chemextract.claims.molecules import read_molecule
from chemextract.errors import ChemExtractError
from chemextract.reactions.conditions import read_details, read_steps, yield_in
from chemextract.reactions.keys import keys_in
from chemextract.reactions.templates import filled
from training.render import sentences, wording

SLOW_SECONDS = 2
NOTATIONS = (
    "*c1ccccc1<sep><a>0:R[1]</a>",
    "c1ccncc1<sep><r>0:R[1]?n</r><r>0:OMe?1-3</r>",
    "*C(O)=O<sep><d>0:<dum></d>",
    "*C(=O)N[C@@H](C)/C=C/C<sep><c>0:A</c>",
    "C=CCC(C(C)*)*<sep><a>6:R[2]</a><a>7:CO2Et</a><g>[3:2]:[4:5]:|Sg:20|</g>",
    "*CC*<sep><d>0:<dum></d><d>3:<dum></d>|Sg:n|",
    "CNC<sep><v>0:B:[0:2]</v><r><v>0:R[3]</r><s>*C<sep><a>0:X</a></s>",
    "c1ccccc1-c1ccccc1<sep><x>[5:6]:Ra</x><a>0:<id>[DNA]</a>",
    "**.c1ccccc1CCO |$R1$,m:1:2.3.4.5.6,Sg:n:8:n:ht|",
)
PIECE = re.compile(r"</?\w+>|[A-Za-z][a-z]*|\d+|.", re.DOTALL)
ODD = [*"()[]{}<>|:;,.-=≡?*$&'\n\0é²⁵٣%", "99999999999", "0", "-1", "n", " or ", " and ", "optionally substituted "]


def mutated(text: str, other: str, rng: Random) -> str:
    pieces, spare = PIECE.findall(text), PIECE.findall(other)
    for _ in range(rng.randint(0, 4)):
        start = rng.randint(0, len(pieces))
        span = slice(start, start + rng.choice((0, 1, 1, 2, 5)))
        pieces[span] = rng.choice(([], [rng.choice(ODD)], [rng.choice(spare)], pieces[span] * rng.choice((2, 3, 60))))
    return "".join(pieces)


def _flat(markup: str) -> str:
    return re.sub("[_^~]", "", markup)


def _notation(text: str) -> None:
    structure = read_structure(text)
    read_structure(write_esmiles(structure).text)
    read_structure(write_cxsmiles(structure).text)
    write_molfile(structure)


def _label(text: str) -> None:
    for stubs in (((0, 1),), ((len(text), 2),), ((0, 1), (len(text), 1)), ()):
        if group := read_label(text, stubs):
            _ = len(stubs) == 1 and rightward_spelling(text, group)
    read_counter_ion(text)
    for template in ("*c1ccccc1 |$R$|", "**.Oc1ccccc1 |$R$,m:1:4.5.6.7.8|"):
        filled(template, {"R": text})


def _conditions(text: str) -> None:
    read_details(text, lambda _: None)
    read_steps(text, lambda _: None)
    yield_in(text)
    keys_in(text)


def _claims(text: str) -> None:
    list(Claims.from_text(text).match("", read_molecule("CC(=O)Nc1ccc(O)cc1")))


CLAIMS = (Path(__file__).parents[1] / "examples" / "claims.txt").read_text(encoding="utf-8")
PARSERS: dict[str, tuple[Callable[[Random], str], Callable[[str], None]]] = {
    "notations": (lambda rng: rng.choice(NOTATIONS), _notation),
    "labels": (
        lambda rng: _flat(rng.choice((wording.end_label(rng, True), wording.link_label(rng, True, True))).head),
        _label,
    ),
    "conditions": (lambda rng: _flat("\n".join(sentences.scheme_text(rng) for _ in range(3))), _conditions),
    "claims": (lambda _: CLAIMS, _claims),
}


def fuzz(name: str, rng: Random, seconds: float = float("inf"), most: int = 10**9) -> tuple[int, dict[str, str]]:
    """How many inputs were tried, and the shortest for each kind of fault."""
    (sample, parse), faults = PARSERS[name], dict[str, str]()
    deadline, count = time.process_time() + seconds, 0
    while count < most and (began := time.process_time()) < deadline:
        count, text, fault = count + 1, mutated(sample(rng), sample(rng), rng), None
        try:
            parse(text)
        except ChemExtractError:
            pass
        except Exception as error:  # noqa: BLE001 - these are what it looks for
            fault = f"{type(error).__name__} at {traceback.extract_tb(error.__traceback__)[-1]}"
        if fault := fault or ("slow" if time.process_time() - began > SLOW_SECONDS else None):
            faults[fault] = min(faults.get(fault, text), text, key=len)
    return count, faults


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parsers", nargs="*", default=list(PARSERS))
    parser.add_argument("--minutes", type=float, default=10, help="of CPU time, for each parser")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for which in arguments.parsers:
        tried, found = fuzz(which, Random(arguments.seed), 60 * arguments.minutes)
        print(
            f"{which}: {tried} inputs, {len(found)} kinds of fault",
            *(f"  {k}: {v!r}" for k, v in found.items()),
            sep="\n",
            flush=True,
        )
