"""A picture of a molecule, coloured by the variable that each part stands for."""

from colorsys import hls_to_rgb

from rdkit import Chem
from rdkit.Chem.Draw import rdMolDraw2D

from chemextract.claims.model import Match

GOLDEN_TURN = 0.618  # successive hues this far apart stay distinct however many there are


def assignment_picture(match: Match) -> bytes:
    """A PNG. `match` must have an assignment."""
    mol, colours = Chem.MolFromSmiles(match.matched_smiles), dict[int, tuple[float, float, float]]()
    for number, (name, value) in enumerate(item for item in match.assignment.items() if item[1].atoms):
        colours |= dict.fromkeys(value.atoms, hls_to_rgb(number * GOLDEN_TURN % 1, 0.8, 0.9))
        mol.GetAtomWithIdx(value.atoms[0]).SetProp("atomNote", name)
    canvas = rdMolDraw2D.MolDraw2DCairo(800, 500)
    canvas.drawOptions().useBWAtomPalette()
    canvas.drawOptions().annotationFontScale = 0.9
    rdMolDraw2D.PrepareAndDrawMolecule(
        canvas, mol, highlightAtoms=list(colours), highlightAtomColors=colours, highlightBonds=[]
    )
    canvas.FinishDrawing()
    return bytes(canvas.GetDrawingText())
