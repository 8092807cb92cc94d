/* See code.h. A method has a body for each tier, and all share its id. An IL map names only that
 * id, so it belongs to the body whose event is next to it in time. */
#include "code.h"

#include "payloads.h"

enum {
    CHUNK_BYTES = 256 << 10,

    /* A map that does not fit into one event goes on in the next. One of this size may be full. */
    LONG_MAP_BYTES = 1000 * sizeof(uint32_t),
};

typedef struct Entry {
    int64_t time_ns;
    HlProcessId process;
    ClrMeaning meaning;
    HlCursor payload;
    struct Entry *map; /* of a method, its IL map; of a map, its next part */
} Entry;

/* By process and the runtime's id. */
typedef struct {
    HlRowKey key;
    const Entry *entry;
    HlModuleId module; /* HL_NONE until it is needed */
} Assembly;

/* By process and the runtime's id. */
typedef struct {
    HlRowKey key;
    Entry *last;  /* its latest event, or the latest part of that one's map */
    Entry *ahead; /* a map that waits for its method */
    Entry *ahead_end;
} Method;

typedef struct {
    CodePlace place;
    Entry *entry; /* the event that brought the code */
} Place;

/* A mapping that is to be made. */
typedef struct {
    const Entry *entry;
    int64_t loaded_ns;
    HlModuleId module;
} Body;

struct ClrCode {
    HlBuilder *builder;
    GArray *entries;
    GStringChunk *payloads;
    GHashTable *assemblies;
    const ClrCodeHooks *hooks;
};

ClrCode *clr_code_new(HlBuilder *builder)
{
    ClrCode *self = g_new(ClrCode, 1);
    *self = (ClrCode){builder, g_array_new(FALSE, FALSE, sizeof(Entry)),
                      g_string_chunk_new(CHUNK_BYTES), hl_keyed_table_new(NULL)};
    return self;
}

void clr_code_free(ClrCode *code)
{
    g_array_unref(code->entries);
    g_string_chunk_free(code->payloads);
    g_hash_table_unref(code->assemblies);
    g_free(code);
}

static bool is_whole(ClrEvent *event)
{
    switch (event->meaning.kind) {
    case CLR_MODULE: {
        g_auto(ClrModule) module = {0};
        return clr_parse_module(&event->payload, &module);
    }
    case CLR_METHOD:
        return clr_parse_method(CLR_METHOD, &event->payload, &(ClrMethod){0});
    case CLR_IL_MAP:
    case CLR_IL_MAP_AHEAD:
        return clr_parse_il_map(&event->payload, &(ClrIlMap){0});
    default:
        return false;
    }
}

void clr_code_add(ClrCode *code, ClrEvent *event)
{
    HlCursor payload = event->payload;
    if (!is_whole(event))
        return;
    const char *copy =
        g_string_chunk_insert_len(code->payloads, (const char *)payload.at, (gssize)payload.left);
    Entry entry = {event->time_ns, event->process, event->meaning, hl_cursor(copy, payload.left)};
    g_array_append_val(code->entries, entry);
}

/* Each payload begins with the id of its module or method. */
static HlRowKey get_key(const Entry *entry)
{
    HlCursor payload = entry->payload;
    return HL_ROW_KEY(entry->process, hl_cursor_u64(&payload));
}

static ClrMethod get_method(const Entry *entry)
{
    HlCursor payload = entry->payload;
    ClrMethod method;
    clr_parse_method(CLR_METHOD, &payload, &method);
    return method;
}

static ClrIlMap get_map(const Entry *entry)
{
    HlCursor payload = entry->payload;
    ClrIlMap map;
    clr_parse_il_map(&payload, &map);
    return map;
}

/* --- IL maps --- */

static bool takes_a_map(const Entry *entry)
{
    return entry &&
           (entry->meaning.kind == CLR_METHOD || get_map(entry).il_offsets.left >= LONG_MAP_BYTES);
}

static void join_map(GHashTable *methods, Entry *entry)
{
    Method *method = hl_keyed_table_ensure(methods, get_key(entry), sizeof *method);
    if (entry->meaning.kind == CLR_METHOD) {
        if (entry->meaning.phase == CODE_EXISTS)
            entry->map = g_steal_pointer(&method->ahead);
        method->last = entry->map ? NULL : entry;
    } else if (entry->meaning.kind == CLR_IL_MAP_AHEAD) {
        if (method->ahead && takes_a_map(method->ahead_end))
            method->ahead_end->map = entry;
        else
            method->ahead = entry;
        method->ahead_end = entry;
    } else if (takes_a_map(method->last)) {
        method->last->map = entry;
        method->last = entry;
    }
}

static void list_places(const Entry *first, uint32_t size, GArray *places)
{
    g_array_set_size(places, 0);
    for (int wants_statements = 0; wants_statements < 2; wants_statements++) {
        for (const Entry *entry = first; entry; entry = entry->map)
            clr_append_places(get_map(entry), size, wants_statements, places);
    }
}

