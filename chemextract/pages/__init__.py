"""Turns a page into its molecules and text, in reading order."""
