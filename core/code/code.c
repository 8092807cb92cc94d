/* Puts an HlCode together, and answers the plain questions about it. */
#include "code/code-private.h"
#include "model/profile-private.h"
#include "plugin/options.h"
#include "query/prefetch.h"
#include "query/snapshot.h"

/* --- Weights --- */

static void weigh_samples(HlCode *self, HlNodeId path, HlThreadId thread)
{
    self->path = path;
    self->thread = thread;
    if (path == HL_NONE)
        return;
    const HlSamples *samples = hl_snapshot_get_weighed_samples(self->snapshot);
    const HlTree *tree = hl_snapshot_get_tree(self->snapshot);
    const uint32_t *of_stack = self->sites->of_stack;
    for (uint32_t i = 0, end = samples->count; i < end; i++) {
        __builtin_prefetch(&of_stack[samples->stack[MIN(i + HL_LOOK_AHEAD, end - 1)]]);
        if (samples->node[i] >= path && samples->node[i] < tree->end[path] &&
            (thread == HL_NONE || samples->thread[i] == thread))
            self->set_weights[of_stack[samples->stack[i]] & ~HL_SET_IS_RUNNING] +=
                samples->weight[i];
    }
}

static const HlFrame *get_site_frame(const HlCode *self, uint32_t site)
{
    return hl_profile_get_frame(hl_snapshot_get_profile(self->snapshot),
                                hl_code_get_site(self, site)->frame);
}

/* From the weight of each set alone to that with the larger sets too. */
static void sum_sets(HlCode *self)
{
    const HlSiteSet *sets = (const void *)self->sites->sets->data;
    for (uint32_t set = self->sites->sets->len; set-- > 1;) {
        if (get_site_frame(self, sets[set].site)->flags & HL_FRAME_WHOLE_FUNCTION)
            self->set_weights[set] = 0;
        self->set_weights[sets[set].parent] += self->set_weights[set];
        self->is_recursive |= sets[set].parent != 0;
    }
}

/* --- The listing --- */

static HlFunctionId get_host(const HlCode *self, uint32_t site)
{
    return hl_symbols_get_chain(self->snapshot->symbols, hl_code_get_site(self, site)->frame,
                                &(uint32_t){0})
        ->function;
}

bool hl_code_lists_frame(const HlCode *code, const HlFrame *frame)
{
    if (code->body)
        return frame->body == code->body;
    if (frame->module == code->module)
        return true;
    const HlProfile *profile = hl_snapshot_get_profile(code->snapshot);
    const HlModule *listed = hl_profile_get_module(profile, code->module);
    const HlModule *copy = hl_profile_get_module(profile, frame->module);
    return copy->build_id && copy->build_id == listed->build_id &&
           copy->debug_id == listed->debug_id && copy->address_kind == listed->address_kind;
}

/* Of the copies of a module that a function is in, the one with most of its weight. */
static HlModuleId pick_module(const HlCode *self)
{
    uint32_t n_sites = self->sites->sites->len;
    uint32_t n_modules = hl_profile_count_modules(hl_snapshot_get_profile(self->snapshot));
    g_autofree uint32_t *keys = g_new0(uint32_t, n_sites + 1);
    for (uint32_t site = 0; site < n_sites; site++)
        keys[site] = get_site_frame(self, site)->module;
    g_autofree HlCost *costs = hl_code_sum_by_key(self, keys, n_modules, false);
    HlModuleId best = self->module;
    for (HlModuleId id = 0; id < n_modules; id++)
        best = costs[id].total > costs[best].total ? id : best;
    return best;
}

/* The function whose instructions hold most of this one's weight. */
static HlFunctionId pick_host(const HlCode *self)
{
    uint32_t n_sites = self->sites->sites->len;
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    g_autofree uint32_t *keys = g_new0(uint32_t, n_sites + 1);
    for (uint32_t site = 0; site < n_sites; site++) {
        void *host = GUINT_TO_POINTER(get_host(self, site));
        if (!g_hash_table_contains(numbers, host))
            g_hash_table_insert(numbers, host, GUINT_TO_POINTER(site));
        keys[site] = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, host));
    }
    g_autofree HlCost *costs = hl_code_sum_by_key(self, keys, n_sites, false);
    uint32_t best = 0;
    for (uint32_t site = 1; site < n_sites; site++) {
        int64_t lead = costs[keys[site]].total - costs[best].total;
        best =
            lead > 0 || (lead == 0 && get_host(self, site) == self->function) ? keys[site] : best;
    }
    return get_host(self, best);
}

