from io import BytesIO

import numpy as np
import pymupdf
import pytest
from PIL import Image, ImageOps
from rdkit import Chem

import chemextract
from chemextract.documents import open_document
from chemextract.pages.drawings import find_drawings
from chemextract.pages.reading_order import reading_order
from chemextract.results import Molecule
from chemextract.vision.detector import Detection
from chemextract.vision.vocabulary import Region
from examples.make_example import COMPOUNDS

EXPECTED = {
    "1": Chem.CanonSmiles(COMPOUNDS[0][1]),
    "2": Chem.CanonSmiles(COMPOUNDS[1][1]),
    "3": Chem.CanonSmiles(COMPOUNDS[2][1]),
    "4": Chem.CanonSmiles("COc1ccc2cc(ccc2c1)[C@H](C)C(=O)O"),
    "5": "*C(=O)Nc1ccc(*)cc1 |$R1;;;;;;;;R2;;$|",
}


def found(page):
    return {molecule.label: molecule.cxsmiles for molecule in page.molecules}


def words(page):
    return " ".join(item.id if isinstance(item, Molecule) else item.text for item in page.in_reading_order())


@pytest.fixture(scope="module")
def page(example_pdf):
    return chemextract.parse(example_pdf).pages[0]


def test_every_molecule_is_read_with_its_compound_number(page):
    assert found(page) == EXPECTED


def test_each_box_is_centred_where_the_molecule_was_drawn(page):
    for molecule, (_, _, centre) in zip(page.molecules, COMPOUNDS, strict=True):
        x0, y0, x1, y1 = molecule.bbox
        assert ((x0 + x1) / 2, (y0 + y1) / 2) == pytest.approx(centre, abs=3)


def test_molecules_stand_in_the_text_where_they_are_drawn_and_their_atom_labels_do_not(page):
    text = words(page)
    places = [
        text.index(part)
        for part in ("analgesics", "warm mixture", "m1", "acetic anhydride", "m2", "Aspirin is", "m3", "m5")
    ]
    assert places == sorted(places)
    assert not {"O", "N", "HO", "OMe", "H"} & set(text.split())


def test_a_scanned_pdf_gives_the_same_molecules_and_its_text_by_ocr(example_page_image, saved):
    scan = example_page_image.convert("L").point(lambda tone: 255 * (tone > 160)).convert("1")
    page = chemextract.parse(saved(scan, "scan.pdf", resolution=200)).pages[0]
    assert found(page) == EXPECTED
    assert "phosphoric acid" in words(page)


def test_an_image_is_a_page_measured_in_pixels(example_page_image, saved, page):
    parsed = chemextract.parse(saved(example_page_image, "page.jpg", quality=90), ocr=False).pages[0]
    assert found(parsed) == EXPECTED
    assert [edge * 72 / 200 for edge in parsed.molecules[0].bbox] == pytest.approx(page.molecules[0].bbox, abs=2)


def test_boxes_follow_the_page_as_displayed_when_it_is_stored_turned(example_pdf, tmp_path, page):
    turned = pymupdf.open()
    sheet = turned.new_page(width=480, height=595)
    sheet.show_pdf_page(sheet.rect, pymupdf.open(example_pdf), rotate=90)
    sheet.set_rotation(90)
    turned.save(tmp_path / "turned.pdf")
    parsed = chemextract.parse(tmp_path / "turned.pdf").pages[0]
    assert found(parsed) == EXPECTED
    assert parsed.text[0].bbox == pytest.approx(page.text[0].bbox, abs=1)


def test_a_bad_page_does_not_lose_the_others_and_an_empty_one_is_no_error(drawing, saved):
    frames = [Image.new("1", (9500, 9500)), Image.new("L", (300, 300), 255)]
    path = saved(drawing("Oc1ccccc1"), "pages.tif", save_all=True, append_images=frames, compression="tiff_lzw")
    first, oversized, blank = chemextract.parse(path, ocr=False).pages
    assert [molecule.smiles for molecule in first.molecules] == ["Oc1ccccc1"]
    assert "too large" in oversized.error
    assert (blank.molecules, blank.error) == ([], None)


