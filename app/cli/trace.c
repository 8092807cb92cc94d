/* Takes a command from its trace file to a snapshot. */
#include "cli.h"

#include <glib/gi18n.h>
#include <hotloupe-host/memory.h>
#include <hotloupe-host/saved.h>
#include <hotloupe-host/source-map.h>
#include <stdio.h>

#ifdef G_OS_WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

enum {
    PROGRESS_INTERVAL_US = 400000
};

/* A line of progress on a terminal, while a file is read or symbols are downloaded. */
typedef struct {
    HlDocument *document;
    GAsyncQueue *finished;
    GThread *thread;
} Meter;

/* Returns the line's width. */
static int print_progress(const Meter *meter)
{
    HlSymbolProgress names = hl_document_get_symbol_progress(meter->document);
    if (names.is_downloading)
        return fprintf(stderr, _("Downloading symbols… %u of %u"), names.done, names.total);
    return fprintf(stderr, _("Reading… %.0f%%"), 100 * hl_document_get_progress(meter->document));
}

static void *show_progress(void *data)
{
    Meter *meter = data;
    int width = 0;
    while (!g_async_queue_timeout_pop(meter->finished, PROGRESS_INTERVAL_US)) {
        fputc('\r', stderr);
        int printed = print_progress(meter);
        fprintf(stderr, "%*s", MAX(width - printed, 0), "");
        width = MAX(width, printed);
        fflush(stderr);
    }
    if (width > 0)
        fprintf(stderr, "\r%*s\r", width, "");
    fflush(stderr);
    return NULL;
}

static void meter_start(Meter *meter)
{
    meter->finished = g_async_queue_new();
    meter->thread = isatty(2) ? g_thread_new("progress", show_progress, meter) : NULL;
}

static void meter_stop(Meter *meter)
{
    g_async_queue_push(meter->finished, meter);
    if (meter->thread)
        g_thread_join(meter->thread);
    g_async_queue_unref(meter->finished);
}

static void watch_memory(const char *path)
{
    g_autofree char *message = g_strdup_printf(_("There is not enough memory for “%s”."), path);
    g_autoptr(GString) line = g_string_new("hotloupe-cli: ");
    hl_append_escaped(line, HL_FORMAT_TEXT, message);
    hl_watch_memory(line->str, NULL, NULL);
}

static bool is_of_events(const char *metric)
{
    return metric && g_str_has_prefix(metric, HL_EVENT_METRIC_PREFIX);
}

static void explain_missing_events(const HlProfile *profile, const char *name, GError **error)
{
    const char *colon = strrchr(name, ':');
    g_autofree char *of_kind = g_strndup(name, colon ? (size_t)(colon - name) : 0);
    const HlEventLog *log = hl_profile_get_events(profile);
    HlEventKindId id = hl_event_log_find_kind(log, of_kind);
    if (id == HL_NONE || !colon) {
        cli_fail_usage(
            error, _("The trace has no kind of event “%s”. “events --summary” lists them."), name);
        return;
    }
    const HlEventKind *kind = log->kinds[id];
    g_autoptr(GString) numbers = g_string_new(kind->has_durations ? "duration" : "");
    for (uint32_t i = 0; i < kind->n_fields; i++) {
        if (hl_value_type_is_number(kind->fields[i].type))
            g_string_append(g_string_append(numbers, numbers->len ? ", " : ""),
                            kind->fields[i].key);
    }
    cli_fail_usage(error, _("%s has no number “%s”. It has: %s."), of_kind, colon + 1,
                   numbers->len ? numbers->str : "–");
}

static HlMetricId find_metric(const HlProfile *profile, const char *name, GError **error)
{
    HlMetricId found = hl_profile_find_metric(profile, name);
    g_autoptr(GString) names = g_string_new(NULL);
    for (HlMetricId id = 0; id < hl_profile_count_metrics(profile); id++)
        g_string_append_printf(names, "%s%s", id ? ", " : "",
                               hl_profile_get_metric(profile, id)->name);
    if (found == HL_NONE && is_of_events(name))
        explain_missing_events(profile, name + strlen(HL_EVENT_METRIC_PREFIX), error);
    else if (found == HL_NONE)
        cli_fail_usage(error, _("The trace has no metric “%s”. It has: %s."), name, names->str);
    return found;
}

static bool shows_events(const Cli *cli)
{
    const char *kind =
        cli->view ? g_hash_table_lookup(cli->view_options, HL_EVENT_KIND_OPTION) : NULL;
    return (kind && *kind) || (cli->view && (cli->view->view->flags & HL_VIEW_WANTS_EVENTS));
}

