/* The pivot as a table: a column for each key, and the sums of each row. */
#include "pivot.h"

#include <glib/gi18n-lib.h>

/* The columns after those of the keys. */
enum {
    TOTAL,
    COUNT,
    LEAST,
    MOST,
    MEAN,
};

static const Row *get_row(const Level *level, uint32_t row)
{
    return &g_array_index(level->rows, Row, row);
}

/* A process or a thread has a second column, for its id. One cell serves both. */
static guint count_columns(const Key *key)
{
    return key->kind <= KEY_THREAD ? 2 : 1;
}

/* One without a name goes by its process's, unless that is a key too. */
static const char *name_thread(const Pivot *pivot, const HlThread *thread)
{
    const char *process = hl_profile_get_process(pivot->profile, thread->process)->name;
    for (guint i = 0; i < pivot->n_keys; i++)
        process = pivot->keys[i].kind == KEY_PROCESS ? "" : process;
    return *thread->name || !*process ? hl_thread_get_label(thread) : process;
}

static void describe_key(const Pivot *pivot, const Key *key, const Row *row, HlCell *cell)
{
    const HlProfile *profile = pivot->profile;
    uint32_t value = row->value;
    switch (key->kind) {
    case KEY_PROCESS:
        cell->text = hl_profile_get_process(profile, value)->name;
        cell->label = hl_process_get_label(hl_profile_get_process(profile, value));
        cell->number = hl_profile_get_process(profile, value)->pid;
        break;
    case KEY_THREAD:
        cell->text = hl_profile_get_thread(profile, value)->name;
        cell->label = name_thread(pivot, hl_profile_get_thread(profile, value));
        cell->number = hl_profile_get_thread(profile, value)->tid;
        break;
    case KEY_CPU:
        cell->number = value;
        cell->is_blank = value == HL_CPU_UNKNOWN;
        break;
    case KEY_MODULE:
        cell->text = value ? hl_profile_get_module(profile, module_from_value(value))->name : NULL;
        break;
    case KEY_FUNCTION:
        cell->number = value;
        break;
    case KEY_CATEGORY:
        cell->text = hl_profile_get_category_key(profile, value);
        cell->label = hl_profile_get_category_name(profile, value);
        break;
    case KEY_STACK:
        cell->number =
            row->is_self ? HL_NONE : hl_snapshot_get_tree(pivot->snapshot)->function[value];
        cell->text = "[self]";
        break;
    default:
        cell->text = key->texts->pdata[value];
        break;
    }
}

static void get_cell(void *data, uint32_t index, uint32_t column, HlCell *cell)
{
    const Level *level = data;
    const Pivot *pivot = level->pivot;
    const Row *row = get_row(level, index);
    guint key = 0;
    for (; key < pivot->n_keys && column >= count_columns(&pivot->keys[key]); key++)
        column -= count_columns(&pivot->keys[key]);
    if (key == pivot->n_keys)
        cell->number = (int64_t[]){[TOTAL] = row->total,
                                   [COUNT] = row->count,
                                   [LEAST] = row->min,
                                   [MOST] = row->max,
                                   [MEAN] = row->total / row->count}[column];
    else if (key > level->key)
        cell->is_blank = true;
    else
        describe_key(pivot, &pivot->keys[key], level_get_part(level, row, key), cell);
}

static HlSubject get_subject(void *data, uint32_t index)
{
    const Level *level = data;
    const Row *row = get_row(level, index);
    switch (level->pivot->keys[level->key].kind) {
    case KEY_PROCESS:
        return (HlSubject){HL_SUBJECT_PROCESS, row->value};
    case KEY_THREAD:
        return (HlSubject){HL_SUBJECT_THREAD, row->value};
    case KEY_MODULE:
        return (HlSubject){row->value ? HL_SUBJECT_MODULE : HL_SUBJECT_NONE,
                           module_from_value(row->value)};
    case KEY_FUNCTION:
        return (HlSubject){HL_SUBJECT_FUNCTION, row->value};
    case KEY_CATEGORY:
        return (HlSubject){HL_SUBJECT_CATEGORY, row->value};
    case KEY_STACK:
        return (HlSubject){row->is_self ? HL_SUBJECT_NONE : HL_SUBJECT_NODE, row->value};
    case KEY_MARKER:
    case KEY_FIELD:
        return (HlSubject){HL_SUBJECT_MARKER, row->heaviest};
    default:
        return (HlSubject){HL_SUBJECT_NONE};
    }
}

static HlRowFlags get_flags(void *data, uint32_t index)
{
    const Level *level = data;
    return !level_can_open(level, get_row(level, index)) ? 0
           : level->rows->len == 1 && level->key == 0 && level->pivot->keys[0].kind != KEY_STACK
               ? HL_ROW_HAS_CHILDREN | HL_ROW_STARTS_OPEN
               : HL_ROW_HAS_CHILDREN;
}

