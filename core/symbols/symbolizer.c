/* Decides which modules need a symbol reader, and shares them out among threads. */
#include "symbols/symbols-private.h"

/* Readers wait for the disk as well as compute, but each may hold a large file's tables. */
enum {
    MAX_THREADS = 8
};

bool hl_frame_needs_reader(const HlProfile *profile, const HlFrame *frame)
{
    return !frame->name && frame->module != HL_NONE && (frame->flags & HL_FRAME_HAS_ADDRESS) &&
           hl_profile_get_module(profile, frame->module)->address_kind != HL_ADDRESS_NONE;
}

uint64_t hl_frame_get_lookup_address(const HlFrame *frame)
{
    return frame->address - ((frame->flags & HL_FRAME_RETURN_ADDRESS) && frame->address > 0);
}

static GStrv list_folders(const HlProfile *profile, const char *const *user_folders)
{
    g_autoptr(GStrvBuilder) folders = g_strv_builder_new();
    if (user_folders)
        g_strv_builder_addv(folders, (const char **)user_folders);
    if (hl_profile_get_path(profile)) {
        g_autofree char *own = g_path_get_dirname(hl_profile_get_path(profile));
        g_strv_builder_add(folders, own);
    }
    return g_strv_builder_end(folders);
}

HlSymbolizer *hl_symbolizer_new(HlProfile *profile, const HlRegistry *registry,
                                const char *const *folders, bool inlines)
{
    HlSymbolizer *self = g_atomic_rc_box_new0(HlSymbolizer);
    self->profile = hl_profile_ref(profile);
    self->registry = registry;
    self->folders = list_folders(profile, folders);
    self->inlines = inlines;
    g_mutex_init(&self->lock);
    g_mutex_init(&self->functions_lock);
    self->modules = g_new0(HlModuleWork, hl_profile_count_modules(profile) + 1);
    self->strings = hl_strings_new();
    self->functions = g_array_new(FALSE, FALSE, sizeof(HlFunction));
    self->function_ids = hl_function_ids_new();
    self->demangled = g_hash_table_new(NULL, NULL);

    for (HlFrameId id = 0; id < hl_profile_count_frames(profile); id++) {
        const HlFrame *frame = hl_profile_get_frame(profile, id);
        if (frame->name && frame->module != HL_NONE)
            self->modules[frame->module].has_names = true;
        if (!hl_frame_needs_reader(profile, frame))
            continue;
        HlModuleWork *work = &self->modules[frame->module];
        if (!work->addresses) {
            work->addresses = g_array_new(FALSE, FALSE, sizeof(uint64_t));
            self->n_needed++;
        }
        uint64_t address = hl_frame_get_lookup_address(frame);
        g_array_append_val(work->addresses, address);
    }
    return self;
}

static void symbolizer_clear(void *data)
{
    HlSymbolizer *self = data;
    for (HlModuleId id = 0; id < hl_profile_count_modules(self->profile); id++) {
        g_clear_pointer(&self->modules[id].addresses, g_array_unref);
        g_clear_pointer(&self->modules[id].findings, hl_findings_free);
    }
    g_free(self->modules);
    g_hash_table_unref(self->demangled);
    g_hash_table_unref(self->function_ids);
    g_array_unref(self->functions);
    hl_strings_free(self->strings);
    g_mutex_clear(&self->functions_lock);
    g_mutex_clear(&self->lock);
    g_strfreev(self->folders);
    hl_profile_unref(self->profile);
}

HlSymbolizer *hl_symbolizer_ref(HlSymbolizer *symbolizer)
{
    return g_atomic_rc_box_acquire(symbolizer);
}

void hl_symbolizer_unref(HlSymbolizer *symbolizer)
{
    g_atomic_rc_box_release_full(symbolizer, symbolizer_clear);
}

/* Module ids, the one with the most samples in it first. An even pick of the samples decides. */
static uint32_t *list_heaviest_first(const HlProfile *profile)
{
    enum {
        PICKS = 10000
    };
    const HlMetric *metric = hl_profile_get_metric(profile, hl_profile_get_default_metric(profile));
    const HlStack *stacks = hl_profile_get_stacks(profile);
    uint32_t n_modules = hl_profile_count_modules(profile);
    g_autofree int64_t *keys = g_new0(int64_t, n_modules + 1);
    for (uint32_t i = 0; i < metric->count; i += metric->count / PICKS + 1) {
        HlModuleId module = hl_profile_get_frame(profile, stacks[metric->stack[i]].frame)->module;
        if (module != HL_NONE)
            keys[module] -= metric->weight[i];
    }
    return hl_sort_order(keys, n_modules);
}

typedef struct {
    HlSymbolizer *symbolizer;
    GCancellable *cancellable;
} Run;

static void look_up_module(void *item, void *data)
{
    Run *run = data;
    HlSymbolizer *self = run->symbolizer;
    HlModuleWork *work = item;
    const HlModule *module =
        hl_profile_get_module(self->profile, (HlModuleId)(work - self->modules));
    HlFindings *findings = NULL;
    if (!g_cancellable_is_cancelled(run->cancellable)) {
        g_atomic_pointer_set(&self->in_hand, module->name);
        findings = hl_findings_gather(self->registry, module, (const char *const *)self->folders,
                                      work->addresses, run->cancellable);
    }
    if (g_cancellable_is_cancelled(run->cancellable))
        g_clear_pointer(&findings, hl_findings_free);

    HL_LOCK(&self->lock);
    work->findings = findings;
    work->claimed = findings != NULL;
    self->n_done += findings != NULL;
}

void hl_symbolizer_run(HlSymbolizer *symbolizer, GCancellable *cancellable)
{
    Run run = {symbolizer, cancellable};
    g_autofree uint32_t *order = list_heaviest_first(symbolizer->profile);
    int n_threads = (int)MIN(g_get_num_processors() + 1, MAX_THREADS);
    GThreadPool *pool = g_thread_pool_new(look_up_module, &run, n_threads, FALSE, NULL);

    g_mutex_lock(&symbolizer->lock);
    for (uint32_t i = 0; i < hl_profile_count_modules(symbolizer->profile); i++) {
        HlModuleWork *work = &symbolizer->modules[order ? order[i] : i];
        if (work->addresses && !work->claimed) {
            work->claimed = true;
            g_thread_pool_push(pool, work, NULL);
        }
    }
    g_mutex_unlock(&symbolizer->lock);
    g_thread_pool_free(pool, FALSE, TRUE);
}

const char *hl_symbolizer_get_progress(HlSymbolizer *symbolizer, uint32_t *done, uint32_t *total)
{
    HL_LOCK(&symbolizer->lock);
    *done = symbolizer->n_done;
    *total = symbolizer->n_needed;
    return *done < *total ? g_atomic_pointer_get(&symbolizer->in_hand) : NULL;
}