static HlReadDepth choose_depth(const Cli *cli)
{
    HlViewFlags flags = cli->view ? cli->view->view->flags : 0;
    if (cli->wants_events || is_of_events(cli->metric) || shows_events(cli))
        return HL_READ_EVENTS;
    for (guint i = 0; i < cli->steps->len; i++) {
        const char *flag = ((const CliStep *)cli->steps->pdata[i])->flag;
        if (g_str_equal(flag, "during") || g_str_equal(flag, "slowest"))
            return HL_READ_USUAL;
    }
    return flags & HL_VIEW_NEEDS_ONLY_SAMPLES ? HL_READ_SAMPLES : HL_READ_USUAL;
}

static bool add_folder(GStrvBuilder *folders, const char *flag, const char *folder, GError **error)
{
    g_strv_builder_add(folders, folder);
    return g_file_test(folder, G_FILE_TEST_IS_DIR) ||
           cli_fail_usage(error, _("%s takes a folder, and “%s” is none."), flag, folder);
}

/* Recorded paths are looked up under every symbol folder, so a sysroot is the first of them. */
static GStrv list_folders(const Cli *cli, GError **error)
{
    g_autoptr(GStrvBuilder) folders = g_strv_builder_new();
    if (cli->sysroot && !add_folder(folders, "--sysroot", cli->sysroot, error))
        return NULL;
    for (char **folder = cli->symbol_folders; folder && *folder; folder++) {
        if (!add_folder(folders, "--symbols", *folder, error))
            return NULL;
    }
    return g_strv_builder_end(folders);
}

static GVariant *make_source_map(const Cli *cli, GError **error)
{
    g_autoptr(GVariantBuilder) map = g_variant_builder_new(G_VARIANT_TYPE(HL_SOURCE_MAP_TYPE));
    for (char **pair = cli->source_map; pair && *pair; pair++) {
        const char *sign = strchr(*pair, '=');
        if (!sign || sign == *pair || !sign[1]) {
            cli_fail_usage(error, _("--source-map takes FROM=TO, not “%s”."), *pair);
            return NULL;
        }
        g_autofree char *from = g_utf8_make_valid(*pair, sign - *pair);
        g_variant_builder_add(map, "(s^ay)", from, sign + 1);
    }
    return g_variant_ref_sink(g_variant_builder_end(map));
}

static void add_steps(GPtrArray **steps, const GPtrArray *more)
{
    for (guint i = 0; i < more->len; i++) {
        g_autoptr(GPtrArray) before = *steps;
        *steps = hl_filter_replace(before, G_MAXUINT, more->pdata[i]);
    }
}

/* A query without symbols, which owns what it points to. */
typedef HlQuery Question;

