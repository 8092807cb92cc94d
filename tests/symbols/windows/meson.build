# Tests of Windows' symbols. Those that build binaries as they run need a POSIX shell and LLVM.
helpers = {
  'msvc-names': lookup,
  'pdb-written': static_library(
    'pdb-writer',
    'pdb-writer.c',
    link_with: lookup,
    dependencies: [support_dep, etl_writer_dep],
  ),
}
images = static_library('images', 'images.c', link_with: binaries, kwargs: fixture_options)
helpers += {'pdb': images, 'pe': images, 'pe-damage': images, 'pe-identity': images}

foreach name, helper : helpers
  program = executable(
    'test-' + name,
    'test-' + name + '.c',
    link_with: helper,
    kwargs: fixture_options,
  )
  test(name, program, suite: 'symbols', kwargs: c_test_options)
endforeach
