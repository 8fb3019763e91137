"""The recipes for MolParser, MarkushGrapher and ChemicalOCR. See docs/engines.md."""
