# Reports and workbooks, for both programs.
xlsxwriter = dependency('xlsxwriter', required: get_option('xlsx'))
report_dep = declare_dependency(
  link_with: static_library(
    'report',
    'html.c',
    'markdown.c',
    'parts.c',
    'privacy.c',
    'report.c',
    xlsxwriter.found() ? 'workbook.c' : [],
    c_args: xlsxwriter.found() ? '-DHL_HAVE_XLSX' : [],
    dependencies: [page_dep, xlsxwriter],
  ),
  include_directories: '.',
  dependencies: page_dep,
)
