/* Builds Windows binaries from fixtures/ in the test's folder, and asks LLVM's tools about them. */
#pragma once

#include "../binaries.h"

#define LLVM_TOOLS "clang ld.lld lld-link llvm-nm llvm-readobj llvm-symbolizer"

/* Makes NAME.exe and NAME.pdb from windows.cpp. `processor` is the first part of a clang target. */
void build_program(const char *name, const char *processor, const char *options);

/* Makes library.dll, without a PDB, from library.c as MinGW would. `options` are the linker's. */
void build_library(const char *processor, const char *options);

/* The module that a trace from another machine would record for a file in the test's folder. */
HlModule describe_image(const char *name);

/* The section of code. Its `address` counts from the image's base. */
Extent find_code(const char *name);

/* Looks up every address of an extent, with the test's folder as a symbol folder. */
HlSymbols *look_up_code(HlModule module, Extent code);

/* The outermost function of each frame, with one name for each run of equal ones. Frames of which
 * nothing is known are left out. */
char *list_functions(const HlSymbols *symbols);
