from random import Random

import numpy as np
import pymupdf
import pytest
from rdkit import Chem

from training.render.bond_lines import draw_arrowhead, resampled, unit_and_normal
from training.render.molecule import Depiction
from training.render.skeleton import lay_out
from training.render.sketch import Sketch
from training.render.style import Style


class Paper:
    """Draws schemes on A4 pages, in points."""

    def __init__(self, folder):
        self.folder, self.document = folder, pymupdf.open()
        self.page, self.sketch = self.document.new_page(), Sketch()

    def next_page(self):
        self.sketch.to_pdf(self.page)
        self.page, self.sketch = self.document.new_page(), Sketch()

    def text(self, x, y, *lines, bold=False, left=False):
        font = "hebo" if bold else "helv"
        for row, line in enumerate(lines):
            shift = 0 if left else pymupdf.get_text_length(line, font, 9) / 2
            self.page.insert_text((x - shift, y + 11 * row), line, fontname=font, fontsize=9)

    def molecule(self, x, y, smiles, *caption):
        drawing = Depiction(lay_out(Chem.MolFromSmiles(smiles)), Style(font_size=0.62), Random(1)).sketch
        bounds = drawing.bounds() * 14.4
        self.sketch.add(drawing, 14.4, (x, y) - (bounds[:2] + bounds[2:]) / 2)
        self.text(x, y + (bounds[3] - bounds[1]) / 2 + 15, *caption)

    def line(self, *points):
        self.sketch.stroke(points, 0.7)

    def arrow(self, *points):
        path = resampled(np.array(points, float), 1)
        self.line(*path[:-3])
        draw_arrowhead(self.sketch, path[-1], unit_and_normal(path[-3], path[-1])[0], 8, 0.7, Random(1))

    def pdf(self):
        self.sketch.to_pdf(self.page)
        self.sketch = Sketch()
        self.document.save(self.folder / "paper.pdf")
        return self.folder / "paper.pdf"

    def png(self):
        pymupdf.open(self.pdf())[0].get_pixmap(dpi=220).save(self.folder / "paper.png")
        return self.folder / "paper.png"


@pytest.fixture
def paper(tmp_path):
    return Paper(tmp_path)
