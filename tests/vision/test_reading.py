"""Drawings from the project's renderer and from RDKit's, read with the bundled weights."""

from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageChops, ImageDraw, ImageFont, ImageOps
from rdkit import Chem
from rdkit.Chem.Draw import rdMolDraw2D

import chemextract
from chemextract import NoStructureError
from chemextract.vision.vocabulary import Line
from training.render.skeleton import lay_out
from training.render.style import Style

NAPROXEN = "COc1ccc2cc([C@H](C)C(=O)O)ccc2c1"
MOLECULES = [
    NAPROXEN,
    "Cn1c(=O)c2c(ncn2C)n(C)c1=O",
    "N#Cc1ccc(Br)c([N+](=O)[O-])c1",
    "C[C@@H](N)Cc1ccc(I)cc1",
    "C/C=C\\CC/C=C/C(=O)NS(C)(=O)=O",
    "C[C@]12CCC(=O)C=C1CC[C@@H]2O",
    "OC[C@H]1O[C@@H](O)[C@H](O)[C@@H](O)[C@@H]1O",
    "O=C1CCCCCCCCCCCO1",
    "CC(C)(C)[Si](C)(C)Oc1ccc(B(O)O)cc1",
]


@pytest.mark.parametrize("smiles", MOLECULES)
def test_a_molecule_is_read_with_its_stereochemistry(drawing, saved, smiles):
    result = chemextract.recognize(saved(drawing(smiles)))
    assert result.smiles == result.cxsmiles == Chem.CanonSmiles(smiles)


@pytest.mark.parametrize("smiles", MOLECULES[:5])
def test_a_coloured_drawing_from_another_program_is_read(saved, smiles):
    canvas = rdMolDraw2D.MolDraw2DCairo(500, 350)
    rdMolDraw2D.PrepareAndDrawMolecule(canvas, Chem.MolFromSmiles(smiles))
    canvas.FinishDrawing()
    assert chemextract.recognize(saved(Image.open(BytesIO(canvas.GetDrawingText())))).smiles == Chem.CanonSmiles(smiles)


@pytest.mark.parametrize("bond_px", [22, 45, 90, 180])
def test_the_size_does_not_change_the_answer(drawing, saved, bond_px):
    assert chemextract.recognize(saved(drawing(NAPROXEN, bond_px))).smiles == Chem.CanonSmiles(NAPROXEN)


def transparent(image, colour):
    result = Image.new("RGBA", image.size, colour)
    result.putalpha(ImageOps.invert(image))
    return result


def highlighted(image):
    backdrop = Image.new("RGB", image.size, "white")
    ImageDraw.Draw(backdrop).ellipse((image.width * 0.3, 0, image.width * 0.7, image.height), fill=(255, 210, 150))
    return ImageChops.multiply(backdrop, image.convert("RGB"))


