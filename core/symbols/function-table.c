/* See function-table.h. A function is entered in the index under its name, its definition and its
 * entry, as each becomes known. So it keeps its id when a debug file adds the definition later. */
#include "symbols/function-table.h"

#include "symbols/labels.h"

#include <inttypes.h>

typedef enum {
    BY_NAME,
    BY_DEFINITION,
    BY_ENTRY,
    BY_UNIQUE_NAME,
} KeyKind;

/* Its strings are interned. */
typedef struct {
    KeyKind kind;
    HlModuleId module;       /* the first copy, except in a key by entry */
    const char *module_name; /* of a module that only another run has; else NULL */
    const char *name;
    const char *file;
    uint64_t place; /* the line and the column, or the entry */
} Key;

typedef struct {
    HlFunctionId first_namesake; /* which may be the function itself */
    const char *plain_file;      /* NULL if its identity does not rest on a definition */
    HlModuleId entry_module;
    uint64_t entry; /* or 0 */
} Identity;

struct HlFunctionTable {
    const HlProfile *profile;
    HlStrings *strings;
    GArray *rows;            /* HlFunction */
    GArray *identities;      /* Identity */
    GHashTable *ids;         /* Key -> id + 1 */
    GHashTable *plain_files; /* a path, by its pointer -> its plain spelling */
    HlFunctionLabels *labels;
};

static guint hash_key(const void *data)
{
    const Key *key = data;
    uint64_t hash = hl_hash_mix((uintptr_t)key->name) + key->module + ((uint64_t)key->kind << 32);
    hash = hl_hash_mix(hl_hash_mix(hash) + (uintptr_t)key->file) + key->place;
    return (guint)(hl_hash_mix(hash) >> 32);
}

static gboolean equal_keys(const void *left, const void *right)
{
    const Key *a = left;
    const Key *b = right;
    return a->kind == b->kind && a->module == b->module && a->module_name == b->module_name &&
           a->name == b->name && a->file == b->file && a->place == b->place;
}

HlFunctionTable *hl_function_table_new(const HlProfile *profile)
{
    HlFunctionTable *table = g_new(HlFunctionTable, 1);
    *table = (HlFunctionTable){profile,
                               hl_texts_new(),
                               g_array_new(FALSE, FALSE, sizeof(HlFunction)),
                               g_array_new(FALSE, FALSE, sizeof(Identity)),
                               g_hash_table_new_full(hash_key, equal_keys, g_free, NULL),
                               g_hash_table_new(NULL, NULL)};
    table->labels = hl_function_labels_new(profile, table->strings);
    return table;
}

void hl_function_table_free(HlFunctionTable *table)
{
    hl_function_labels_free(table->labels);
    g_hash_table_unref(table->plain_files);
    g_hash_table_unref(table->ids);
    g_array_unref(table->identities);
    g_array_unref(table->rows);
    hl_texts_free(table->strings);
    g_free(table);
}

GArray *hl_function_table_get_rows(HlFunctionTable *table)
{
    return table->rows;
}

static HlFunction *get_row(const HlFunctionTable *table, HlFunctionId id)
{
    return &g_array_index(table->rows, HlFunction, id);
}

static Identity *get_identity(const HlFunctionTable *table, HlFunctionId id)
{
    return &g_array_index(table->identities, Identity, id);
}

/* --- Identity --- */

/* The paths that symbols point to outlive the table. */
static const char *get_plain_file(HlFunctionTable *table, const char *path)
{
    const char *plain = g_hash_table_lookup(table->plain_files, path);
    if (!plain) {
        g_autofree char *text = hl_path_dup_plain(path ? path : "");
        plain = hl_strings_add(table->strings, text);
        g_hash_table_insert(table->plain_files, (void *)path, (void *)plain);
    }
    return plain;
}

static HlFunctionId look_up(const HlFunctionTable *table, const Key *key)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(table->ids, key)) - 1;
}

