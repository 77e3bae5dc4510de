name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  REPOSITORY: ${{ github.server_url }}/${{ github.repository }}

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-latest, target: x86_64-unknown-linux-musl, common: true }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - name: Let git make links
        run: git config --global core.symlinks true
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Build
        run: |
          rustup default stable
          rustup target add "$TARGET"
          pip install maturin==1.12.6 uv==0.12.21
          cargo xtask dist --target "$TARGET" --repository "$REPOSITORY"
      - name: Check that it is the tag's version
        run: test "$(uvx --from target/dist/*.whl tackroom --version)" = "tackroom ${GITHUB_REF_NAME#v}"
      - name: Try every way to install it
        if: runner.os != 'Windows'
        run: packaging/try target/dist
      - name: Try every way to install it, on Windows
        if: runner.os == 'Windows'
        working-directory: target/dist
        run: |
          uvx --from ./*.whl tackroom demo
          npm install --prefix "$RUNNER_TEMP/npm" ./*.tgz
          "$RUNNER_TEMP/npm/node_modules/.bin/tackroom" demo
          python -m http.server --bind 127.0.0.1 8765 &
          trap 'kill $!' EXIT
          export TACKROOM_DOWNLOAD_URL=http://127.0.0.1:8765 TACKROOM_INSTALL_DIR=$RUNNER_TEMP/bin
          curl --fail --retry 5 --retry-connrefused "$TACKROOM_DOWNLOAD_URL/SHA256SUMS"
          powershell -NoProfile -File install.ps1
          "$RUNNER_TEMP/bin/tackroom.exe" demo
      - name: Leave the files that all targets share to one of them
        if: ${{ !matrix.common }}
        run: rm target/dist/{SHA256SUMS,install.*,tackroom-[0-9]*.tgz}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: target/dist/*

  publish:
    needs: build
    runs-on: ubuntu-latest
    environment: release
    permissions:
      contents: write
      # npm and PyPI trust this workflow by its identity, so neither needs a token.
      id-token: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: astral-sh/setup-uv@v6
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
          path: target/dist
      - name: GitHub
        working-directory: target/dist
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum tackroom-* install.* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes ./*
      - name: npm, the binaries before the launcher that needs them
        run: for package in ./target/dist/tackroom-[a-z]*.tgz ./target/dist/tackroom-[0-9]*.tgz; do npm publish "$package"; done
      - name: PyPI
        run: uv publish target/dist/*.whl
      - name: The crates, with the address from which `cargo binstall` downloads
        env:
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN }}
        run: |
          rustup default stable
          sed -i "s|^\[package\]$|&\nrepository = \"$REPOSITORY\"|" crates/cli/Cargo.toml
          cargo publish --locked --allow-dirty --workspace --exclude xtask --exclude tackroom-tests
