"""The errors that chemextract raises. Each message names the cause and can be shown to a user as it is."""


class ChemExtractError(Exception):
    """The base of every expected failure."""


class InputError(ChemExtractError):
    """A file, page or box cannot be read."""


class NotationError(ChemExtractError):
    """Text is not valid E-SMILES, CXSMILES, SMILES or MOL."""


class NoStructureError(ChemExtractError):
    """The image is readable but shows no chemical structure."""


class UnfinishedError(ChemExtractError):
    """Time ran out. The work so far is kept, and the same call goes on from there."""
