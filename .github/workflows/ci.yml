name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    name: Debian, every check, nothing skipped
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      image: debian:13
      options: --init # reaps the detached processes that the tests watch for
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates git
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the upgrade tests install the first release from the history
      - uses: mamba-org/setup-micromamba@v2
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE" && bash .ci/run

  tests:
    name: ${{ matrix.os }}, Python ${{ matrix.python }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
        python: ["3.11", "3.15"]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - if: runner.os == 'macOS'
        run: brew install tmux fish
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes tmux busybox zsh fish
      - run: scripts/install-clients ~/.cache/hud-ci/clients
      - run: scripts/test --all
      - run: bash .ci/run wheel
