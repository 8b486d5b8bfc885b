PYTHON ?= python3

# `make lint SETUP=` and `make test SETUP=` use .venv as it stands.
SETUP ?= .venv/.installed

# Tests also wait on pages and timeouts, so two workers leave two cores idle for part of the time.
WORKERS ?= 4

# The tests start the command many times, and it should not compile itself each time.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: setup browser demo quick test lowest traces lint docs bench first-tries stream

setup: browser

demo: browser
	.venv/bin/wellworn demo

quick: $(SETUP)
	.venv/bin/python -m pytest -n 2 -m "not browser"

test: browser
	@.ci/get-test-programs
	.venv/bin/python -m pytest -n $(WORKERS) --dist worksteal

lowest:
	PYTHON=$(PYTHON) .ci/lowest

# From an empty folder, so that no trace outlives its test.
traces: browser
	rm -rf tests/traces
	.venv/bin/python -m pytest --record-traces

# ARGS=pocketbase measures one site, and ARGS=--all every part.
bench: browser
	.venv/bin/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[bench]'
	.venv/bin/python -m benchmarks.speed $(ARGS)

# ARGS='--batch 2' runs one batch.
first-tries: browser
	.venv/bin/python -m benchmarks.first_tries $(ARGS)

# ARGS='--app gitea' runs one application.
stream: browser
	.venv/bin/python -m benchmarks.stream $(ARGS)

docs: $(SETUP)
	.venv/bin/python docs/make_reference.py

# import-linter has no __main__, hence the -c.
lint: $(SETUP)
	.venv/bin/python -m ruff check .
	.venv/bin/python -m ruff format --check .
	.venv/bin/python -m mypy
	PYTHONPATH=.imports .venv/bin/python -c "from importlinter.cli import lint_imports_command as main; main()" --no-cache --no-logo

browser: $(SETUP)
	@.ci/get-browser

.venv/.installed: pyproject.toml constraints.txt | .venv/bin/python
	.venv/bin/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[dev]'
	@touch $@

.venv/bin/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "error: wellworn needs Python 3.11 or later. Name one, as in: make PYTHON=python3.12" >&2; exit 1; }
	@$(PYTHON) -m venv .venv || \
		{ rm -rf .venv; echo "error: cannot create .venv. On Debian or Ubuntu: apt-get install python3-venv" >&2; exit 1; }
