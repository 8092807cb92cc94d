subdir('windows')
subdir('page')
subdir('record')
subdir('report')
subdir('cli')

if adwaita.found()
  subdir('gui')
  product_extras += hotloupe_gui
endif
