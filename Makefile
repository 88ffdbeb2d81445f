PYTHON ?= python3
VENV ?= .venv
IMAGES_VENV ?= .venv-images
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: rates test test-inception lint package-check benchmarks measurements docs gallery

rates: $(VENV)/.installed
	$(BIN)/momgan rates $(ARGS)

test: $(VENV)/.dev-installed
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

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

benchmarks: $(VENV)/.peers-installed
	$(BIN)/python benchmarks/everything.py $(ARGS)

measurements: $(VENV)/.peers-installed
	for script in speed formulas measure accuracy dimensions outliers blocks clipping tables studies \
		transport huber huber_limits halfspace; do $(BIN)/python benchmarks/$$script.py || exit; done

docs: $(VENV)/.installed
	$(BIN)/python docs/write_formulas.py
	$(BIN)/python docs/write_api.py

gallery: $(VENV)/.installed
	$(BIN)/momgan reproduce --skip images --out figures/gallery $(ARGS)

$(VENV)/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) --editable .
	touch $@

$(VENV)/.dev-installed: $(VENV)/.installed
	$(INSTALL) --editable '.[dev]'
	touch $@

# data-depth asks for a torchvision that would replace torch.
$(VENV)/.peers-installed: $(VENV)/.dev-installed
	$(INSTALL) --no-deps data-depth
	touch $@

$(IMAGES_VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(IMAGES_VENV)
	$(IMAGES_VENV)/bin/python -m pip install --quiet --editable '.[images]' pytest
	touch $@
