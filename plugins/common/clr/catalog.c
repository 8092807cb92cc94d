/* See catalog.h. */
#include "catalog.h"

#include "payloads.h"

#include <hotloupe/format.h>

typedef struct {
    ClrModule parsed;
    HlModuleId module; /* HL_NONE until it is needed */
} Assembly;

typedef struct {
    int64_t time_ns;
    uint64_t id;
    Assembly *assembly;
    uint32_t token;
    const char *tier;
    GByteArray *maps; /* their payloads, end to end; or NULL */
} Body;

/* By address and size. Those are used again once a method has been unloaded. */
typedef struct {
    HlRowKey key;
    GQueue bodies;
} Place;

/* By the runtime's id: an assembly, or the latest body of a method. */
typedef struct {
    HlRowKey key;
    Assembly *assembly;
    Body *body;
    GByteArray *ahead; /* the maps of the body that a rundown lists next, or NULL */
} Known;

struct ClrCatalog {
    HlBuilder *builder;
    HlModule like;
    GPtrArray *assemblies;
    GHashTable *names; /* the same, by ClrListedBody's `assembly` */
    GHashTable *known;
    GHashTable *places;
};

static void assembly_free(void *assembly)
{
    clr_module_clear(&((Assembly *)assembly)->parsed);
    g_free(assembly);
}

static void body_free(void *data)
{
    Body *body = data;
    g_clear_pointer(&body->maps, g_byte_array_unref);
    g_free(body);
}

static void known_clear(void *known)
{
    g_clear_pointer(&((Known *)known)->ahead, g_byte_array_unref);
}

static void place_clear(void *place)
{
    g_queue_clear_full(&((Place *)place)->bodies, body_free);
}

ClrCatalog *clr_catalog_new(HlBuilder *builder, const HlModule *like)
{
    ClrCatalog *self = g_new(ClrCatalog, 1);
    *self = (ClrCatalog){builder,
                         *like,
                         g_ptr_array_new_with_free_func(assembly_free),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                         hl_keyed_table_new(known_clear),
                         hl_keyed_table_new(place_clear)};
    return self;
}

void clr_catalog_free(ClrCatalog *catalog)
{
    g_ptr_array_unref(catalog->assemblies);
    g_hash_table_unref(catalog->names);
    g_hash_table_unref(catalog->known);
    g_hash_table_unref(catalog->places);
    g_free(catalog);
}

/* --- Events --- */

static Known *get_known(const ClrCatalog *self, ClrKind kind, uint64_t id)
{
    return hl_keyed_table_ensure(self->known, HL_ROW_KEY(kind, id), sizeof(Known));
}

/* A method's event may overtake that of its assembly, which another thread has loaded. */
static Assembly *get_assembly(const ClrCatalog *self, uint64_t id, bool is_new)
{
    Known *known = get_known(self, CLR_MODULE, id);
    if (!known->assembly || (is_new && known->assembly->parsed.il.path)) {
        known->assembly = g_memdup2(&(Assembly){.module = HL_NONE}, sizeof(Assembly));
        g_ptr_array_add(self->assemblies, known->assembly);
    }
    return known->assembly;
}

/* One that has no file has its bare name for a path. */
static void add_assembly(ClrCatalog *self, HlCursor *payload)
{
    ClrModule parsed;
    if (!clr_parse_module(payload, &parsed) || !*parsed.il.path) {
        clr_module_clear(&parsed);
        return;
    }
    Assembly *assembly = get_assembly(self, parsed.id, true);
    assembly->parsed = parsed;
    const char *name = hl_path_get_last_part(parsed.il.path);
    g_hash_table_insert(self->names,
                        g_strconcat(name, g_str_has_suffix(name, ".dll") ? "" : ".dll", NULL),
                        assembly);
}

static void add_body(ClrCatalog *self, ClrEvent *event)
{
    ClrMethod method;
    if (!clr_parse_method(CLR_METHOD, &event->payload, &method))
        return;
    Body *body = g_new(Body, 1);
    *body = (Body){event->time_ns, method.id, get_assembly(self, method.module_id, false),
                   clr_get_il_token(&method), clr_get_tier(&method)};
    Place *place =
        hl_keyed_table_ensure(self->places, HL_ROW_KEY(method.address, method.size), sizeof *place);
    g_queue_push_tail(&place->bodies, body);
    Known *known = get_known(self, CLR_METHOD, method.id);
    known->body = body;
    body->maps = g_steal_pointer(&known->ahead);
}

