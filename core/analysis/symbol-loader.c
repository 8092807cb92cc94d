/* See symbol-loader.h. */
#include "analysis/symbol-loader.h"

#include "base/jobs.h"

enum {
    /* Each refresh rebuilds the call tree. So names are shown once they are all there, or if that
     * takes long, after ever longer waits. */
    FIRST_WAIT_MS = 2000,
    LONGEST_WAIT_MS = 16000,
};

struct HlSymbolLoader {
    HlAnalysis *analysis;
    HlSymbolizer *symbolizer;
    void (*deliver)(HlAnalysis *analysis, HlSymbols *symbols);
    HlJobs *lookups;
    HlJobs *downloads;
    GPtrArray *servers;
    uint32_t generation; /* of the last overlay */
    guint timer;
    guint wait_ms;
    bool awaits_filter;
};

typedef struct {
    HlSymbolizer *symbolizer;
    HlSymbols *symbols;
} Work;

static void work_free(void *data)
{
    Work *work = data;
    hl_symbolizer_unref(work->symbolizer);
    g_clear_pointer(&work->symbols, hl_symbols_unref);
    g_free(work);
}

static void start(HlSymbolLoader *self, HlJobs *jobs, const HlJob *job)
{
    Work work = {hl_symbolizer_ref(self->symbolizer), NULL};
    hl_jobs_start(jobs, job, self, g_memdup2(&work, sizeof work));
}

static void overlay_run(void *data, GCancellable *cancellable)
{
    Work *work = data;
    work->symbols = hl_symbolizer_dup_symbols(work->symbolizer);
}

static void overlay_done(void *state, void *data)
{
    HlSymbolLoader *self = state;
    self->deliver(self->analysis, ((Work *)data)->symbols);
}

static void show_new_symbols(HlSymbolLoader *self)
{
    static const HlJob job = {sizeof job, overlay_run, overlay_done, work_free};
    uint32_t generation = hl_symbolizer_get_progress(self->symbolizer).generation;
    if (generation != self->generation)
        start(self, self->lookups, &job);
    self->generation = generation;
}

static gboolean on_wait_over(void *data)
{
    HlSymbolLoader *self = data;
    show_new_symbols(self);
    self->wait_ms = MIN(2 * self->wait_ms, LONGEST_WAIT_MS);
    self->timer = g_timeout_add(self->wait_ms, on_wait_over, self);
    return G_SOURCE_REMOVE;
}

static void on_job_finished(void *owner)
{
    HlSymbolLoader *self = owner;
    if (!hl_jobs_are_busy(self->lookups) && !hl_jobs_are_busy(self->downloads))
        g_clear_handle_id(&self->timer, g_source_remove);
    self->deliver(self->analysis, NULL);
}

static void readers_done(void *state, void *data)
{
    show_new_symbols(state);
}

static void start_readers(HlSymbolLoader *self, HlJobs *jobs, const HlJob *job)
{
    if (!self->timer) {
        self->wait_ms = FIRST_WAIT_MS;
        self->timer = g_timeout_add(self->wait_ms, on_wait_over, self);
    }
    start(self, jobs, job);
}

static void lookup_run(void *data, GCancellable *cancellable)
{
    hl_symbolizer_run(((Work *)data)->symbolizer, cancellable);
}

void hl_symbol_loader_look_up(HlSymbolLoader *loader)
{
    static const HlJob job = {sizeof job, lookup_run, readers_done, work_free};
    start_readers(loader, loader->lookups, &job);
}

static void download_run(void *data, GCancellable *cancellable)
{
    hl_symbolizer_download(((Work *)data)->symbolizer, cancellable);
}

static void plan_downloads(HlSymbolLoader *loader)
{
    static const HlJob job = {sizeof job, download_run, readers_done, work_free};
    if (!loader->servers)
        return;
    /* No server is asked for what a filter that is on its way may leave out. */
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(loader->analysis);
    loader->awaits_filter =
        hl_snapshot_get_query(snapshot)->filter != hl_analysis_get_query(loader->analysis)->filter;
    g_autoptr(GArray) modules = loader->awaits_filter
                                    ? g_array_new(FALSE, FALSE, sizeof(HlRankedModule))
                                    : hl_snapshot_rank_modules(snapshot);
    if (hl_symbolizer_queue_downloads(loader->symbolizer, loader->servers, modules))
        start_readers(loader, loader->downloads, &job);
}

void hl_symbol_loader_set_servers(HlSymbolLoader *loader, GPtrArray *servers)
{
    g_clear_pointer(&loader->servers, g_ptr_array_unref);
    loader->servers = g_ptr_array_ref(servers);
    plan_downloads(loader);
}

void hl_symbol_loader_follow(HlSymbolLoader *loader, HlChanges changes)
{
    if (loader->awaits_filter || (changes & HL_CHANGE_SAMPLES))
        plan_downloads(loader);
}

HlSymbolLoader *hl_symbol_loader_new(HlAnalysis *analysis, HlSymbolizer *symbolizer,
                                     void (*deliver)(HlAnalysis *analysis, HlSymbols *symbols))
{
    HlSymbolLoader *self = g_new(HlSymbolLoader, 1);
    *self =
        (HlSymbolLoader){analysis, hl_symbolizer_ref(symbolizer), deliver,
                         hl_jobs_new(on_job_finished, self), hl_jobs_new(on_job_finished, self)};
    self->generation = hl_symbols_get_generation(hl_analysis_get_query(analysis)->symbols);
    return self;
}

void hl_symbol_loader_free(HlSymbolLoader *loader)
{
    g_clear_handle_id(&loader->timer, g_source_remove);
    hl_jobs_close(loader->lookups);
    hl_jobs_close(loader->downloads);
    g_clear_pointer(&loader->servers, g_ptr_array_unref);
    hl_symbolizer_unref(loader->symbolizer);
    g_free(loader);
}
