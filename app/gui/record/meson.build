# The Record dialog.
gui_record_sources = [
  files('record-again.c', 'record-dialog.c', 'record-form.c', 'record-sampling.c'),
  import('gnome').compile_resources('record-resources', 'record.gresource.xml', c_name: 'gui_record'),
]
