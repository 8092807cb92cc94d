/* See parts.h. */
#include "base/parts.h"

enum {
    LEAST_PART = 1 << 18
};

typedef struct {
    void (*run)(void *data, HlSlice slice);
    void *data;
    HlSlice slice;
    GThread *thread;
} Part;

guint hl_count_parts(uint32_t count)
{
    const char *wanted = g_getenv("HOTLOUPE_QUERY_THREADS");
    guint64 n_parts = wanted                   ? g_ascii_strtoull(wanted, NULL, 10)
                      : count < 2 * LEAST_PART ? 1
                                               : MIN(count / LEAST_PART, g_get_num_processors());
    return (guint)CLAMP(n_parts, 1, HL_MAX_PARTS);
}

static void *run_part(void *data)
{
    const Part *part = data;
    part->run(part->data, part->slice);
    return NULL;
}

void hl_run_in_parts(uint32_t count, guint n_parts, void (*run)(void *data, HlSlice slice),
                     void *data)
{
    Part parts[HL_MAX_PARTS];
    for (guint i = 0; i < n_parts; i++) {
        HlSlice slice = {i, (uint32_t)((uint64_t)count * i / n_parts),
                         (uint32_t)((uint64_t)count * (i + 1) / n_parts)};
        parts[i] = (Part){run, data, slice};
        parts[i].thread = i > 0 ? g_thread_try_new("part", run_part, &parts[i], NULL) : NULL;
    }
    for (guint i = 0; i < n_parts; i++) {
        if (parts[i].thread)
            g_thread_join(parts[i].thread);
        else
            run_part(&parts[i]);
    }
}
