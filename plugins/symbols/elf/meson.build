elf_deps = [
  dependency('libelf', required: get_option('elf')),
  dependency('libdw', version: '>= 0.188', required: get_option('elf')),
  dependency('libdeflate', required: get_option('elf')),
]
have_elf = elf_deps[0].found() and elf_deps[1].found() and elf_deps[2].found()

if have_elf
  elf_deps += [go_paths_dep, hotloupe_dep, this_machine_dep, dependency('libarchive'), dependency('zlib')]
  elf_plugin = shared_library(
    'elf',
    'build-id.c',
    'call-frames.c',
    'debug-info.c',
    'dwarf-file.c',
    'dwarf-lines.c',
    'dwarf-names.c',
    'elf-file.c',
    'elf-symbols.c',
    'find-files.c',
    'frame-expression.c',
    'frame-rule.c',
    'frame-table.c',
    'go.c',
    'identity.c',
    'importer.c',
    'kernel.c',
    'plt.c',
    'reader.c',
    'symbol-table.c',
    'unstated-rules.c',
    c_args: '-D_GNU_SOURCE',
    dependencies: elf_deps,
    kwargs: plugin_options,
  )
  plugins += elf_plugin
endif
