# Tests and packages mir-lsp on each system, and publishes the packages of a tag.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Ubuntu, so that the program runs with an old glibc.
        system: [ubuntu-22.04, ubuntu-22.04-arm, macos-15-intel, macos-15, windows-2025, windows-11-arm]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: dtolnay/rust-toolchain@1.95.0
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: cargo test --locked
      - run: .ci/package packages
        env:
          MIR_LSP_TAG: ${{ github.ref_type == 'tag' && github.ref_name || '' }}
          MIR_LSP_PICTURES: ${{ github.server_url }}/${{ github.repository }}/raw/${{ github.sha }}/editors/vscode
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: packages
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          path: packages
          merge-multiple: true
      - run: |
          .ci/release-notes packages > notes.md
          gh release create "$GITHUB_REF_NAME" --verify-tag --title "$GITHUB_REF_NAME" --notes-file notes.md packages/*
        env:
          GH_TOKEN: ${{ github.token }}
