"""Random definitions of a formula's variables, as a table and as the lines that a patent would print."""

import textwrap
from random import Random

from chemextract.chem import Structure
from chemextract.chem.labels import is_variable
from chemextract.chem.structure import ATTACHMENT
from chemextract.engines.definitions import Table
from training.engines.structures import ABBREVIATIONS

GROUPS = (
    "H,hydrogen,a hydrogen atom,halogen,a halogen atom,F,Cl,Br,fluoro,chloro,methyl,a methyl group,ethyl,propyl,phenyl,"
    "benzyl,hydroxy,OH,methoxy,amino,NH2,cyano,CN,nitro,CF3,CH3,alkyl,an alkyl group,lower alkyl,C1-C4 alkyl,"
    "C1-C6 alkyl,C1-6 alkoxy,C2-C6 alkenyl,C3-C8 cycloalkyl,aryl,an aryl group,heteroaryl,haloalkyl,acyl,carboxy"
).split(",")
LINKS = "O,S,N,CH,NH,CH2,oxygen,sulfur,a bond".split(",")
VERBS = ("is", "is", "=", "represents", "is selected from")
MOST_ROWS = 3


def random_table(structure: Structure, rng: Random) -> Table:
    choices = {
        label: GROUPS if structure.mol.GetAtomWithIdx(index).GetDegree() == 1 else LINKS
        for index, label in structure.labels().items()
        if label not in ("", ATTACHMENT, *ABBREVIATIONS) and is_variable(label)
    }
    table = {name: rng.sample(values, rng.randint(1, 3)) for name, values in sorted(choices.items())}
    for repeat in structure.repeats:
        first = rng.randint(0, 2)
        table[repeat.count] = [str(number) for number in range(first, first + rng.randint(1, 3))]
    return dict(list(table.items())[:MOST_ROWS])


def printed(table: Table, rng: Random) -> list[str]:
    verb, rows = rng.choice(VERBS), []
    for name, (*first, last) in table.items():
        joint = " and " if verb.endswith("from") else " or "
        rows.append(f"{name} {verb} {', '.join(first)}{joint * bool(first)}{last}")
    opening = rng.choice(("", "", "wherein ", "where "))
    paragraphs = [opening + "; ".join(rows) + "."] if rng.random() < 0.5 else [f"{row};" for row in rows]
    width = rng.randint(26, 44)
    return [line for text in paragraphs for line in textwrap.wrap(text, width, break_on_hyphens=False)]
