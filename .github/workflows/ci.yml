name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - name: Let git make links
        run: git config --global core.symlinks true
      - uses: actions/checkout@v4
      - run: rustup default stable
      - uses: Swatinem/rust-cache@v2
      - if: runner.os == 'Linux'
        run: sudo apt-get install -qq strace
      - run: cargo test --locked --no-fail-fast

  check:
    strategy:
      fail-fast: false
      matrix:
        steps:
          - fmt clippy doc codegen tidy api js python shell fuzz workflows msrv cross
          - test features new-harness package dist explorer
          - live
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          # `cargo install --git` cannot fetch from a shallow clone.
          fetch-depth: 0
      # The `api` step reads the JSON of this version's rustdoc. The job above has the newest Rust.
      - run: rustup default 1.95.0 && rustup component add clippy rustfmt
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v2
      - name: Allow the live suite its namespaces
        if: matrix.steps == 'live'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run ${{ matrix.steps }}
