from itertools import product
from random import Random

import pytest
from rdkit import Chem

from chemextract.claims.claim_set import Claims

GROUPS = {
    "hydrogen": ["[H]"], "halogen": ["F", "Cl", "Br", "I"], "C1-3 alkyl": ["C", "CC", "CCC", "C(C)C"], "methyl": ["C"],
    "C1-2 alkoxy": ["OC", "OCC"], "cyano": ["C#N"], "-CH2OH": ["CO"], "pyridyl": ["c8ccccn8", "c8cccnc8", "c8ccncc8"],
    "C3-4 cycloalkyl": ["C8CC8", "C8CCC8"], "methylamino": ["NC"],
}  # fmt: skip
LINKS = {"a bond": [""], "O": ["O"], "-CH2-": ["C"], "-C(O)O-": ["C(=O)O", "OC(=O)"], "-NH-": ["N"]}
# Each core as a claim draws it, and as a template. The first is symmetric, and in the last a linker meets a variable.
CORES = [
    ("*c1cccc(*)c1*C(F)(F)F |$R1;;;;;;R2;;L$|", "c1({R1})cccc({R2})c1{L}C(F)(F)F"),
    ("*C(*)(S)*c1ccsc1 |$R1;;R2;;L$|", "C({R1})({R2})(S){L}c1ccsc1"),
    ("*c1ccsc1** |$R1;;;;;;L;R2$|", "c1({R1})ccsc1{L}{R2}"),
]


def everything(template, first, second, links):
    choices = product(
        *(
            sum((table[word] for word in words), [])
            for table, words in ((GROUPS, first), (GROUPS, second), (LINKS, links))
        )
    )
    return {Chem.CanonSmiles(template.format(R1=a, R2=b, L=link)) for a, b, link in choices}


@pytest.mark.parametrize("seed", range(12))
def test_the_matcher_agrees_with_writing_the_claim_out(seed):
    rng = Random(seed)
    core, template = CORES[seed % len(CORES)]
    first, second, links = rng.sample(list(GROUPS), 3), rng.sample(list(GROUPS), 3), rng.sample(list(LINKS), 2)
    text = (
        f"1. A compound of formula {{{core}}} wherein R1 is {' or '.join(first)}; R2 "
        f"is {' or '.join(second)}; and L is {' or '.join(links)}."
    )
    claims, inside = Claims.from_text(text), everything(template, first, second, links)
    near = everything(
        template, [*first[:1], *rng.sample(list(GROUPS), 2)], [*second[:1], *rng.sample(list(GROUPS), 2)], LINKS
    )
    for smiles in rng.sample(sorted(inside), min(len(inside), 20)) + rng.sample(sorted(near), min(len(near), 40)):
        verdict = next(claims.match(smiles, Chem.MolFromSmiles(smiles))).verdict
        assert verdict == ("covered" if smiles in inside else "not_covered"), (text, smiles)