static void question_clear(Question *question)
{
    g_clear_pointer(&question->filter, g_ptr_array_unref);
    g_clear_pointer(&question->marks, g_ptr_array_unref);
    g_clear_pointer(&question->search, g_regex_unref);
    g_clear_pointer(&question->comparison, hl_comparison_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Question, question_clear)

/* Adds what the flags ask for to `start`. */
static bool make_question(const Cli *cli, HlDocument *document, const HlProfile *profile,
                          const HlQuery *start, Question *question, GError **error)
{
    *question = *start;
    question->comparison = NULL;
    question->filter = start->filter ? g_ptr_array_ref(start->filter) : hl_filter_new();
    question->marks = start->marks ? g_ptr_array_ref(start->marks) : hl_filter_new();
    question->search = cli->search && *cli->search ? hl_search_new(cli->search, false, error)
                       : start->search             ? g_regex_ref(start->search)
                                                   : NULL;
    if (*error)
        return false;
    question->count |= cli->count;
    question->metric = cli->metric ? find_metric(profile, cli->metric, error) : start->metric;
    g_autoptr(GPtrArray) filter = *error ? NULL : cli_make_filter(cli, profile, error);
    g_autoptr(GPtrArray) marks = filter ? cli_make_marks(cli, profile, error) : NULL;
    if (!marks)
        return false;
    add_steps(&question->filter, filter);
    add_steps(&question->marks, marks);
    question->comparison = cli_make_comparison(cli, document, profile, start->comparison, error);
    return !*error;
}

char *cli_describe_server_steps(const CliServedTrace *trace)
{
    const GPtrArray *filter = hl_snapshot_get_query(trace->first)->filter;
    g_autoptr(GString) steps = g_string_new(NULL);
    for (guint i = 0; i < filter->len; i++) {
        const HlStep *step = filter->pdata[i];
        g_autofree char *text = hl_step_describe(step, hl_snapshot_get_profile(trace->first));
        if (!step->disabled)
            g_string_append_printf(steps, "%s%s", steps->len ? "; " : "", text);
    }
    return steps->len ? g_strdup_printf(_("The server applies these steps first: %s"), steps->str)
                      : NULL;
}

static HlSnapshot *ask_served_trace(const Cli *cli, const CliServedTrace *trace, GError **error)
{
    g_auto(Question) query = {0};
    if (!make_question(cli, trace->document, hl_snapshot_get_profile(trace->first),
                       hl_snapshot_get_query(trace->first), &query, error))
        return NULL;
    g_autofree char *steps = cli_describe_server_steps(trace);
    if (steps)
        cli_remark(cli, steps);
    return hl_document_answer(trace->document, &query, cli->cancellable, error);
}

/* `metric` is one more of events to make, or NULL. */
static HlDocument *make_document(const Cli *cli, const char *metric, GError **error)
{
    g_auto(GStrv) folders = list_folders(cli, error);
    g_autoptr(GVariant) source_map = folders ? make_source_map(cli, error) : NULL;
    if (!source_map)
        return NULL;
    HlDocument *document =
        hl_document_new(cli->registry, (cli->no_symbols ? HL_DOCUMENT_NO_SYMBOLS : 0) |
                                           (cli->no_inlines ? HL_DOCUMENT_NO_INLINES : 0));
    hl_document_set_folders(document, (const char *const *)folders);
    hl_document_set_source_map(document, source_map);
    hl_document_set_import_options(document, (const char *const *)cli->import_options);
    hl_document_set_owners(document, (const char *const *)cli->owners->pdata);
    hl_document_set_servers(document, cli->servers);
    hl_document_set_depth(document, choose_depth(cli),
                          is_of_events(cli->metric) ? cli->metric : NULL);
    if (metric)
        hl_document_set_depth(document, HL_READ_EVENTS, metric);
    return document;
}

static HlSnapshot *read_and_answer(const Cli *cli, HlDocument *document, GError **error)
{
    const HlProfile *profile = hl_document_read(document, cli->operands[0], NULL, error);
    if (!profile)
        return NULL;
    const HlSavedWork *work = cli->ignores_saved_steps ? NULL : hl_profile_get_saved_work(profile);
    HlQuery start =
        work ? (HlQuery){NULL, work->metric, work->count, work->filter, .marks = work->marks}
             : (HlQuery){.metric = hl_profile_get_default_metric(profile)};
    g_auto(Question) query = {0};
    if (!make_question(cli, document, profile, &start, &query, error))
        return NULL;
    if (work && work->filter->len > 0)
        cli_remark(cli, _("The filter that was saved with the profile applies first. "
                          "--ignore-saved-steps leaves it out."));
    query.expects_lines = cli->view && (cli->view->view->flags & HL_VIEW_WANTS_LINES);
    HlSnapshot *snapshot = hl_document_answer(document, &query, NULL, error);
    if (!g_error_matches(*error, HL_ERROR, HL_ERROR_USAGE) && !query.comparison)
        g_prefix_error(error, _("Cannot open “%s”: "), cli->operands[0]);
    return snapshot;
}

HlSnapshot *cli_open_document(const Cli *cli, HlDocument **document, GError **error)
{
    watch_memory(cli->operands[0]);
    Meter meter = { *document = make_document(cli, NULL, error)};
    if (!*document)
        return NULL;
    meter_start(&meter);
    HlSnapshot *snapshot = read_and_answer(cli, *document, error);
    meter_stop(&meter);
    return snapshot;
}

/* --- A served trace, read again for its events --- */

struct CliServedEvents {
    const Cli *server;
    GMutex lock;
    CliServedTrace trace; /* all zeroes until a request needs it */
    int size_kb;          /* atomic, so that asking does not wait for a reading */
};

struct CliServedEvents *cli_served_events_new(const Cli *server)
{
    struct CliServedEvents *self = g_new0(struct CliServedEvents, 1);
    self->server = server;
    g_mutex_init(&self->lock);
    return self;
}

static void served_trace_clear(CliServedTrace *trace)
{
    g_clear_pointer(&trace->first, hl_snapshot_unref);
    g_clear_object(&trace->document);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CliServedTrace, served_trace_clear)

void cli_served_events_free(struct CliServedEvents *self)
{
    served_trace_clear(&self->trace);
    g_mutex_clear(&self->lock);
    g_free(self);
}

int64_t cli_served_events_get_size(struct CliServedEvents *self)
{
    return (int64_t)g_atomic_int_get(&self->size_kb) * 1000;
}

static bool can_answer(const CliServedTrace *trace, const Cli *cli)
{
    const HlProfile *profile = trace->first ? hl_snapshot_get_profile(trace->first) : NULL;
    return profile &&
           (!is_of_events(cli->metric) ||
            hl_profile_find_metric(profile, cli->metric) != HL_NONE) &&
           !(shows_events(cli) && hl_profile_has_unread_events(profile));
}

/* Only the latest reading is kept. `trace` gets references of its own. */
static bool read_served_events(struct CliServedEvents *self, const Cli *cli, CliServedTrace *trace,
                               GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    if (!can_answer(&self->trace, cli)) {
        g_autoptr(GPtrArray) remarks = g_ptr_array_new_with_free_func(g_free);
        Cli server = *self->server;
        server.wants_events = true;
        server.remarks = remarks;
        served_trace_clear(&self->trace);
        self->trace.document =
            make_document(&server, is_of_events(cli->metric) ? cli->metric : NULL, error);
        if (!self->trace.document ||
            !(self->trace.first = read_and_answer(&server, self->trace.document, error)))
            return false;
        int64_t size = cli_estimate_memory(hl_snapshot_get_profile(self->trace.first));
        g_atomic_int_set(&self->size_kb, (int)MIN(size / 1000, G_MAXINT));
    }
    *trace =
        (CliServedTrace){hl_snapshot_ref(self->trace.first), g_object_ref(self->trace.document)};
    return true;
}

HlSnapshot *cli_open_trace(const Cli *cli, GError **error)
{
    g_auto(CliServedTrace) trace = {0};
    if (!cli->served)
        return cli_open_document(cli, &trace.document, error);
    if (!cli->served->events || can_answer(cli->served, cli))
        return ask_served_trace(cli, cli->served, error);
    return read_served_events(cli->served->events, cli, &trace, error)
               ? ask_served_trace(cli, &trace, error)
               : NULL;
}

/* An assistant would otherwise read all their causes and remedies again with each answer. */
static void name_notes(const Cli *cli, const GPtrArray *notes)
{
    g_autoptr(GString) titles = g_string_new(NULL);
    for (guint i = 0; i < notes->len; i++) {
        g_autofree char *name = report_name_note(notes->pdata[i]);
        g_string_append_printf(titles, "%s%s", i ? "; " : "", name);
    }
    g_autofree char *message =
        g_strdup_printf(_("This could mislead: %s. “open_trace” tells why."), titles->str);
    if (notes->len > 0)
        cli_remark(cli, message);
}

/* They are of no use beside a list of events without stacks. */
static void drop_notes_on_samples(const Cli *cli, GPtrArray *notes)
{
    static const char *const kinds[] = {"missing-symbols", "unknown-code", "cut-stacks",
                                        "no-stacks",       "no-samples",   "few-samples",
                                        "hidden-callers",  "not-merged",   NULL};
    if (!cli->view || !(cli->view->view->flags & HL_VIEW_WANTS_EVENTS) ||
        g_hash_table_contains(cli->view_options, "stacks") ||
        (cli->depth > 2 && cli->depth != HL_USUAL_DEPTH))
        return;
    for (guint i = notes->len; i-- > 0;) {
        if (g_strv_contains(kinds, ((const HlNote *)notes->pdata[i])->kind))
            g_ptr_array_remove_index(notes, i);
    }
}

void cli_print_notes(const Cli *cli, const HlSnapshot *snapshot)
{
    g_autoptr(GPtrArray) notes = hl_snapshot_list_notes(snapshot);
    drop_notes_on_samples(cli, notes);
    if (cli->is_tool_call)
        name_notes(cli, notes);
    for (guint i = 0; i < notes->len && !cli->is_tool_call; i++) {
        g_autofree char *message = report_spell_note(notes->pdata[i]);
        cli_remark(cli, message);
    }
    const HlStep *step = hl_snapshot_find_emptying_step(snapshot);
    if (step) {
        g_autofree char *name = hl_step_describe(step, hl_snapshot_get_profile(snapshot));
        g_autofree char *message = g_strdup_printf(_("The step “%s” leaves no samples."), name);
        cli_remark(cli, message);
    }
}
