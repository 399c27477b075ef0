PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin

.PHONY: demo test lint benchmark reference

demo: $(VENV)/.core
	$(BIN)/textbasket rules corpora/shop.csv --top 10 --format table
	$(BIN)/textbasket tfidf corpora/news.jsonl --per-doc 3 --top 12 --format table
	$(BIN)/textbasket report corpora/shop.csv
	$(BIN)/textbasket report corpora/news.jsonl

test: $(VENV)/.test
	$(BIN)/pytest -n auto

lint: $(VENV)/.test $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy plugins/*/textbasket_*

benchmark: $(VENV)/.peers
	$(BIN)/python -m benchmarks

reference: $(VENV)/.core
	$(BIN)/python docs/make_reference.py

$(VENV)/.core: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

# One marker file for each extra, so that it is installed once.
$(VENV)/.%: $(VENV)/.core
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
