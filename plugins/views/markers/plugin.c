/* The list of markers: each one with its fields, or a summary by name. */
#include "summary.h"

#include <glib/gi18n-lib.h>

enum {
    NAME,
    START,
    DURATION,
    PROCESS,
    THREAD,
    TID,
    FIELDS,
};

static const char *get_process_name(const HlProfile *profile, const HlThread *thread)
{
    return hl_profile_get_process(profile, thread->process)->name;
}

/* --- Which markers --- */

typedef struct {
    char *wanted;       /* case-folded */
    GHashTable *judged; /* a string of the profile -> whether it holds `wanted` */
    int64_t tid;        /* that `wanted` spells, or -1 */
    GString *details;   /* room for a marker's; NULL if `wanted` cannot span two of their parts */
} Search;

static bool is_in(const char *wanted, const char *text)
{
    g_autofree char *folded = g_utf8_casefold(text, -1);
    return strstr(folded, wanted) != NULL;
}

static bool holds(Search *search, const char *text)
{
    void *verdict = NULL;
    if (!g_hash_table_lookup_extended(search->judged, text, NULL, &verdict)) {
        verdict = GINT_TO_POINTER(is_in(search->wanted, text));
        g_hash_table_insert(search->judged, (void *)text, verdict);
    }
    return verdict != NULL;
}

/* They read as in the column: "key: value · key: value". */
static bool details_hold(Search *search, const HlMarker *marker)
{
    g_string_truncate(search->details, 0);
    for (uint32_t i = 0; i < marker->n_fields; i++) {
        g_string_append(search->details, i ? " · " : "");
        g_string_append(search->details, marker->fields[i].key);
        g_string_append(search->details, ": ");
        g_string_append(search->details, marker->fields[i].value);
    }
    return is_in(search->wanted, search->details->str);
}

static bool is_match(Search *search, const HlProfile *profile, const HlMarker *marker)
{
    const HlThread *thread = hl_profile_get_thread(profile, marker->thread);
    bool found = !*search->wanted || holds(search, marker->name) || holds(search, thread->name) ||
                 holds(search, get_process_name(profile, thread)) ||
                 (search->tid >= 0 && thread->tid == search->tid);
    for (uint32_t i = 0; !found && i < marker->n_fields; i++)
        found = holds(search, marker->fields[i].key) || holds(search, marker->fields[i].value);
    return found || (search->details && details_hold(search, marker));
}

static GArray *list_markers(const HlSnapshot *snapshot, const char *text)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    g_autofree char *wanted = g_utf8_casefold(text, -1);
    g_autoptr(GHashTable) judged = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) details =
        strpbrk(wanted, ": ") || strstr(wanted, "·") ? g_string_new(NULL) : NULL;
    Search search = {wanted, judged, -1, details};
    g_ascii_string_to_signed(wanted, 10, 0, INT64_MAX, &search.tid, NULL);
    GArray *markers = g_array_new(FALSE, FALSE, sizeof(HlMarkerId));
    for (HlMarkerId id = 0; id < hl_profile_count_markers(profile); id++) {
        if (hl_snapshot_keeps_marker(snapshot, id) &&
            is_match(&search, profile, hl_profile_get_marker(profile, id)))
            g_array_append_val(markers, id);
    }
    return markers;
}

/* --- The list --- */

typedef struct {
    const HlProfile *profile; /* the table keeps it alive */
    GArray *markers;
} Rows;

static HlSubject get_subject(void *data, uint32_t row)
{
    return (HlSubject){HL_SUBJECT_MARKER, g_array_index(((Rows *)data)->markers, HlMarkerId, row)};
}

static void get_cell(void *data, uint32_t row, uint32_t column, HlCell *cell)
{
    const HlProfile *profile = ((Rows *)data)->profile;
    HlMarkerId id = get_subject(data, row).id;
    const HlMarker *marker = hl_profile_get_marker(profile, id);
    const HlThread *thread = hl_profile_get_thread(profile, marker->thread);
    if (column == START)
        cell->number = marker->time.start_ns;
    else if (column == DURATION)
        cell->number = marker->time.end_ns - marker->time.start_ns;
    else if (column == THREAD && *thread->name)
        cell->text = thread->name;
    else if (column == THREAD || column == PROCESS)
        cell->text = get_process_name(profile, thread);
    else
        cell->number = column == TID ? thread->tid : id;
}

static void rows_free(void *data)
{
    g_array_unref(((Rows *)data)->markers);
    g_free(data);
}

static HlTable *list_new(HlSnapshot *snapshot, GArray *markers)
{
    static const HlRowSource source = {sizeof source, get_cell, get_subject, rows_free};
    Rows rows = {hl_snapshot_get_profile(snapshot), g_array_ref(markers)};
    HlTable *table =
        hl_table_new_lazy(snapshot, markers->len, &source, g_memdup2(&rows, sizeof rows));
    hl_table_add_column(table, "name", _("Marker"), HL_COLUMN_MARKER);
    hl_table_add_column(table, "start", _("Start"), HL_COLUMN_TIME);
    hl_table_add_column(table, "duration", _("Duration"), HL_COLUMN_DURATION);
    hl_table_add_column(table, "process", _("Process"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "thread", _("Thread"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "tid", _("TID"), HL_COLUMN_INTEGER);
    hl_table_add_column(table, "fields", _("Details"), HL_COLUMN_FIELDS);
    hl_table_set_column_room(table, "process", HL_ROOM_SPARE);
    hl_table_set_sorted_by(table, "start");
    return table;
}

static HlTable *make_table(HlSnapshot *snapshot, const HlOptions *options,
                           GCancellable *cancellable)
{
    const char *text = hl_options_get_text(options, "match");
    g_autoptr(GArray) markers = list_markers(snapshot, text);
    HlTable *table = hl_options_get_switch(options, "summary") ? summary_new(snapshot, markers)
                                                               : list_new(snapshot, markers);
    g_autofree char *status =
        g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%s marker", "%s markers", markers->len),
                        hl_format_count(markers->len).text);
    hl_table_set_status(table, status);
    if (hl_profile_count_markers(hl_snapshot_get_profile(snapshot)) == 0)
        hl_table_set_empty_message(
            table, _("This trace has no markers"),
            _("Markers are events, such as .NET’s garbage collections or "
              "TraceLogging events. Turn on their providers when you record."));
    else
        hl_table_set_empty_message(table, _("No markers here"),
                                   *text ? _("None that the filter keeps holds this text.")
                                         : _("The filter keeps none of them."));
    return table;
}

static const HlOption summary_option = {
    .size = sizeof summary_option,
    .key = "summary",
    .label = N_("Summary"),
    .type = HL_OPTION_SWITCH,
    .initial = "false",
};

static const HlOption match_option = {
    .size = sizeof match_option,
    .key = "match",
    .label = N_("Search markers"),
    .type = HL_OPTION_TEXT,
    .is_plain_text = true,
};

static const HlViewType view = {
    .size = sizeof view,
    .id = "markers",
    .name = N_("Markers"),
    .description = N_("Events, such as garbage collections, with their fields"),
    .options = (const HlOption *const[]){&summary_option, &match_option, NULL},
    .make_table = make_table,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "markers",
    .name = N_("Marker list"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .views = (const HlViewType *const[]){&view, NULL},
};

HL_DEFINE_PLUGIN(plugin)
