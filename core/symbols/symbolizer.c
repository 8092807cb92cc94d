/* Decides which modules need a symbol reader, and shares them out among threads.
 *
 * A module is first looked up with what is on this machine. If a reader missed a file that a server
 * might have, the module can be looked up again with servers, and the new findings replace the old.
 * Overlays point into findings, so those that are replaced last as long as the symbolizer. */
#include "model/profile-private.h"
#include "symbols/name-cache.h"
#include "symbols/saved-symbols.h"

#include <hotloupe/parallel.h>

enum {
    MAX_THREADS = 8, /* readers wait for the disk too, but each may hold a large file's tables */
    N_DOWNLOADS = 4,
};

uint64_t hl_frame_get_lookup_address(const HlFrame *frame)
{
    return frame->address - ((frame->flags & HL_FRAME_RETURN_ADDRESS) && frame->address > 0);
}

static bool is_of_bytecode(const HlProfile *profile, const HlFrame *frame)
{
    return hl_profile_get_module(profile, frame->module)->address_kind == HL_ADDRESS_BYTECODE;
}

bool hl_frame_needs_reader(const HlProfile *profile, const HlFrame *frame, uint64_t *address)
{
    if (frame->module == HL_NONE || !(frame->flags & HL_FRAME_HAS_ADDRESS))
        return false;
    *address = hl_frame_get_lookup_address(frame);
    if (!is_of_bytecode(profile, frame))
        return !frame->name &&
               hl_profile_get_module(profile, frame->module)->address_kind != HL_ADDRESS_NONE;
    const HlStoredBody *body = hl_profile_get_body(profile, frame);
    const HlBodyPlace *place =
        body && body->body.method ? hl_body_find_place(body, *address) : NULL;
    if (place)
        *address = hl_body_get_bytecode_address(body, place);
    return place != NULL;
}

/* --- Life --- */

int hl_compare_addresses(const void *a, const void *b)
{
    return HL_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

void hl_addresses_sort_distinct(GArray *addresses)
{
    g_array_sort(addresses, hl_compare_addresses);
    uint64_t *values = &g_array_index(addresses, uint64_t, 0);
    guint kept = 0;
    for (guint i = 0; i < addresses->len; i++) {
        if (kept == 0 || values[i] != values[kept - 1])
            values[kept++] = values[i];
    }
    g_array_set_size(addresses, kept);
}

static void take_saved_names(HlSymbolizer *self)
{
    for (HlModuleId id = 0; id < hl_profile_count_modules(self->profile); id++) {
        HlModuleWork *work = &self->modules[id];
        if (!work->addresses ||
            !(work->findings = hl_findings_new_saved(self->profile, id, work->addresses)))
            continue;
        g_ptr_array_add(self->all_findings, work->findings);
        work->is_due = false;
        if (work->leaves)
            g_array_sort(work->leaves, hl_compare_addresses);
    }
}

/* A listing needs the lines of all of a body, and not only those on stacks. */
static void list_places(const HlStoredBody *body, GArray *addresses)
{
    for (uint32_t i = 0; body->body.code && i < body->body.n_places; i++) {
        uint64_t address = hl_body_get_bytecode_address(body, &body->body.places[i]);
        g_array_append_val(addresses, address);
    }
}

static void list_addresses(HlSymbolizer *self)
{
    const HlProfile *profile = self->profile;
    g_autofree bool *is_listed = g_new0(bool, profile->bodies->len + 1);
    for (HlFrameId id = 0; id < hl_profile_count_frames(profile); id++) {
        const HlFrame *frame = hl_profile_get_frame(profile, id);
        if (frame->name && frame->module != HL_NONE)
            self->modules[frame->module].has_names = true;
        uint64_t address = 0;
        if (!hl_frame_needs_reader(profile, frame, &address))
            continue;
        HlModuleWork *work = &self->modules[frame->module];
        if (!work->addresses) {
            work->addresses = g_array_new(FALSE, FALSE, sizeof(uint64_t));
            work->is_due = true;
            if (!frame->body &&
                hl_module_may_hide_callers(profile, hl_profile_get_module(profile, frame->module)))
                work->leaves = g_array_new(FALSE, FALSE, sizeof(uint64_t));
        }
        g_array_append_val(work->addresses, address);
        if (work->leaves && !(frame->flags & HL_FRAME_RETURN_ADDRESS))
            g_array_append_val(work->leaves, address);
        if (frame->body && !is_listed[frame->body])
            list_places(hl_profile_get_body(profile, frame), work->addresses);
        is_listed[frame->body] = true;
    }
}

HlSymbolizer *hl_symbolizer_new(HlProfile *profile, const HlRegistry *registry,
                                const char *const *folders, bool inlines)
{
    HlSymbolizer *self = g_atomic_rc_box_new0(HlSymbolizer);
    self->profile = hl_profile_ref(profile);
    self->registry = registry;
    self->user_folders = g_strdupv((char **)folders);
    self->inlines = inlines;
    self->archive.trace = hl_profile_get_path(profile);
    g_mutex_init(&self->lock);
    g_cond_init(&self->work_changed);
    g_mutex_init(&self->functions_lock);
    self->modules = g_new0(HlModuleWork, hl_profile_count_modules(profile) + 1);
    self->located_folders = g_ptr_array_new_with_free_func(g_free);
    self->all_findings = g_ptr_array_new_with_free_func((GDestroyNotify)hl_findings_unref);
    self->failures = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    self->functions = hl_function_table_new(profile);
    hl_group_table_init(&self->groups);
    self->demangled = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_strfreev);
    self->jit_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);

    list_addresses(self);
    take_saved_names(self);
    return self;
}

