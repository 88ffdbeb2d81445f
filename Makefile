PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: rates test lint package-check benchmarks gallery

rates: $(VENV)/.installed
	$(BIN)/momgan rates $(ARGS)

test: $(VENV)/.dev-installed
	$(BIN)/pytest $(ARGS)

lint: $(VENV)/.dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

package-check: $(VENV)/.installed
	PYTHON=$(PYTHON) bash .ci/package-check

benchmarks: $(VENV)/.installed
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/measure.py
	$(BIN)/python benchmarks/accuracy.py

gallery: $(VENV)/.installed
	$(BIN)/momgan rates --full --out figures/gallery/rates

$(VENV)/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) --editable .
	touch $@

$(VENV)/.dev-installed: $(VENV)/.installed
	$(INSTALL) --editable '.[dev]'
	touch $@