static void add_map(ClrCatalog *self, HlCursor *payload, bool is_ahead)
{
    HlCursor whole = *payload;
    ClrIlMap map;
    if (!clr_parse_il_map(payload, &map))
        return;
    Known *known = get_known(self, CLR_METHOD, map.method_id);
    GByteArray **maps = is_ahead ? &known->ahead : known->body ? &known->body->maps : NULL;
    if (maps && !*maps)
        *maps = g_byte_array_new();
    if (maps && (*maps)->len < HL_MAX_BODY_BYTES)
        g_byte_array_append(*maps, whole.at, (guint)(whole.left - payload->left));
}

void clr_catalog_add(ClrCatalog *catalog, ClrEvent *event)
{
    if (event->meaning.phase == CODE_ENDS)
        return;
    if (event->meaning.kind == CLR_MODULE)
        add_assembly(catalog, &event->payload);
    else if (event->meaning.kind == CLR_METHOD)
        add_body(catalog, event);
    else
        add_map(catalog, &event->payload, event->meaning.kind == CLR_IL_MAP_AHEAD);
}

/* --- Questions --- */

static void drop_first_body(ClrCatalog *self, Place *place)
{
    Body *body = g_queue_pop_head(&place->bodies);
    HlRowKey key = HL_ROW_KEY(CLR_METHOD, body->id);
    const Known *known = hl_keyed_table_find(self->known, key);
    if (known && known->body == body)
        g_hash_table_remove(self->known, &key);
    body_free(body);
}

static double measure_distance(const GList *link, int64_t time_ns)
{
    return ABS((double)((const Body *)link->data)->time_ns - (double)time_ns);
}

/* The place whose first body is the one that is nearest in time, or NULL. */
static Place *find_place(ClrCatalog *self, const ClrListedBody *listed)
{
    Place *place =
        hl_keyed_table_find(self->places, HL_ROW_KEY(listed->code.address, listed->code.length));
    while (place && place->bodies.length > 1 &&
           measure_distance(place->bodies.head->next, listed->time_ns) <
               measure_distance(place->bodies.head, listed->time_ns))
        drop_first_body(self, place);
    return place;
}

bool clr_catalog_knows(ClrCatalog *catalog, const ClrListedBody *body)
{
    if (body->is_precompiled)
        return g_hash_table_contains(catalog->names, body->assembly);
    Place *place = find_place(catalog, body);
    const Body *own = place ? g_queue_peek_head(&place->bodies) : NULL;
    return own && (!own->token || (own->maps && own->assembly->parsed.il.path));
}

static HlModuleId get_module(const ClrCatalog *self, Assembly *assembly)
{
    if (assembly && assembly->module == HL_NONE) {
        HlModule module = clr_describe_assembly(&assembly->parsed);
        module.architecture = self->like.architecture;
        module.recorded_at = self->like.recorded_at;
        assembly->module = hl_builder_add_module(self->builder, &module);
    }
    return assembly ? assembly->module : HL_NONE;
}

static void list_places(const GByteArray *maps, uint32_t size, GArray *places)
{
    for (int wants_statements = 0; wants_statements < 2; wants_statements++) {
        ClrIlMap map;
        for (HlCursor rest = hl_cursor(maps->data, maps->len); clr_parse_il_map(&rest, &map);)
            clr_append_places(map, size, wants_statements, places);
    }
}

ClrOrigin clr_catalog_take(ClrCatalog *catalog, const ClrListedBody *body, GArray *places)
{
    Place *place = find_place(catalog, body);
    const Body *own = place ? g_queue_peek_head(&place->bodies) : NULL;
    bool has_il = own && own->token && own->assembly->parsed.il.path;
    Assembly *assembly =
        has_il ? own->assembly : g_hash_table_lookup(catalog->names, body->assembly);
    ClrOrigin origin = {get_module(catalog, assembly), has_il ? own->token : 0,
                        own ? own->tier : NULL};
    if (has_il && own->maps)
        list_places(own->maps, (uint32_t)body->code.length, places);
    if (own)
        drop_first_body(catalog, place);
    if (own && place->bodies.length == 0)
        g_hash_table_remove(catalog->places, &place->key);
    return origin;
}
