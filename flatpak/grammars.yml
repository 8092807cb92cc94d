# The source view's grammars, from their makers' repositories. build-aux/grammars does the same
# outside a Flatpak. These versions have ABI 14, the latest that the bundled tree-sitter takes.
name: grammars
buildsystem: simple
build-commands:
  - |
    set -e
    for name in c c-sharp cpp go java javascript python rust typescript; do
      folder=/app/lib/hotloupe/grammars/$name
      install -m 644 -Dt $folder $name/LICENSE $name/queries/highlights.scm
      [ -d $name/src ] && src=$name/src || src=$name/$name/src
      cc -O2 -s -shared -fPIC -I$src $src/*.c -o $folder/parser.so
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
    dest: go
    url: https://github.com/tree-sitter/tree-sitter-go/archive/refs/tags/v0.23.4.tar.gz
    sha256: 967870d7d120e9b760e538aeb8331a72f70ffcca4f1eaf1e1dea5375886d25d2
  - type: archive
    dest: java
    url: https://github.com/tree-sitter/tree-sitter-java/archive/refs/tags/v0.23.5.tar.gz
    sha256: cb199e0faae4b2c08425f88cbb51c1a9319612e7b96315a174a624db9bf3d9f0
  - type: archive
    dest: javascript
    url: https://github.com/tree-sitter/tree-sitter-javascript/archive/refs/tags/v0.23.1.tar.gz
    sha256: fc5b8f5a491a6db33ca4854b044b89363ff7615f4291977467f52c1b92a0c032
  - type: archive
    dest: python
    url: https://github.com/tree-sitter/tree-sitter-python/archive/refs/tags/v0.23.6.tar.gz
    sha256: 630a0f45eccd9b69a66a07bf47d1568e96a9c855a2f30e0921c8af7121e8af96
  - type: archive
    dest: rust
    url: https://github.com/tree-sitter/tree-sitter-rust/archive/refs/tags/v0.23.2.tar.gz
    sha256: 71ce61738f8aff4531afed443572ca68aa74a66a07569a1d50863eb34787c782
  - type: archive
    dest: typescript
    url: https://github.com/tree-sitter/tree-sitter-typescript/archive/refs/tags/v0.23.2.tar.gz
    sha256: 2c4ce711ae8d1218a3b2f899189298159d672870b5b34dff5d937bed2f3e8983
