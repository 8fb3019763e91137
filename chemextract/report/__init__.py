"""Self-contained HTML pages for checking results by eye."""
