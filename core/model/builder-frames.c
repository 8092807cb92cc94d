/* The builder's modules, address spaces and frames: from an address at a time to a frame. */
#include "model/builder-private.h"

#include <glib/gi18n-lib.h>
#include <string.h>

enum {
    /* A child finds its mappings by asking its parent. Past this many forks with no exec between
     * them, an inherited address counts as unmapped. */
    MAX_FORK_DEPTH = 1024,
    RESOLVED_SET_BITS = 16,
    CACHE_LINE = 64,
};

/* A trace resolves tens of millions of addresses, of which few are distinct. A two-way cache, one
 * cache line to a set, keeps each answer with the time in which it holds. Zeroed, it never hits. */
typedef struct {
    uint64_t address;
    uint32_t context; /* the space, then one bit for a return address */
    HlFrameId frame;
    HlTimeRange steady;
} Resolved;

struct HlResolvedSet {
    Resolved ways[2];
};

HlModuleId hl_builder_add_module(HlBuilder *builder, const HlModule *module)
{
    HlModule row;
    hl_struct_copy(&row, sizeof row, module);
    row.path = hl_builder_intern(builder, row.path ? row.path : "");
    row.build_id = hl_builder_intern(builder, row.build_id);
    row.debug_id = hl_builder_intern(builder, row.debug_id);

    void *known = NULL;
    g_autofree char *key = g_strdup_printf("%p %p %p %d", row.path, row.build_id, row.debug_id,
                                           row.address_kind == HL_ADDRESS_BYTECODE);
    if (g_hash_table_lookup_extended(builder->module_ids, key, NULL, &known))
        return GPOINTER_TO_UINT(known);

    row.name = hl_builder_intern(builder, row.name ? row.name : hl_path_get_last_part(row.path));
    row.architecture = hl_builder_intern(builder, row.architecture);
    row.debug_path = hl_builder_intern(builder, row.debug_path);
    row.recorded_at = row.recorded_at ? row.recorded_at : builder->file_modified_at;
    row.anchor = hl_builder_intern(builder, row.anchor);
    hl_builder_check_id(builder, row.category, hl_profile_count_categories(builder->profile));
    if (row.category == HL_CATEGORY_DEFAULT)
        row.category = hl_module_judge_category(&row);
    HlModuleId id = hl_builder_append(builder, &builder->profile->modules, &row, sizeof row);
    g_hash_table_insert(builder->module_ids, g_steal_pointer(&key), GUINT_TO_POINTER(id));
    return id;
}

void hl_builder_find_module_copies(HlBuilder *builder)
{
    HlProfile *profile = builder->profile;
    g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    profile->first_copies = g_new(HlModuleId, profile->modules.count + 1);
    for (HlModuleId id = 0; id < profile->modules.count; id++) {
        const HlModule *module = hl_builder_get_module(builder, id);
        bool ignores_case = strchr(module->path, '\\');
        g_autofree char *name =
            ignores_case ? g_ascii_strdown(module->name, -1) : g_strdup(module->name);
        g_autofree char *key = g_strdup_printf("%u %u %s", module->kind, module->category, name);
        if (!g_hash_table_contains(firsts, key))
            g_hash_table_insert(firsts, g_strdup(key), GUINT_TO_POINTER(id));
        profile->first_copies[id] = GPOINTER_TO_UINT(g_hash_table_lookup(firsts, key));
    }
}

const HlModule *hl_builder_get_module(HlBuilder *builder, HlModuleId module)
{
    HlVector *table = &builder->profile->modules;
    return module < table->count ? &HL_AT(table, HlModule, module) : NULL;
}

HlRuntime hl_builder_find_runtime(HlBuilder *builder, HlModuleId module)
{
    return hl_profile_find_runtime(builder->profile, module);
}

/* A frame's strings are interned, so their pointers stand for them. */
static guint hash_frame(const void *data)
{
    const HlFrame *frame = data;
    uint64_t hash = hl_hash_mix(frame->address) + (uintptr_t)frame->name;
    hash = hl_hash_mix(hash) + (uintptr_t)frame->file;
    hash = hl_hash_mix(hash) + frame->module + ((uint64_t)frame->line << 24);
    hash = hl_hash_mix(hash) + (uintptr_t)frame->definition_file + frame->entry + frame->body;
    hash = hl_hash_mix(hash) + frame->definition_line + ((uint64_t)frame->definition_column << 24);
    return (guint)(hl_hash_mix(hash) >> 32);
}

