name: Build and test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 40
    steps:
      # Without git, the checkout would be no repository.
      - run: apt-get -q update && apt-get -q -y install ca-certificates git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run

  windows:
    runs-on: windows-latest
    timeout-minutes: 60
    defaults:
      run:
        shell: msys2 {0}
    steps:
      - run: git config --global core.autocrlf false
        shell: pwsh
      - uses: actions/checkout@v4
      - uses: msys2/setup-msys2@v2
        with:
          msystem: UCRT64
          update: true
      - name: Build and test
        run: build-aux/test
      - name: Make the zip and test it
        run: |
          python build-aux/windows/bundle.py build "$MINGW_PREFIX" build/bundle
          PYTHONPATH=tests/support python -X utf8 tests/windows/test-bundle.py build/bundle/*.zip
      - uses: actions/upload-artifact@v4
        with:
          name: hotloupe-windows
          path: build/bundle/*.zip
          if-no-files-found: error
