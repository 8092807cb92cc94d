/* See parallel.h. */
#include <hotloupe/parallel.h>

enum {
    LEAST_SLICE = 1 << 18
};

typedef struct {
    void (*run)(void *data, HlSlice slice);
    void *data;
    HlSlice slice;
    GThread *thread;
} Worker;

guint hl_count_slices(uint32_t count)
{
    const char *wanted = g_getenv("HOTLOUPE_QUERY_THREADS");
    guint64 n_slices = wanted                    ? g_ascii_strtoull(wanted, NULL, 10)
                       : count < 2 * LEAST_SLICE ? 1
                                                 : MIN(count / LEAST_SLICE, g_get_num_processors());
    return (guint)CLAMP(n_slices, 1, HL_MAX_SLICES);
}

static void *run_worker(void *data)
{
    const Worker *worker = data;
    worker->run(worker->data, worker->slice);
    return NULL;
}

void hl_run_in_slices(uint32_t count, guint n_slices, void (*run)(void *data, HlSlice slice),
                      void *data)
{
    Worker workers[HL_MAX_SLICES];
    for (guint i = 0; i < n_slices; i++) {
        HlSlice slice = {i, (uint32_t)((uint64_t)count * i / n_slices),
                         (uint32_t)((uint64_t)count * (i + 1) / n_slices)};
        workers[i] = (Worker){run, data, slice};
        workers[i].thread = i > 0 ? g_thread_try_new("slice", run_worker, &workers[i], NULL) : NULL;
    }
    for (guint i = 0; i < n_slices; i++) {
        if (workers[i].thread)
            g_thread_join(workers[i].thread);
        else
            run_worker(&workers[i]);
    }
}

typedef struct {
    void (*run)(void *data, uint32_t index);
    void *data;
    uint32_t count;
    int n_taken;
} Turns;

static void take_turns(void *data, HlSlice slice)
{
    Turns *turns = data;
    for (uint32_t index; (index = (uint32_t)g_atomic_int_add(&turns->n_taken, 1)) < turns->count;)
        turns->run(turns->data, index);
}

guint hl_count_threads(void)
{
    return MIN(g_get_num_processors(), HL_MAX_SLICES);
}

void hl_run_each(uint32_t count, void (*run)(void *data, uint32_t index), void *data)
{
    guint n_threads = CLAMP(count, 1, hl_count_threads());
    hl_run_in_slices(n_threads, n_threads, take_turns, &(Turns){run, data, count});
}
