"""MarkushGrapher-2 (arXiv 2603.28550): OCR, two fused encoders, and a decoder for a formula and its table."""
