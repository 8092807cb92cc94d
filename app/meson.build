subdir('windows')
subdir('cli')

if adwaita.found()
  subdir('gui')
endif
