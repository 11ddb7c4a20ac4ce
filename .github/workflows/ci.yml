name: CI

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run

  # AMD's generated data must be what LLVM gives.
  data:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - id: llvm
        run: echo "version=$(cat data/authored/amd/llvm-version.txt)" >> "$GITHUB_OUTPUT"
      - uses: actions/checkout@v4
        with:
          repository: llvm/llvm-project
          ref: llvmorg-${{ steps.llvm.outputs.version }}
          path: llvm-project
          sparse-checkout: |
            llvm/include
            llvm/lib/Target/AMDGPU
            clang/include/clang/Basic
      - name: Install clang and llvm-tblgen
        run: |
          major=$(cut -d. -f1 data/authored/amd/llvm-version.txt)
          curl -fsSL -o "$RUNNER_TEMP/llvm.sh" https://apt.llvm.org/llvm.sh
          sudo bash "$RUNNER_TEMP/llvm.sh" "$major"
          sudo apt-get install -y "llvm-$major"
      - run: cargo xtask regenerate llvm-project

  build:
    needs: check
    strategy:
      matrix:
        include:
          - { os: ubuntu-latest, target: x86_64-unknown-linux-musl }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup target add ${{ matrix.target }}
      - run: cargo build --locked --release --target ${{ matrix.target }}
      - run: |
          cp target/${{ matrix.target }}/release/isa-tui${{ matrix.suffix }} .
          ./isa-tui decode -a gfx1100 06000501 | grep v_add_f32
          tar czf isa-tui-${{ matrix.target }}.tar.gz isa-tui${{ matrix.suffix }} README.md LICENSE-*
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: isa-tui-*.tar.gz

  release:
    if: startsWith(github.ref, 'refs/tags/')
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" isa-tui-*.tar.gz --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
