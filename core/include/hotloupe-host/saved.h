/* The .hotloupe file: a profile with all that is needed to look at it elsewhere. docs/saving.md has
 * its format. It is core's own importer and exporter, since it stores the model itself. */
#pragma once

#include <hotloupe-host/query.h>
#include <hotloupe/source-file.h>

#define HL_SAVED_FORMAT "hotloupe"
#define HL_SAVED_ENDING ".hotloupe"

/* Where the user had got to. */
typedef struct {
    HlMetricId metric;
    bool count;
    GPtrArray *filter;
    GPtrArray *marks;
    GPtrArray *spots;  /* HlSpot: the marked lines and instructions */
    const char *notes; /* the user's own; "" for none */
} HlSavedWork;

/* NULL unless the profile was read from such a file. */
HL_API const HlSavedWork *hl_profile_get_saved_work(const HlProfile *profile);
HL_API uint32_t hl_profile_count_saved_sources(const HlProfile *profile);

typedef struct {
    HlModuleId module;
    char *recorded;
    HlSourceFile *file;
} HlFoundSource;

/* Where it was read from, for people. */
HL_API char *hl_found_source_dup_name(const HlFoundSource *source);

/* The source files of the profile's frames that can be found, as HlFoundSource. It may download, so
 * call it on a worker. */
HL_API GPtrArray *hl_symbols_find_sources(const HlSymbols *symbols, GCancellable *cancellable);

/* Copies the user's own source files into the cache, where they are found once they have been
 * edited. It is for a run that has just been recorded. */
HL_API void hl_symbols_keep_own_sources(const HlSymbols *symbols, GCancellable *cancellable);

/* Just those that the profile's own file holds, or NULL if it holds none. */
HL_API GPtrArray *hl_symbols_list_saved_sources(const HlSymbols *symbols);

/* The notes to save to `path` so that none are lost. If that file is a saved copy of the same trace
 * whose notes are no longer `known`, someone else has written them, and they are added to `own`.
 * `has_others`, if not NULL, tells whether it holds notes on another trace. Any thread. */
HL_API char *hl_save_merge_notes(const HlRegistry *registry, const char *path,
                                 const HlProfile *profile, const char *known, const char *own,
                                 bool *has_others);

typedef struct {
    bool no_code;
    const GPtrArray *sources; /* HlFoundSource; each of these three may be NULL */
    const GPtrArray *spots;
    const char *notes;
} HlSaveOptions;

/* Writes the whole profile, whatever the filter keeps, and the snapshot's query. Any thread. */
HL_API bool hl_save(HlSnapshot *snapshot, const HlSaveOptions *options, GOutputStream *stream,
                    GCancellable *cancellable, GError **error);

/* Sentences on the private data that every such file holds. */
HL_API const char *hl_save_get_warning(void);
