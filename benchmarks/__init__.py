"""The commands behind every figure in the docs. Each takes the data folder as its argument."""