SAVED_AS = {
    "alpha.png": lambda image: transparent(image, "black"),
    "white-on-nothing.png": lambda image: transparent(image, "white"),
    "palette.png": lambda image: image.convert("RGB").quantize(16),
    "16-bit.png": lambda image: Image.fromarray(np.asarray(image).astype(np.uint16) * 257),
    "cmyk.jpg": lambda image: image.convert("CMYK"),
    "1-bit.tif": lambda image: image.convert("1", dither=Image.Dither.NONE),
    "inverted.png": ImageOps.invert,
    "tinted.webp": lambda image: ImageOps.colorize(image, "navy", "wheat"),
    "highlighted.png": highlighted,
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_the_colour_model_does_not_change_the_answer(drawing, saved, name):
    assert chemextract.recognize(saved(SAVED_AS[name](drawing(NAPROXEN)), name)).smiles == Chem.CanonSmiles(NAPROXEN)


def test_exif_rotation_is_applied(drawing, saved):
    exif = Image.Exif()
    exif[0x0112] = 6
    path = saved(drawing(NAPROXEN).rotate(90, expand=True), "photo.jpg", exif=exif, quality=95)
    assert chemextract.recognize(path).smiles == Chem.CanonSmiles(NAPROXEN)


def test_150_heavy_atoms_are_read_whole(drawing, saved):
    smiles = "C" + "Oc1ccc(cc1)CC(=O)NCC" * 12
    assert Chem.MolFromSmiles(smiles).GetNumHeavyAtoms() > 150
    assert chemextract.recognize(saved(drawing(smiles, 90))).smiles == Chem.CanonSmiles(smiles)


def test_abbreviations_are_kept_in_esmiles_and_expanded_in_smiles(drawing, saved):
    result = chemextract.recognize(saved(drawing("*N1CCC(*)CC1 |$Boc;;;;;CO2Et$|")))
    assert ":Boc</a>" in result.esmiles
    assert result.smiles == Chem.CanonSmiles("CC(C)(C)OC(=O)N1CCC(C(=O)OCC)CC1")


def test_an_unknown_label_is_kept_and_named_and_lowers_the_confidence(drawing, saved):
    result = chemextract.recognize(saved(drawing("*Oc1ccccc1 |$Glc$|")))
    assert "Glc" in result.cxsmiles
    assert "Glc" in result.warnings[0]
    assert result.smiles is None
    assert result.confidence < 0.9


def beside(image, text):
    canvas = Image.new("L", (image.width + 220, image.height), 255)
    canvas.paste(image)
    ImageDraw.Draw(canvas).text((image.width + 25, image.height / 2), text, 0, ImageFont.load_default(30), anchor="lm")
    return canvas


def test_a_salt_printed_as_text_is_part_of_the_molecule(drawing, saved):
    assert chemextract.recognize(saved(beside(drawing("NCCc1ccccc1"), "HCl"))).smiles == Chem.CanonSmiles(
        "Cl.NCCc1ccccc1"
    )


def test_a_salt_whose_letters_touch_is_not_dropped(drawing, saved):
    assert chemextract.recognize(saved(beside(drawing("NCCc1ccccc1"), "CH"))).smiles == "Cl.NCCc1ccccc1"


def test_a_bond_only_somewhat_bolder_than_the_rest_is_a_wedge(drawing, saved):
    skeleton = lay_out(Chem.MolFromSmiles(NAPROXEN))
    (wedge,) = (bond for bond in skeleton.bonds if bond.line == Line.WEDGE)
    wedge.line = Line.BOLD
    image = drawing(skeleton, 90, Style(line_width=0.03, wedge_width=0.1))
    assert chemextract.recognize(saved(image)).smiles == Chem.CanonSmiles(NAPROXEN)


def test_a_caption_is_not(drawing, saved):
    assert chemextract.recognize(saved(beside(drawing("NCCc1ccccc1"), "Example 12"))).smiles == "NCCc1ccccc1"


def bar_chart():
    image = Image.new("L", (600, 400), 255)
    pen = ImageDraw.Draw(image)
    pen.line([(50, 20), (50, 350), (580, 350)], 0, 2)
    for number, height in enumerate((120, 260, 180, 300, 90)):
        pen.rectangle((80 + 100 * number, 350 - height, 140 + 100 * number, 350), 120, 0)
    return image


def prose():
    image = Image.new("L", (700, 200), 255)
    ImageDraw.Draw(image).text(
        (10, 10), "The mixture was stirred overnight and filtered.\n" * 5, 0, ImageFont.load_default(28)
    )
    return image


@pytest.mark.parametrize(
    "image",
    [Image.new("L", (200, 200), 255), Image.new("L", (1, 1)), bar_chart(), prose(),
     Image.fromarray(np.random.default_rng(0).integers(0, 256, (500, 500), np.uint8))],
    ids=["blank", "one pixel", "bar chart", "prose", "noise"],
)  # fmt: skip
def test_a_picture_that_is_no_molecule_says_so(saved, image):
    with pytest.raises(NoStructureError):
        chemextract.recognize(saved(image))


@pytest.mark.parametrize("angle", [90, 270])
def test_a_drawing_printed_sideways_is_read(drawing, saved, angle):
    smiles = "C[C@@H](N)Cc1ccc(Cl)nc1"
    assert chemextract.recognize(saved(drawing(smiles).rotate(angle, expand=True))).smiles == Chem.CanonSmiles(smiles)


@pytest.mark.parametrize("words", ["maleate", "hydrochloride"])
def test_a_salt_named_in_words_is_not_dropped_silently(drawing, saved, words):
    result = chemextract.recognize(saved(beside(drawing("NCCc1ccccc1"), words)))
    assert any("salt" in warning for warning in result.warnings)
    assert result.confidence < 0.9


def test_an_unsteady_hand_is_read(drawing, saved):
    image = drawing("CC(=O)Nc1ccc(O)cc1", style=Style(tremor=0.03, line_width=0.06), seed=3)
    assert chemextract.recognize(saved(image)).smiles == "CC(=O)Nc1ccc(O)cc1"


def test_a_bond_from_nitrogen_to_boron_needs_no_printed_charges(drawing, saved):
    smiles = "Cc1ccc2n1[B-](F)(F)[N+]1=CC=CC1=C2"
    skeleton = lay_out(Chem.MolFromSmiles(smiles))
    for label in filter(None, skeleton.labels):
        label.charge = ""
    result = chemextract.recognize(saved(drawing(skeleton, 60, Style(font_size=0.5))))
    assert Chem.MolToInchi(Chem.MolFromSmiles(result.smiles)) == Chem.MolToInchi(Chem.MolFromSmiles(smiles))
    assert result.confidence > 0.8
