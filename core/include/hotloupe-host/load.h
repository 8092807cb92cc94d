/* From a file to a profile. */
#pragma once

#include <hotloupe-host/registry.h>

/* How far a load has come, from 0 to 1. Any thread may read it while the load runs. */
typedef struct {
    int permille;
} HlProgress;

HL_API double hl_progress_get(HlProgress *progress);

/* Unwraps the file, picks an importer and runs it. `path` may name a pipe, or be "-" for standard
 * input. An error is one sentence that names the file and the cause. Any thread. */
HL_API HlProfile *hl_load_profile(const HlRegistry *registry, const char *path,
                                  HlProgress *progress, GCancellable *cancellable, GError **error);

/* The builder's two ends, which importers do not see. `path` may be NULL. */
HL_API HlBuilder *hl_builder_new(const char *format, const char *path);
HL_API void hl_builder_free(HlBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlBuilder, hl_builder_free)

/* Call it once; the builder must still be freed. */
HL_API HlProfile *hl_builder_finish(HlBuilder *builder, GError **error);