static void enter(HlFunctionTable *table, const Key *key, HlFunctionId id)
{
    if (look_up(table, key) == HL_NONE)
        g_hash_table_insert(table->ids, g_memdup2(key, sizeof *key), GUINT_TO_POINTER(id + 1));
}

static HlFunctionId append(HlFunctionTable *table, HlModuleId module, const Key *by_name)
{
    HlFunctionId id = table->rows->len;
    HlFunction row = {.name = by_name->name,
                      .module = module,
                      .module_name = module == HL_NONE
                                         ? by_name->module_name
                                         : hl_profile_get_module(table->profile, module)->name,
                      .label = by_name->name,
                      .unique_name = by_name->name};
    g_array_append_val(table->rows, row);
    enter(table, by_name, id);
    Identity identity = {look_up(table, by_name)};
    g_array_append_val(table->identities, identity);
    return id;
}

/* Whether nothing that is known says that a symbol is another function than this one. */
static bool may_be_same(const Identity *known, const Key *by_definition, const Key *by_entry)
{
    if (known->plain_file && by_definition->file)
        return false; /* or it would have been found by its definition */
    return !known->entry || !by_entry->place || known->entry_module != by_entry->module ||
           known->entry == by_entry->place;
}

HlFunction *hl_function_table_add(HlFunctionTable *table, HlModuleId module, const HlSymbol *symbol,
                                  HlFunctionId *id)
{
    Key by_name = {BY_NAME, hl_profile_get_first_copy(table->profile, module), NULL,
                   hl_strings_add(table->strings, symbol->name)};
    bool is_defined = symbol->definition_file || symbol->definition_line;
    Key by_definition = {BY_DEFINITION,
                         by_name.module,
                         NULL,
                         by_name.name,
                         is_defined ? get_plain_file(table, symbol->definition_file) : NULL,
                         (uint64_t)symbol->definition_line << 32 | symbol->definition_column};
    Key by_entry = {BY_ENTRY, module, NULL, by_name.name, NULL, symbol->entry};
    *id = look_up(table, is_defined ? &by_definition : symbol->entry ? &by_entry : &by_name);
    if (*id != HL_NONE)
        return get_row(table, *id);

    if (is_defined && symbol->entry)
        *id = look_up(table, &by_entry);
    if (*id == HL_NONE)
        *id = look_up(table, &by_name);
    if (*id == HL_NONE || !may_be_same(get_identity(table, *id), &by_definition, &by_entry))
        *id = append(table, module, &by_name);

    Identity *identity = get_identity(table, *id);
    HlFunction *row = get_row(table, *id);
    if (is_defined) {
        enter(table, &by_definition, *id);
        identity->plain_file = by_definition.file;
        row->file = symbol->definition_file;
        row->line = symbol->definition_line;
        row->column = symbol->definition_column;
    }
    if (symbol->entry) {
        enter(table, &by_entry, *id);
        identity->entry_module = identity->entry ? identity->entry_module : module;
        identity->entry = identity->entry ? identity->entry : symbol->entry;
    }
    return row;
}

HlFunctionId hl_function_table_find_without_module(const HlFunctionTable *table, const char *name)
{
    return look_up(table, &(Key){BY_NAME, HL_NONE, NULL, hl_strings_find(table->strings, name)});
}

HlFunctionId hl_function_table_add_blank(HlFunctionTable *table)
{
    HlFunctionId id = table->rows->len;
    g_array_append_vals(table->rows, &(HlFunction){0}, 1);
    g_array_append_vals(table->identities, &(Identity){id}, 1);
    return id;
}

HlFunction *hl_function_table_add_apart(HlFunctionTable *table, const HlFunction *function,
                                        HlFunctionId *id)
{
    HlStrings *strings = table->strings;
    Key by_name = {BY_NAME, hl_profile_get_first_copy(table->profile, function->module),
                   function->module == HL_NONE ? hl_strings_add(strings, function->module_name)
                                               : NULL,
                   hl_strings_add(strings, function->name)};
    Key by_unique_name = {BY_UNIQUE_NAME, by_name.module, by_name.module_name,
                          hl_strings_add(strings, function->unique_name)};
    *id = look_up(table, &by_unique_name);
    if (*id == HL_NONE) {
        *id = append(table, function->module, &by_name);
        enter(table, &by_unique_name, *id);
        HlFunction *row = get_row(table, *id);
        row->unique_name = by_unique_name.name;
        row->label = hl_function_labels_add_other(table->labels, function->label);
        row->file = hl_strings_add(strings, function->file);
        row->line = function->line;
        row->column = function->column;
    }
    return get_row(table, *id);
}

