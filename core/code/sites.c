/* Finds where a function is on each stack. One pass over the stacks gives each the set of its
 * sites, so that any weight can then be summed with a sample counted once, even under recursion. */
#include "code/code-private.h"
#include "query/prefetch.h"
#include "query/snapshot.h"

typedef struct {
    HlSites *sites;
    const HlSymbols *symbols;
    GHashTable *site_ids; /* HlSite -> its index */
    GHashTable *steps;    /* a set and a site -> the set with that site */
} Gathering;

static guint hash_site(const void *data)
{
    const HlSite *site = data;
    return (guint)(hl_hash_mix(hl_hash_mix(site->frame + ((uint64_t)site->link << 32)) +
                               site->called) >>
                   32);
}

static gboolean equal_sites(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(HlSite)) == 0;
}

static guint hash_step(const void *key)
{
    return (guint)(hl_hash_mix(*(const uint64_t *)key) >> 32);
}

static HlSiteSet get_set(const HlSites *sites, uint32_t index)
{
    return g_array_index(sites->sets, HlSiteSet, index);
}

static uint32_t add_site(Gathering *self, uint32_t set, HlSite site)
{
    void *id = NULL;
    if (!g_hash_table_lookup_extended(self->site_ids, &site, NULL, &id)) {
        id = GUINT_TO_POINTER(g_array_append_val(self->sites->sites, site)->len - 1);
        g_hash_table_insert(self->site_ids, g_memdup2(&site, sizeof site), id);
    }
    uint64_t key = (uint64_t)set << 32 | GPOINTER_TO_UINT(id);
    uint32_t result = GPOINTER_TO_UINT(g_hash_table_lookup(self->steps, &key));
    if (result)
        return result;
    for (uint32_t at = set; at && !result; at = get_set(self->sites, at).parent)
        result = get_set(self->sites, at).site == GPOINTER_TO_UINT(id) ? set : 0;
    if (!result)
        result = g_array_append_vals(self->sites->sets, &(HlSiteSet){set, GPOINTER_TO_UINT(id)}, 1)
                     ->len -
                 1;
    g_hash_table_insert(self->steps, g_memdup2(&key, sizeof key), GUINT_TO_POINTER(result));
    return result;
}

/* A stack whose frame has the function gets a running site last. Its children take that back. */
static uint32_t add_frame(Gathering *self, uint32_t set, HlFrameId frame, bool has_function)
{
    uint32_t count = 0;
    const HlLocation *chain = hl_symbols_get_chain(self->symbols, frame, &count);
    HlSite last = set ? g_array_index(self->sites->sites, HlSite, get_set(self->sites, set).site)
                      : (HlSite){0};
    if (last.called == HL_SITE_RUNNING)
        set = add_site(self, get_set(self->sites, set).parent,
                       (HlSite){last.frame, last.link, chain->function});
    uint32_t found = HL_NONE;
    for (uint32_t link = 0; link < count && has_function; link++) {
        if (chain[link].function != self->sites->function)
            continue;
        if (found != HL_NONE)
            set = add_site(self, set, (HlSite){frame, found, HL_SITE_OUTER});
        found = link;
    }
    return has_function ? add_site(self, set, (HlSite){frame, found, HL_SITE_RUNNING}) : set;
}

static HlSites *sites_new(HlFunctionId function)
{
    HlSites *sites = g_atomic_rc_box_new(HlSites);
    *sites = (HlSites){function, g_array_new(FALSE, FALSE, sizeof(HlSite)),
                       g_array_set_size(g_array_new(FALSE, TRUE, sizeof(HlSiteSet)), 1)};
    return sites;
}

static void sites_clear(void *data)
{
    HlSites *sites = data;
    g_array_unref(sites->sites);
    g_array_unref(sites->sets);
    g_free(sites->of_stack);
}

void hl_sites_unref(HlSites *sites)
{
    g_atomic_rc_box_release_full(sites, sites_clear);
}

static HlSites *gather(const HlSymbols *symbols, HlFunctionId function)
{
    const HlProfile *profile = hl_symbols_get_profile(symbols);
    const HlStack *stacks = hl_profile_get_stacks(profile);
    uint32_t n_stacks = hl_profile_count_stacks(profile);
    g_autofree bool *has_function = g_new0(bool, hl_profile_count_frames(profile) + 1);
    for (HlFrameId id = 0; id < hl_profile_count_frames(profile); id++) {
        uint32_t count = 0;
        const HlLocation *chain = hl_symbols_get_chain(symbols, id, &count);
        while (count-- > 0)
            has_function[id] |= chain[count].function == function;
    }
    uint32_t *of_stack = HL_TRY_ARRAY(uint32_t, n_stacks);
    if (!of_stack)
        return NULL;
    g_autoptr(GHashTable) site_ids = g_hash_table_new_full(hash_site, equal_sites, g_free, NULL);
    g_autoptr(GHashTable) steps = g_hash_table_new_full(hash_step, g_int64_equal, g_free, NULL);
    Gathering self = {sites_new(function), symbols, site_ids, steps};
    self.sites->of_stack = of_stack;
    for (HlStackId id = 0; id < n_stacks; id++) {
        __builtin_prefetch(
            &of_stack[MIN(stacks[MIN(id + HL_LOOK_AHEAD, n_stacks - 1)].parent, id)]);
        uint32_t above = stacks[id].parent == HL_NONE ? 0 : of_stack[stacks[id].parent];
        bool is_own = has_function[stacks[id].frame];
        of_stack[id] =
            is_own || (above & HL_SET_IS_RUNNING)
                ? add_frame(&self, above & ~HL_SET_IS_RUNNING, stacks[id].frame, is_own) |
                      (is_own ? HL_SET_IS_RUNNING : 0)
                : above;
    }
    return self.sites;
}

/* The code views ask for the same function at the same moment, so the later ones wait and share. */
HlSites *hl_sites_get(const HlSnapshot *snapshot, HlFunctionId function)
{
    static GMutex lock;
    HL_LOCK(&lock);
    HlAttachment *cached = hl_query_cache_get_sites(snapshot->cache);
    if (!cached->data || ((HlSites *)cached->data)->function != function) {
        hl_attachment_clear(cached);
        *cached =
            (HlAttachment){gather(snapshot->symbols, function), (GDestroyNotify)hl_sites_unref};
    }
    return cached->data ? g_atomic_rc_box_acquire(cached->data) : NULL;
}

HlSites *hl_sites_new_running(HlFunctionId function, const GArray *frames)
{
    HlSites *sites = sites_new(function);
    for (guint i = 0; i < frames->len; i++) {
        HlSite site = {g_array_index(frames, HlFrameId, i), 0, HL_SITE_RUNNING};
        g_array_append_val(sites->sites, site);
        g_array_append_vals(sites->sets, &(HlSiteSet){0, i}, 1);
    }
    return sites;
}
