/* A symbol reader for testing core's search. A module "NAME" with the debug id "KEY" wants the file
 * NAME, which is right if it holds "KEY=FUNCTION." and then gives every address that name. */
#pragma once

#include "support.h"

/* In a module whose debug id starts with this, the reader asks debuginfod for "debuginfo". */
#define DEBUGINFOD_MARK "db"

/* `modules` are "NAME KEY", separated by commas. Module i has i + 1 samples, on thread i. `trace`
 * is the path that the profile claims to come from, and `folder` the user's; both may be NULL. */
HlSymbolizer *keyed_symbolizer_new(const char *modules, const char *trace, const char *folder);

/* The name of each module's one function, separated by spaces. */
char *spell_names(const HlSymbols *symbols);

/* Runs the readers, and then checks that spelling. */
void assert_run_names(HlSymbolizer *symbolizer, const char *expected);

/* A line for each place tried for the module that did not simply lack the file. */
char *spell_places(HlSymbolizer *symbolizer, HlModuleId module);

/* A cabinet that holds one file, compressed with MSZIP. */
GBytes *make_cabinet(const char *content);
