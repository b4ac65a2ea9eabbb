name: Pages

on:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: pages

env:
  # One compiler for both jobs, so that the times belong to the code that the page lists.
  RUSTUP_TOOLCHAIN: stable

jobs:
  record:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, name: x64 }
          - { os: ubuntu-24.04-arm, name: arm64 }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - run: rustup update stable --no-self-update
      - run: cargo run --release --locked --package lanebench -- run --output ${{ matrix.name }}.json
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.name }}
          path: ${{ matrix.name }}.json

  publish:
    needs: record
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          path: www/recorded
          merge-multiple: true
      - run: rustup update stable --no-self-update
      - uses: taiki-e/install-action@v2
        with: { tool: trunk }
      - run: trunk build
      - uses: actions/upload-pages-artifact@v5
        with:
          path: dist
      - id: deployment
        uses: actions/deploy-pages@v5
