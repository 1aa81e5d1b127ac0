PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile
UV := $(BIN)/uv pip install --quiet --python $(BIN)/python
TORCH := torch==2.13.0
SPACY_MODEL := en_core_web_sm
# spaCy's own download needs GitHub, which some networks close. conda-forge has the same package.
FROM_CONDA_FORGE := { command -v micromamba >/dev/null && micromamba create --yes --quiet --no-deps \
    --override-channels --channel conda-forge --prefix $(CURDIR)/.venv/conda spacy-model-$(SPACY_MODEL)=3.8 && \
    cp -r .venv/conda/$(SPACY_MODEL)* .venv/lib/python*/site-packages; }
PRODUCT := .venv/.product
TOOLS := .venv/.tools

.PHONY: demo test lint setup

demo: $(PRODUCT)
	$(BIN)/bondner run examples/kitchen.txt --types "dish, ingredient, city" -o out/demo \
	    --encoder distilroberta-base --force
	$(BIN)/python examples/tag.py out/demo/model

test: $(TOOLS)
	$(BIN)/python -m pytest -q --numprocesses 2

lint: $(TOOLS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: $(PRODUCT)

# torch's default Linux build brings gigabytes of CUDA. With no GPU we take the CPU build: from
# pip's own sources if they have it, else through uv, which knows where its makers publish it.
$(PRODUCT): pyproject.toml
	$(PYTHON) -m venv .venv
	$(PIP) uv
	if [ "$$(uname)" = Linux ] && ! nvidia-smi >/dev/null 2>&1; then \
	    $(PIP) --no-deps '$(TORCH)+cpu' 2>/dev/null || $(UV) --torch-backend cpu '$(TORCH)' || \
	    $(PIP) '$(TORCH)'; \
	fi
	$(UV) --editable .
	$(BIN)/python -c 'import $(SPACY_MODEL)' 2>/dev/null || $(FROM_CONDA_FORGE) || \
	    $(BIN)/python -m spacy download $(SPACY_MODEL)
	touch $@

$(TOOLS): $(PRODUCT)
	$(UV) --editable '.[dev]'
	$(UV) --no-deps gliner  # Its own cap would keep the tests off the newest transformers.
	touch $@
