/* Judges the first lines of a text: whether `perf script` printed them, and what has happened to
 * them since. Mail, editors and web pages change the blanks by which perf tells frames from
 * headers.
 */
#pragma once

#include "syntax.h"

#include <hotloupe/plugin.h>

typedef enum {
    SCRIPT_NOTHING, /* before the first line */
    SCRIPT_BLANK,
    SCRIPT_SURE_HEADER,
    SCRIPT_OTHER, /* which may be a header too, with few fields */
    SCRIPT_FRAME,
    SCRIPT_WHOLE_SAMPLE, /* a header that ends in its only frame */
} ScriptLineKind;

typedef struct {
    ScriptLineKind last;
    bool follows_header; /* but for blank lines */
    bool has_begun;      /* what came before was the output of something else */

    unsigned n_lines; /* but for comments, blank lines, and what --show-*-events adds */
    unsigned n_understood;
    unsigned n_frames;
    unsigned n_timed_headers;
    unsigned n_full_headers; /* with a thread, a time and an event */
    unsigned n_quoted;       /* of those understood */
    unsigned n_flush_frames; /* with no indentation */

    /* Runs of frames, by the line before them. */
    unsigned n_chains_after[SCRIPT_WHOLE_SAMPLE + 1];
    unsigned n_detached_chains; /* with blank lines between them and their header */

    bool has_tabs;     /* before some frame */
    bool has_preamble; /* from --header or --show-*-events */
} ScriptSniff;

typedef struct {
    bool has_times;
    bool has_chains;  /* frames have lines of their own */
    bool has_headers; /* with -F ip,sym, only a blank line comes before a chain */
    bool is_quoted;   /* each line needs script_unquote() */
    bool is_flush;    /* frames have lost their indentation */
    bool is_double_spaced;
} ScriptLayout;

/* Takes the next line, which ends in a NUL and may be changed. Returns whether more would help. */
bool script_sniff_line(ScriptSniff *sniff, char *text, size_t length);

HlProbeScore script_sniff_score(const ScriptSniff *sniff);
ScriptLayout script_sniff_layout(const ScriptSniff *sniff);
