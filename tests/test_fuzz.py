from random import Random

import pytest

from benchmarks.fuzz import fuzz


@pytest.mark.parametrize(
    ("parser", "count"), [("notations", 600), ("labels", 200), ("conditions", 200), ("claims", 15)]
)
def test_mutated_text_crashes_no_parser(parser, count):
    assert fuzz(parser, Random(1), most=count) == (count, {})
