"""An index of many documents, and searches over it."""
