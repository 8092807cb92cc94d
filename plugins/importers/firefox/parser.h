/* Walks the JSON of a profile with a callback for each object and array, and follows the references
 * of a JsonSlabs container on the way, so that its callers need not know of them. */
#pragma once

#include "slabs.h"

#include <hotloupe/json.h>

typedef struct {
    HlSource *source;
    HlJson *json;       /* of the file, or of the slab or passage that is being read */
    FfSlabs *slabs;     /* NULL in plain JSON */
    GStringChunk *text; /* owns every string that is kept */
    int depth;
    GError *error; /* the first; it ends every walk */
} FfParser;

/* Called with a value due, which it may leave unread. */
typedef void (*FfReadMember)(FfParser *parser, const char *key, void *data);
typedef void (*FfReadValue)(FfParser *parser, void *data);

/* Calls `read` for the outermost value of a file. Strings go into `text`. */
bool ff_parse(HlSource *source, GStringChunk *text, FfReadValue read, void *data, GError **error);

/* A value of another type is skipped. */
void ff_read_object(FfParser *parser, FfReadMember read, void *data);
void ff_read_array(FfParser *parser, FfReadValue read, void *data);

/* Calls `read` for the value that an object stands for: at once for a slab of JSON, while a slab of
 * numbers is returned. Anything else is skipped. */
const FfSlab *ff_follow_reference(FfParser *parser, FfReadValue read, void *data);

/* A value that is skipped for now, to be read once what explains it has been. */
typedef struct {
    uint64_t offset;
    uint64_t length;
} FfPassage;

FfPassage ff_skip_passage(FfParser *parser);
void ff_read_passage(FfParser *parser, FfPassage passage, FfReadValue read, void *data);

/* A string or a number as lasting text; NULL for "" and for other types. */
const char *ff_read_text(FfParser *parser);

void ff_parser_fail(FfParser *parser, HlError code, const char *message);