static void symbolizer_clear(void *data)
{
    HlSymbolizer *self = data;
    for (HlModuleId id = 0; id < hl_profile_count_modules(self->profile); id++) {
        g_clear_pointer(&self->modules[id].addresses, g_array_unref);
        g_clear_pointer(&self->modules[id].leaves, g_array_unref);
        g_clear_pointer(&self->modules[id].servers, g_ptr_array_unref);
        hl_attachment_clear(&self->modules[id].code);
        g_strfreev(self->modules[id].located);
    }
    g_free(self->modules);
    g_ptr_array_unref(self->all_findings);
    g_ptr_array_unref(self->located_folders);
    g_hash_table_unref(self->failures);
    g_queue_clear(&self->downloads);
    g_clear_pointer(&self->servers, g_ptr_array_unref);
    hl_archive_clear(&self->archive);
    g_hash_table_unref(self->demangled);
    g_hash_table_unref(self->jit_names);
    hl_group_table_clear(&self->groups);
    hl_function_table_free(self->functions);
    g_mutex_clear(&self->functions_lock);
    g_cond_clear(&self->work_changed);
    g_mutex_clear(&self->lock);
    g_strfreev(self->user_folders);
    g_strfreev(self->owner_choices);
    g_clear_pointer(&self->source_map, g_variant_unref);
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

const HlProfile *hl_symbolizer_get_profile(const HlSymbolizer *symbolizer)
{
    return symbolizer->profile;
}

static void outdate_overlays(HlSymbolizer *self)
{
    HL_LOCK(&self->lock);
    self->generation++;
}

void hl_symbolizer_set_owners(HlSymbolizer *symbolizer, const char *const *choices)
{
    g_mutex_lock(&symbolizer->functions_lock);
    g_strfreev(symbolizer->owner_choices);
    symbolizer->owner_choices = g_strdupv((char **)choices);
    g_mutex_unlock(&symbolizer->functions_lock);
    outdate_overlays(symbolizer);
}

void hl_symbolizer_set_inlines(HlSymbolizer *symbolizer, bool inlines)
{
    g_mutex_lock(&symbolizer->functions_lock);
    symbolizer->inlines = inlines;
    g_mutex_unlock(&symbolizer->functions_lock);
    outdate_overlays(symbolizer);
}

/* --- Where to look --- */

GStrv hl_symbolizer_list_folders(HlSymbolizer *self)
{
    HL_LOCK(&self->lock);
    return hl_folders_list((const char *const *)self->user_folders, self->located_folders,
                           hl_profile_get_path(self->profile));
}

static void retry_wanting_modules(HlSymbolizer *self)
{
    self->generation++; /* a binary that only a code view missed may be found now */
    for (HlModuleId id = 0; id < hl_profile_count_modules(self->profile); id++) {
        HlModuleWork *work = &self->modules[id];
        work->is_due |=
            work->is_claimed || (work->findings && (work->findings->wanted_stores ||
                                                    work->findings->state != HL_SYMBOLS_LOADED));
    }
}

void hl_symbolizer_set_folders(HlSymbolizer *symbolizer, const char *const *folders)
{
    HL_LOCK(&symbolizer->lock);
    g_strfreev(symbolizer->user_folders);
    symbolizer->user_folders = g_strdupv((char **)folders);
    retry_wanting_modules(symbolizer);
}

void hl_symbolizer_locate(HlSymbolizer *symbolizer, HlModuleId module, const char *path)
{
    HL_LOCK(&symbolizer->lock);
    HlModuleWork *work = &symbolizer->modules[module];
    g_autoptr(GStrvBuilder) located = g_strv_builder_new();
    g_strv_builder_add(located, path);
    if (work->located)
        g_strv_builder_addv(located, (const char **)work->located);
    g_strfreev(work->located);
    work->located = g_strv_builder_end(located);
    work->is_due = work->addresses != NULL;
    hl_folders_add_located(symbolizer->located_folders, path);
    retry_wanting_modules(symbolizer);
}

static void located_clear(void *data)
{
    HlLocatedFile *located = data;
    g_free((char *)located->module_path);
    g_free((char *)located->file);
}

GArray *hl_symbolizer_list_located(HlSymbolizer *symbolizer)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(HlLocatedFile));
    g_array_set_clear_func(list, located_clear);
    HL_LOCK(&symbolizer->lock);
    for (HlModuleId id = 0; id < hl_profile_count_modules(symbolizer->profile); id++) {
        for (char **file = symbolizer->modules[id].located; file && *file; file++) {
            HlLocatedFile located = {g_strdup(hl_profile_get_module(symbolizer->profile, id)->path),
                                     g_strdup(*file)};
            g_array_prepend_val(list, located);
        }
    }
    return list;
}

