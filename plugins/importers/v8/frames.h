/* Makes frames of JavaScript's functions, and of the lines within them. */
#pragma once

#include <hotloupe/hotloupe.h>

typedef struct {
    HlBuilder *builder;
    GStringChunk *strings;
    GHashTable *functions; /* HlFrameId -> the HlFrame of one that has a script */
} V8Frames;

V8Frames *v8_frames_new(HlBuilder *builder);
void v8_frames_free(V8Frames *frames);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(V8Frames, v8_frames_free)

/* The function that is defined at this place, which counts from 1; any lower number is unknown.
 * HL_NONE for "(root)", which is no function. */
HlFrameId v8_frames_add_function(V8Frames *frames, const char *name, const char *url, int64_t line,
                                 int64_t column);

/* The same function, running at `line`. It is `function` itself if it has no such place. */
HlFrameId v8_frames_add_line(V8Frames *frames, HlFrameId function, double line);