static GArray *list_ranges(const HlCode *self, HlModuleCode *module)
{
    GArray *ranges = g_array_new(FALSE, FALSE, sizeof(HlAddressRange));
    HlFunctionId host = pick_host(self);
    for (uint32_t site = 0; site < self->sites->sites->len; site++) {
        if (get_host(self, site) == host && hl_code_lists_frame(self, get_site_frame(self, site)))
            hl_module_code_add_range(module, get_site_frame(self, site), ranges);
    }
    return ranges;
}

static bool is_defined_at(const HlFunction *function, const HlDefinition *definition)
{
    return function->line == definition->line && function->column == definition->column &&
           function->file && definition->file &&
           g_str_equal(hl_path_get_last_part(function->file),
                       hl_path_get_last_part(definition->file));
}

/* A trace's own name for a function may not be the binary's, and it may lack the definition. */
static uint8_t *find_own_links(const HlCode *self)
{
    enum {
        BY_NAME = 1,
        BY_DEFINITION
    };
    const HlFunction *function = hl_snapshot_get_function(self->snapshot, self->function);
    const HlListing *listing = self->listing;
    g_autofree uint8_t *fits = g_new0(uint8_t, listing->links->len + 1);
    uint8_t best = 0;
    for (guint i = 0; i < listing->links->len; i++) {
        if (g_strcmp0(g_array_index(listing->links, HlCodeLink, i).name, function->name) == 0)
            fits[i] = is_defined_at(function, &g_array_index(listing->definitions, HlDefinition, i))
                          ? BY_DEFINITION
                          : BY_NAME;
        best = MAX(best, fits[i]);
    }
    for (guint i = 0; i < listing->links->len; i++)
        fits[i] = fits[i] == best;
    return best ? g_steal_pointer(&fits) : NULL;
}

/* What is known before the binary is opened. */
static HlCodeFault find_first_fault(const HlCode *self)
{
    for (uint32_t site = 0; site < self->sites->sites->len; site++) {
        if (get_site_frame(self, site)->flags & HL_FRAME_HAS_ADDRESS)
            return hl_module_check_code(self->snapshot->symbols, self->module);
    }
    return HL_FAULT_NO_ADDRESSES;
}

/* Takes the listing over, which may be NULL. `fault` says why it is. */
static void set_listing(HlCode *self, HlListing *listing, HlCodeFault fault)
{
    if (listing && listing->instructions->len == 0)
        g_clear_pointer(&listing, hl_listing_unref);
    self->listing = listing;
    self->fault = listing ? HL_FAULT_NONE : fault;
    if (listing) {
        self->is_own_link = find_own_links(self);
        hl_code_weigh_listing(self);
    }
}

/* A site in the heaviest of the function's bodies that have their code, and of the wanted tier if
 * there is such a body; or HL_NONE. */
static uint32_t pick_body(const HlCode *self)
{
    const HlProfile *profile = hl_snapshot_get_profile(self->snapshot);
    uint32_t n_sites = self->sites->sites->len;
    if (profile->bodies->len == 0)
        return HL_NONE;
    g_autofree uint32_t *keys = g_new0(uint32_t, n_sites + 1);
    for (uint32_t site = 0; site < n_sites; site++)
        keys[site] = get_site_frame(self, site)->body;
    g_autofree HlCost *costs = hl_code_sum_by_key(self, keys, profile->bodies->len + 1, false);
    uint32_t best = HL_NONE;
    bool is_best_wanted = false;
    for (uint32_t site = 0; site < n_sites; site++) {
        const HlStoredBody *stored = hl_profile_get_body(profile, get_site_frame(self, site));
        if (!stored || !stored->body.code)
            continue;
        bool is_wanted = self->wanted_tier && g_strcmp0(stored->body.tier, self->wanted_tier) == 0;
        if (best == HL_NONE || is_wanted > is_best_wanted ||
            (is_wanted == is_best_wanted && costs[keys[site]].total > costs[keys[best]].total)) {
            best = site;
            is_best_wanted = is_wanted;
        }
    }
    return best;
}

