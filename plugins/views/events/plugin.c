/* Every event of the trace with its fields, or how many there are of each kind. */
#include "events.h"

#include <glib/gi18n-lib.h>

typedef struct {
    HlEventKindId id;
    const HlEventKind *kind;
    uint32_t count;
} Tally;

static int compare_tallies(const void *left, const void *right)
{
    const Tally *a = left;
    const Tally *b = right;
    int order = (a->count < b->count) - (a->count > b->count);
    order = order ? order : g_ascii_strcasecmp(a->kind->provider, b->kind->provider);
    return order ? order : g_ascii_strcasecmp(a->kind->name, b->kind->name);
}

/* The most frequent first, and else by name. Without `events`, all have the count 0. */
static Tally *list_kinds(const HlEventLog *log, const GArray *events)
{
    Tally *tallies = g_new(Tally, log->n_kinds + 1);
    for (HlEventKindId id = 0; id < log->n_kinds; id++)
        tallies[id] = (Tally){id, log->kinds[id]};
    for (guint i = 0; events && i < events->len; i++)
        tallies[log->kind[g_array_index(events, HlEventId, i)]].count++;
    qsort(tallies, log->n_kinds, sizeof *tallies, compare_tallies);
    return tallies;
}

static HlTable *summary_new(const HlEventLog *log, HlSnapshot *snapshot, const GArray *events)
{
    g_autofree Tally *tallies = list_kinds(log, events);
    HlTable *table = hl_table_new(snapshot);
    hl_table_add_column(table, "provider", _("Provider"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "name", _("Event"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "count", _("Count"), HL_COLUMN_COUNT);
    hl_table_set_column_room(table, "provider", HL_ROOM_WIDE);
    hl_table_set_column_room(table, "name", HL_ROOM_WIDE);
    hl_table_set_sorted_by(table, "count");
    for (uint32_t i = 0; i < log->n_kinds && tallies[i].count > 0; i++) {
        hl_table_add_row(table, (HlSubject){HL_SUBJECT_EVENT_KIND, tallies[i].id});
        hl_table_add_text(table, tallies[i].kind->provider);
        hl_table_add_text(table, tallies[i].kind->name);
        hl_table_add_number(table, tallies[i].count);
    }
    return table;
}

/* Why the options cannot be answered, or NULL. */
static char *find_mistake(const HlEventLog *log, const Question *question, const char *kind)
{
    if (*kind && question->kind == HL_NONE)
        return g_strdup_printf(_("The trace has no kind of event “%s”. The summary lists them."),
                               kind);
    return condition_find_mistake(question->condition, log, question->kind);
}

static void describe(HlTable *table, const HlEventLog *log, guint count, const char *mistake)
{
    g_autofree char *status = g_strdup_printf(
        g_dngettext(GETTEXT_PACKAGE, "%s event", "%s events", count), hl_format_count(count).text);
    hl_table_set_status(table, log->is_unread ? NULL : status);
    if (log->is_unread)
        hl_table_set_empty_message(table, _("Reading the events…"),
                                   _("The trace is read once more, this time with all of them."));
    else if (log->count == 0)
        hl_table_set_empty_message(
            table, _("This trace has no events"),
            _("Windows traces and .nettrace files have them. With perf, record tracepoints."));
    else if (mistake)
        hl_table_refuse_options(table, mistake);
    else
        hl_table_set_empty_message(table, _("No events here"),
                                   _("The filter and the search keep none of them."));
}

static HlTable *make_table(HlSnapshot *snapshot, const HlOptions *options,
                           GCancellable *cancellable)
{
    const HlEventLog *log = hl_profile_get_events(hl_snapshot_get_profile(snapshot));
    const char *kind = hl_options_get_text(options, HL_EVENT_KIND_OPTION);
    g_autofree char *mistake = NULL;
    g_autoptr(Condition) condition = condition_new(hl_options_get_text(options, "where"), &mistake);
    Question question = {snapshot, *kind ? hl_event_log_find_kind(log, kind) : HL_NONE,
                         hl_options_get_text(options, "match"), condition};
    mistake = mistake ? mistake : find_mistake(log, &question, kind);
    g_autoptr(GArray) events = mistake ? g_array_new(FALSE, FALSE, sizeof(HlEventId))
                                       : events_search(&question, cancellable);
    if (!events)
        return NULL;
    HlTable *table = hl_options_get_switch(options, "summary")
                         ? summary_new(log, snapshot, events)
                         : events_list_new(snapshot, events, question.kind,
                                           hl_options_get_switch(options, "stacks"));
    describe(table, log, events->len, mistake);
    return table;
}

static void list_choices(HlSnapshot *snapshot, HlChoices *choices)
{
    const HlEventLog *log = hl_profile_get_events(hl_snapshot_get_profile(snapshot));
    g_autofree Tally *tallies = list_kinds(log, NULL);
    hl_choices_add(choices, "", _("All Kinds"));
    for (uint32_t i = 0; i < log->n_kinds; i++) {
        g_autofree char *name = hl_event_log_dup_kind_name(log, tallies[i].id);
        hl_choices_add(choices, name, name);
    }
}

/* In the window, Details has the stack. */
static bool is_never_shown(HlSnapshot *snapshot)
{
    return false;
}

static const HlOption *const options[] = {
    &(const HlOption){sizeof(HlOption), "summary", N_("Summary"), HL_OPTION_SWITCH,
                      .description = N_("Count the events of each kind.")},
    &(const HlOption){sizeof(HlOption), HL_EVENT_KIND_OPTION, N_("Kind"), HL_OPTION_CHOICE, "",
                      list_choices, .is_open = true,
                      .description = N_("Show one kind of event, with a column for each field.")},
    &(const HlOption){sizeof(HlOption), "match", N_("Search events"), HL_OPTION_TEXT,
                      .is_plain_text = true},
    &(const HlOption){sizeof(HlOption), "where", N_("Field>1 Field~text"), HL_OPTION_TEXT,
                      .is_plain_text = true,
                      .description = N_("Conditions on fields, with = != < <= > >=, or ~ and !~ "
                                        "for a part of a text.")},
    &(const HlOption){sizeof(HlOption), "stacks", N_("Stacks"), HL_OPTION_SWITCH,
                      .applies = is_never_shown,
                      .description = N_("Add a column with each event’s stack.")},
    NULL,
};

static const HlViewType view = {
    .size = sizeof view,
    .id = "events",
    .name = N_("Events"),
    .description = N_("Every event that was recorded, with its fields"),
    .options = options,
    .make_table = make_table,
    .flags = HL_VIEW_WANTS_EVENTS,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "events",
    .name = N_("Event list"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .views = (const HlViewType *const[]){&view, NULL},
};

HL_DEFINE_PLUGIN(plugin)
