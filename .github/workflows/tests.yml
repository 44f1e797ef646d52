name: tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    container: debian:stable  # Ubuntu's Chromium is a snap
    steps:
      - run: apt-get update -qq && apt-get install -y -qq git python3 python3-venv
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "*" && .ci/run

  others:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      # The window's tests drive an X server, so they run in the job above.
      - run: python sushi.py test --ignore tests/ui
