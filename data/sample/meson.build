# A recording of demo/, made by build-aux/record-sample.
install_data('sample.hotloupe', install_dir: data_dir / 'sample')
