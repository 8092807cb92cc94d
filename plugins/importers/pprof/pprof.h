/* pprof's format: the messages of its profile.proto, in the wire format of protocol buffers. */
#pragma once

#include <hotloupe/hotloupe.h>

/* HlProtoField numbers. Names and paths are indices into the table of strings, whose first is "".
 */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_DROP_FRAMES = 7,
    PROFILE_KEEP_FRAMES = 8,
    PROFILE_DURATION = 10,
    PROFILE_PERIOD_TYPE = 11,
    PROFILE_COMMENT = 13,
    PROFILE_DEFAULT_TYPE = 14,
    PROFILE_LAST_FIELD = 16,

    TYPE_NAME = 1,
    TYPE_UNIT = 2,

    SAMPLE_LOCATION = 1, /* leaf first */
    SAMPLE_VALUE = 2,    /* one for each sample type */
    SAMPLE_LABEL = 3,

    LABEL_KEY = 1,
    LABEL_STRING = 2,
    LABEL_NUMBER = 3,
    LABEL_UNIT = 4,

    ANY_ID = 1, /* of a mapping, a location or a function; never 0 */

    MAPPING_START = 2,
    MAPPING_OFFSET = 4,
    MAPPING_PATH = 5,
    MAPPING_BUILD_ID = 6,
    MAPPING_HAS_FUNCTIONS = 7,
    MAPPING_HAS_FILES = 8,
    MAPPING_HAS_LINES = 9,
    MAPPING_HAS_INLINES = 10,

    LOCATION_MAPPING = 2,
    LOCATION_ADDRESS = 3,
    LOCATION_LINE = 4, /* innermost first; all but the last were inlined */

    LINE_FUNCTION = 1,
    LINE_NUMBER = 2,

    FUNCTION_NAME = 2,
    FUNCTION_SYSTEM_NAME = 3,
    FUNCTION_FILE = 4,
    FUNCTION_START_LINE = 5,
};

/* The most lines of one location. */
#define MAX_INLINED 256

/* --- prune.c --- */

/* Tells the functions that a profile wants dropped from its stacks, with all that they call. */
typedef struct {
    GRegex *drop; /* or NULL, as is the next */
    GRegex *keep;
    bool has_failed; /* a pattern is invalid, or too slow */
} Pruner;

void pruner_init(Pruner *pruner, const char *drop_frames, const char *keep_frames);
void pruner_clear(Pruner *pruner);
bool pruner_drops(Pruner *pruner, const char *function);

/* --- gperftools.c --- */

HlProbeScore gperftools_probe(const uint8_t *head, size_t length);
bool gperftools_read(HlSource *source, HlBuilder *builder, GError **error);

/* The next line, without the space around it. */
char *gperftools_take_line(HlCursor *text);

/* Reads the mappings that end a file. For NULL, it notes that the file is cut short. */
void gperftools_add_mappings(HlBuilder *builder, HlProcessId process, HlCursor *text);

/* --- gperftools-heap.c --- */

bool gperftools_is_heap(const uint8_t *head, size_t length);
bool gperftools_read_heap(HlCursor text, HlBuilder *builder, GError **error);

/* --- read.c and write.c --- */

/* All of the source, within a limit; or NULL. */
GBytes *pprof_read_whole(HlSource *source, GError **error);

HlProbeScore pprof_probe(const uint8_t *head, size_t length);
bool pprof_read(HlSource *source, HlBuilder *builder, GError **error);
bool pprof_write(HlSnapshot *snapshot, GOutputStream *stream, GCancellable *cancellable,
                 GError **error);
