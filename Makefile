PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PYTEST := $(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=worksteal
BENCHMARKS ?= $(basename $(notdir $(wildcard benchmarks/[a-z]*.py)))

# Quarto and R come from conda-forge if they are not installed.
CONDA ?= $(firstword $(foreach name,micromamba mamba conda,$(shell command -v $(name))))
QUARTO_ENV := $(if $(shell command -v quarto),,$(CURDIR)/.quarto-env)
R_ENV := $(if $(shell command -v Rscript),,$(CURDIR)/.r-env)

.PHONY: demo lab test seeds docs wheel bench export

$(VENV)/.demo: settings.ini setup.py
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet -e '.[demo]'
	touch $@

$(VENV)/.dev: $(VENV)/.demo
	$(BIN)/pip install --quiet -e '.[demo,brain,files,cluster,dev]'
	touch $@

$(VENV)/.lab: $(VENV)/.demo
	$(BIN)/pip install --quiet -e '.[demo,brain,files,cluster,lab]'
	touch $@

$(VENV)/.bench: $(VENV)/.dev benchmarks/requirements.txt
	$(BIN)/pip install --quiet -r benchmarks/requirements.txt
	touch $@

$(CURDIR)/.quarto-env: PACKAGES = 'quarto>=1.6'
$(CURDIR)/.r-env: PACKAGES = r-base r-pscl r-mcmcpack r-mice r-lavaan r-mirt r-lme4 r-survey
$(CURDIR)/.quarto-env $(CURDIR)/.r-env:
	$(if $(CONDA),,$(error Install $(PACKAGES) or, to have it fetched, micromamba or conda))
	$(CONDA) create --quiet --yes --prefix $@ --override-channels --channel conda-forge $(PACKAGES)

demo: $(VENV)/.demo
	$(BIN)/mindmodels demo --force

# The notebooks' shell commands, such as `mindmodels fit`, are found through PATH. Containers run as root.
lab: $(VENV)/.lab
	PATH="$(abspath $(BIN)):$$PATH" jupyter lab --ip=127.0.0.1 --allow-root \
		--LabApp.default_url=/lab/tree/nbs/tour.ipynb

test: $(VENV)/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(PYTEST)

# Every test and notebook under three other seeds; the last on a processor with no vector extensions.
seeds: $(VENV)/.dev
	MINDMODELS_TEST_SEED=1 $(PYTEST); failed=$$?; \
	MINDMODELS_TEST_SEED=2 $(PYTEST) || failed=1; \
	MINDMODELS_TEST_SEED=3 NUMBA_CPU_NAME=generic $(PYTEST) || failed=1; \
	exit $$failed

docs: $(VENV)/.dev $(QUARTO_ENV)
	$(BIN)/python -m tools.site $(if $(QUARTO_ENV),$(CONDA) run --prefix $(QUARTO_ENV)) quarto

wheel: $(VENV)/.dev
	$(BIN)/python -m tools.wheel

# Hours, on a machine that is doing nothing else. For some: make bench BENCHMARKS="accuracy cca"
bench: $(VENV)/.bench $(R_ENV)
	for name in $(BENCHMARKS); do \
		PATH="$$PATH$(if $(R_ENV),:$(R_ENV)/bin)" $(BIN)/python benchmarks/$$name.py || exit; \
	done
	$(BIN)/python -m tools.save

# After editing a notebook.
export: $(VENV)/.dev
	$(BIN)/ruff format
	$(BIN)/python -m tools.clean
	$(BIN)/nbdev-export
