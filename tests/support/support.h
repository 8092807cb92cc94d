/* What the C tests share: temporary files, the built plugins, and profiles as text. */
#pragma once

#include <hotloupe-host/load.h>
#include <hotloupe-host/symbolizer.h>
#include <hotloupe/hotloupe.h>

/* Starts GLib's test framework with a fresh home and fresh XDG folders for each test. */
void test_init(int *argc, char ***argv);

/* The plugins of this build. */
const HlRegistry *test_registry(void);

/* Writes a file in a folder that goes away with the test, and returns its path. A `length` of -1
 * means a string. `name` may hold folders. */
char *test_write_file(const char *name, const void *data, gssize length);

/* Loads bytes as a file would be loaded. */
HlProfile *test_load(const void *data, gssize length, GError **error);

/* Likewise with its events, and with the metric of that name unless it is NULL. It must load. */
HlProfile *test_load_events(const void *data, gssize length, const char *metric);

/* A line for each event whose provider starts so: "TIME[+DURATION] PROVIDER/NAME KEY=VALUE|...". */
char *test_spell_events(const HlProfile *profile, const char *provider);

/* The overlay after the symbol readers have run, or with the trace's own names only. */
HlSymbols *test_symbolize(HlProfile *profile, bool use_readers);

/* A metric as sorted lines of "root;caller;leaf WEIGHT", by a plain walk of every sample. */
char *test_walk_stacks(const HlSymbols *symbols, HlMetricId metric);

/* The profile's first note of that kind, or NULL. */
const HlNote *test_find_note(const HlProfile *profile, const char *kind);
