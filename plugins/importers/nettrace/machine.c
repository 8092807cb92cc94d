/* See machine.h. Events are known by their names, and ranges include their ends. A mapping covers
 * older ones, which show again where it is unloaded. */
#include "machine.h"

#include <hotloupe/keyed-table.h>

enum {
    /* So that an unload takes a bounded time, it uncovers only this many of the latest ranges. */
    MAX_UNCOVERED = 4096,

    /* The same for memory, over the whole file. What stays covered shows as unknown code. */
    MAX_ALL_UNCOVERED = 1 << 20,
};

/* A mapping, or a function within one. */
typedef struct {
    uint64_t owner; /* the id of the mapping */
    uint64_t first;
    uint64_t last;
    HlModuleId module;
    uint64_t offset;
    const char *function;
} Range;

/* By process. */
typedef struct {
    HlRowKey key;
    GArray *ranges; /* that are loaded, oldest first */
} Space;

/* By process and id. */
typedef struct {
    HlRowKey key;
    Range range;
    int64_t time_ns;
} Mapping;

/* By id. */
typedef struct {
    HlRowKey key;
    const char *build_id;
} Metadata;

struct Machine {
    HlBuilder *builder;
    Tasks *tasks;
    Stacks *stacks;
    GHashTable *spaces;
    GHashTable *mappings;
    GHashTable *metadata;
    GStringChunk *texts;
    GRegex *build_id;
    uint32_t n_uncovered;
};

static void clear_space(void *space)
{
    g_array_unref(((Space *)space)->ranges);
}

Machine *machine_new(HlBuilder *builder, Tasks *tasks, Stacks *stacks)
{
    Machine *self = g_new(Machine, 1);
    *self = (Machine){builder,
                      tasks,
                      stacks,
                      hl_keyed_table_new(clear_space),
                      hl_keyed_table_new(NULL),
                      hl_keyed_table_new(NULL),
                      g_string_chunk_new(64 << 10),
                      g_regex_new("\"build_id\"\\s*:\\s*\"([0-9a-f]+)\"", G_REGEX_RAW, 0, NULL)};
    return self;
}

void machine_free(Machine *machine)
{
    g_hash_table_unref(machine->spaces);
    g_hash_table_unref(machine->mappings);
    g_hash_table_unref(machine->metadata);
    g_string_chunk_free(machine->texts);
    g_regex_unref(machine->build_id);
    g_free(machine);
}

static GArray *get_ranges(const Machine *self, HlProcessId process)
{
    Space *space = hl_keyed_table_ensure(self->spaces, HL_ROW_KEY(process), sizeof *space);
    if (!space->ranges)
        space->ranges = g_array_new(FALSE, FALSE, sizeof(Range));
    return space->ranges;
}

/* The part from `first` to `last`. If there is none, its first address is above its last. */
static Range clip(Range range, uint64_t first, uint64_t last)
{
    first = MAX(first, range.first);
    range.offset += first - range.first;
    range.first = first;
    range.last = MIN(last, range.last);
    return range;
}

static void map(const Machine *self, HlProcessId process, int64_t time_ns, Range range)
{
    if (range.first > range.last)
        return;
    hl_builder_map(self->builder, &(HlMapping){
                                      .size = sizeof(HlMapping),
                                      .space = process,
                                      .time_ns = time_ns,
                                      .start = range.first,
                                      .length = MIN(range.last - range.first, UINT64_MAX - 1) + 1,
                                      .module = range.module,
                                      .offset = range.offset,
                                      .function = range.function,
                                  });
}

static void add_metadata(Machine *self, const HlEventReader *values)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(self->build_id, nettrace_get_text(values, "SymbolMetadata"), 0, &match))
        return;
    g_autofree char *id = g_match_info_fetch(match, 1);
    Metadata *row = hl_keyed_table_ensure(
        self->metadata, HL_ROW_KEY(nettrace_get_number(values, "Id")), sizeof *row);
    row->build_id = g_string_chunk_insert_const(self->texts, id);
}

static HlModuleId add_module(const Machine *self, const HlEventReader *values, uint64_t start)
{
    const char *path = nettrace_get_text(values, "FileName");
    const Metadata *metadata =
        hl_keyed_table_find(self->metadata, HL_ROW_KEY(nettrace_get_number(values, "MetadataId")));
    bool is_anonymous = !*path || strstr(path, "memfd:") || g_str_has_prefix(path, "//anon");
    HlModule module = {
        .size = sizeof module,
        .path = is_anonymous ? "[JIT]" : path,
        .kind = start >> 63    ? HL_MODULE_KERNEL
                : is_anonymous ? HL_MODULE_JIT
                               : HL_MODULE_USER,
        .build_id = metadata ? metadata->build_id : NULL,
    };
    /* Without an id, nothing shows that a file on this machine is the recorded one. */
    if (module.build_id && module.kind == HL_MODULE_USER)
        module.address_kind = HL_ADDRESS_FILE_OFFSET;
    return hl_builder_add_module(self->builder, &module);
}

