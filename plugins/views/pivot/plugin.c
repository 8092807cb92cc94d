/* The pivot as a table: a column for each key, and one for each figure. */
#include "pivot.h"

#include <glib/gi18n-lib.h>

#define USUAL_COLUMNS "total,count,min,max,mean"

/* It stands for the kinds while they are unread. Choosing it has the host read them. */
#define ANY_KIND "?"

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
    cell->is_blank = key->kind <= KEY_THREAD && value == HL_NONE; /* an event may have neither */
    if (cell->is_blank)
        return;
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
        figure_describe(level, &pivot->figures[column], row, cell);
    else if (key > level->key)
        cell->is_blank = true;
    else
        describe_key(pivot, &pivot->keys[key], level_get_part(level, row, key), cell);
    if (key < pivot->n_keys && column > 0)
        cell->label = NULL; /* it is the name's, and this is the id */
}

static HlSubject get_subject(void *data, uint32_t index)
{
    const Level *level = data;
    const Row *row = get_row(level, index);
    switch (level->pivot->keys[level->key].kind) {
    case KEY_PROCESS:
        return (HlSubject){row->value == HL_NONE ? HL_SUBJECT_NONE : HL_SUBJECT_PROCESS,
                           row->value};
    case KEY_THREAD:
        return (HlSubject){row->value == HL_NONE ? HL_SUBJECT_NONE : HL_SUBJECT_THREAD, row->value};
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
        return level->pivot->events
                   ? (HlSubject){HL_SUBJECT_EVENT, pivot_get_event(level->pivot, row->heaviest)}
                   : (HlSubject){HL_SUBJECT_MARKER, row->heaviest};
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

/* Nodes and files get other numbers when symbols arrive, and events' texts under another filter,
 * so their keys go by what stays. */
static uint64_t get_key(void *data, uint32_t index)
{
    const Level *level = data;
    const Key *key = &level->pivot->keys[level->key];
    const Row *row = get_row(level, index);
    uint64_t value = row->value;
    if (key->kind == KEY_STACK)
        value =
            row->is_self ? HL_NONE : hl_snapshot_get_tree(level->pivot->snapshot)->function[value];
    if ((key->kind == KEY_FILE || (key->kind == KEY_FIELD && level->pivot->events)) && value) {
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
    for (guint i = 0; i < pivot->n_figures; i++)
        figure_add_column(pivot, &pivot->figures[i], table);
}

/* The first figure whose parts add up, or NULL. */
static const char *find_width(const Pivot *pivot)
{
    for (const Figure *figure = pivot->figures; figure < pivot->figures + pivot->n_figures;
         figure++) {
        if (figure->statistic <= STATISTIC_COUNT &&
            (!figure->series || figure->series->has_values) &&
            figure_get_type(pivot, figure) != HL_COLUMN_REAL)
            return figure->id;
    }
    return NULL;
}

static char *spell_remark(const Pivot *pivot, bool lacks_width)
{
    for (const Series *series = pivot->series; series < pivot->series + pivot->n_series; series++) {
        if (series->field && !series->has_values)
            return g_strdup_printf(_("None of these has a number “%s”."), series->field);
    }
    if (lacks_width)
        return g_strdup(_("A flame graph needs a count or a total among the columns."));
    if (!pivot->left_out)
        return NULL;
    return g_strdup_printf(pivot->events ? _("Events cannot be grouped by %s.")
                                         : _("Markers cannot be grouped by %s."),
                           pivot->left_out);
}

static void explain_emptiness(HlTable *table, const Pivot *pivot, const char *kind)
{
    g_autofree char *absence =
        g_strdup_printf(_("The trace has no kind of event “%s”. The summary lists them."), kind);
    if (pivot->source == SOURCE_MARKERS)
        hl_table_set_empty_message(
            table, _("No markers here"),
            _("The trace has none that the filter keeps. Group by other keys to sum samples."));
    else if (pivot->source == SOURCE_EVENTS && pivot->log->is_unread)
        hl_table_set_empty_message(table, _("Reading the events…"),
                                   _("The trace is read once more, this time with all of them."));
    else if (g_str_equal(kind, ANY_KIND))
        hl_table_set_empty_message(table, _("Choose a kind of event"),
                                   _("The list above has those of this trace."));
    else if (pivot->source == SOURCE_EVENTS)
        hl_table_set_empty_message(table, _("No events here"),
                                   pivot->kind ? _("The filter keeps none of them.") : absence);
}

static HlTable *make_table(HlSnapshot *snapshot, const HlOptions *options,
                           GCancellable *cancellable)
{
    g_autoptr(Pivot) pivot = pivot_new(snapshot, options, cancellable);
    if (!pivot)
        return NULL;
    Level *top = level_new_top(pivot);
    HlTable *table = wrap(top);
    add_columns(table, pivot);
    hl_table_set_sorted_by(table, pivot->figures[0].id);
    hl_table_set_tree_flags(table, HL_TREE_PRINTED_WHOLE | HL_TREE_OF_GROUPS);
    bool wants_flames = hl_options_get_switch(options, "flames");
    if (wants_flames && find_width(pivot))
        hl_table_show_as_flames(table, find_width(pivot));
    g_autofree char *remark = spell_remark(pivot, wants_flames && !find_width(pivot));
    if (remark && top->rows->len > 0)
        hl_table_set_remark(table, remark);
    explain_emptiness(table, pivot, hl_options_get_text(options, HL_EVENT_KIND_OPTION));
    return table;
}

static int compare_names(const void *left, const void *right)
{
    return g_ascii_strcasecmp(*(char *const *)left, *(char *const *)right);
}

static void list_kinds(HlSnapshot *snapshot, HlChoices *choices)
{
    const HlEventLog *log = hl_profile_get_events(hl_snapshot_get_profile(snapshot));
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (HlEventKindId id = 0; id < log->n_kinds; id++)
        g_ptr_array_add(names, hl_event_log_dup_kind_name(log, id));
    g_ptr_array_sort(names, compare_names);
    hl_choices_add(choices, "", _("Samples or Markers"));
    hl_choices_add(choices, ANY_KIND, _("Events…"));
    for (guint i = 0; i < names->len; i++)
        hl_choices_add(choices, names->pdata[i], names->pdata[i]);
}

static bool has_events(HlSnapshot *snapshot)
{
    const HlEventLog *log = hl_profile_get_events(hl_snapshot_get_profile(snapshot));
    return log->is_unread || log->n_kinds > 0;
}

static void list_column_presets(HlSnapshot *snapshot, HlChoices *choices)
{
    hl_choices_add(choices, USUAL_COLUMNS, _("Totals"));
    hl_choices_add(choices, "total,count,p50,p90,p99,max", _("Percentiles"));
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

static const HlOption kind_option = {
    .size = sizeof kind_option,
    .key = HL_EVENT_KIND_OPTION,
    .label = N_("Kind"),
    .type = HL_OPTION_CHOICE,
    .initial = "",
    .list_choices = list_kinds,
    .applies = has_events,
    .description = N_("Group the events of one kind."),
    .is_open = true,
};

static const HlOption columns_option = {
    .size = sizeof columns_option,
    .key = "columns",
    .label = N_("Columns"),
    .type = HL_OPTION_LIST,
    .initial = USUAL_COLUMNS,
    .list_choices = figures_list,
    .list_presets = list_column_presets,
    .description = N_("Statistics such as mean or p99, or those of a field, such as total:Size."),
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
    .description = N_("Samples, markers or events, grouped by any keys in any order"),
    .options =
        (const HlOption *const[]){&kind_option, &by_option, &columns_option, &flames_option, NULL},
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
