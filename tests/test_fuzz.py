from random import Random

import pytest

from benchmarks.fuzz import fuzz
from chemextract import NotationError
from chemextract.chem import read_structure


@pytest.mark.parametrize(
    ("parser", "count"), [("notations", 600), ("labels", 200), ("conditions", 200), ("claims", 15)]
)
def test_mutated_text_crashes_no_parser(parser, count):
    assert fuzz(parser, Random(1), most=count) == (count, {})


@pytest.mark.parametrize("text", ["CC\nO", "** |$R1$,m:1:2.3|", "**.C |$R1$,m:1:5.6|"])
def test_what_rdkit_would_read_only_in_part_is_refused(text):
    with pytest.raises(NotationError):
        read_structure(text)
