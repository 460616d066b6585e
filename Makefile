# `make demo` and `make test` set up all that they need in .venv.
PYTHON ?= python3
NEWEST_PYTHON ?= python3.14
BIN := .venv/bin

.PHONY: bench compatible core-on-lowest core-on-newest demo mypy pytest reference test

demo: .venv/installed
	@$(BIN)/prov-memory demo

test: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo
	@$(MAKE) --no-print-directory -j2 mypy pytest

mypy: .venv/installed-dev
	$(BIN)/mypy

# The tests start many processes, each of which would compile the package again if none might cache it.
pytest: .venv/installed-dev
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n auto --dist worksteal

# The core life cycle on the newest Python, and with each dependency at its lower bound. Use -j2 to run both at once.
compatible: core-on-newest core-on-lowest

core-on-newest: FROM = $(NEWEST_PYTHON)
core-on-lowest: FROM = $(BIN)/python
core-on-lowest: PINS = --constraints .venv/lowest.txt
core-on-lowest: .venv/lowest.txt
core-on-newest core-on-lowest: $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --no-python-downloads --python $(FROM) .venv/$@
	$(BIN)/uv pip install --quiet --python .venv/$@ $(PINS) --editable '.[all]' hypothesis pytest pytest-timeout
	PYTHONDONTWRITEBYTECODE= .venv/$@/bin/pytest -q tests/test_trust.py tests/formats tests/test_reference.py

.venv/lowest.txt: pyproject.toml | $(BIN)/python
	sed -n '/^dependencies/,/^all =/p' $< | grep -oE '[][a-z0-9,-]+>=[0-9.]+' | sed 's/\[.*\]//; s/>=/==/' > $@

$(BIN)/uv: | $(BIN)/python
	$(BIN)/python -m pip install --quiet uv

reference: .venv/installed-dev
	$(BIN)/python scripts/reference.py

# The peers get an environment of their own. LOCOMO is the path of LoCoMo's JSON, and BEAM, if given, the folder of BEAM's chats.
# FACTS, if given, is FactConsolidation's JSON.
bench:
	@test -f "$(LOCOMO)" || { echo "name LoCoMo's file: make bench LOCOMO=locomo10.json"; exit 1; }
	$(PYTHON) -m venv .venv/bench
	.venv/bench/bin/python -m pip install --quiet '.[semantic]' -r benchmarks/requirements.txt
	.venv/bench/bin/python benchmarks/locomo.py "$(LOCOMO)"
	.venv/bench/bin/python benchmarks/locomo.py "$(LOCOMO)" --semantic
	$(if $(BEAM),.venv/bench/bin/python benchmarks/beam.py "$(BEAM)")
	.venv/bench/bin/python benchmarks/later_words.py --locomo "$(LOCOMO)" $(if $(BEAM),--beam "$(BEAM)") $(if $(FACTS),--facts "$(FACTS)")
	.venv/bench/bin/python benchmarks/speed.py "$(LOCOMO)" --folder .venv/bench

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "prov-memory needs Python 3.11 or later; try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@ .venv/installed
