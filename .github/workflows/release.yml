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
  RUSTUP_TOOLCHAIN: "1.100"

jobs:
  test:
    uses: ./.github/workflows/ci.yml

  build:
    strategy:
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - if: runner.os == 'macOS'
        run: rustup target add aarch64-apple-darwin x86_64-apple-darwin
      - run: scripts/package.sh build
      - name: Check that the launcher selects the binary, and that its version is the tag
        run: |
          cp -R dist/libexec .
          test "$(bin/hookify --version 2>&1)" = "hookify ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v6
        with:
          name: binary-${{ matrix.os }}
          path: dist/libexec
          if-no-files-found: error

  publish:
    needs: [test, build]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v7
        with:
          pattern: binary-*
          path: dist/libexec
          merge-multiple: true
      - run: scripts/package.sh assemble
      - name: Publish the branch
        run: |
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          if git ls-remote --exit-code origin refs/heads/release; then git fetch --depth=1 origin release:release; fi
          scripts/commit-release.sh
          git push --atomic origin release "release-${GITHUB_REF_NAME#v}"
      - name: Publish the zip
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/hookify-*.zip --notes-file CHANGELOG.md --verify-tag
