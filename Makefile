PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test export

$(VENV)/.demo: settings.ini setup.py
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet -e '.[demo]'
	touch $@

$(VENV)/.dev: $(VENV)/.demo
	$(BIN)/pip install --quiet -e '.[demo,brain,files,cluster,dev]'
	touch $@

demo: $(VENV)/.demo
	$(BIN)/mindmodels demo --force

test: $(VENV)/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=worksteal

# After editing a notebook.
export: $(VENV)/.dev
	$(BIN)/ruff format
	$(BIN)/nbdev-export
