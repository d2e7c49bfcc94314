name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  check:
    name: ${{ matrix.script }}
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        script: [.ci/run, scripts/check-release]
    steps:
    - uses: actions/checkout@v4
      with: {fetch-depth: 0, persist-credentials: false}
    - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
    - uses: Swatinem/rust-cache@v2
      with:
        key: ${{ matrix.script }}
    # The scripts get Kubernetes and the linters from conda-forge.
    - uses: mamba-org/setup-micromamba@v2
      with: {init-shell: none, micromamba-binary-path: /usr/local/bin/micromamba}
    - run: ${{ matrix.script }}

  # The tests need Linux's API server, so elsewhere the plugin is only built and tried on files.
  portable:
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, windows-2025]
    defaults:
      run: {shell: bash, working-directory: kubectl-statusagg}
    steps:
    - uses: actions/checkout@v4
      with: {persist-credentials: false}
    - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
    - uses: Swatinem/rust-cache@v2
    - run: cargo run --locked -- aggregate --local -f examples/fleet/hub.yaml --member-file examples/fleet/members
