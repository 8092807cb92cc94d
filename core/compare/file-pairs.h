/* Finds which source file of one run is which of another, and which line is which. */
#pragma once

#include <hotloupe/line-changes.h>
#include <hotloupe/own-lines.h>

enum {
    HL_BEFORE,
    HL_AFTER,
};

/* One run's lines. */
typedef struct {
    const HlSymbols *symbols;
    int side;
    HlFunctionId
        *function_ids; /* in the open trace, for each of its own; NULL if they are the same */
    GPtrArray *lines;  /* HlOwnLine */
    GHashTable *files; /* its own path -> HlFilePair */
} HlLinesOfRun;

typedef struct {
    HlFileChange change;

    /* By side: the first run with samples in the file, and its heaviest line there. Or NULL. */
    const HlLinesOfRun *runs[2];
    const HlOwnLine *heaviest[2];

    /* By side: for each line, the other side's or 0. NULL if lines keep their numbers. */
    uint32_t *partners[2];
} HlFilePair;

HlFunctionId hl_lines_of_run_get_function(const HlLinesOfRun *run, const HlOwnLine *line);

/* HlFilePair. It also fills in each run's `files`. The open trace is the first run. */
GPtrArray *hl_file_pairs_new(HlLinesOfRun *runs, guint n_runs, GCancellable *cancellable);

/* The same line on both sides. */
HlLinePair hl_file_pair_match_line(const HlFilePair *file, int side, uint32_t line);
