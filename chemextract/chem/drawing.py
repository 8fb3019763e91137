"""Pictures of a structure."""

from rdkit.Chem.Draw import rdMolDraw2D

from chemextract.chem.molfile import laid_out
from chemextract.chem.structure import ATTACHMENT, LABEL, Structure

BOND_PX = 36


def draw_png(structure: Structure) -> bytes:
    return bytes(_draw(structure, rdMolDraw2D.MolDraw2DCairo(-1, -1)))


def draw_svg(structure: Structure) -> str:
    return str(_draw(structure, rdMolDraw2D.MolDraw2DSVG(-1, -1)))


def _draw(structure: Structure, canvas: rdMolDraw2D.MolDraw2D) -> bytes:
    mol, rings = laid_out(structure), structure.abstract_rings()
    options = canvas.drawOptions()
    options.useBWAtomPalette()
    options.scalingFactor = BOND_PX / 1.5  # RDKit lays bonds out 1.5 units long
    for index, label in structure.labels().items():
        mol.GetAtomWithIdx(index).ClearProp(LABEL)
        if label:
            options.atomLabels[index] = "*" if label == ATTACHMENT else f"ring {label}" if index in rings else label
    canvas.DrawMolecule(rdMolDraw2D.PrepareMolForDrawing(mol, kekulize=False))
    canvas.FinishDrawing()
    return canvas.GetDrawingText()
