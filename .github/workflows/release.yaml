name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

defaults:
  run: {shell: bash}

jobs:
  ci:
    uses: ./.github/workflows/ci.yaml

  # Each on its own platform, so that what is published has been run.
  archive:
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    strategy:
      matrix:
        include:
        - {runner: ubuntu-24.04, target: x86_64-unknown-linux-musl}
        - {runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl}
        - {runner: macos-15-intel, target: x86_64-apple-darwin}
        - {runner: macos-15, target: aarch64-apple-darwin}
        - {runner: windows-2025, target: x86_64-pc-windows-msvc}
        - {runner: windows-11-arm, target: aarch64-pc-windows-msvc}
    env:
      TARGET: ${{ matrix.target }}
    steps:
    - uses: actions/checkout@v4
      with: {persist-credentials: false}
    - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
    - if: runner.os == 'Linux'
      run: |
        sudo apt-get update
        sudo apt-get install --yes musl-tools
        echo "CC_${TARGET//-/_}=musl-gcc" >>"$GITHUB_ENV"
    - run: scripts/package archive "$TARGET"
    - name: Run the archives' binaries, which have to have the tag's version
      run: |
        mkdir unpacked
        for archive in dist/*.tar.gz; do tar -xzf "$archive" -C unpacked; done
        if [[ $RUNNER_OS != Windows ]]; then
          test "$(unpacked/statusagg-conformance --version)" = "statusagg-conformance ${GITHUB_REF_NAME#v}"
          unpacked/statusagg-conformance validate >/dev/null
        fi
        test "$(unpacked/kubectl-statusagg version)" = "kubectl statusagg $GITHUB_REF_NAME"
        fleet=kubectl-statusagg/examples/fleet
        unpacked/kubectl-statusagg aggregate --local -f "$fleet/hub.yaml" --member-file "$fleet/members"
    - uses: actions/upload-artifact@v4
      with:
        name: archive-${{ matrix.target }}
        path: dist/*.tar.gz
        if-no-files-found: error

  publish:
    needs: [ci, archive]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
    - uses: actions/checkout@v4
      with: {persist-credentials: false}
    - uses: actions/download-artifact@v4
      with: {pattern: archive-*, path: dist, merge-multiple: true}
    - run: scripts/package manifest "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
    - run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --generate-notes
      env:
        GH_TOKEN: ${{ github.token }}

  # The action downloads the release, so it can be tried only now.
  action:
    needs: publish
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
    - uses: actions/checkout@v4
      with: {persist-credentials: false}
    - uses: ./
      with: {suite: installations}
