PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
# Each worker has one core, so a pool of BLAS threads would only spin.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --dist worksteal --durations 15
GAMES := connect_four leduc
EXAMPLES := $(addprefix -e examples/,$(GAMES))

.PHONY: demo test test-all test-checked lint docs benchmark

demo: $(VENV)/.installed
	$(BIN)/meeple balance bombay

test: $(VENV)/.installed-test
	$(PYTEST) -m "not extras and not checked"

# Also the slow tests, and those of the optional extras. They need Chromium on the PATH, and install PyTorch.
test-all: $(VENV)/.installed-all
	$(PYTEST) $(ONLY)

# The games, the environments and the searches again, compiled with checks on every index and every narrowing store.
test-checked: $(VENV)/.installed-test
	NUMBA_BOUNDSCHECK=1 $(PYTEST) -m "not extras" \
		$(addprefix tests/,bombay florence formaggio test_every_game.py test_gifts.py) \
		$(addprefix tests/,core/test_states.py core/envs/test_vector.py agents/kit)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy examples/*.py $(foreach game,$(GAMES),examples/$(game)/$(game))
	$(BIN)/lint-imports

docs: $(VENV)/.installed-docs
	$(BIN)/sphinx-build --quiet --fresh-env --fail-on-warning docs build/docs

benchmark: $(VENV)/.installed-peers
	$(BIN)/python -m benchmarks

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("This needs Python 3.11 or newer. Name one with: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	@echo "Installing meeple-sim into $(VENV)"
	$(INSTALL) -e .
	@touch $@

$(VENV)/.installed-%: pyproject.toml Makefile | $(BIN)/python
	$(INSTALL) -e '.[$*]' $(EXAMPLES)
	@touch $@

$(VENV)/.installed-all: pyproject.toml Makefile constraints.txt | $(BIN)/python
	$(INSTALL) -e '.[dev,cluster,train,tune]' $(EXAMPLES) "$$(grep '^torch==' constraints.txt)"
	@touch $@
