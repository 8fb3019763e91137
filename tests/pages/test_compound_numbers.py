from random import Random

import pymupdf
import pytest
from rdkit import Chem

import chemextract
from training.render.molecule import Depiction
from training.render.skeleton import lay_out
from training.render.sketch import Sketch
from training.render.style import Style

PROSE = [
    "Compound 10 (100 mg, 0.31 mmol) in THF (2 mL) was slowly added to",
    "a suspension of sodium hydride, and the mixture was stirred for one",
    "hour and then quenched with water, to give a pale oil; m/z (ESI) found",
]


def labels(tmp_path, heading, *places):
    """Of drawings under `heading`, in an experimental section whose text runs beside and below them."""
    document, sketch = pymupdf.open(), Sketch()
    page = document.new_page()
    page.insert_text((72, 100), heading, fontname="hebo", fontsize=10)
    for row, line in enumerate(PROSE):
        page.insert_text((72, 194 + 14 * row), line, fontsize=10)
    page.insert_text((72, 236), "282 ([M+H]+).", fontsize=10)
    drawing = Depiction(lay_out(Chem.MolFromSmiles("OC(c1cccnc1)c1ccc(Br)cc1")), Style(), Random(0)).sketch
    for x in places:
        sketch.add(drawing, 14, (x, 145))
    sketch.to_pdf(page)
    document.save(tmp_path / "thesis.pdf")
    return [molecule.label for molecule in chemextract.parse(tmp_path / "thesis.pdf").pages[0].molecules]


@pytest.mark.parametrize(
    ("heading", "expected"),
    [
        ("(4-Bromophenyl)(pyridin-3-yl)methanol, 11", "11"),
        ("3-[(4-Bromophenyl)(hydroxy)methyl]pyridine (7a).", "7a"),
        ("5.4.3 N-(4-bromophenyl)pyridine-3-carboxamide 46", "46"),
        ("Example 12: Synthesis of the alcohol", "12"),
        ("General procedure 3", None),
        ("The product was purified as in entry 4", None),
    ],
)
def test_a_heading_gives_its_number_and_running_text_gives_none(tmp_path, heading, expected):
    assert labels(tmp_path, heading, 130) == [expected]


def test_a_heading_over_a_scheme_numbers_none_of_its_drawings(tmp_path):
    assert labels(tmp_path, "(4-Bromophenyl)(pyridin-3-yl)methanol, 11", 130, 310) == [None, None]
