"""Finds drawings in pixels and reads them."""
