/* Matches the lines of two versions of a text. Indentation does not count, and a line that was
 * edited is matched with the one that is most like it. */
#pragma once

#include <hotloupe/line-changes.h>

/* HlLinePair: each line of both, in order. */
GArray *hl_texts_diff(const GPtrArray *before, const GPtrArray *after);

/* The share of their words that two lines have in common, from 0 to 1. */
double hl_lines_rate_likeness(const char *a, const char *b);
