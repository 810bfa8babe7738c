name: Release

on:
  push:
    tags: ["v*"]
  # A rehearsal: everything but the draft release.
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-latest, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    env:
      TARGET: ${{ matrix.target }}
      BINARY: target/${{ matrix.target }}/dist/memvet${{ contains(matrix.target, 'windows') && '.exe' || '' }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - name: Build
        if: runner.os != 'Linux'
        run: cargo build --locked --profile dist --target "$TARGET"
      # A binary needs about as new a glibc as it was linked against, and the runner's is too new for most users.
      - name: Build against glibc 2.28
        if: runner.os == 'Linux'
        run: |
          docker run --rm --user "$(id -u):$(id -g)" --volume "$PWD:/memvet" --workdir /memvet \
            --volume "$(rustc --print sysroot):/rust:ro" --env RUSTC=/rust/bin/rustc --env CARGO_HOME=/tmp/cargo \
            "quay.io/pypa/manylinux_2_28_$(uname -m)" \
            /rust/bin/cargo build --locked --profile dist --target "$TARGET"
      - name: Refuse a binary over 7.5 MB
        run: |
          size=$(wc -c < "$BINARY")
          echo "$BINARY is $size bytes"
          [ $((size)) -le 7500000 ]
      - uses: actions/upload-artifact@v4
        with:
          name: binary-${{ matrix.target }}
          path: ${{ env.BINARY }}
          if-no-files-found: error

  pack:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: actions/download-artifact@v5
        with:
          pattern: binary-*
          path: target/binaries
      - run: packaging/build.py --binary target/binaries/*/memvet*
      - name: Refuse a tag that is not the version of Cargo.toml
        if: github.ref_type == 'tag'
        run: ls "target/packages/memvet-$GITHUB_REF_NAME-x86_64-unknown-linux-gnu.tar.gz"
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: target/packages
          if-no-files-found: error

  try:
    needs: pack
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v5
        with:
          name: packages
          path: packages
      - name: Try the wheel
        run: |
          python -m pip install --no-index --find-links packages --only-binary :all: --pre memvet
          memvet check fixtures/healthy
          memvet init "$RUNNER_TEMP/vault" --yes
          memvet --vault "$RUNNER_TEMP/vault" add 'The release was built.'
      - name: Try the npm package
        run: |
          platform=$(node --print 'process.platform + "-" + process.arch')
          npm install --offline --prefix scratch ./packages/memvet-[0-9]*.tgz "./packages/memvet-$platform"-*.tgz
          scratch/node_modules/.bin/memvet check fixtures/healthy

  draft:
    if: github.event_name == 'push'
    needs: try
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: packages
      - run: sha256sum --check SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes memvet-* SHA256SUMS
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