static bool add_listing_of_body(HlCode *self, HlCodeFlags flags)
{
    uint32_t site = pick_body(self);
    if (site == HL_NONE)
        return false;
    self->body = get_site_frame(self, site)->body;
    HlListing *listing = NULL;
    bool is_decoded =
        hl_body_list(self->snapshot->symbols, hl_code_get_site(self, site)->frame, flags, &listing);
    set_listing(self, listing, is_decoded ? HL_FAULT_NO_ADDRESSES : HL_FAULT_PROCESSOR);
    return true;
}

/* For functions of one module. */
static void add_listings(const GPtrArray *codes, HlCodeFlags flags, GCancellable *cancellable)
{
    const HlCode *first = codes->pdata[0];
    HlModuleCode *module = hl_module_code_lock(hl_symbols_get_symbolizer(first->snapshot->symbols),
                                               first->module, cancellable);
    g_autoptr(GPtrArray) range_lists =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autofree HlListing **listings = g_new0(HlListing *, codes->len);
    for (guint i = 0; i < codes->len && module->state; i++)
        g_ptr_array_add(range_lists, list_ranges(codes->pdata[i], module));
    HlCodeFault fault = !module->state ? HL_FAULT_NO_BINARY
                        : !hl_listings_get(module, range_lists, flags, listings)
                            ? HL_FAULT_PROCESSOR
                            : HL_FAULT_NO_BOUNDS;
    g_mutex_unlock(&module->lock);
    for (guint i = 0; i < codes->len; i++)
        set_listing(codes->pdata[i], listings[i], fault);
}

/* --- Life --- */

/* Takes the sites over. */
static HlCode *code_new(HlSnapshot *snapshot, HlSites *sites)
{
    HlCode *self = g_atomic_rc_box_new(HlCode);
    *self = (HlCode){
        .snapshot = hl_snapshot_ref(snapshot),
        .function = sites->function,
        .path = HL_NONE,
        .module = sites->function == HL_NONE
                      ? HL_NONE
                      : hl_snapshot_get_function(snapshot, sites->function)->module,
        .fault = HL_FAULT_NO_FUNCTION,
        .sites = sites,
        .set_weights = g_new0(int64_t, sites->sets->len),
        .lines = g_array_new(FALSE, FALSE, sizeof(HlCodeLine)),
    };
    return self;
}

/* Works out the rest, once each has the weights of its sets. */
static void complete(HlCode *const *codes, guint count, HlCodeFlags flags,
                     GCancellable *cancellable)
{
    g_autoptr(GHashTable) by_module =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < count; i++) {
        HlCode *self = codes[i];
        sum_sets(self);
        if (hl_snapshot_get_function(self->snapshot, self->function)->flags & HL_FUNCTION_IN_COPIES)
            self->module = pick_module(self);
        hl_code_weigh_all_lines(self);
        if (add_listing_of_body(self, flags))
            continue;
        self->fault = find_first_fault(self);
        void *key = GUINT_TO_POINTER(self->module);
        if (self->fault == HL_FAULT_NONE && !g_hash_table_contains(by_module, key))
            g_hash_table_insert(by_module, key, g_ptr_array_new());
        if (self->fault == HL_FAULT_NONE)
            g_ptr_array_add(g_hash_table_lookup(by_module, key), self);
    }
    GHashTableIter modules;
    g_hash_table_iter_init(&modules, by_module);
    for (void *same; g_hash_table_iter_next(&modules, NULL, &same);)
        add_listings(same, flags, cancellable);
}

HlCode *hl_code_new(HlSnapshot *snapshot, const HlOptions *options, HlCodeFlags flags,
                    GCancellable *cancellable)
{
    if (options->function >= hl_symbols_count_functions(snapshot->symbols))
        return code_new(snapshot, hl_sites_new_running(HL_NONE, &(GArray){0}));
    HlSites *sites =
        g_cancellable_is_cancelled(cancellable) ? NULL : hl_sites_get(snapshot, options->function);
    if (!sites)
        return NULL;
    HlCode *self = code_new(snapshot, sites);
    HlNodeId path =
        options->scope.by_path && options->path ? hl_options_find_node(options, snapshot) : HL_ROOT;
    weigh_samples(self, path, options->scope.thread);
    self->wanted_tier = g_hash_table_lookup(options->values, HL_TIER_KEY);
    complete(&self, 1, flags, cancellable);
    return self;
}