/* Nodes and files get other numbers when symbols arrive, so their keys go by what stays. */
static uint64_t get_key(void *data, uint32_t index)
{
    const Level *level = data;
    const Key *key = &level->pivot->keys[level->key];
    const Row *row = get_row(level, index);
    uint64_t value = row->value;
    if (key->kind == KEY_STACK)
        value =
            row->is_self ? HL_NONE : hl_snapshot_get_tree(level->pivot->snapshot)->function[value];
    if (key->kind == KEY_FILE && value) {
        const char *text = key->texts->pdata[value];
        for (value = 0; *text; text++)
            value = (value ^ (guchar)*text) * UINT64_C(0x100000001b3); /* as FNV-1a */
    }
    return value ^ (uint64_t)key->kind << 56;
}

static bool list_steps(void *data, uint32_t index, HlSteps *steps)
{
    return level_list_steps(data, get_row(data, index), steps);
}

static HlTable *make_children(void *data, uint32_t index);

static HlTable *wrap(Level *level)
{
    static const HlRowSource source = {
        .size = sizeof source,
        .get_cell = get_cell,
        .get_subject = get_subject,
        .free = (GDestroyNotify)level_free,
        .get_flags = get_flags,
        .get_key = get_key,
        .make_children = make_children,
        .list_steps = list_steps,
    };
    HlTable *table = hl_table_new_lazy(level->pivot->snapshot, level->rows->len, &source, level);
    hl_table_set_tree_column(table, level->pivot->keys[level->key].id);
    return table;
}

static HlTable *make_children(void *data, uint32_t index)
{
    return wrap(level_new_below(data, get_row(data, index)));
}

static void add_columns(HlTable *table, const Pivot *pivot)
{
    for (const Key *key = pivot->keys; key < pivot->keys + pivot->n_keys; key++) {
        bool is_function = key->kind == KEY_FUNCTION || key->kind == KEY_STACK;
        hl_table_add_column(table, key->id, key_get_title(key),
                            is_function            ? HL_COLUMN_FUNCTION
                            : key->kind == KEY_CPU ? HL_COLUMN_INTEGER
                                                   : HL_COLUMN_TEXT);
        if (key->kind <= KEY_THREAD) {
            const char *id = key->kind == KEY_PROCESS ? "pid" : "tid";
            hl_table_add_column(table, id, key->kind == KEY_PROCESS ? _("PID") : _("TID"),
                                HL_COLUMN_INTEGER);
            hl_table_hide_column(table, id);
        }
    }
    HlColumnType amount = pivot->of_markers ? HL_COLUMN_DURATION : HL_COLUMN_AMOUNT;
    hl_table_add_column(table, "total", _("Total"), pivot->of_markers ? amount : HL_COLUMN_WEIGHT);
    hl_table_add_column(table, "count", _("Count"), HL_COLUMN_COUNT);
    hl_table_add_column(table, "min", _("Min"), amount);
    hl_table_add_column(table, "max", _("Max"), amount);
    hl_table_add_column(table, "mean", _("Mean"), amount);
}

static HlTable *make_table(HlSnapshot *snapshot, const HlOptions *options,
                           GCancellable *cancellable)
{
    g_autoptr(Pivot) pivot = pivot_new(snapshot, hl_options_get_text(options, "by"));
    HlTable *table = wrap(level_new_top(pivot));
    add_columns(table, pivot);
    hl_table_set_sorted_by(table, "total");
    hl_table_set_tree_flags(table, HL_TREE_PRINTED_WHOLE | HL_TREE_OF_GROUPS);
    if (hl_options_get_switch(options, "flames"))
        hl_table_show_as_flames(table, "total");
    if (pivot->of_markers)
        hl_table_set_empty_message(
            table, _("No markers here"),
            _("The trace has none that the filter keeps. Group by other keys to sum samples."));
    return table;
}

static void list_presets(HlSnapshot *snapshot, HlChoices *choices)
{
    hl_choices_add(choices, "process,thread,stack", _("Stacks by Thread"));
    hl_choices_add(choices, "thread,function", _("Functions by Thread"));
    hl_choices_add(choices, "function,thread", _("Threads by Function"));
    hl_choices_add(choices, "category,module,function", _("Code by Category"));
    hl_choices_add(choices, "cpu,process,thread", _("Threads by CPU"));
    if (hl_profile_count_markers(hl_snapshot_get_profile(snapshot)) > 0)
        hl_choices_add(choices, "marker,thread", _("Threads by Marker"));
}

static const HlOption by_option = {
    .size = sizeof by_option,
    .key = "by",
    .label = N_("Group By"),
    .type = HL_OPTION_LIST,
    .initial = "process,thread,stack",
    .list_choices = keys_list,
    .list_presets = list_presets,
    .check = keys_check,
};

static const HlOption flames_option = {
    .size = sizeof flames_option,
    .key = "flames",
    .label = N_("Flame Graph"),
    .type = HL_OPTION_SWITCH,
};

static const HlViewType view = {
    .size = sizeof view,
    .id = "pivot",
    .name = N_("Pivot"),
    .description = N_("Samples or markers, grouped by any keys in any order"),
    .options = (const HlOption *const[]){&by_option, &flames_option, NULL},
    .make_table = make_table,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "pivot",
    .name = N_("Pivot table"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .views = (const HlViewType *const[]){&view, NULL},
};

HL_DEFINE_PLUGIN(plugin)
