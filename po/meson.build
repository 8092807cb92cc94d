# `meson compile hotloupe-pot` gathers the strings of the hosts, core and the bundled plugins.
translations = import('i18n').gettext(
  'hotloupe',
  preset: 'glib',
  args: ['--add-comments=Translators', '--keyword=HL_N_'],
)
