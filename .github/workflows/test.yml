name: test

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 5 * * 1" # a new release of a library can break grade with no push

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        python: ["3.10", "3.14"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/setup-node@v4 # `grade site` fetches Pyodide with npm
        with:
          node-version: 22
      - run: make .venv/dev-installed
      - run: .venv/bin/playwright install --with-deps chromium
      - name: Name WebAssembly's image, which fits only the machine that built it
        id: image
        run: |
          contents=$(.venv/bin/python -c 'from grader.sandbox.launchers.wasm.image import image_key; print(image_key())')
          processor=$(grep -m1 '^flags' /proc/cpuinfo | sha256sum | cut -c1-16)
          echo "key=wasm-$(hostname)-$processor-$contents" >>"$GITHUB_OUTPUT"
      - uses: actions/cache@v4
        with:
          path: .pytest_cache/wasm
          key: ${{ steps.image.outputs.key }}
      - run: make lint
        if: matrix.python == '3.14'
      - run: make verify
      - run: make test-all
      - run: .venv/bin/python packaging/hatch_build.py --check

  versions:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        include:
          - { libraries: lowest, python: "3.10" }
          - { libraries: newest, python: "3.15" }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: .ci/versions ${{ matrix.libraries }} ${{ matrix.python }}

  laptops:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        system: [macos-latest, windows-latest]
        python: ["3.10", "3.14"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install --editable ".[wasm]"
      - run: python -X utf8 -m pytest -q "@tests/platforms/core.txt"