static gboolean equal_frames(const void *left, const void *right)
{
    const HlFrame *a = left;
    const HlFrame *b = right;
    return a->address == b->address && a->module == b->module && a->flags == b->flags &&
           a->name == b->name && a->file == b->file && a->line == b->line &&
           a->category == b->category && a->definition_file == b->definition_file &&
           a->definition_line == b->definition_line &&
           a->definition_column == b->definition_column && a->entry == b->entry &&
           a->body == b->body;
}

GHashTable *hl_frame_ids_new(void)
{
    return g_hash_table_new_full(hash_frame, equal_frames, g_free, NULL);
}

static void expect_names(HlBuilder *builder, HlModuleId module)
{
    HlVector *flags = &builder->are_modules_expected;
    while (flags->count <= module && !builder->error)
        hl_builder_append(builder, flags, &(bool){false}, sizeof(bool));
    if (builder->error || HL_AT(flags, bool, module))
        return;
    HL_AT(flags, bool, module) = true;
    builder->outside.expect_names(builder->outside.finder, builder->profile, module);
}

static HlFrameId intern_frame(HlBuilder *builder, const HlFrame *frame)
{
    void *known = NULL;
    if (g_hash_table_lookup_extended(builder->frame_ids, frame, NULL, &known))
        return GPOINTER_TO_UINT(known);
    if (builder->outside.expect_names && !frame->name && frame->module != HL_NONE &&
        (frame->flags & HL_FRAME_HAS_ADDRESS))
        expect_names(builder, frame->module);
    HlFrameId id = hl_builder_append(builder, &builder->profile->frames, frame, sizeof *frame);
    if (id != HL_NONE)
        g_hash_table_insert(builder->frame_ids, g_memdup2(frame, sizeof *frame),
                            GUINT_TO_POINTER(id));
    return id;
}

static bool check_module_and_category(HlBuilder *builder, HlModuleId module, HlCategoryId category)
{
    const HlProfile *profile = builder->profile;
    return (module == HL_NONE || hl_builder_check_id(builder, module, profile->modules.count)) &&
           hl_builder_check_id(builder, category, hl_profile_count_categories(profile));
}

HlFrameId hl_builder_add_frame(HlBuilder *builder, const HlFrame *frame)
{
    HlFrame row;
    hl_struct_copy(&row, sizeof row, frame);
    if (!check_module_and_category(builder, row.module, row.category) ||
        !hl_builder_check_id(builder, row.body, builder->profile->bodies->len + 1))
        return HL_NONE;
    if (!row.name || !*row.name || row.module == HL_NONE || !(row.flags & HL_FRAME_HAS_ADDRESS))
        row.body = 0;
    builder->has_pause_leaves |= row.flags == HL_FRAME_IN_PAUSE;
    row.name = row.name && *row.name ? hl_builder_intern(builder, row.name) : NULL;
    row.file = hl_builder_intern(builder, row.file);
    row.definition_file = hl_builder_intern(builder, row.definition_file);
    return intern_frame(builder, &row);
}

void hl_builder_set_frame_pointers(HlBuilder *builder)
{
    builder->profile->walks_frame_pointers = true;
}

HlFrameId hl_builder_add_cut_frame(HlBuilder *builder)
{
    HlFrame frame = {.size = sizeof frame, .module = HL_NONE, .flags = HL_FRAME_CUT};
    return intern_frame(builder, &frame);
}

static HlAddressSpace *get_space(HlBuilder *builder, HlProcessId id)
{
    if (id == HL_KERNEL_SPACE)
        return &builder->kernel_space;
    if (!hl_builder_check_id(builder, id, builder->spaces.count))
        return NULL;
    return &HL_AT(&builder->spaces, HlAddressSpace, id);
}

