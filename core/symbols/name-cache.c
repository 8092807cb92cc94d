/* See name-cache.h. */
#include "symbols/name-cache.h"

#include "base/crash.h"

enum {
    MOST_PREPARED = 8 /* each may hold a large file's tables */
};

typedef struct {
    GMutex lock;   /* guards all of it */
    char *places;  /* where it was looked for, and for what; NULL until then */
    bool is_spent; /* a symbolizer has asked for it, so there is nothing to prepare */

    /* While it waits to be prepared. */
    GStrv folders;
    char *trace;
    bool checks_frames;

    /* A reader may keep the module that it was given, and outlives the profile. */
    HlModule module;
    const HlComponent *reader;
    void *state; /* NULL if no reader found it */

    HlFindings *first; /* of the search. It owns the text of all */
    HlFindings *latest;
    GArray *leaves; /* that have been checked for a frame */
} Entry;

struct HlNameCache {
    const HlRegistry *registry;
    bool is_live;
    GCancellable *ending;
    GMutex lock; /* guards the members below */
    GHashTable *entries;
    GThreadPool *pool; /* or NULL */
    guint n_prepared;
};

static void forget(Entry *entry)
{
    if (entry->state) {
        HL_INSIDE(entry->reader->suspect);
        entry->reader->symbol_reader->close(g_steal_pointer(&entry->state));
    }
    g_clear_pointer(&entry->places, g_free);
    g_clear_pointer(&entry->latest, hl_findings_unref);
    g_clear_pointer(&entry->first, hl_findings_unref);
    g_clear_pointer(&entry->leaves, g_array_unref);
}

static void entry_free(void *data)
{
    Entry *entry = data;
    forget(entry);
    g_strfreev(entry->folders);
    g_free(entry->trace);
    g_mutex_clear(&entry->lock);
    g_free(entry);
}

HlNameCache *hl_name_cache_new(const HlRegistry *registry, bool is_live)
{
    HlNameCache *self = g_atomic_rc_box_new(HlNameCache);
    *self = (HlNameCache){registry, is_live, g_cancellable_new()};
    g_mutex_init(&self->lock);
    self->entries = g_hash_table_new_full(NULL, NULL, NULL, entry_free);
    return self;
}

HlNameCache *hl_name_cache_ref(HlNameCache *self)
{
    return g_atomic_rc_box_acquire(self);
}

static void cache_clear(void *data)
{
    HlNameCache *self = data;
    g_cancellable_cancel(self->ending);
    if (self->pool)
        g_thread_pool_free(self->pool, TRUE, TRUE);
    g_hash_table_unref(self->entries);
    g_object_unref(self->ending);
    g_mutex_clear(&self->lock);
}

void hl_name_cache_unref(HlNameCache *self)
{
    g_atomic_rc_box_release_full(self, cache_clear);
}

static Entry *get_entry(HlNameCache *self, HlModuleId module)
{
    HL_LOCK(&self->lock);
    Entry *entry = g_hash_table_lookup(self->entries, GUINT_TO_POINTER(module));
    if (!entry) {
        entry = g_new0(Entry, 1);
        g_mutex_init(&entry->lock);
        g_hash_table_insert(self->entries, GUINT_TO_POINTER(module), entry);
    }
    return entry;
}

static GArray *new_addresses(void)
{
    return g_array_new(FALSE, FALSE, sizeof(uint64_t));
}

static void take_module(Entry *entry, const HlModule *row)
{
    forget(entry);
    entry->first = hl_findings_new();
    entry->first->addresses = new_addresses();
    HlModule *module = &entry->module;
    *module = *row;
    const char **texts[] = {&module->path,     &module->name,       &module->architecture,
                            &module->build_id, &module->debug_path, &module->debug_id,
                            &module->anchor};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = hl_strings_add(entry->first->strings, *texts[i]);
}

static char *spell_places(const HlSymbolSearch *search, bool checks_frames)
{
    g_autofree char *folders = g_strjoinv("\n", search->folders);
    g_autofree char *located = search->located ? g_strjoinv("\n", search->located) : NULL;
    return g_strjoin("\n\n", checks_frames ? "frames" : "", folders, located, NULL);
}

static void open_module(HlNameCache *self, Entry *entry, HlSymbolSearch search, bool checks_frames)
{
    search.findings = entry->first;
    search.module = &entry->module;
    search.cancellable = self->ending;
    entry->places = spell_places(&search, checks_frames);
    entry->state = hl_findings_open(self->registry, &search, checks_frames, &entry->reader);
}

/* --- For a file --- */

static void open_in_thread(void *data, void *self)
{
    Entry *entry = data;
    HL_LOCK(&entry->lock);
    HlArchive archive = {.trace = entry->trace};
    if (!entry->is_spent)
        open_module(self, entry, (HlSymbolSearch){.folders = entry->folders, .archive = &archive},
                    entry->checks_frames);
    hl_archive_clear(&archive);
}

void hl_name_cache_prepare(HlNameCache *self, HlModuleId id, const HlModule *module,
                           const char *path, const char *const *folders, bool checks_frames)
{
    Entry *entry = get_entry(self, id);
    HL_LOCK(&self->lock);
    int n_threads = (int)g_get_num_processors() - 1;
    if (self->n_prepared == MOST_PREPARED || n_threads == 0)
        return;
    self->n_prepared++;
    take_module(entry, module);
    entry->folders = g_strdupv((char **)folders);
    entry->trace = g_strdup(path);
    entry->checks_frames = checks_frames;
    if (!self->pool)
        self->pool = g_thread_pool_new(open_in_thread, self, n_threads, FALSE, NULL);
    g_thread_pool_push(self->pool, entry, NULL);
}

