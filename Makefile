PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/has-docsort
	$(BIN)/docsort demo

test: .venv/has-tools
	$(BIN)/python -m pytest

lint: .venv/has-tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/has-docsort: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/has-tools: .venv/has-docsort
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