static void change_space(HlBuilder *builder, HlProcessId id, const HlSpaceChange *change)
{
    g_clear_pointer(&builder->resolved, g_free);
    HlAddressSpace *space = get_space(builder, id);
    if (space && !hl_address_space_add(space, change) && !builder->error)
        hl_fail_memory(&builder->error);
}

static HlStoredBody *store_body(HlBuilder *builder, const HlStoredBody *model)
{
    HlStoredBody *body = hl_body_store(model, builder->profile->strings);
    if (!body && !builder->error)
        hl_fail_memory(&builder->error);
    return body;
}

static uint32_t number_body(HlBuilder *builder, HlStoredBody *body)
{
    if (body->number == 0) {
        g_ptr_array_add(builder->profile->bodies, body);
        body->number = builder->profile->bodies->len;
    }
    return body->number;
}

void hl_builder_add_body(HlBuilder *builder, const HlStoredBody *body)
{
    HlStoredBody *copy = store_body(builder, body);
    if (copy)
        number_body(builder, copy);
}

static HlStoredBody *map_body(HlBuilder *builder, const HlMapping *map, uint64_t length)
{
    HlStoredBody model = {.start = map->start, .address = map->offset, .length = length};
    hl_struct_copy(&model.body, sizeof model.body, map->body);
    HlStoredBody *body = store_body(builder, &model);
    if (body &&
        hl_builder_append(builder, &builder->mapped_bodies, &body, sizeof(void *)) == HL_NONE)
        g_clear_pointer(&body, g_free);
    return body;
}

void hl_builder_map(HlBuilder *builder, const HlMapping *mapping)
{
    HlMapping map;
    hl_struct_copy(&map, sizeof map, mapping);
    if (map.length == 0 || !check_module_and_category(builder, map.module, map.category))
        return;
    HlSpaceChange change = {
        .first = map.start,
        .last = map.start + MIN(map.length - 1, UINT64_MAX - map.start),
        .time_ns = map.time_ns,
        .module = map.module,
        .parent = HL_NONE,
        .offset = map.offset,
        .function = map.function && *map.function ? hl_builder_intern(builder, map.function) : NULL,
        .category = map.category,
    };
    if (map.body && change.function)
        change.body = map_body(builder, &map, change.last - change.first + 1);
    change_space(builder, map.space, &change);
}

void hl_builder_inherit_space(HlBuilder *builder, HlProcessId child, HlProcessId parent,
                              int64_t time_ns)
{
    HlSpaceChange change = {
        .last = UINT64_MAX, .time_ns = time_ns, .module = HL_NONE, .parent = parent};
    if (hl_builder_check_id(builder, parent, MIN(child, builder->spaces.count)))
        change_space(builder, child, &change);
}

void hl_builder_clear_space(HlBuilder *builder, HlProcessId process, int64_t time_ns)
{
    HlSpaceChange change = {
        .last = UINT64_MAX, .time_ns = time_ns, .module = HL_NONE, .parent = HL_NONE};
    change_space(builder, process, &change);
}

void hl_builder_clear_spaces(HlBuilder *builder)
{
    for (uint32_t i = 0; i < builder->spaces.count; i++)
        hl_address_space_clear(&HL_AT(&builder->spaces, HlAddressSpace, i));
    hl_vector_clear(&builder->spaces);
    for (uint32_t i = 0; i < builder->mapped_bodies.count; i++) {
        HlStoredBody *body = HL_AT(&builder->mapped_bodies, HlStoredBody *, i);
        if (body->number == 0)
            g_free(body);
    }
    hl_vector_clear(&builder->mapped_bodies);
    hl_address_space_clear(&builder->kernel_space);
    g_clear_pointer(&builder->resolved, g_free);
}

/* The change that put a module at `address`, in this space or one that it inherits; or NULL. */
static const HlSpaceChange *find_mapping(HlBuilder *builder, HlAddressSpace *space, int64_t time_ns,
                                         uint64_t address, HlTimeRange *steady)
{
    const HlSpaceChange *change = hl_address_space_find(space, address, time_ns, steady);
    for (int depth = 0; change && change->parent != HL_NONE && depth < MAX_FORK_DEPTH; depth++) {
        HlTimeRange unused;
        change = hl_address_space_find(&HL_AT(&builder->spaces, HlAddressSpace, change->parent),
                                       address, change->time_ns, &unused);
    }
    return change && change->module != HL_NONE ? change : NULL;
}

