# Each target installs what it needs into $(VENV), so Python 3.11+ and make are enough.
PYTHON ?= python3
VENV ?= .venv
PYTEST_ARGS ?= -n auto --dist worksteal

BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt
PACKAGING := constraints.txt pyproject.toml $(wildcard $(addsuffix /pyproject.toml,core engine plugins/* apps/* adapters/*))
DEMO := --store build/demo/memory.db --profile default --namespace default

.PHONY: help demo test test-slow test-all typescript lint docs dist bench mutate

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "make %-10s %s\n", $$1, $$2}' Makefile

demo: $(VENV)/.has-tagwell ## Import a small sample, then show a search, a timeline and tags
	@rm -rf build/demo && mkdir -p build/demo
	$(BIN)/tagwell import examples/notes.jsonl $(DEMO)
	@echo
	$(BIN)/tagwell search "renewing contract" --limit 3 $(DEMO)
	@echo
	$(BIN)/tagwell timeline --about "March 2027" $(DEMO)
	@echo
	$(BIN)/tagwell tags acme-renewal $(DEMO)

test: $(VENV)/.has-dev ## Run the quick tests: on SQLite, and the main ones on PostgreSQL too
	$(BIN)/python -m pytest -m 'not slow' $(PYTEST_ARGS)

test-slow: $(VENV)/.has-dev ## Run the rest: PostgreSQL, browsers, real clients and earlier releases
	$(BIN)/python -m pytest -m slow $(PYTEST_ARGS)

test-all: $(VENV)/.has-dev ## Run both
	$(BIN)/python -m pytest $(PYTEST_ARGS)

typescript: $(VENV)/.has-dev ## Check and test the TypeScript client; this needs Node.js
	cd clients/typescript && npm install --ignore-scripts --no-audit --no-fund
	cd clients/typescript && PYTHON=$(abspath $(BIN))/python npm run check

lint: $(VENV)/.has-dev ## Check style, types and the direction of imports
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	@# One folder at a time, because these share their modules' names.
	for folder in plugins/*/scripts core/hatch_build.py; do $(BIN)/mypy $$folder || exit 1; done
	$(BIN)/lint-imports --no-logo

docs: $(VENV)/.has-dev ## Generate the command reference
	$(BIN)/python scripts/command_reference.py

dist: $(VENV)/.has-dev ## Build every distribution's sdist and wheel, in dist/
	rm -rf dist
	$(BIN)/uv build --quiet --all-packages

bench: $(VENV)/.has-bench ## Run the benchmarks, given their data in BENCH_ARGS
	$(BIN)/python benchmarks/run.py $(BENCH_ARGS)

mutate: $(VENV)/.has-mutate ## Run mutation tests
	$(BIN)/python scripts/mutate.py $(MUTATE_ARGS)

$(VENV)/.has-pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "Tagwell needs Python 3.11 or later: try make PYTHON=python3.11" >&2; exit 1; }
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(INSTALL) 'pip>=25.1'
	@touch $@

$(VENV)/.has-tagwell: $(VENV)/.has-pip $(PACKAGING)
	$(INSTALL) $$($(BIN)/python scripts/members.py default)
	@touch $@

$(VENV)/.has-dev: $(VENV)/.has-pip $(PACKAGING)
	set -f; $(INSTALL) --group dev $$($(BIN)/python scripts/members.py all)
	@touch $@ $(VENV)/.has-tagwell

$(VENV)/.has-bench $(VENV)/.has-mutate: $(VENV)/.has-%: $(VENV)/.has-dev
	$(INSTALL) --group $*
	@touch $@
