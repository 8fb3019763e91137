PYTHON ?= python3
EXTRAS ?= dev
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/runtime
	$(BIN)/chemextract parse examples/example.pdf

test: .venv/$(EXTRAS)
	$(BIN)/pytest

lint: .venv/$(EXTRAS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/runtime: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/$(EXTRAS): .venv/runtime
	$(BIN)/pip install --quiet --editable '.[$(EXTRAS)]'
	touch $@
