/* From a file to a profile. */
#pragma once

#include <hotloupe-host/profile.h>
#include <hotloupe-host/registry.h>

/* How far a load has come, from 0 to 1. Any thread may read it while the load runs. */
typedef struct {
    int permille;
} HlProgress;

HL_API double hl_progress_get(HlProgress *progress);

/* A location is a path that may go on inside an archive: "runs.zip/second.data". This is the part
 * of it that names a file. */
HL_API char *hl_location_dup_file(const char *location);

/* Unwraps the file, picks an importer and runs it. `path` may be a location, name a pipe, or be "-"
 * for standard input. An error is one sentence that names the file and the cause. Any thread. */
HL_API HlProfile *hl_load_profile(const HlRegistry *registry, const char *path,
                                  HlProgress *progress, GCancellable *cancellable, GError **error);

typedef struct {
    const char *module_path; /* as the trace records it */
    const char *file;        /* that the user picked for it; its folder serves all modules */
} HlLocatedFile;

/* How much of a trace is read. */
typedef enum {
    HL_READ_USUAL,
    HL_READ_SAMPLES, /* see hl_builder_wants_only_samples() */
    HL_READ_EVENTS,
} HlReadDepth;

/* Where an importer finds the files that a trace refers to. All zeroes means the usual places. */
typedef struct {
    const char *const *folders; /* the user's symbol folders, a sysroot first; or NULL */
    const HlLocatedFile *located;
    size_t n_located;
    bool no_binaries;            /* open none */
    const char *const *settings; /* of the importer's options, as for hl_options_parse() */
    const char *settings_format; /* the id of the one importer that gets them; NULL for any */
    bool expects_names; /* will be looked up in the same folders, so that may begin early */
    HlReadDepth depth;
    const char *const *event_metrics; /* to make, if the trace has their events; or NULL */
} HlLoadOptions;

HL_API HlProfile *hl_load_profile_with(const HlRegistry *registry, const char *path,
                                       const HlLoadOptions *options, HlProgress *progress,
                                       GCancellable *cancellable, GError **error);

/* Whether the importer asked for the module's binary and got none. Loading again once it has been
 * located may then give better stacks. */
HL_API bool hl_profile_missed_binary(const HlProfile *profile, HlModuleId module);

/* The builder's two ends, which importers do not see. `path` may be NULL. */
HL_API HlBuilder *hl_builder_new(const char *format, const char *path);
HL_API void hl_builder_free(HlBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlBuilder, hl_builder_free)

/* The options must outlive the import. */
HL_API void hl_builder_set_options(HlBuilder *builder, const HlOptions *options);

/* Those of the load's options that the builder heeds, and the registry's decoders. Both must
 * outlive the import. */
HL_API void hl_builder_set_load(HlBuilder *builder, const HlRegistry *registry,
                                const HlLoadOptions *options);

/* Call it once; the builder must still be freed. */
HL_API HlProfile *hl_builder_finish(HlBuilder *builder, GError **error);
