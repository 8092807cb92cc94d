subdir('windows')
subdir('record')
subdir('cli')

if adwaita.found()
  subdir('gui')
endif
