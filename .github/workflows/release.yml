name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: stable

jobs:
  build:
    strategy:
      matrix:
        include:
          # A binary needs the glibc that it was linked with, and Debian's is older than the runners'.
          - { os: ubuntu-24.04, container: "rust:bookworm", site: true }
          - { os: ubuntu-24.04-arm, container: "rust:bookworm" }
          - { os: macos-latest }
          - { os: windows-latest }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    steps:
      - uses: actions/checkout@v7
      - run: rustup update stable --no-self-update
      - uses: taiki-e/install-action@v2
        with: { tool: trunk }
      - run: cargo xtask dist
      - run: target/release/lanebench check
      - uses: actions/upload-artifact@v7
        with:
          name: binary-${{ matrix.os }}
          path: |
            target/archives/*.tar.gz
            !target/archives/*-site.tar.gz
      - uses: actions/upload-artifact@v7
        if: matrix.site
        with:
          name: site
          path: target/archives/*-site.tar.gz

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes ./*.tar.gz
        env:
          GH_TOKEN: ${{ github.token }}