static HlFindings *gather_once(Entry *entry, HlSymbolSearch *search, GArray *addresses,
                               const GArray *leaves)
{
    g_autofree char *places = spell_places(search, leaves != NULL);
    g_mutex_lock(&entry->lock);
    bool is_open = !search->servers && g_strcmp0(places, entry->places) == 0;
    void *state = is_open ? g_steal_pointer(&entry->state) : NULL;
    search->findings = is_open ? g_steal_pointer(&entry->first) : NULL;
    entry->is_spent = true;
    forget(entry);
    g_mutex_unlock(&entry->lock);
    return is_open ? hl_findings_complete(search, entry->reader, state, addresses, leaves)
                   : hl_findings_gather(search, addresses, leaves);
}

/* --- For a live trace --- */

/* Those of `wanted` that are not in `known`. Both ascend. */
static GArray *subtract(const GArray *wanted, const GArray *known)
{
    GArray *rest = new_addresses();
    for (guint i = 0, at = 0; wanted && i < wanted->len; i++) {
        uint64_t address = g_array_index(wanted, uint64_t, i);
        while (at < known->len && g_array_index(known, uint64_t, at) < address)
            at++;
        if (at == known->len || g_array_index(known, uint64_t, at) != address)
            g_array_append_val(rest, address);
    }
    return rest;
}

static void unite(GArray *addresses, const GArray *more)
{
    g_array_append_vals(addresses, more->data, more->len);
    hl_addresses_sort_distinct(addresses);
}

/* Puts the addresses of `earlier`, with their chains, among those of `findings`. */
static void merge(HlFindings *findings, const HlFindings *earlier)
{
    g_autoptr(GArray) own_addresses = findings->addresses;
    g_autoptr(GArray) own_links = findings->links;
    struct Side {
        const GArray *addresses;
        const GArray *links;
        guint index;
        guint link;
    } own = {own_addresses, own_links}, old = {earlier->addresses, earlier->links};
    findings->addresses = new_addresses();
    findings->links =
        g_array_sized_new(FALSE, FALSE, sizeof(HlLink), own.links->len + old.links->len);
    while (own.index < own.addresses->len || old.index < old.addresses->len) {
        bool is_own = old.index == old.addresses->len ||
                      (own.index < own.addresses->len &&
                       g_array_index(own.addresses, uint64_t, own.index) <
                           g_array_index(old.addresses, uint64_t, old.index));
        struct Side *side = is_own ? &own : &old;
        for (; side->link < side->links->len &&
               g_array_index(side->links, HlLink, side->link).address_index == side->index;
             side->link++) {
            HlLink link = {findings->addresses->len,
                           g_array_index(side->links, HlLink, side->link).symbol};
            g_array_append_val(findings->links, link);
        }
        g_array_append_val(findings->addresses,
                           g_array_index(side->addresses, uint64_t, side->index));
        side->index++;
    }
    unite(findings->frameless, earlier->frameless);
}

static void extend(Entry *entry, GArray *addresses, const GArray *leaves)
{
    const HlSymbolReader *reader = entry->reader->symbol_reader;
    HL_INSIDE(entry->reader->suspect);
    HlFindings *findings = hl_findings_new_like(entry->latest, entry->first);
    findings->addresses = g_array_ref(addresses);
    if (addresses->len > 0)
        hl_findings_resolve(findings, reader, entry->state, NULL);
    if (reader->get_unwind_rule)
        hl_findings_find_frameless(findings, &entry->module, leaves, reader, entry->state);
    unite(entry->leaves, leaves);
    merge(findings, entry->latest);
    hl_findings_unref(entry->latest);
    entry->latest = findings;
}

HlFindings *hl_name_cache_gather(HlNameCache *self, HlModuleId module, HlSymbolSearch *search,
                                 GArray *addresses, const GArray *leaves)
{
    Entry *entry = get_entry(self, module);
    if (!self->is_live)
        return gather_once(entry, search, addresses, leaves);
    /* The list of a JIT's code grows, and a download leaves a file that the next search finds. */
    if (search->module->kind == HL_MODULE_JIT || search->servers) {
        HlFindings *findings = hl_findings_gather(search, addresses, leaves);
        HL_LOCK(&entry->lock);
        if (!findings->wanted_stores || (entry->first && findings->state != entry->first->state))
            forget(entry);
        return findings;
    }
    HL_LOCK(&entry->lock);
    g_autofree char *places = spell_places(search, leaves != NULL);
    if (g_strcmp0(places, entry->places) != 0) {
        take_module(entry, search->module);
        open_module(self, entry, *search, leaves != NULL);
        entry->latest = hl_findings_ref(entry->first);
        entry->leaves = new_addresses();
    }
    g_autoptr(GArray) new_ones = subtract(addresses, entry->latest->addresses);
    g_autoptr(GArray) new_leaves = subtract(leaves, entry->leaves);
    if (entry->state && new_ones->len + new_leaves->len > 0)
        extend(entry, new_ones, new_leaves);
    return hl_findings_ref(entry->latest);
}
