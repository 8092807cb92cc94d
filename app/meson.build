subdir('cli')

adwaita = dependency('libadwaita-1', version: '>= 1.2', required: get_option('gui'))
if adwaita.found()
  subdir('gui')
endif
