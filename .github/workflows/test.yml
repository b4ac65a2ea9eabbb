name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    # Debian has the three browsers as plain packages.
    container: rust:bookworm
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with: { node-version: 26 }
      - uses: taiki-e/install-action@v2
        with: { tool: trunk }
      - run: .ci/run

  others:
    strategy:
      fail-fast: false
      matrix:
        # Both come with rustup, Chrome and Firefox.
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - run: rustup update stable --no-self-update
      - uses: taiki-e/install-action@v2
        with: { tool: trunk }
      - run: cargo xtask test
