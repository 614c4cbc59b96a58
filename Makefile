PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test benchmark install test-triton

run: install  ## generate positions, train a network and measure it
	$(BIN)/python train.py model=azul_128x32

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy src
	$(BIN)/lint-imports --no-cache
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

benchmark: install
	$(BIN)/python benchmarks/run.py

# The kernels' tests on any Triton, with every configuration that the tuner may try.
TRITON ?= 3.8.0
KERNEL_TESTS := tests/engines/inference tests/engines/backgammon/device
test-triton: install
	$(BIN)/python -m pip install --quiet --no-deps --target build/triton-$(TRITON) triton==$(TRITON)
	PLYGROUND_EVERY_KERNEL=1 PYTHONPATH=build/triton-$(TRITON) \
		$(BIN)/pytest -q $(KERNEL_TESTS) -k 'triton or device'

include benchmarks/gpu.mk

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(None if (3, 11) <= sys.version_info < (3, 14) else "Plyground needs Python 3.11 to 3.13: make PYTHON=python3.12 ...")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[gnubg,sage,xg,onnx,cluster,dev]'
	touch $@
