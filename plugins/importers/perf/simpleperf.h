/* The symbol tables that Android's simpleperf stores in a recording, so that it needs no binaries.
 */
#pragma once

#include <hotloupe/builder.h>
#include <hotloupe/cursor.h>

typedef struct PerfOwnSymbols PerfOwnSymbols;

PerfOwnSymbols *perf_own_symbols_new(void);
void perf_own_symbols_free(PerfOwnSymbols *symbols);

/* Each takes the content of a feature: "file", or "file2" which replaced it. */
void perf_own_symbols_read(PerfOwnSymbols *symbols, HlCursor content);
void perf_own_symbols_read2(PerfOwnSymbols *symbols, HlCursor content);

bool perf_own_symbols_has_file(const PerfOwnSymbols *symbols, const char *path);

/* Maps the functions of the file at `path` over `mapping`, which has the file from `file_offset`
 * on. The functions of a JIT's file have the addresses of the process. */
void perf_own_symbols_map(PerfOwnSymbols *symbols, const char *path, const HlMapping *mapping,
                          uint64_t file_offset, bool is_jit, HlBuilder *builder);

/* Whether some were left out, for damage or at a limit. */
bool perf_own_symbols_are_partial(const PerfOwnSymbols *symbols);
