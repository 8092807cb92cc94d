/* The names of groups, scopes and counters. They are copied, so they outlive a library that is
 * unloaded, and the table takes no lock. */
#include "internal.h"

enum {
    N_PLACES = 2 * HLP_MAX_NAMES
};

static HlpEntry entries[HLP_MAX_NAMES];
static HlpName places[N_PLACES]; /* atomic, as is the next */
static uint32_t n_entries;

void hlp_copy_text(char *to, size_t size, const char *text)
{
    size_t length = 0;
    while (text && text[length] && length < size - 1)
        length++;
    while (length > 0 && (text[length] & 0xc0) == 0x80)
        length--;
    memcpy(to, text ? text : "", length);
    to[length] = '\0';
}

/* Past the limit it is HLP_MAX_NAMES, so that a macro does not ask again. */
static HlpName intern(HlpName group, const char *text, uint32_t color)
{
    HlpEntry wanted = {color & 0xffffff, group, 0, ""};
    hlp_copy_text(wanted.text, sizeof wanted.text, text);
    uint32_t hash = 2166136261U ^ group;
    for (const char *at = wanted.text; *at; at++)
        hash = (hash ^ (uint8_t)*at) * 16777619U;
    for (HlpName own = 0;; hash++) {
        HlpName *place = &places[hash % N_PLACES];
        if (HLP_LOAD(place) == 0) {
            if (!own && HLP_LOAD(&n_entries) < HLP_MAX_NAMES)
                own = HLP_ADD(&n_entries, 1) + 1;
            if (!own || own >= HLP_MAX_NAMES)
                return HLP_MAX_NAMES;
            entries[own] = wanted;
            if (HLP_SWAP_IF(place, 0, own))
                return own;
        }
        HlpName id = HLP_LOAD(place);
        if (entries[id].group == group && strcmp(entries[id].text, wanted.text) == 0)
            return id;
    }
}

HlpName hlp_name(const char *group, const char *name, uint32_t color)
{
    HlpName owner = intern(0, group, 0);
    return owner == HLP_MAX_NAMES ? owner : intern(owner, name, color);
}

HlpName hlp_site_name(HlpSite *site)
{
    HlpName id = HLP_LOAD(&site->id);
    if (!id) {
        id = hlp_name(site->group, site->name, site->color);
        HLP_STORE(&site->id, id);
    }
    return id;
}

void hlp_enable_group(const char *group, bool is_enabled)
{
    HlpName id = intern(0, group, 0);
    if (id < HLP_MAX_NAMES)
        HLP_STORE(&entries[id].is_off, !is_enabled);
}

const HlpEntry *hlp_get_entry(HlpName id)
{
    return &entries[id];
}

bool hlp_is_recorded(HlpName id)
{
    if (id >= HLP_MAX_NAMES)
        hlp_drop();
    return id - 1 < HLP_MAX_NAMES - 1 && !HLP_LOAD(&entries[entries[id].group].is_off);
}

HlpSpan hlp_span_begin(HlpName name)
{
    HlpSpan span = {0, 0};
    if (HLP_IS_CAPTURING() && hlp_is_recorded(name))
        span = (HlpSpan){hlp_read_ticks(), name};
    return span;
}

HLP_RARE static HlpSpan enter_slowly(HlpSite *site)
{
    return hlp_span_begin(hlp_site_name(site));
}

HlpSpan hlp_scope_enter(HlpSite *site)
{
    HlpName id = HLP_LOAD(&site->id);
    if (id - 1 >= HLP_MAX_NAMES - 1)
        return enter_slowly(site);
    if (HLP_LOAD(&entries[entries[id].group].is_off))
        return (HlpSpan){0, 0};
    return (HlpSpan){hlp_read_ticks(), id};
}