HlModuleId hl_builder_find_module(HlBuilder *builder, HlProcessId space, int64_t time_ns,
                                  uint64_t address, uint64_t *module_address, HlTimeRange *steady)
{
    *steady = (HlTimeRange){HL_TIME_MIN, HL_TIME_MAX};
    HlAddressSpace *history = get_space(builder, space);
    const HlSpaceChange *change =
        history ? find_mapping(builder, history, time_ns, address, steady) : NULL;
    *module_address = change ? address - change->first + change->offset : 0;
    return change ? change->module : HL_NONE;
}

static void place_in_body(HlBuilder *builder, HlFrame *frame, HlStoredBody *stored,
                          uint64_t address)
{
    const HlBodyPlace *place = hl_body_find_place(stored, address);
    frame->body = number_body(builder, stored);
    frame->definition_file = stored->body.definition_file;
    frame->definition_line = stored->body.definition_line;
    frame->definition_column = stored->body.definition_column;
    frame->file = place ? place->file : NULL;
    frame->line = frame->file ? place->line : 0;
}

static HlFrameId look_up(HlBuilder *builder, HlAddressSpace *space, int64_t time_ns,
                         uint64_t address, bool is_return, HlTimeRange *steady)
{
    /* A call can be the last instruction of its mapping. */
    uint64_t instruction = address - (is_return && address > 0);
    const HlSpaceChange *change = find_mapping(builder, space, time_ns, instruction, steady);
    HlFrame frame = {.size = sizeof frame, .module = HL_NONE};
    if (change) {
        frame.module = change->module;
        frame.flags = HL_FRAME_HAS_ADDRESS | (is_return ? HL_FRAME_RETURN_ADDRESS : 0);
        frame.address = address - change->first + change->offset;
        frame.name = change->function;
        frame.category = change->category;
        if (change->body)
            place_in_body(builder, &frame, change->body, frame.address - (address - instruction));
    }
    return intern_frame(builder, &frame);
}

static inline bool is_hit(const Resolved *way, uint64_t address, uint32_t context, int64_t time_ns)
{
    return way->address == address && way->context == context && time_ns >= way->steady.start_ns &&
           time_ns < way->steady.end_ns;
}

void hl_builder_resolve(HlBuilder *builder, HlProcessId space, int64_t time_ns,
                        const uint64_t *addresses, size_t count, bool starts_at_leaf,
                        HlFrameId *frames)
{
    HlAddressSpace *history = get_space(builder, space);
    if (!history) {
        for (size_t i = 0; i < count; i++)
            frames[i] = HL_NONE;
        return;
    }
    if (!builder->resolved)
        builder->resolved = g_new0(struct HlResolvedSet, (1 << RESOLVED_SET_BITS) + 1);

    /* Aligned by hand: an aligned allocation is zeroed in full, even for the smallest trace. */
    struct HlResolvedSet *sets =
        (void *)((char *)builder->resolved + -(uintptr_t)builder->resolved % CACHE_LINE);
    uint32_t space_bits = MIN(space, HL_MAX_ROWS) << 1;
    for (size_t i = 0; i < count; i++) {
        uint64_t address = addresses[i];
        bool is_return = i > 0 || !starts_at_leaf;
        uint32_t context = space_bits | is_return;
        uint64_t hash = hl_hash_mix(address + ((uint64_t)context << 32));
        Resolved *ways = sets[hash >> (64 - RESOLVED_SET_BITS)].ways;
        if (G_UNLIKELY(!is_hit(&ways[0], address, context, time_ns))) {
            Resolved found = ways[1];
            if (!is_hit(&found, address, context, time_ns)) {
                found = (Resolved){.address = address, .context = context};
                found.frame = look_up(builder, history, time_ns, address, is_return, &found.steady);
            }
            ways[1] = ways[0];
            ways[0] = found;
        }
        frames[i] = ways[0].frame;
    }
}
