"""Drawings with known answers, made by `python -m training.engines.known_drawings`."""
