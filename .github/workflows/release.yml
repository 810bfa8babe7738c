name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - run: cargo build --locked --profile dist --target "$TARGET"
      - name: Refuse a binary over 7.5 MB
        run: |
          binary="target/$TARGET/dist/memvet"
          if [ "$RUNNER_OS" = Windows ]; then binary="$binary.exe"; fi
          size=$(wc -c < "$binary")
          echo "$binary is $size bytes"
          [ $((size)) -le 7500000 ]
      - name: Try the binary
        run: |
          memvet="$PWD/target/$TARGET/dist/memvet"
          "$memvet" check fixtures/healthy
          "$memvet" init "$RUNNER_TEMP/vault" --yes
          "$memvet" --vault "$RUNNER_TEMP/vault" add 'The release was built.'
      - name: Pack it
        run: |
          name="memvet-$GITHUB_REF_NAME-$TARGET"
          mkdir "$name"
          cp README.md LICENSE "$name"
          if [ "$RUNNER_OS" = Windows ]; then
            cp "target/$TARGET/dist/memvet.exe" "$name"
            7z a "$name.zip" "$name"
          else
            cp "target/$TARGET/dist/memvet" "$name"
            tar --create --gzip --file "$name.tar.gz" "$name"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: |
            memvet-*.tar.gz
            memvet-*.zip

  publish:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: sha256sum memvet-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes memvet-* SHA256SUMS
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
