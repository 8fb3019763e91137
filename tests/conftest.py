from pathlib import Path
from random import Random

import pymupdf
import pytest
from PIL import Image
from rdkit import Chem

from training.render.drawings import rasterise
from training.render.molecule import Depiction
from training.render.skeleton import lay_out
from training.render.style import Style


@pytest.fixture(scope="session")
def example_pdf():
    return Path(__file__).parents[1] / "examples" / "example.pdf"


@pytest.fixture(scope="session")
def example_page_image(example_pdf):
    pixmap = pymupdf.open(example_pdf)[0].get_pixmap(dpi=200)
    return Image.frombytes("RGB", (pixmap.width, pixmap.height), pixmap.samples)


@pytest.fixture(scope="session")
def drawing():
    """Draws SMILES, or a skeleton, black on white with the project's renderer."""

    def draw(source, bond_px=45, style=None, seed=0):
        skeleton = lay_out(Chem.MolFromSmiles(source)) if isinstance(source, str) else source
        ink, _ = rasterise(Depiction(skeleton, style or Style(), Random(seed)), 90)
        image = Image.fromarray(255 - ink)
        return image.resize([round(side * bond_px / 90) for side in image.size], Image.Resampling.LANCZOS)

    return draw


@pytest.fixture
def saved(tmp_path):
    def save(image, name="drawing.png", **options):
        image.save(tmp_path / name, **options)
        return tmp_path / name

    return save


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CHEMEXTRACT_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def example_claims(example_pdf):
    return example_pdf.with_name("claims.txt")
