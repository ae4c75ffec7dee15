PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
CATALOGUE := ocr_web/locale/zh_Hans/LC_MESSAGES/django
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt

# Tests start hundreds of processes, and without bytecode each one compiles the product again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint messages

# make run [REPO=path-or-url] [PORT=8000]
run: $(VENV)/.run
	@exec $(BIN)/ocr-web serve $${REPO:+"$$REPO"} $${PORT:+--port "$$PORT"}

test: $(VENV)/.test
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run --settings tests.settings

# Collect the UI's strings into the catalogue, and compile it. Needs gettext.
messages: $(VENV)/.test
	$(BIN)/python manage.py makemessages --settings tests.settings -v0 -l zh_Hans --no-location --no-obsolete --no-wrap -i tests -i benchmarks
	msgfmt --check-format -o $(CATALOGUE).mo $(CATALOGUE).po

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "ocr-web needs Python 3.11 or newer.")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e .
	@touch $@

$(VENV)/.test: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e '.[test]'
	@touch $@

$(VENV)/.lint: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e '.[test,lint,postgres,redis]'
	@touch $@
