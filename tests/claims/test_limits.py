import re
import time
from pathlib import Path
from random import Random

import pytest
from rdkit import Chem

from chemextract import InputError
from chemextract.claims.claim_set import LONGEST_CLAIM, MOST_CLAIMS, Claims

OPENING = "1. A compound of formula {*NC(=O)c1ccccc1 |$R1$|} wherein R1 is "
LINES = Path(__file__).with_name("definitions.txt").read_text(encoding="utf-8").splitlines()
MOLECULES = [Chem.MolFromSmiles(f"c1ccccc1C(=O)N{group}") for group in ("CC", "c1ccc(F)cc1", "CCOC(C)=O")]


def verdicts(claims):
    return [match.verdict for mol in MOLECULES for match in claims.match("", mol)]


def test_damaged_wording_never_raises_and_survives_saving():
    rng, definitions = Random(0), [line.rsplit(" |", 3)[0].split() for line in LINES if not line.startswith("#")]
    for _ in range(120):
        words = rng.choice(definitions) + rng.choice(definitions)[rng.randrange(8) :]
        for _ in range(3):
            place = rng.randrange(len(words))
            words[place] = rng.choice(["", "(", "{", ";", "provided that", re.sub(r"\d+", "9" * 12, words[place])])
        claims = Claims.from_text(OPENING + " ".join(words))
        assert verdicts(Claims.from_json(claims.saved.model_dump_json())) == verdicts(claims), words


@pytest.mark.parametrize("unit", ["(", "(R2 is ", "alkyl substituted with ", "alkyl (optionally substituted with "])
def test_deep_nesting_is_not_understood_and_clears_nothing(unit):
    claims = Claims.from_text(OPENING + unit * 200 + "methyl" + ")" * 200 * ("(" in unit))
    assert claims.claim(1).unparsed
    assert verdicts(claims) == ["undetermined"] * 3


@pytest.mark.parametrize(
    "unit", ["each ", "the ", "5-, ", "R2 is H; ", "alkyl, ", "a salt or ", "R2 and ", "R2 together with ", "alkyl«0» "]
)
def test_a_phrase_said_a_thousand_times_does_not_hang(unit):
    began = time.process_time()
    assert Claims.from_text(OPENING + unit * 1000 + "methyl.").numbers == [1]
    assert time.process_time() - began < 3


def test_a_claim_that_is_too_long_is_refused():
    with pytest.raises(InputError, match=f"limit is {LONGEST_CLAIM}"):
        Claims.from_text(OPENING + "methyl, " * LONGEST_CLAIM)


def test_too_many_claims_are_refused():
    with pytest.raises(InputError, match=f"more than {MOST_CLAIMS} claims"):
        Claims.from_text("A compound.\n" * (MOST_CLAIMS + 1))


def test_a_long_chain_of_dependent_claims():
    text = OPENING + "ethyl.\n" + "".join(f"{k + 1}. The compound of claim {k}.\n" for k in range(1, 600))
    saved = Claims.from_text(text).saved
    assert next(Claims(saved).match("", MOLECULES[0], 600)).verdict == "covered"