void hl_symbolizer_locate_all(HlSymbolizer *symbolizer, const GArray *located)
{
    for (guint i = 0; i < located->len; i++) {
        const HlLocatedFile *file = &g_array_index(located, HlLocatedFile, i);
        for (HlModuleId id = 0; id < hl_profile_count_modules(symbolizer->profile); id++) {
            if (g_str_equal(hl_profile_get_module(symbolizer->profile, id)->path,
                            file->module_path))
                hl_symbolizer_locate(symbolizer, id, file->file);
        }
    }
}

/* --- Looking up --- */

typedef struct {
    HlSymbolizer *symbolizer;
    GCancellable *cancellable;
} Run;

/* Looks up a module that the caller has claimed, until nothing more is due, and gives it up. */
static void look_up(const Run *run, HlModuleWork *work, GPtrArray *servers)
{
    HlSymbolizer *self = run->symbolizer;
    HlModuleId id = (HlModuleId)(work - self->modules);
    const HlModule *module = hl_profile_get_module(self->profile, id);
    g_mutex_lock(&self->lock);
    for (bool again = true; again && !g_cancellable_is_cancelled(run->cancellable);
         again = work->is_due) {
        g_auto(GStrv) located = g_strdupv(work->located);
        bool is_first = !work->findings;
        bool was_due = work->is_due;
        work->is_due = false;
        self->in_hand = module->name;
        g_mutex_unlock(&self->lock);

        if (is_first)
            hl_addresses_sort_distinct(work->addresses);
        if (is_first && work->leaves)
            g_array_sort(work->leaves, hl_compare_addresses);
        g_auto(GStrv) folders = hl_symbolizer_list_folders(self);
        HlSymbolSearch search = {
            .module = module,

            .folders = folders,
            .located = located,
            .archive = &self->archive,
            .servers = servers,
            .symbolizer = self,
            .cancellable = run->cancellable,
        };
        HlNameCache *cache = self->profile->name_cache.data;
        HlFindings *findings =
            cache ? hl_name_cache_gather(cache, id, &search, work->addresses, work->leaves)
                  : hl_findings_gather(&search, work->addresses, work->leaves);

        g_mutex_lock(&self->lock);
        g_ptr_array_add(self->all_findings, findings);
        if (g_cancellable_is_cancelled(run->cancellable)) {
            work->is_due |= was_due;
        } else {
            /* Saved names stay unless a located file gives others. */
            if (is_first || !self->profile->saved_symbols.data ||
                findings->state == HL_SYMBOLS_LOADED || work->findings->state != HL_SYMBOLS_LOADED)
                work->findings = findings;
            g_clear_pointer(&work->servers, g_ptr_array_unref);
            work->servers = servers ? g_ptr_array_ref(servers) : NULL;
            self->generation++;
        }
    }
    work->is_claimed = false;
    self->n_done++;
    g_mutex_unlock(&self->lock);
}

static void run_clear(void *data)
{
    Run *run = data;
    hl_symbolizer_unref(run->symbolizer);
    g_clear_object(&run->cancellable);
}

/* Each module in the pool holds a reference to the run. */
static void look_up_locally(void *work, void *run)
{
    HlSymbolizer *self = ((Run *)run)->symbolizer;
    look_up(run, work, NULL);
    g_mutex_lock(&self->lock);
    self->n_looking--;
    g_cond_broadcast(&self->work_changed);
    g_mutex_unlock(&self->lock);
    g_atomic_rc_box_release_full(run, run_clear);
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
    return hl_sort_order(keys, n_modules, NULL);
}

/* Progress counts from the last moment at which there was nothing to do. */
static void reset_progress_if_idle(HlSymbolizer *self)
{
    if (self->n_done == self->n_claimed && self->downloads.length == 0)
        self->n_done = self->n_claimed = 0;
}

