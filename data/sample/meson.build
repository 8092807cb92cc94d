# A recording of demo/, made by build-aux/record-sample.
install_data('sample.txt.gz', install_dir: data_dir / 'sample')
