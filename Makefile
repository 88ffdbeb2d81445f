PYTHON ?= python3
VENV ?= .venv
IMAGES_VENV ?= .venv-images
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: rates test test-inception lint package-check benchmarks formulas gallery

rates: $(VENV)/.installed
	$(BIN)/momgan rates $(ARGS)

test: $(VENV)/.dev-installed
	$(BIN)/pytest $(ARGS)

# timm needs torchvision, which needs PyPI's own build of torch, so this has its own environment.
test-inception: $(IMAGES_VENV)/.installed
	$(IMAGES_VENV)/bin/pytest --noconftest tests/inception_check.py

lint: $(VENV)/.dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

package-check: $(VENV)/.installed
	PYTHON=$(PYTHON) bash .ci/package-check

benchmarks: $(VENV)/.dev-installed
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/formulas.py
	$(BIN)/python benchmarks/measure.py
	$(BIN)/python benchmarks/accuracy.py
	$(BIN)/python benchmarks/dimensions.py
	$(BIN)/python benchmarks/blocks.py
	$(BIN)/python benchmarks/tables.py
	$(BIN)/python benchmarks/studies.py
	$(BIN)/python benchmarks/transport.py
	$(BIN)/python benchmarks/huber.py
	$(BIN)/python benchmarks/features.py
	$(INSTALL) --no-deps data-depth
	$(BIN)/python benchmarks/halfspace.py

formulas: $(VENV)/.installed
	$(BIN)/python docs/write_formulas.py

gallery: $(VENV)/.installed
	$(BIN)/momgan rates --full --out figures/gallery/rates
	$(BIN)/momgan study figures/gallery/exponents/study.toml --out figures/gallery/exponents
	$(BIN)/momgan huber --out figures/gallery/huber
	$(BIN)/momgan bound theorem-3.1 n=1e5 p=2 b=1 K=200 n_o=10 r=1 M=1 L_D=2 L_G=2 C_p=1 z_norm=1 \
		sigma2=0.25 delta=0.04 --json --plot figures/gallery/bounds >figures/gallery/bounds/values.json

$(VENV)/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) --editable .
	touch $@

$(VENV)/.dev-installed: $(VENV)/.installed
	$(INSTALL) --editable '.[dev]'
	touch $@

$(IMAGES_VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(IMAGES_VENV)
	$(IMAGES_VENV)/bin/python -m pip install --quiet --editable '.[images]' pytest
	touch $@
