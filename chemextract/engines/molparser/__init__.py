"""MolParser (arXiv 2411.11098): an image encoder, a compressor and a BART decoder that writes E-SMILES."""
