"""Draws example.pdf with the project's renderer, and its parsed picture: `python -m examples.make_example`."""

from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import pymupdf
from rdkit import Chem

import chemextract
from training.render.bond_lines import draw_arrowhead
from training.render.molecule import Depiction
from training.render.skeleton import lay_out
from training.render.sketch import Sketch
from training.render.style import Style

BOND_PT = 16
# Compound number, structure, and its centre on the page.
COMPOUNDS = (
    ("1", "OC(=O)c1ccccc1O", (130, 205)),
    ("2", "CC(=O)Oc1ccccc1C(=O)O", (420, 205)),
    ("3", "Cn1cnc2c1c(=O)n(C)c(=O)n2C", (110, 390)),
    ("4", "*c1ccc2cc(ccc2c1)[C@H](C)C(=O)O |$OMe$|", (275, 390)),
    ("5", "*C(=O)Nc1ccc(*)cc1 |$R1;;;;;;;;R2$|", (460, 390)),
)
PARAGRAPHS = (
    (
        95,
        "Acetic anhydride turns salicylic acid (1) into aspirin (2). A drop of phosphoric acid is enough to "
        "catalyse the "
        "reaction, and the product crystallises when cold water is added to the warm mixture.",
    ),
    (
        280,
        "Aspirin is often sold together with caffeine (3). Naproxen (4) is a later analgesic with one stereocentre. "
        "Formula 5 stands for a family of anilides; paracetamol is the member in which R1 is methyl and R2 is hydroxy.",
    ),
)


def write_example(path: Path) -> None:
    document = pymupdf.open()
    page = document.new_page(width=595, height=480)
    page.insert_text((60, 70), "Some familiar analgesics", fontname="hebo", fontsize=16)
    for top, text in PARAGRAPHS:
        page.insert_textbox((60, top, 535, top + 60), text, fontname="tiro", fontsize=11)
    sketch = Sketch()
    for number, smiles, (x, y) in COMPOUNDS:
        drawing = Depiction(lay_out(Chem.MolFromSmiles(smiles)), replace(Style(), font_size=0.6), Random(1)).sketch
        bounds = drawing.bounds() * BOND_PT
        sketch.add(drawing, BOND_PT, (x, y) - (bounds[:2] + bounds[2:]) / 2)
        page.insert_text((x - 3, y + (bounds[3] - bounds[1]) / 2 + 17), number, fontname="hebo", fontsize=10)
    sketch.stroke([(215, 205), (320, 205)], 0.7)
    draw_arrowhead(sketch, np.array([325.0, 205.0]), np.array([1.0, 0.0]), 9, 0.7, Random(1))
    page.insert_text((232, 198), "acetic anhydride", fontname="helv", fontsize=9)
    sketch.to_pdf(page)
    document.subset_fonts()
    document.save(path, garbage=4, deflate=True, no_new_id=True)


if __name__ == "__main__":
    example = Path(__file__).with_name("example.pdf")
    write_example(example)
    picture = example.parents[1] / "docs" / "parsed-page.png"
    picture.write_bytes(chemextract.view(example, chemextract.parse(example).pages[0]))
