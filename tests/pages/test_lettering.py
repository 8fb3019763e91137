from random import Random

import numpy as np
import pymupdf
import pytest

import chemextract
from chemextract.documents import open_document
from chemextract.documents.image import ImagePage
from chemextract.pages.lettering import recognise_words
from chemextract.vision.lines import TextLine
from training.render.fonts import SANS, SERIF
from training.render.sketch import paste
from training.render.style import Style
from training.render.typesetting import FONT_PX, line_stamp

CLAIM = ["wherein R^1 and R^a are hydrogen, halogen or C_1_-_6 alkyl;", "R^2^b is —(CH_2)_nOR^1^2, and n is 0, 1 or 2."]


def page_of(*placed, font=SERIF):
    ink = np.zeros((700, 1700), np.uint8)
    for markup, x, y in placed:
        paste(ink, line_stamp(markup, Style(font=font, font_size=FONT_PX), Random(2)).ink, x, y)
    return ImagePage(255 - ink)


@pytest.mark.parametrize("font", [SERIF, SANS])
def test_scripts_are_read_flat(font):
    words = recognise_words(page_of(*((line, 60, 80 + 42 * k) for k, line in enumerate(CLAIM)), font=font))
    assert [word.text for word in words] == [
        "wherein R1 and Ra are hydrogen, halogen or C1-6 alkyl;",
        "R2b is -(CH2)nOR12, and n is 0, 1 or 2.",
    ]


def test_line_numbers_in_the_gutter_do_not_join_the_text():
    placed = [
        ("10", 835, 100),
        ("15", 835, 300),
        ("20", 835, 500),
        ("with 3 groups, and", 880, 500),
        ("US 1,234,567 B2", 740, 20),
    ]
    assert {word.text for word in recognise_words(page_of(*placed))} - {"10", "15", "20"} == {
        "with 3 groups, and",
        "US 1,234,567 B2",
    }


def test_chinese_goes_to_the_other_engine(tmp_path):
    document = pymupdf.open()
    document.new_page().insert_textbox(
        (60, 60, 500, 300), "一种化合物及其药学上可接受的盐" * 6, fontname="china-s", fontsize=12
    )
    document[0].get_pixmap(dpi=150).save(tmp_path / "page.png")
    with open_document(tmp_path / "page.png") as opened:
        assert "化合物" in recognise_words(opened.page(1))[0].text


def test_the_text_in_a_raster_figure_is_read_on_a_page_of_real_text(example_pdf, tmp_path):
    figure = pymupdf.open(example_pdf)[0].get_pixmap(dpi=250, clip=(60, 150, 500, 265))
    document = pymupdf.open()
    page = document.new_page()
    page.insert_text((60, 70), "The acid was acetylated.")
    page.insert_image((60, 150, 500, 265), pixmap=figure)
    document.save(tmp_path / "mixed.pdf")
    (parsed,) = chemextract.parse(tmp_path / "mixed.pdf").pages
    assert [molecule.label for molecule in parsed.molecules] == ["1", "2"]
    assert "acetic anhydride" in [block.text for block in parsed.text]


def test_a_line_that_reads_badly_is_kept_and_a_speck_is_not(monkeypatch):
    found = [("wherein R1 is", 900, 0.99), ("smudged", 100, 0.2), ("x", 20, 0.2)]
    lines = [
        TextLine(text, np.array([60, 40 * k, 60 + width, 40 * k + 30]), odds)
        for k, (text, width, odds) in enumerate(found)
    ]
    monkeypatch.setattr("chemextract.pages.lettering.read_lines", lambda *_: lines)
    assert [word.text for word in recognise_words(page_of((CLAIM[0], 60, 80)))] == ["wherein R1 is", "smudged"]