def read_from(example_pdf, *boxes):
    with open_document(example_pdf) as document:
        drawings, _ = find_drawings(document.page(1), [Detection(box, 0.9, Region.MOLECULE) for box in boxes])
    return sorted(drawing.reading.cxsmiles for drawing in drawings)


def test_a_box_that_cuts_a_molecule_grows_to_hold_it(example_pdf):
    assert read_from(example_pdf, (250, 365, 320, 418)) == [EXPECTED["4"]]


def test_a_box_round_one_end_of_a_long_molecule_grows_to_the_other(drawing, saved):
    smiles = Chem.CanonSmiles("C" + "Oc1ccc(cc1)CC" * 3 + "N")
    image = drawing(smiles)
    assert read_from(saved(image), (0, 0, image.width / 5, image.height)) == [smiles]


def test_a_molecule_found_in_two_pieces_is_read_once(example_pdf):
    assert read_from(example_pdf, (205, 364, 285, 418), (275, 364, 345, 418)) == [EXPECTED["4"]]


def test_neighbours_in_one_box_are_parted(example_pdf):
    assert read_from(example_pdf, (72, 353, 347, 427)) == sorted([EXPECTED["3"], EXPECTED["4"]])


def test_table_rules_close_around_a_molecule_are_not_bonds(example_pdf, tmp_path):
    document = pymupdf.open(example_pdf)
    for y in (363, 419):
        document[0].draw_line((50, y), (380, y), width=0.7)
    for x in (203, 347):
        document[0].draw_line((x, 320), (x, 470), width=0.7)
    document.save(tmp_path / "ruled.pdf")
    assert read_from(tmp_path / "ruled.pdf", (205, 364, 345, 418)) == [EXPECTED["4"]]


def test_two_columns_are_read_one_after_the_other():
    title = [(50, 10, 550, 25)]
    left, right = ([(x, y, x + 240, y + 10) for y in (50, 62, 100, 112)] for x in (50, 310))
    boxes = [*right, *left, *title]
    assert [boxes[k] for k in reading_order(boxes)] == title + left + right


def test_a_table_is_read_row_by_row():
    cells = [(x, y, x + 40, y + 10) for y in (0, 30, 60) for x in (0, 200, 400)]
    assert [cells[::-1][k] for k in reading_order(cells[::-1])] == cells


def test_describe_tells_structures_schemes_and_claims_apart(example_pdf, tmp_path):
    document = pymupdf.open(example_pdf)
    document.new_page().insert_text((72, 72), "Nothing but prose here.")
    document.new_page().insert_text((72, 72), "What is claimed is:\n1. A compound.\n2. The compound of claim 1.")
    document.save(tmp_path / "patent.pdf")
    description = chemextract.describe(tmp_path / "patent.pdf")
    assert (description.page_count, description.structure_pages, description.scheme_pages, description.claim_pages) == (
        3,
        [1],
        [1],
        [3],
    )
    assert chemextract.describe(tmp_path / "patent.pdf", seconds=0).next_page == 2


def test_the_picture_marks_each_box(example_pdf, page):
    picture = Image.open(BytesIO(chemextract.view(example_pdf, page)))
    x0, y0, _, y1 = (edge * picture.width / page.width for edge in page.molecules[2].bbox)
    red, green, _ = picture.getpixel((int(x0 - 2), int(y0 + y1) // 2))
    assert red > 2 * green


def test_a_blot_that_the_detector_takes_for_a_molecule_is_reported_and_not_read(saved):
    noise = np.random.default_rng(0).random((40, 50))
    blot = Image.fromarray((noise * 255).astype(np.uint8)).resize((500, 400), Image.Resampling.BICUBIC)
    with open_document(saved(ImageOps.expand(blot, 300, 255))) as document:
        found = find_drawings(document.page(1), [Detection((300, 300, 800, 700), 0.9, Region.MOLECULE)])
    assert found == ([], [(300, 300, 800, 700)])