static void add_mapping(Machine *self, HlProcessId process, int64_t time_ns,
                        const HlEventReader *values)
{
    Range range = {nettrace_get_number(values, "Id"), nettrace_get_number(values, "StartAddress"),
                   nettrace_get_number(values, "EndAddress"),
                   .offset = nettrace_get_number(values, "FileOffset")};
    range.module = add_module(self, values, range.first);
    Mapping *row =
        hl_keyed_table_ensure(self->mappings, HL_ROW_KEY(process, range.owner), sizeof *row);
    *row = (Mapping){row->key, range, time_ns};
    g_array_append_val(get_ranges(self, process), range);
    map(self, process, time_ns, range);
    stacks_note_change(self->stacks, time_ns);
}

static void add_function(Machine *self, HlProcessId process, const HlEventReader *values)
{
    const Mapping *mapping = hl_keyed_table_find(
        self->mappings, HL_ROW_KEY(process, nettrace_get_number(values, "MappingId")));
    if (!mapping)
        return;
    Range range = clip(mapping->range, nettrace_get_number(values, "StartAddress"),
                       nettrace_get_number(values, "EndAddress"));
    range.function = g_string_chunk_insert_const(self->texts, nettrace_get_text(values, "Name"));
    g_array_append_val(get_ranges(self, process), range);
    map(self, process, mapping->time_ns, range);
}

/* Leaves what lies below and above the hole, and returns the index after those. */
static guint cut_hole(GArray *ranges, guint index, Range hole)
{
    Range whole = g_array_index(ranges, Range, index);
    g_array_remove_index(ranges, index);
    if (whole.first < hole.first) {
        Range below = clip(whole, 0, hole.first - 1);
        g_array_insert_val(ranges, index++, below);
    }
    if (whole.last > hole.last) {
        Range above = clip(whole, hole.last + 1, UINT64_MAX);
        g_array_insert_val(ranges, index++, above);
    }
    return index;
}

static void unload(Machine *self, HlProcessId process, int64_t time_ns, const HlEventReader *values)
{
    const Mapping *mapping =
        hl_keyed_table_find(self->mappings, HL_ROW_KEY(process, nettrace_get_number(values, "Id")));
    if (!mapping)
        return;
    Range hole = clip(mapping->range, nettrace_get_number(values, "StartAddress"),
                      nettrace_get_number(values, "EndAddress"));
    hole.module = HL_NONE;
    map(self, process, time_ns, hole);
    stacks_note_change(self->stacks, time_ns);

    GArray *ranges = get_ranges(self, process);
    for (guint i = ranges->len - MIN(ranges->len, MAX_UNCOVERED); i < ranges->len;) {
        Range part = clip(g_array_index(ranges, Range, i), hole.first, hole.last);
        bool overlaps = part.first <= part.last;
        i = overlaps && part.owner == hole.owner ? cut_hole(ranges, i, hole) : i + 1;
        if (overlaps && part.owner != hole.owner && self->n_uncovered < MAX_ALL_UNCOVERED) {
            map(self, process, time_ns, part);
            self->n_uncovered++;
        }
    }
}

void machine_add(Machine *machine, const NettraceEvent *event, const HlEventReader *values)
{
    const char *name = event->type->name;
    if (g_str_equal(name, "ProcessMappingMetadata")) {
        add_metadata(machine, values);
        return;
    }
    bool is_new = g_str_equal(name, "ProcessCreate");
    HlProcessId process = is_new ? tasks_start_process(machine->tasks, event)
                                 : tasks_get_process(machine->tasks, event);
    if (is_new || g_str_equal(name, "ExistingProcess"))
        hl_builder_name_process(machine->builder, process, nettrace_get_text(values, "Name"));
    else if (g_str_equal(name, "ProcessExit"))
        hl_builder_end_process(machine->builder, process, event->time_ns);
    else if (g_str_equal(name, "ProcessMapping"))
        add_mapping(machine, process, event->time_ns, values);
    else if (g_str_equal(name, "ProcessSymbol"))
        add_function(machine, process, values);
    else if (g_str_equal(name, "ProcessMappingUnload"))
        unload(machine, process, event->time_ns, values);
}
