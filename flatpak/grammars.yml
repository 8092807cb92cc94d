# The source view's grammars, from their makers' repositories. build-aux/grammars does the same
# outside a Flatpak. These versions have ABI 14, the latest that the bundled tree-sitter takes.
name: grammars
buildsystem: simple
build-commands:
  - |
    set -e
    for name in c c-sharp cpp rust; do
      folder=/app/lib/hotloupe/grammars/$name
      install -m 644 -Dt $folder $name/LICENSE $name/queries/highlights.scm
      cc -O2 -s -shared -fPIC -I$name/src $name/src/*.c -o $folder/parser.so
    done
sources:
  - type: archive
    dest: c
    url: https://github.com/tree-sitter/tree-sitter-c/archive/refs/tags/v0.23.4.tar.gz
    sha256: b66c5043e26d84e5f17a059af71b157bcf202221069ed220aa1696d7d1d28a7a
  - type: archive
    dest: c-sharp
    url: https://github.com/tree-sitter/tree-sitter-c-sharp/archive/refs/tags/v0.23.1.tar.gz
    sha256: c0b008dca3c6820604bf0853b9668ba034f9750d89d170ba834261e94e2cd917
  - type: archive
    dest: cpp
    url: https://github.com/tree-sitter/tree-sitter-cpp/archive/refs/tags/v0.23.4.tar.gz
    sha256: 7a2c55afe3028f4105f25762ea58cc16537d1f5a1dcd9cca90410b3cd5d46051
  - type: archive
    dest: rust
    url: https://github.com/tree-sitter/tree-sitter-rust/archive/refs/tags/v0.23.2.tar.gz
    sha256: 71ce61738f8aff4531afed443572ca68aa74a66a07569a1d50863eb34787c782
