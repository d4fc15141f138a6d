PYTHON ?= python3
# The release that the figures in docs/ were measured with. `make test TORCH=torch` takes the newest.
TORCH ?= torch==2.13.0
# The tests of the `paper` spotter take timm from a folder of its own; tests/real_timm.py says why.
TIMM ?= timm $(if $(filter torch==2.13.0,$(TORCH)),torchvision==0.28.0,torchvision)
BIN := .venv/bin

.PHONY: demo test lint docs benchmark

demo: .venv/.installed
	$(BIN)/textsr demo

test: .venv/.installed-dev
	$(BIN)/pytest -n 2 --dist worksteal

lint: docs
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.installed-dev
	$(BIN)/mkdocs build --strict

benchmark: .venv/.installed-dev
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/video.py
	$(BIN)/python benchmarks/scaling.py
	$(BIN)/python benchmarks/shares.py
	$(BIN)/python benchmarks/training.py

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet '$(TORCH)' --editable .
	touch $@

.venv/.installed-dev: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet '$(TORCH)' --editable '.[dev]'
	$(BIN)/pip install --quiet --no-deps --upgrade --target .venv/paper $(TIMM)
	touch $@
