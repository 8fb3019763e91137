import pymupdf
import pytest

from chemextract.corpus import patents
from chemextract.documents import open_document

PROSE = "We claim that our catalyst, unlike those in the patent literature, is cheap (12). " * 4


@pytest.fixture
def may_hold_claims(tmp_path, monkeypatch):
    """A page given as None is a scan, and as a list, a scan of those lines. It counts the pages sent to OCR."""
    recognise = patents.recognise_words

    def check(*pages, has_formula=False):
        document, check.ocr = pymupdf.open(), []
        for text in pages:
            page = pymupdf.open().new_page() if not isinstance(text, str) else document.new_page()
            page.insert_textbox((50, 60, 550, 700), text if isinstance(text, str) else "\n".join(text or []))
            if not isinstance(text, str):
                document.new_page().insert_image(page.rect, pixmap=page.get_pixmap(dpi=150))
        document.save(tmp_path / "document.pdf")
        with open_document(tmp_path / "document.pdf") as opened:
            return patents.may_hold_claims(opened, has_formula)

    monkeypatch.setattr(patents, "recognise_words", lambda *given: check.ocr.append(1) or recognise(*given))
    return check


def test_a_thesis_with_scanned_spectra_is_not_searched(may_hold_claims):
    assert not may_hold_claims(PROSE, PROSE, PROSE, None, None, has_formula=True)
    assert may_hold_claims.ocr == []


def test_a_scanned_paper_costs_two_glances(may_hold_claims):
    assert not may_hold_claims(["Journal of Results", "A cheap catalyst"], None, None, None)
    assert len(may_hold_claims.ocr) == 2


def test_a_picture_of_one_molecule_costs_none(may_hold_claims):
    assert not may_hold_claims(None)
    assert may_hold_claims.ocr == []


@pytest.mark.parametrize(
    "pages",
    [
        ("(12) United States Patent", None),
        ("(19) (11) (43) (21) (22) (54)", None),
        (PROSE, "2. The compound of claim 1, wherein R1 is methyl.", PROSE),
        (["(10) International Publication Number", "WO 2020/123456 A1"], None),
    ],
)
def test_patents_are_searched(may_hold_claims, pages):
    assert may_hold_claims(*pages)


def test_a_formula_with_its_definitions_is_searched(may_hold_claims):
    assert may_hold_claims("wherein R1 is methyl", has_formula=True)