/* --- Modules --- */

static HlModuleId add_assembly(const ClrCode *self, const Entry *entry)
{
    HlCursor payload = entry->payload;
    g_auto(ClrModule) parsed = {0};
    clr_parse_module(&payload, &parsed);
    const ClrCodeHooks *hooks = self->hooks;
    HlModule module = clr_describe_assembly(&parsed);
    if (hooks->translate_path)
        module.path = hooks->translate_path(hooks->data, module.path);
    return hl_builder_add_module(self->builder, &module);
}

static HlModuleId get_module(const ClrCode *self, HlProcessId process, uint64_t id)
{
    static const HlModule unknown = {sizeof unknown, "[JIT]", .kind = HL_MODULE_JIT,
                                     .category = HL_CATEGORY_MANAGED};
    Assembly *assembly =
        hl_keyed_table_ensure(self->assemblies, HL_ROW_KEY(process, id), sizeof *assembly);
    if (!assembly->entry)
        return hl_builder_add_module(self->builder, &unknown);
    if (assembly->module == HL_NONE)
        assembly->module = add_assembly(self, assembly->entry);
    return assembly->module;
}

/* An id is used again once its assembly has been unloaded. */
static void note_assembly(const ClrCode *self, const Entry *entry, bool replaces)
{
    Assembly *assembly = hl_keyed_table_ensure(self->assemblies, get_key(entry), sizeof *assembly);
    if (!assembly->entry || replaces)
        *assembly = (Assembly){assembly->key, entry, HL_NONE};
}

/* --- Mappings --- */

static GArray *list_bodies(const ClrCode *self)
{
    GArray *bodies = g_array_new(FALSE, FALSE, sizeof(Body));
    g_autoptr(GHashTable) places = hl_keyed_table_new(NULL);
    for (guint i = 0; i < self->entries->len; i++) {
        Entry *entry = &g_array_index(self->entries, Entry, i);
        if (entry->meaning.kind == CLR_MODULE)
            note_assembly(self, entry, true);
        if (entry->meaning.kind != CLR_METHOD)
            continue;
        ClrMethod method = get_method(entry);
        Place *at =
            hl_keyed_table_ensure(places, HL_ROW_KEY(entry->process, method.address), sizeof *at);
        if (code_place_occupy(&at->place, entry->meaning.phase, method.id, method.size,
                              entry->time_ns)) {
            Body body = {entry, at->place.loaded_ns,
                         get_module(self, entry->process, method.module_id)};
            g_array_append_val(bodies, body);
            at->entry = entry;
        } else if (!at->entry->map) {
            at->entry->map = entry->map; /* a recording may have maps only in its rundown */
        }
    }
    return bodies;
}

static void map_body(const ClrCode *self, const Body *body, GArray *places)
{
    ClrMethod method = get_method(body->entry);
    uint32_t token = clr_get_il_token(&method);
    list_places(token ? body->entry->map : NULL, method.size, places);
    HlBody details = {
        .size = sizeof details,
        .tier = clr_get_tier(&method),
        .method = token,
        .n_places = places->len,
        .places = (const void *)places->data,
    };
    g_autofree char *name = clr_spell_method(&method);
    HlMapping mapping = {
        .size = sizeof mapping,
        .space = body->entry->process,
        .time_ns = body->loaded_ns,
        .start = method.address,
        .length = method.size,
        .module = body->module,
        .offset = method.address,
        .function = name,
        .category = method.flags & CLR_METHOD_STUB ? HL_CATEGORY_RUNTIME : HL_CATEGORY_MANAGED,
        .body = details.tier || details.n_places ? &details : NULL,
    };
    if (self->hooks->adjust)
        self->hooks->adjust(self->hooks->data, &mapping, method.flags & CLR_METHOD_JITTED,
                            body->entry->time_ns);
    hl_builder_map(self->builder, &mapping);
}

static int compare_times(const void *left, const void *right)
{
    const Entry *a = left;
    const Entry *b = right;
    return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

void clr_code_map(ClrCode *code, const ClrCodeHooks *hooks)
{
    code->hooks = hooks;
    g_array_sort(code->entries, compare_times);
    g_autoptr(GHashTable) methods = hl_keyed_table_new(NULL);
    for (guint i = 0; i < code->entries->len; i++) {
        Entry *entry = &g_array_index(code->entries, Entry, i);
        if (entry->meaning.kind == CLR_MODULE)
            note_assembly(code, entry, false);
        else
            join_map(methods, entry);
    }
    g_autoptr(GArray) bodies = list_bodies(code);
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(HlBodyPlace));
    for (guint i = 0; i < bodies->len; i++)
        map_body(code, &g_array_index(bodies, Body, i), places);
}
