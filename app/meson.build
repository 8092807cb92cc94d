subdir('windows')
subdir('record')
subdir('cli')

if adwaita.found()
  subdir('gui')
  product_extras += hotloupe_gui
endif
