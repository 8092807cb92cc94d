/* Builds ELF files from fixtures/ in the test's folder, and asks binutils about them. */
#pragma once

#include "lookup.h"

#define C_SOURCES "$FIXTURES/program.c $FIXTURES/digest.c"

/* In place of test_init(). */
void binaries_init(int *argc, char ***argv);

/* Skips the test and returns false unless all the programs, separated by spaces, are installed. */
bool need_tools(const char *programs);

/* Runs a shell command in the test's folder. It must succeed. */
G_GNUC_PRINTF(1, 2) void run(const char *format, ...);
G_GNUC_PRINTF(1, 2) char *run_for_output(const char *format, ...);

/* The absolute path of a file in the test's folder. Like the other strings here, it is interned. */
const char *path_of(const char *name);

/* The module that perf would record for a file in the test's folder. */
HlModule describe_binary(const char *name);

typedef struct {
    uint64_t address;
    uint64_t offset;
    uint64_t size;
} Extent;

Extent find_section(const char *name, const char *section);

/* For a symbol in .text. */
Extent find_symbol(const char *name, const char *symbol);

/* Looks up the file offset of every byte of an extent. */
HlSymbols *look_up_extent(HlModule module, const char *folder, Extent extent);
