PYTHON ?= python3
BIN := .venv/bin
# Each worker takes a run of neighbouring tests, which share fixtures. An idle one takes another's.
PYTEST := $(BIN)/pytest -q -n auto --dist worksteal

.PHONY: demo site serve test test-all test-browser test-windows lint verify bundled bench picture

demo: .venv/installed
	$(BIN)/grade exercises/judge_trust solutions/judge_trust/mistakes/tie_counts_as_match.py || test $$? = 1
	$(BIN)/grade exercises/judge_trust solutions/judge_trust/reference.py

site: .venv/installed
	$(BIN)/grade site build/site --self-study
	$(BIN)/python -m http.server --bind 127.0.0.1 --directory build/site

serve: .venv/installed
	mkdir -p build/sample-course
	cp -Rp exercises hidden_tests solutions docs/teach/serving/serve.yaml build/sample-course
	cd build/sample-course && ../../$(BIN)/grade serve --roster ../../docs/teach/serving/roster.csv --out term

test: .venv/dev-installed
	$(PYTEST) -m "not slow" --ignore tests/browser

test-all: .venv/dev-installed
	$(PYTEST)

test-browser: .venv/dev-installed
	$(PYTEST) tests/browser

test-windows:
	.ci/wine -X utf8 -m pytest -q @tests/platforms/core.txt

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

verify: .venv/installed
	$(BIN)/grade verify

bundled: .venv/dev-installed
	$(BIN)/python packaging/hatch_build.py

bench: .venv/dev-installed
	for name in single crossing verify authoring watch suites programs libraries notebook classroom \
			class_pages review rush wasm steadiness site commands; do \
		$(BIN)/python -m benchmarks.$$name || exit; done

picture: .venv/dev-installed
	$(BIN)/python docs/picture.py
	$(BIN)/grade site build/site --self-study
	$(BIN)/python -m docs.site_picture build/site

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	$(BIN)/python -m compileall -q grader
	touch $@

.venv/dev-installed: .venv/installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