HlCode *hl_code_new_for_metric(const HlCode *code, HlSnapshot *snapshot)
{
    HlCode *self = code_new(snapshot, g_atomic_rc_box_acquire(code->sites));
    if (code->function == HL_NONE)
        return self;
    self->module = code->module;
    self->body = code->body;
    weigh_samples(self, code->path, code->thread);
    sum_sets(self);
    hl_code_weigh_all_lines(self);
    set_listing(self, code->listing ? g_atomic_rc_box_acquire(code->listing) : NULL, code->fault);
    return self;
}

static int compare_weights(const void *a, const void *b, void *weights)
{
    return HL_COMPARE(((const int64_t *)weights)[*(const HlFunctionId *)b],
                      ((const int64_t *)weights)[*(const HlFunctionId *)a]);
}

GPtrArray *hl_code_list_hottest(HlSnapshot *snapshot, uint32_t limit, GCancellable *cancellable)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    const HlSamples *samples = hl_snapshot_get_weighed_samples(snapshot);
    const HlStack *stacks = hl_profile_get_stacks(profile);
    g_autofree int64_t *by_frame = g_new0(int64_t, hl_profile_count_frames(profile) + 1);
    for (uint32_t i = 0, end = samples->count; i < end; i++)
        by_frame[stacks[samples->stack[i]].frame] += samples->weight[i];

    g_autofree int64_t *weights =
        g_new0(int64_t, hl_symbols_count_functions(snapshot->symbols) + 1);
    g_autoptr(GHashTable) frames =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GArray) hosts = g_array_new(FALSE, FALSE, sizeof(HlFunctionId));
    for (HlFrameId id = 0; id < hl_profile_count_frames(profile); id++) {
        HlFunctionId host = hl_symbols_get_chain(snapshot->symbols, id, &(uint32_t){0})->function;
        if (by_frame[id] == 0)
            continue;
        if (weights[host] == 0) {
            g_array_append_val(hosts, host);
            g_hash_table_insert(frames, GUINT_TO_POINTER(host),
                                g_array_new(FALSE, FALSE, sizeof id));
        }
        weights[host] += by_frame[id];
        g_array_append_val(g_hash_table_lookup(frames, GUINT_TO_POINTER(host)), id);
    }
    g_array_sort_with_data(hosts, compare_weights, weights);

    GPtrArray *list = g_ptr_array_new_with_free_func((GDestroyNotify)hl_code_unref);
    for (guint i = 0; i < MIN(hosts->len, limit) && !g_cancellable_is_cancelled(cancellable); i++) {
        HlFunctionId host = g_array_index(hosts, HlFunctionId, i);
        const GArray *own = g_hash_table_lookup(frames, GUINT_TO_POINTER(host));
        HlCode *code = code_new(snapshot, hl_sites_new_running(host, own));
        for (guint k = 0; k < own->len; k++)
            code->set_weights[k + 1] = by_frame[g_array_index(own, HlFrameId, k)];
        g_ptr_array_add(list, code);
    }
    complete((HlCode **)list->pdata, list->len, 0, cancellable);
    return list;
}

static void code_clear(void *data)
{
    HlCode *self = data;
    g_clear_pointer(&self->listing, hl_listing_unref);
    hl_sites_unref(self->sites);
    g_array_unref(self->lines);
    g_free(self->is_own_link);
    g_free(self->set_weights);
    g_free(self->site_instructions);
    g_free(self->instruction_costs);
    g_free(self->block_costs);
    g_free(self->loop_costs);
    hl_snapshot_unref(self->snapshot);
}

HlCode *hl_code_ref(HlCode *code)
{
    return g_atomic_rc_box_acquire(code);
}

void hl_code_unref(HlCode *code)
{
    g_atomic_rc_box_release_full(code, code_clear);
}
