/* Every process of the trace, below the one that started it or in one list. */
#include "family.h"

#include <glib/gi18n-lib.h>

enum {
    NAME,
    PID,
    PARENT_PID,
    PARENT,
    START,
    END,
    LIFETIME,
    THREADS,
    WEIGHT,
    TOTAL,
    COMMAND_LINE,
};

/* What all levels of one table share. */
typedef struct {
    HlSnapshot *snapshot; /* each level's table keeps it alive */
    const HlProfile *profile;
    bool is_flat;
    Member *members;
    HlProcessId *order;    /* siblings lie together, heaviest first, and the roots come first */
    uint32_t *first_child; /* by process, a place in `order` */
} Listing;

typedef struct {
    Listing *listing;
    const HlProcessId *rows;
} Level;

static void get_cell(void *data, uint32_t row, uint32_t column, HlCell *cell)
{
    const Level *level = data;
    const HlProfile *profile = level->listing->profile;
    const Member *member = &level->listing->members[level->rows[row]];
    const HlProcess *process = hl_profile_get_process(profile, level->rows[row]);
    HlTimeRange life = process->lifetime;
    if (column == NAME) {
        cell->text = process->name;
        cell->label = hl_process_get_label(process);
    } else if (column == PARENT) {
        cell->text = member->parent == HL_NONE
                         ? NULL
                         : hl_profile_get_process(profile, member->parent)->name;
    } else if (column == COMMAND_LINE) {
        cell->text = process->command_line;
    } else {
        cell->number = (int64_t[]){[PID] = process->pid,
                                   [PARENT_PID] = process->parent_pid,
                                   [START] = life.start_ns,
                                   [END] = life.end_ns,
                                   [LIFETIME] = life.end_ns - life.start_ns,
                                   [THREADS] = member->n_threads,
                                   [WEIGHT] = member->weight,
                                   [TOTAL] = member->total}[column];
        cell->is_blank = column <= PARENT_PID && cell->number < 0;
    }
}

static HlSubject get_subject(void *data, uint32_t row)
{
    return (HlSubject){HL_SUBJECT_PROCESS, ((const Level *)data)->rows[row]};
}

static HlRowFlags get_flags(void *data, uint32_t row)
{
    const Level *level = data;
    const Member *member = &level->listing->members[level->rows[row]];
    return level->listing->is_flat || member->n_children == 0 ? 0
           : member->total > member->weight ? HL_ROW_HAS_CHILDREN | HL_ROW_STARTS_OPEN
                                            : HL_ROW_HAS_CHILDREN;
}

static uint64_t get_key(void *data, uint32_t row)
{
    return ((const Level *)data)->rows[row];
}

static bool list_steps(void *data, uint32_t row, HlSteps *steps)
{
    hl_steps_add(steps, &(HlStep){sizeof(HlStep), HL_STEP_PROCESSES, .n_ids = 1,
                                  .ids = &((const Level *)data)->rows[row]});
    return true;
}

static void listing_clear(void *data)
{
    Listing *listing = data;
    g_free(listing->members);
    g_free(listing->order);
    g_free(listing->first_child);
}

static void level_free(void *data)
{
    g_atomic_rc_box_release_full(((Level *)data)->listing, listing_clear);
    g_free(data);
}

static HlTable *make_children(void *data, uint32_t row);

/* It takes over a reference to `listing`. */
static HlTable *wrap(Listing *listing, uint32_t first, uint32_t count)
{
    static const HlRowSource list = {sizeof list, get_cell, get_subject, level_free,
                                     .list_steps = list_steps};
    static const HlRowSource tree = {
        sizeof tree, get_cell, get_subject,   level_free,
        get_flags,   get_key,  make_children, .list_steps = list_steps};
    Level level = {listing, listing->order + first};
    return hl_table_new_lazy(listing->snapshot, count, listing->is_flat ? &list : &tree,
                             g_memdup2(&level, sizeof level));
}

static HlTable *make_children(void *data, uint32_t row)
{
    const Level *level = data;
    HlProcessId id = level->rows[row];
    return wrap(g_atomic_rc_box_acquire(level->listing), level->listing->first_child[id],
                level->listing->members[id].n_children);
}

/* 0 for the top level, and else the id of the row above plus 1. */
static uint32_t get_group(const Listing *listing, HlProcessId id)
{
    return listing->is_flat ? 0 : listing->members[id].parent + 1;
}

