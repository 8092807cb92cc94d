/* Firefox profiles for tests. Their JSON is written with ' in place of ". */
#pragma once

#include "spell.h"

/* `format` takes printf's arguments. */
char *make_json(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Loads JSON that must open. */
HlProfile *load_json(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* A JsonSlabs container whose root is the first slab. Each slab is "TYPE:CONTENT": JSON for type
 * 10, and else bytes in hex. */
GByteArray *make_slabs(const char *const *slabs);

/* A line for each marker: "NAME START-END CATEGORY {FIELDS}", in microseconds. */
char *spell_markers(const HlProfile *profile);

/* A line for each counter: "NAME of PID in UNIT: TIME=VALUE ...", in microseconds. */
char *spell_counters(const HlProfile *profile);

/* Whole files with something of everything. */
extern const char gecko_example[];
extern const char ultra_example[];
extern const char *const slabs_example[];
