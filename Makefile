# Each target sets up what it needs in .venv. Only Python 3.11 or later has to be installed.
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable

.PHONY: demo test lint

demo: $(VENV)/has-beatforge
	$(BIN)/beatforge build

test: $(VENV)/has-dev-tools
	$(BIN)/pytest --numprocesses 2

lint: $(VENV)/has-dev-tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

$(VENV)/has-beatforge: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) .
	$(BIN)/python -m compileall -q beatforge trainer codegen host_sim
	touch $@

$(VENV)/has-dev-tools: $(VENV)/has-beatforge
	$(INSTALL) '.[dev]'
	touch $@
