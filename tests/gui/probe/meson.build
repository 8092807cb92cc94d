# GIO loads every module of a folder, so this one has its own.
window_probe = shared_module(
  'window-probe',
  'window-probe.c',
  dependencies: adwaita,
  override_options: ['b_sanitize=none'],
)
