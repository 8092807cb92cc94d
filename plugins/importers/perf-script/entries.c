/* See entries.h. */
#include "entries.h"

#include <hotloupe/keyed-table.h>

enum {
    PAGE = 4096,
    LARGEST_MODULE = 256 << 20, /* a start that is further from the last is of another load */
};

/* By thread and module. */
typedef struct {
    HlRowKey key;
    uint64_t program;
    uint64_t id; /* or 0 */
    uint64_t last_start;
    uint64_t shift; /* of that start from its entry */
} Load;

typedef struct {
    HlRowKey key;
    uint64_t entry;
    uint64_t load; /* in which it was first seen */
} Start;

typedef struct {
    HlRowKey key;
    uint64_t value;
} Number;

/* A "name" in a key is its hash with its module. Namesakes "clash" if they have the same place in
 * their pages. */
struct ScriptEntries {
    GHashTable *loads;
    GHashTable *starts;   /* by name and start */
    GHashTable *clashing; /* Number: entries by name, place in the page and order */
    GHashTable *tried;    /* Number: how many of those, by name, place in the page and load */
    GHashTable *taken;    /* Number: 1 by name, entry and load, once it has a start there */
    uint64_t n_loads;
    int64_t tid;
    uint64_t program;
};

ScriptEntries *script_entries_new(void)
{
    ScriptEntries *self = g_new(ScriptEntries, 1);
    *self = (ScriptEntries){hl_keyed_table_new(NULL), hl_keyed_table_new(NULL),
                            hl_keyed_table_new(NULL), hl_keyed_table_new(NULL),
                            hl_keyed_table_new(NULL)};
    return self;
}

void script_entries_free(ScriptEntries *entries)
{
    g_hash_table_unref(entries->loads);
    g_hash_table_unref(entries->starts);
    g_hash_table_unref(entries->clashing);
    g_hash_table_unref(entries->tried);
    g_hash_table_unref(entries->taken);
    g_free(entries);
}

void script_entries_set_thread(ScriptEntries *entries, int64_t tid, uint64_t program)
{
    entries->tid = tid;
    entries->program = program;
}

static uint64_t *get_number(GHashTable *table, HlRowKey key)
{
    return &((Number *)hl_keyed_table_ensure(table, key, sizeof(Number)))->value;
}

static bool take(ScriptEntries *self, uint64_t name, uint64_t entry, const Load *load)
{
    return (*get_number(self->taken, HL_ROW_KEY(name, entry, load->id)))++ == 0;
}

/* A function that has no start in this load yet. At best it has moved as far as the last one. */
static uint64_t choose_entry(ScriptEntries *self, uint64_t name, uint64_t start, const Load *load)
{
    const Start *moved = hl_keyed_table_find(self->starts, HL_ROW_KEY(name, start - load->shift));
    if (moved && take(self, name, moved->entry, load))
        return moved->entry;
    uint64_t *n_tried = get_number(self->tried, HL_ROW_KEY(name, start % PAGE, load->id));
    for (;;) {
        uint64_t *entry = get_number(self->clashing, HL_ROW_KEY(name, start % PAGE, (*n_tried)++));
        *entry = *entry ? *entry : start;
        if (take(self, name, *entry, load))
            return *entry;
    }
}

uint64_t script_entries_find(ScriptEntries *entries, HlModuleId module, uint32_t name_hash,
                             uint64_t start)
{
    uint64_t name = (uint64_t)module << 32 | name_hash;
    Load *load = hl_keyed_table_ensure(entries->loads, HL_ROW_KEY((uint64_t)entries->tid, module),
                                       sizeof *load);
    Start *known = hl_keyed_table_find(entries->starts, HL_ROW_KEY(name, start));
    if (!known) {
        if (!load->id || load->program != entries->program ||
            MAX(start, load->last_start) - MIN(start, load->last_start) > LARGEST_MODULE)
            *load = (Load){load->key, .id = ++entries->n_loads};
        uint64_t entry = choose_entry(entries, name, start, load);
        known = hl_keyed_table_ensure(entries->starts, HL_ROW_KEY(name, start), sizeof *known);
        *known = (Start){known->key, entry, load->id};
    }
    *load = (Load){load->key, entries->program, known->load, start,
                   start == known->entry && known->load == load->id ? load->shift
                                                                    : start - known->entry};
    return known->entry;
}
