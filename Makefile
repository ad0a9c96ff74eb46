# Needs Python 3.11 or later, git and make. Without uv on the PATH, a private one is installed in .uv/.
PYTHON ?= python3
UV ?= $(if $(shell command -v uv),uv,.uv/bin/uv)
BOOTSTRAP := $(filter .uv/bin/uv,$(UV))
RUN := $(UV) run --no-sync
# On Linux, XGBoost brings 450 MB for GPUs. The swap for its small build is made here and not in [tool.uv], which
# `uv pip install .` would obey too.
NO_GPU := $(if $(filter Linux,$(shell uname)),--group cpu --no-install-package xgboost --no-install-package nvidia-nccl-cu12)

.PHONY: run test pytest lint install

run: install .git
	$(RUN) dvc repro

test: lint pytest

pytest: install
	$(RUN) pytest -n 2 --dist loadfile --no-loadscope-reorder

lint: install
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports

# uv compiles only the libraries. Where Python may not write bytecode, each stage would compile Evenhand anew.
install: $(BOOTSTRAP)
	$(UV) sync --frozen --inexact $(NO_GPU)
	$(RUN) python -m compileall -q src

# Debian's Python has neither pip nor ensurepip until python3-pip or python3-venv is installed; either will do.
.uv/bin/uv:
	$(PYTHON) -m pip install --quiet --target .uv uv || { $(PYTHON) -m venv .uv && .uv/bin/python -m pip install --quiet uv; }

# DVC needs a Git repository, and a downloaded archive is not one.
.git:
	git init --quiet
