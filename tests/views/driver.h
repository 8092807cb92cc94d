/* Plays the part of the window. Each call that takes a view returns once the view has settled. */
#pragma once

#include "support.h"

#include <hotloupe-host/table.h>
#include <hotloupe-host/view.h>

#define MS G_GINT64_CONSTANT(1000000)

/* An analysis of folded stacks or `perf script` text. */
HlAnalysis *analyze(const char *text);

/* Finishes the builder and frees it. */
HlAnalysis *analyze_built(HlBuilder *builder);

/* Appends a millisecond of CPU time as `perf script` text. `stack` is folded, and may be empty. */
void append_sample(GString *script, int pid, int tid, int time_ms, const char *stack);

HlView *open_view(HlAnalysis *analysis, const char *id, double width, double height);
bool send_event(HlView *view, HlEvent event);
bool press(HlView *view, uint32_t key);
void click(HlView *view, double x, double y, int clicks);
void set_option(HlView *view, const char *key, const char *value);
char *print_table(HlView *view, HlTableFormat format);
void keep_time(HlView *view, int64_t start_ns, int64_t end_ns);

/* Draws the view as it stands, settled or not, and returns a checksum of its pixels. */
guint paint(HlView *view);

/* The name of a function, or of a node's function. "all" for the root, and "" for anything else. */
const char *name_subject(HlView *view, HlSubject subject);
const char *name_at(HlView *view, double x, double y);
const char *name_selection(HlView *view);