/* --- Unique names --- */

/* How much of a function's place its unique name gives: the least that tells it apart. */
typedef enum {
    WITH_LINE,
    WITH_COLUMN,
    WITH_FOLDER,
    WITH_PATH,
    WITH_NUMBER,
} Detail;

static const char *shorten_path(const char *path, Detail detail)
{
    const char *part =
        detail >= WITH_PATH ? path : hl_path_get_last_parts(path, detail == WITH_FOLDER ? 2 : 1);
    return *part ? part : path;
}

static char *spell_unique_name(const HlFunctionTable *table, HlFunctionId id, Detail detail)
{
    const HlFunction *row = get_row(table, id);
    const Identity *identity = get_identity(table, id);
    g_autoptr(GString) place = g_string_new(row->file ? shorten_path(row->file, detail) : "");
    if (row->line)
        g_string_append_printf(place, ":%u", row->line);
    if (row->column && (detail == WITH_COLUMN || detail >= WITH_PATH))
        g_string_append_printf(place, ":%u", row->column);
    if (identity->entry && (place->len == 0 || detail == WITH_NUMBER))
        g_string_append_printf(place, "%s0x%" PRIx64, place->len ? " " : "", identity->entry);
    if (detail == WITH_NUMBER)
        g_string_append_printf(place, "%s#%u", place->len ? " " : "", id);
    return place->len ? g_strconcat(row->name, " (", place->str, ")", NULL) : g_strdup(row->name);
}

static void name_namesakes(HlFunctionTable *table, GArray *ids)
{
    for (Detail detail = WITH_LINE; ids->len > 0; detail++) {
        g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
        g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
        for (guint i = 0; i < ids->len; i++) {
            char *name = spell_unique_name(table, g_array_index(ids, HlFunctionId, i), detail);
            g_ptr_array_add(names, name);
            g_hash_table_insert(counts, name,
                                GUINT_TO_POINTER(g_hash_table_contains(counts, name) + 1));
        }
        guint n_left = 0;
        for (guint i = 0; i < ids->len; i++) {
            HlFunctionId id = g_array_index(ids, HlFunctionId, i);
            if (GPOINTER_TO_UINT(g_hash_table_lookup(counts, names->pdata[i])) == 1)
                get_row(table, id)->unique_name = hl_strings_add(table->strings, names->pdata[i]);
            else
                g_array_index(ids, HlFunctionId, n_left++) = id;
        }
        g_array_set_size(ids, n_left);
    }
}

void hl_function_table_label(HlFunctionTable *table, const uint32_t *n_frames)
{
    g_autoptr(GHashTable) namesakes =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (HlFunctionId id = 0; id < table->rows->len; id++) {
        HlFunctionId first = get_identity(table, id)->first_namesake;
        if (n_frames[id] == 0)
            continue;
        get_row(table, id)->unique_name = get_row(table, id)->name;
        if (first == id)
            continue;
        GArray *ids = g_hash_table_lookup(namesakes, GUINT_TO_POINTER(first));
        if (!ids) {
            ids = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof id), &first,
                                      n_frames[first] > 0);
            g_hash_table_insert(namesakes, GUINT_TO_POINTER(first), ids);
        }
        g_array_append_val(ids, id);
    }
    GHashTableIter groups;
    g_hash_table_iter_init(&groups, namesakes);
    for (void *ids; g_hash_table_iter_next(&groups, NULL, &ids);) {
        if (((GArray *)ids)->len > 1)
            name_namesakes(table, ids);
    }
    hl_function_labels_give(table->labels, table->rows, n_frames);
}
