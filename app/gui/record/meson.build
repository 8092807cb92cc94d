# The Record dialog.
gui_record_sources = [
  files(
    'command-output.c',
    'live-bar.c',
    'record-again.c',
    'record-command.c',
    'record-dialog.c',
    'record-form.c',
    'record-sampling.c',
  ),
  import('gnome').compile_resources('record-resources', 'record.gresource.xml', c_name: 'gui_record'),
]
