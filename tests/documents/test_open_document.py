import pymupdf
import pytest
from PIL import Image

import chemextract
from chemextract import InputError
from chemextract.documents import open_document


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match="gone.pdf does not exist"):
        open_document(tmp_path / "gone.pdf")


def test_a_folder_is_not_a_document(tmp_path):
    with pytest.raises(InputError, match="folder"):
        open_document(tmp_path)


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "is empty"), (b"Dear reader,", "not a PDF"), (b"%PDF-1.7\n1 0", "truncated")]
)
def test_a_file_that_is_no_document_says_why(tmp_path, content, cause):
    (tmp_path / "paper.pdf").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        open_document(tmp_path / "paper.pdf")


@pytest.mark.parametrize("share", [0.3, 0.9])
def test_a_truncated_pdf_is_refused_and_not_half_read(example_pdf, tmp_path, share):
    content = example_pdf.read_bytes()
    (tmp_path / "cut.pdf").write_bytes(content[: int(len(content) * share)])
    with pytest.raises(InputError, match="truncated"):
        open_document(tmp_path / "cut.pdf")


@pytest.mark.parametrize("name", ["cut.png", "cut.jpg", "cut.webp", "cut.tif"])
def test_a_truncated_image_says_so(drawing, saved, name):
    path = saved(drawing("c1ccccc1O"), name)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match="truncated|damaged"):
        chemextract.recognize(path)


def test_only_a_password_that_is_needed_to_open_stops_a_pdf(example_pdf, tmp_path):
    options = {"encryption": pymupdf.PDF_ENCRYPT_AES_256, "owner_pw": "owner"}
    pymupdf.open(example_pdf).save(tmp_path / "locked.pdf", user_pw="user", **options)
    pymupdf.open(example_pdf).save(tmp_path / "restricted.pdf", **options)
    with pytest.raises(InputError, match="encrypted"):
        open_document(tmp_path / "locked.pdf")
    assert open_document(tmp_path / "restricted.pdf").page(1).words()


@pytest.mark.parametrize("number", [0, 2, -1])
def test_a_page_out_of_range_gives_the_count(example_pdf, number):
    with pytest.raises(InputError, match="has 1 page"):
        chemextract.parse(example_pdf, [number])


@pytest.mark.parametrize("side", [9500, 15000])
def test_an_oversized_image_is_refused_before_it_is_decoded(saved, side):
    with pytest.raises(InputError, match="too large"):
        chemextract.recognize(saved(Image.new("1", (side, side))))


def test_the_content_decides_the_kind_and_not_the_name(example_pdf, tmp_path):
    (tmp_path / "paper.png").write_bytes(example_pdf.read_bytes())
    assert open_document(tmp_path / "paper.png").page(1).width == 595
