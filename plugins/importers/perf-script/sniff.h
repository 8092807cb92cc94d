/* Judges the first lines of a text: whether `perf script` printed them, and with times or not. */
#pragma once

#include "syntax.h"

#include <hotloupe/plugin.h>

typedef struct {
    unsigned n_lines; /* but for comments, blank lines, and what --show-*-events adds */
    unsigned n_understood;
    unsigned n_frames;
    unsigned n_timed_headers;
    unsigned n_full_headers; /* with a thread, a time and an event */
    bool has_preamble;       /* from --header or --show-*-events */
} ScriptSniff;

/* Takes the next line. Returns whether more would help. */
bool script_sniff_line(ScriptSniff *sniff, Text line);

HlProbeScore script_sniff_score(const ScriptSniff *sniff);
