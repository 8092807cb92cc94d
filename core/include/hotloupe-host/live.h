/* A trace that is still being recorded. An importer reads it on a thread of its own, and profiles
 * of what it has read can be made at any time. Any thread may call these. */
#pragma once

#include <hotloupe-host/load.h>

/* Waits a moment for bytes, and returns how many came, or -1 at the end. */
typedef int64_t (*HlLiveRead)(void *data, void *buffer, size_t size);

typedef struct {
    const char *format; /* the id of an importer that `can_be_live` */
    HlLiveRead read;
    void *data;

    const char *path;           /* that the trace will have in the end, or NULL */
    const char *const *folders; /* as in HlLoadOptions */

    /* An empty file, or NULL. It will always hold all but the last seconds, and open as a trace. A
     * failure to write it is one of the importer. */
    const char *journal;

    int64_t keep_ns; /* see hl_live_trace_set_keep() */
} HlLiveOptions;

typedef struct HlLiveTrace HlLiveTrace;

/* Whether there is such an importer. */
HL_API bool hl_live_trace_can_read(const HlRegistry *registry, const char *format);

/* The registry must outlive it. One of the two calls below must end it. */
HL_API HlLiveTrace *hl_live_trace_new(const HlRegistry *registry, const HlLiveOptions *options);
HL_API HlLiveTrace *hl_live_trace_ref(HlLiveTrace *self);
HL_API void hl_live_trace_unref(HlLiveTrace *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlLiveTrace, hl_live_trace_unref)

/* Waits until all has been read. After an error, what was read before is still there. */
HL_API bool hl_live_trace_finish(HlLiveTrace *self, GError **error);

/* The same, but it takes no more bytes. */
HL_API void hl_live_trace_abandon(HlLiveTrace *self);

/* From now on, forgets all but the last `keep_ns`. With 0 it forgets nothing more. */
HL_API void hl_live_trace_set_keep(HlLiveTrace *self, int64_t keep_ns);

/* As hl_builder_set_exit_status(), for the profiles that are made from now on. */
HL_API void hl_live_trace_set_exit_status(HlLiveTrace *self, int64_t status);

typedef struct {
    uint64_t version; /* it rises when there is more to show, from 0 for nothing yet */
    int64_t size;     /* the bytes that are kept */
    int64_t backlog;  /* the bytes that wait for the importer */
    int64_t keep_ns;
    bool has_failed; /* the importer has given up, so recording on is of no use */
} HlLiveStatus;

HL_API HlLiveStatus hl_live_trace_get_status(HlLiveTrace *self);
HL_API const char *hl_live_trace_get_journal(const HlLiveTrace *self);

/* A profile of the last `last_ns`, or with 0, of all that is kept. The work is in proportion to
 * that. Ids of processes, threads, modules and frames are the same in all of them, and an address
 * that one has had named is not looked up again. */
HL_API HlProfile *hl_live_trace_dup_profile(HlLiveTrace *self, int64_t last_ns,
                                            GCancellable *cancellable, GError **error);

/* The same, as things stood when `shown`, which is one of those, was made. */
HL_API HlProfile *hl_live_trace_dup_profile_as_of(HlLiveTrace *self, const HlProfile *shown,
                                                  int64_t last_ns, GCancellable *cancellable,
                                                  GError **error);

/* Whether a profile is one of those. */
HL_API bool hl_live_trace_made(const HlLiveTrace *self, const HlProfile *profile);

/* Looks up the names of the code that has been seen so far, so that later profiles have them at
 * once. */
HL_API void hl_live_trace_look_up_names(HlLiveTrace *self);
