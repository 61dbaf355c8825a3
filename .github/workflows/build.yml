# Builds the program, the wheel and the Blender add-on for each system, and tries each as a user would.
name: build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95.0"

jobs:
  test:
    name: test (${{ matrix.runner }})
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, windows-2022, macos-15]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - name: Everything
        if: runner.os == 'Linux'
        run: scripts/test
      # These hold the pinned hash of the engine's motion, and all that concerns files and locks.
      - name: The engine, the formats and the store
        if: runner.os != 'Linux'
        run: >-
          cargo test --locked --no-fail-fast -p manyworlds-physics -p manyworlds-formats -p manyworlds-shot
          -p manyworlds-worlds -p manyworlds-director

  package:
    name: package (${{ matrix.platform }})
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          # Zig links against glibc 2.28, the oldest that Blender runs on.
          - platform: linux-x64
            runner: ubuntu-24.04
            target: x86_64-unknown-linux-gnu
            cargo: zigbuild --target x86_64-unknown-linux-gnu.2.28
            maturin: --zig --compatibility manylinux_2_28
            program: manyworlds
          - platform: windows-x64
            runner: windows-2022
            target: x86_64-pc-windows-msvc
            cargo: build --target x86_64-pc-windows-msvc
            program: manyworlds.exe
          - platform: macos-arm64
            runner: macos-15
            target: aarch64-apple-darwin
            cargo: build --target aarch64-apple-darwin
            program: manyworlds
    env:
      PROGRAM: target/${{ matrix.target }}/release/${{ matrix.program }}
      # So that it needs no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          # Blender's module is built for this one alone.
          python-version: "3.11"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: python -m pip install "maturin>=1.17,<2"
      - name: Install the linker, and what Blender's module links to
        if: runner.os == 'Linux'
        run: |
          python -m pip install cargo-zigbuild ziglang
          sudo apt-get update -qq
          sudo apt-get install -qq --no-install-recommends \
            libgl1 libice6 libsm6 libx11-6 libxext6 libxfixes3 libxi6 libxkbcommon0 libxrender1

      - name: Build the program
        run: cargo ${{ matrix.cargo }} --release --locked --bin manyworlds
      - name: Gather the libraries' licences
        run: python scripts/notices.py --target ${{ matrix.target }} > LICENSE-THIRD-PARTY.txt
      - name: Build the wheel
        run: maturin build --release --target ${{ matrix.target }} ${{ matrix.maturin }} --out dist
      - name: Pack the add-on
        run: python integrations/blender/build.py dist --program "$PROGRAM"
      # In an archive, since an artifact keeps no permissions.
      - name: Pack the program with its licences
        run: |
          mkdir target/manyworlds
          cp "$PROGRAM" LICENSE-* target/manyworlds
          tar -czf dist/manyworlds-${{ matrix.platform }}.tar.gz -C target manyworlds

      - name: Try the program, and read a store while it is written
        run: |
          program=$PWD/$PROGRAM
          cd "$(mktemp -d)"
          "$program" new die
          "$program" solve die.toml -o die.glb
          "$program" sample die.toml -n 100000000 -o die.worlds &
          writer=$!
          sleep 3
          "$program" inspect die.worlds
          if "$program" sample die.toml -n 10 -o die.worlds; then exit 1; fi
          kill -9 "$writer"
          wait "$writer" || true
          "$program" sample die.toml -n 10 -o die.worlds
      - name: Try the wheel, outside the checkout
        run: |
          python -m pip install dist/*.whl
          cd "$(mktemp -d)"
          manyworlds new die
          manyworlds solve die.toml -o die.glb
          python -c 'import manyworlds; assert manyworlds.Shot.load("die.toml").solve(seed=1).met'
          python -m pip uninstall --yes manyworlds
      - name: Try the add-on, in a fresh Blender
        run: |
          python -m pip install --constraint tests/pipeline/requirements.txt bpy
          python tests/pipeline/fresh_blender.py dist/*.zip

      - uses: actions/upload-artifact@v5
        with:
          name: manyworlds-${{ matrix.platform }}
          path: dist/
          if-no-files-found: error
