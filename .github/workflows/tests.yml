name: tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  systems:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.15"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: pip install uv
      - run: uv run pytest -q
      - run: uv run pytest -q tests -m wheel

  everything:
    runs-on: ubuntu-latest
    container:
      image: python:3.11-bookworm
      options: --privileged # bubblewrap makes namespaces of its own.
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v2
      - run: bash .ci/run