static int compare_rows(const void *left, const void *right, void *data)
{
    const Listing *listing = data;
    HlProcessId a = *(const HlProcessId *)left;
    HlProcessId b = *(const HlProcessId *)right;
    if (get_group(listing, a) != get_group(listing, b))
        return compare_numbers(get_group(listing, a), get_group(listing, b));
    return listing->is_flat
               ? compare_numbers(listing->members[b].weight, listing->members[a].weight)
               : compare_numbers(listing->members[b].total, listing->members[a].total);
}

/* Returns the number of rows at the top. */
static uint32_t arrange(Listing *listing, uint32_t count)
{
    g_autoptr(GArray) order = g_array_sized_new(TRUE, FALSE, sizeof(HlProcessId), count);
    for (HlProcessId id = 0; id < count; id++)
        g_array_append_val(order, id);
    g_array_sort_with_data(order, compare_rows, listing);
    listing->order = g_array_steal(order, NULL);
    listing->first_child = g_new0(uint32_t, count + 1);
    uint32_t n_roots = 0;
    for (uint32_t i = count; i-- > 0;) {
        uint32_t group = get_group(listing, listing->order[i]);
        if (group == 0)
            n_roots++;
        else
            listing->first_child[group - 1] = i;
    }
    return n_roots;
}

static void add_columns(HlTable *table, const Listing *listing)
{
    hl_table_add_column(table, "name", _("Process"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "pid", _("PID"), HL_COLUMN_INTEGER);
    hl_table_add_column(table, "parent_pid", _("Parent PID"), HL_COLUMN_INTEGER);
    hl_table_add_column(table, "parent", _("Parent"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "start", _("Start"), HL_COLUMN_TIME);
    hl_table_add_column(table, "end", _("End"), HL_COLUMN_TIME);
    hl_table_add_column(table, "lifetime", _("Lifetime"), HL_COLUMN_DURATION);
    hl_table_add_column(table, "threads", _("Threads"), HL_COLUMN_COUNT);
    hl_table_add_column(table, "weight", hl_snapshot_get_metric_label(listing->snapshot),
                        HL_COLUMN_WEIGHT);
    hl_table_add_column(table, "total", _("With Children"), HL_COLUMN_WEIGHT);
    hl_table_add_column(table, "command_line", _("Command Line"), HL_COLUMN_TEXT);
    hl_table_omit_column(table, listing->is_flat ? "total" : "parent");
    hl_table_hide_column(table, "parent_pid");
    hl_table_set_column_room(table, "name", HL_ROOM_WIDE);
    hl_table_set_column_room(table, "threads", HL_ROOM_SPARE);
    hl_table_set_column_room(table, "end", HL_ROOM_SPARE);
    hl_table_set_column_room(table, "command_line", HL_ROOM_WIDE);
    hl_table_set_sorted_by(table, listing->is_flat ? "weight" : "total");
}

static HlTable *make_table(HlSnapshot *snapshot, const HlOptions *options,
                           GCancellable *cancellable)
{
    Listing *listing = g_atomic_rc_box_new(Listing);
    *listing = (Listing){snapshot, hl_snapshot_get_profile(snapshot),
                         hl_options_get_switch(options, "flat"), family_new(snapshot)};
    uint32_t count = hl_profile_count_processes(listing->profile);
    HlTable *table = wrap(listing, 0, arrange(listing, count));
    add_columns(table, listing);
    hl_table_set_tree_flags(table, listing->is_flat ? 0 : HL_TREE_PRINTED_WHOLE);
    g_autofree char *status =
        g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%s process", "%s processes", count),
                        hl_format_count(count).text);
    hl_table_set_status(table, status);
    return table;
}

static const HlOption flat_option = {
    .size = sizeof flat_option,
    .key = "flat",
    .label = N_("Flat List"),
    .type = HL_OPTION_SWITCH,
    .description = N_("List the processes side by side, not below their parents."),
};

static const HlViewType view = {
    .size = sizeof view,
    .id = "processes",
    .name = N_("Processes"),
    .description = N_("Every process, with its parent, lifetime and command line"),
    .options = (const HlOption *const[]){&flat_option, NULL},
    .make_table = make_table,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "processes",
    .name = N_("Process list"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .views = (const HlViewType *const[]){&view, NULL},
};

HL_DEFINE_PLUGIN(plugin)
