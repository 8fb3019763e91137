from random import Random

import pytest

from benchmarks.fuzz import fuzz
from chemextract import NotationError
from chemextract.chem import read_structure
from chemextract.chem.labels import read_label
from chemextract.reactions.keys import keys_in


@pytest.mark.parametrize(
    ("parser", "count"), [("notations", 600), ("labels", 200), ("conditions", 200), ("claims", 15)]
)
def test_mutated_text_crashes_no_parser(parser, count):
    assert fuzz(parser, Random(1), most=count) == (count, {})


@pytest.mark.parametrize("text", ["CC\nO", "** |$R1$,m:1:2.3|", "**.C |$R1$,m:1:5.6|"])
def test_what_rdkit_would_read_only_in_part_is_refused(text):
    with pytest.raises(NotationError):
        read_structure(text)


@pytest.mark.parametrize("text", ["⁵" * 30 + "C", "C" + "⁵" * 30 + "C"])
def test_an_endless_superscript_is_no_isotope(text):
    assert read_label(text) is None


def test_a_long_row_of_keys_that_ends_in_a_word_is_no_key():
    assert keys_in("i)" * 200 + " NaOH") == []
