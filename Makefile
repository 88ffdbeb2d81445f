PYTHON ?= python3
VENV ?= .venv
NEWEST_PYTHON ?= python3.15
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
PYTEST = pytest --numprocesses 2 --dist loadfile $(ARGS)

.PHONY: rates test test-inception test-versions test-lowest test-newest
.PHONY: lint package-check benchmarks measurements docs gallery

rates: $(VENV)/.installed
	$(BIN)/momgan rates $(ARGS)

test: $(VENV)/.dev-installed
	$(BIN)/$(PYTEST)

# This downloads the Inception weights.
test-inception: $(VENV)/.dev-installed
	$(BIN)/pytest --noconftest tests/inception_check.py

test-versions: test-lowest test-newest

# Each library at the lowest version that pyproject.toml allows.
test-lowest:
	$(PYTHON) -m venv --clear .venv-lowest
	grep -Eo '"[A-Za-z0-9-]+>=[0-9.]+"' pyproject.toml | grep -v hatchling | tr -d '"' | sed 's/>=/==/' \
		>.venv-lowest/lowest.txt
	.venv-lowest/bin/python -m pip install --quiet --constraint .venv-lowest/lowest.txt -e '.[test]'
	.venv-lowest/bin/$(PYTEST)

# The newest Python, with the newest libraries. POT is compiled if it has no build for it.
test-newest:
	$(NEWEST_PYTHON) -m venv --clear .venv-newest
	.venv-newest/bin/python -m pip install --quiet --editable '.[test]'
	.venv-newest/bin/$(PYTEST)

lint: $(VENV)/.dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python .ci/check_docstrings.py

package-check: $(VENV)/.installed
	PYTHON=$(PYTHON) bash .ci/package-check

benchmarks: $(VENV)/.peers-installed
	$(BIN)/python benchmarks/everything.py $(ARGS)

measurements: $(VENV)/.peers-installed
	for script in speed formulas measure accuracy dimensions outliers blocks plugins clipping tables studies \
		transport huber huber_limits halfspace; do $(BIN)/python benchmarks/$$script.py || exit; done

docs: $(VENV)/.installed
	$(BIN)/python docs/write_formulas.py
	$(BIN)/python docs/write_stub.py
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