void hl_symbolizer_run_for(HlSymbolizer *symbolizer, int64_t patience_us, GCancellable *cancellable)
{
    int64_t end_us = g_get_monotonic_time() + patience_us;
    Run *run = g_atomic_rc_box_new(Run);
    *run = (Run){hl_symbolizer_ref(symbolizer), cancellable ? g_object_ref(cancellable) : NULL};
    g_atomic_int_set(&symbolizer->has_run, true);
    g_autofree uint32_t *order = list_heaviest_first(symbolizer->profile);
    int n_threads = (int)MIN(g_get_num_processors() + 1, MAX_THREADS);
    GThreadPool *pool = g_thread_pool_new(look_up_locally, run, n_threads, FALSE, NULL);

    g_mutex_lock(&symbolizer->lock);
    reset_progress_if_idle(symbolizer);
    for (uint32_t i = 0; i < hl_profile_count_modules(symbolizer->profile); i++) {
        HlModuleWork *work = &symbolizer->modules[order ? order[i] : i];
        if (work->is_due && !work->is_claimed) {
            work->is_claimed = true;
            symbolizer->n_claimed++;
            symbolizer->n_looking++;
            run = g_atomic_rc_box_acquire(run);
            g_thread_pool_push(pool, work, NULL);
        }
    }
    while (symbolizer->n_looking > 0 &&
           g_cond_wait_until(&symbolizer->work_changed, &symbolizer->lock, end_us))
        ;
    bool is_done = symbolizer->n_looking == 0;
    g_mutex_unlock(&symbolizer->lock);
    g_thread_pool_free(pool, FALSE, is_done);
    g_atomic_rc_box_release_full(run, run_clear);
}

void hl_symbolizer_run(HlSymbolizer *symbolizer, GCancellable *cancellable)
{
    hl_symbolizer_run_for(symbolizer, 365 * G_TIME_SPAN_DAY, cancellable);
}

/* --- Downloads --- */

static bool could_use(const HlModuleWork *work, const GPtrArray *servers)
{
    if (!work->findings || work->is_claimed || work->is_due || work->servers == servers)
        return false;
    for (guint i = 0; i < servers->len; i++) {
        if (work->findings->wanted_stores & 1U << ((const HlServer *)servers->pdata[i])->kind)
            return true;
    }
    return false;
}

bool hl_symbolizer_queue_downloads(HlSymbolizer *symbolizer, GPtrArray *servers,
                                   const GArray *modules)
{
    HL_LOCK(&symbolizer->lock);
    g_autoptr(GPtrArray) before = symbolizer->servers;
    symbolizer->servers = g_ptr_array_ref(servers);
    if (servers != before)
        g_hash_table_remove_all(symbolizer->failures);
    reset_progress_if_idle(symbolizer);
    g_queue_clear(&symbolizer->downloads);
    for (guint i = 0; i < modules->len; i++) {
        HlModuleWork *work = &symbolizer->modules[g_array_index(modules, HlRankedModule, i).id];
        if (could_use(work, servers))
            g_queue_push_tail(&symbolizer->downloads, work);
    }
    g_cond_broadcast(&symbolizer->work_changed);
    return symbolizer->downloads.length > 0;
}

static void drain_downloads(void *data, HlSlice slice)
{
    const Run *run = data;
    HlSymbolizer *self = run->symbolizer;
    g_mutex_lock(&self->lock);
    while (!g_cancellable_is_cancelled(run->cancellable) &&
           (self->downloads.length > 0 || self->n_downloading > 0)) {
        /* While one download is slow, the other threads stay for what a new filter may queue. */
        HlModuleWork *work = g_queue_pop_head(&self->downloads);
        if (!work)
            g_cond_wait(&self->work_changed, &self->lock);
        if (!work || !could_use(work, self->servers))
            continue;
        g_autoptr(GPtrArray) servers = g_ptr_array_ref(self->servers);
        work->is_claimed = true;
        self->n_claimed++;
        self->n_downloading++;
        g_mutex_unlock(&self->lock);
        look_up(run, work, servers);
        g_mutex_lock(&self->lock);
        self->n_downloading--;
        g_cond_broadcast(&self->work_changed);
    }
    g_mutex_unlock(&self->lock);
}

void hl_symbolizer_download(HlSymbolizer *symbolizer, GCancellable *cancellable)
{
    hl_run_in_slices(N_DOWNLOADS, N_DOWNLOADS, drain_downloads, &(Run){symbolizer, cancellable});
}

HlSymbolProgress hl_symbolizer_get_progress(HlSymbolizer *symbolizer)
{
    HL_LOCK(&symbolizer->lock);
    return (HlSymbolProgress){
        .done = symbolizer->n_done,
        .total = symbolizer->n_claimed + symbolizer->downloads.length,
        .in_hand = symbolizer->n_done < symbolizer->n_claimed ? symbolizer->in_hand : NULL,
        .is_downloading = symbolizer->n_downloading > 0 || symbolizer->downloads.length > 0,
        .generation = symbolizer->generation,
    };
}
