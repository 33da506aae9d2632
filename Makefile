# Every target sets up what it needs. Only Python 3.11 or later and make have to be there.
PYTHON ?= python3
UV_VERSION := 0.14.0
UV := .tools/bin/uv
BIN := .venv/bin
unexport PYTHONDONTWRITEBYTECODE
PYTEST := $(BIN)/pytest -q -n auto --dist worksteal

.PHONY: install demo test test-slow test-library test-browser test-docker lint bench soak

$(UV):
	$(PYTHON) .ci/get-uv $(UV_VERSION) $(UV)

install: $(UV)
	$(UV) sync --frozen --inexact --no-dev --python $(PYTHON)

.PHONY: install-dev
install-dev: $(UV)
	$(UV) sync --frozen --python $(PYTHON)

demo: install
	@PATH="$(CURDIR)/$(BIN):$$PATH" fdeledger demo
	@echo "To use the fdeledger command in this shell: source $(BIN)/activate"

test: install-dev
	$(PYTEST) -m "not (slow or docker or browser or library)"

test-slow: install-dev
	$(PYTEST) -m "slow and not (docker or browser or library)"

test-library: install-dev
	$(BIN)/pytest -q -m library

test-browser: install-dev
	$(BIN)/pytest -q -m browser

test-docker: install-dev
	.ci/docker-engine $(BIN)/pytest -q -n 3 -m docker

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --no-namespace-packages sandboxes/inside/*.py
	$(BIN)/lint-imports

bench: install-dev
	UV=$(CURDIR)/$(UV) $(BIN)/python -m tests.bench

soak: install-dev
	$(BIN)/python -m tests.soak
