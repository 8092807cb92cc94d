# The events of the .NET runtime, whichever file they come from.
clr_dep = declare_dependency(
  link_with: static_library(
    'clr',
    'activity.c',
    'allocations.c',
    'catalog.c',
    'code.c',
    'collections.c',
    'events.c',
    'pauses.c',
    'payloads.c',
    dependencies: windows_values_dep,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ),
  dependencies: windows_values_dep,
)
