/* PerfView's patterns, and its rules for grouping. docs/filters.md has the syntax. */
#pragma once

#include <hotloupe/symbols.h>

/* A list of patterns, or of rules. */
typedef struct HlPatterns HlPatterns;

/* An error says what is wrong and at which character of `text`. */
HlPatterns *hl_patterns_new(const char *text, bool are_rules, GError **error);
void hl_patterns_free(HlPatterns *patterns);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlPatterns, hl_patterns_free)

guint hl_patterns_count(const HlPatterns *patterns);

/* One byte for each function: 1 if the pattern at `index` matches it, or for G_MAXUINT, any of
 * them. Fails if a pattern backtracks without end. */
uint8_t *hl_patterns_match_all(HlPatterns *patterns, guint index, const HlSymbols *symbols,
                               GError **error);

/* These two keep a failure for hl_patterns_check(), and match nothing after it. */
bool hl_patterns_match_one(HlPatterns *patterns, guint index, const HlSymbols *symbols,
                           HlFunctionId function);

/* The name of the function's group, or NULL. `entry` gets "module!function" if the rule keeps entry
 * points, else NULL. */
char *hl_patterns_find_group(HlPatterns *rules, const HlSymbols *symbols, HlFunctionId function,
                             char **entry);

bool hl_patterns_check(HlPatterns *patterns, GError **error);

/* Ample for any honest pattern on a long name, and a few milliseconds for a runaway one. */
#define HL_MATCH_LIMIT "(*LIMIT_MATCH=1000000)"
