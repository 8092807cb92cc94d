/* The course of a recording on any system: its name, its pause and clock, and its conversion. */
#include "trace-files.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <hotloupe-host/document.h>
#include <hotloupe-host/files.h>
#include <hotloupe-host/processes.h>
#include <hotloupe-host/saved.h>
#include <hotloupe/format.h>
#include <hotloupe/runtimes.h>

enum {
    MAX_NAMED_CHILDREN = 5,
    BEHIND_BYTES = 64 << 20,
    NAMING_US = G_USEC_PER_SEC,
    NAMING_SPACING = 10, /* so that it takes at most a tenth of one processor */
};

struct Recording {
    const HlRegistry *registry;
    RecordOptions options;
    const HlRecorder *recorder;
    HlRecordTarget target; /* points into the options */
    GThread *thread;
    GThread *naming; /* or NULL */
    GCancellable *converting;

    GMutex lock; /* of the next five */
    RecordStatus status;
    HlLiveTrace *live;
    bool has_stopped_sampling;
    bool is_resumed;
    bool is_stopped;

    char *path;
    RecordResult result;
    GError *error;
};

void record_options_clear(RecordOptions *options)
{
    g_clear_pointer(&options->values, hl_options_unref);
    g_strfreev(options->command);
    g_strfreev(options->symbol_folders);
    g_strfreev(options->environment);
    g_free(options->working_folder);
    g_free(options->log);
    g_free(options->output);
    g_free(options->output_folder);
}

void record_result_clear(RecordResult *result)
{
    g_free(result->path);
    g_free(result->older);
    g_free(result->privacy);
    g_free(result->left_running);
    g_free(result->cut_short);
    g_free(result->failure);
    g_free(result->remark);
}

char *record_spell_clock(RecordStatus status)
{
    const int64_t second_ns = 1000000000;
    int64_t seconds =
        (status.time_ns + (status.phase == RECORD_DELAYED ? second_ns - 1 : 0)) / second_ns;
    return g_strdup_printf("%d:%02d", (int)(seconds / 60), (int)(seconds % 60));
}

bool record_check_environment(GStrv variables, GError **error)
{
    for (; variables && *variables; variables++) {
        size_t length = strspn(*variables, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
        g_autofree char *valid = g_utf8_make_valid(*variables, -1);
        if (length == 0 || (*variables)[length] != '=' || g_ascii_isdigit(**variables))
            return record_fail(error, NULL,
                               _("“%s” is not NAME=VALUE, with a name of letters, digits and “_”."),
                               valid);
    }
    return true;
}

/* --- Recorders --- */

static bool is_bundled(const HlRegistry *registry, const HlComponent *recorder)
{
    const GPtrArray *rows = hl_registry_get_rows(registry);
    for (guint i = 0; i < rows->len; i++) {
        const HlPluginRow *row = rows->pdata[i];
        if (row->plugin == recorder->plugin)
            return row->origin == HL_ORIGIN_BUNDLED;
    }
    return false;
}

/* Bundled ones come first, and of those the system's own tool. */
static const HlComponent *find_recorder(const HlRegistry *registry, bool of_memory)
{
    const GPtrArray *recorders = hl_registry_get_components(registry, HL_COMPONENT_RECORDER);
    const HlComponent *best = NULL;
    int best_rank = 0;
    for (guint i = 0; i < recorders->len; i++) {
        const HlComponent *each = recorders->pdata[i];
        int rank = 1 + is_bundled(registry, each) +
                   g_strv_contains((const char *const[]){"perf", "wpr", NULL}, each->id);
        /* The probe's recorder cannot start a program, nor sample one. */
        if (each->recorder->records_memory == of_memory && rank > best_rank &&
            !g_str_equal(each->id, "probe")) {
            best = each;
            best_rank = rank;
        }
    }
    return best;
}

const HlComponent *record_find_memory_recorder(const HlRegistry *registry, GError **error)
{
    const HlComponent *found = find_recorder(registry, true);
    if (!found)
        record_fail(error, NULL, _("There is no recorder of memory on this system."));
    return found;
}

const HlComponent *record_find_default_recorder(const HlRegistry *registry, GError **error)
{
    const HlComponent *found = find_recorder(registry, false);
    if (found)
        return found;
    record_fail(error, NULL,
                _("There is no recorder. The bundled one is a plugin, which is switched off or "
                  "not installed."));
    return NULL;
}

/* --- Names --- */

static char *name_target(const RecordOptions *options, GError **error)
{
    if (options->command)
        return g_path_get_basename(options->command[0]);
    if (!options->pid)
        return g_strdup("system");
    const HlRecorder *recorder = options->recorder->recorder;
    if (!recorder->list_processes)
        return g_strdup_printf("process-%d", options->pid);
    g_autoptr(HlProcessList) list = hl_process_list_new();
    if (!recorder->list_processes(list, error))
        return NULL;
    for (guint i = 0; i < list->processes->len; i++) {
        const HlListedProcess *process = &g_array_index(list->processes, HlListedProcess, i);
        if (process->pid == options->pid)
            return g_strdup(process->name);
    }
    record_fail(error, G_DIR_SEPARATOR == '/' ? "ps -e" : "tasklist",
                _("There is no process %d. This lists those that run:"), options->pid);
    return NULL;
}

static char *choose_path(const RecordOptions *options, GError **error)
{
    g_autofree char *target = name_target(options, error);
    if (!target)
        return NULL;
    if (options->output)
        return g_canonicalize_filename(options->output, options->output_folder);
    if (g_str_has_suffix(target, ".exe"))
        *strrchr(target, '.') = '\0';
    g_autofree char *valid = g_utf8_make_valid(target, -1);
    g_autofree char *plain = g_str_to_ascii(valid, "C");
    g_strcanon(plain, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+-_", '_');
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *time = g_date_time_format(now, "%Y-%m-%d-%H%M%S");
    g_autofree char *name = g_strdup_printf("%.60s-%s", plain, time);
    g_autofree char *stem = g_canonicalize_filename(name, options->output_folder);
    return trace_file_find_free(stem, HL_SAVED_ENDING);
}

/* --- Converting --- */

const HlComponent *record_find_exporter(const HlRegistry *registry, const char *path)
{
    const GPtrArray *parts = hl_registry_get_components(registry, HL_COMPONENT_EXPORTER);
    const HlComponent *best = NULL;
    size_t best_length = 0;
    for (guint i = 0; i < parts->len; i++) {
        const HlComponent *part = parts->pdata[i];
        for (const char *const *each = part->exporter->patterns; each && *each; each++) {
            if (strlen(*each) > best_length &&
                hl_patterns_match((const char *const[]){*each, NULL}, path)) {
                best = part;
                best_length = strlen(*each);
            }
        }
    }
    return best;
}

char *record_complete_name(const HlRegistry *registry, const HlRecorder *recorder, const char *name)
{
    bool is_complete = record_find_exporter(registry, name) ||
                       g_str_has_suffix(name, strrchr(recorder->ending, '.'));
    return g_strconcat(name, is_complete ? "" : HL_SAVED_ENDING, NULL);
}

typedef struct {
    const HlComponent *exporter;
    HlSnapshot *snapshot;
    GCancellable *cancellable;
} Conversion;

static bool write_profile(GOutputStream *stream, void *data, GError **error)
{
    const Conversion *conversion = data;
    return hl_component_export(conversion->exporter, conversion->snapshot, NULL, stream,
                               conversion->cancellable, error);
}

/* The user's, and the one that the recorder has made or may yet make. */
static GStrv list_folders(const Recording *self, const char *raw, bool is_under_way)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *of_runtimes = g_strconcat(raw, HL_RUNTIMES_ENDING, NULL);
    if (self->options.symbol_folders)
        g_strv_builder_addv(builder, (const char **)self->options.symbol_folders);
    if (is_under_way || g_file_test(of_runtimes, G_FILE_TEST_IS_DIR))
        g_strv_builder_add(builder, of_runtimes);
    return g_strv_builder_end(builder);
}

/* Returns a temporary file. */
static char *convert(Recording *self, const HlComponent *exporter, const char *raw, GError **error)
{
    g_autoptr(HlDocument) document = hl_document_new(self->registry, 0);
    g_auto(GStrv) folders = list_folders(self, raw, false);
    hl_document_set_folders(document, (const char *const *)folders);
    hl_document_set_depth(document, HL_READ_EVENTS, NULL);
    g_autoptr(HlProfile) live =
        self->live ? hl_live_trace_dup_profile(self->live, 0, self->converting, error) : NULL;
    const HlProfile *profile =
        self->live ? live : hl_document_read(document, raw, self->converting, error);
    if (!profile)
        return NULL;
    if (live)
        hl_document_take_profile(document, live);
    g_autoptr(GPtrArray) filter = hl_filter_new_for_recording(profile);
    HlQuery query = {.metric = hl_profile_get_default_metric(profile),
                     .filter = g_str_equal(exporter->id, HL_SAVED_FORMAT) ? filter : NULL};
    g_autoptr(HlSnapshot) snapshot = hl_document_answer(document, &query, self->converting, error);
    if (!snapshot || g_cancellable_set_error_if_cancelled(self->converting, error))
        return NULL;
    hl_symbols_keep_own_sources(hl_snapshot_get_symbols(snapshot), self->converting);
    g_autofree char *path = trace_file_make_temporary(
        self->path, g_str_has_suffix(self->path, ".gz") ? ".gz" : "", error);
    if (!path || hl_write_file(path, (const char *const[]){raw, NULL}, write_profile,
                               &(Conversion){exporter, snapshot, self->converting}, error))
        return g_steal_pointer(&path);
    g_unlink(path);
    return NULL;
}

/* --- The outcome --- */

static char *describe_failure(int64_t status)
{
    if (status < 0)
        return g_strdup_printf(_("The program was ended by a signal: %s."),
                               g_strsignal((int)-status));
    return g_strdup_printf(_("The program ended with status %u."), (unsigned)status);
}

static char *describe_children(const GArray *children)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < MIN(children->len, MAX_NAMED_CHILDREN); i++) {
        const HlListedProcess *child = &g_array_index(children, HlListedProcess, i);
        g_string_append_printf(names, "%s%s (%d)", i ? ", " : "", child->name, child->pid);
    }
    g_string_append(names, children->len > MAX_NAMED_CHILDREN ? ", …" : "");
    return g_strdup_printf(
        _("The command has returned. What it started still runs, and is no longer recorded: %s."),
        names->str);
}

static void take_outcome(RecordResult *result, const HlRecordOutcome *outcome)
{
    const GArray *children = outcome->left_running->processes;
    result->cut_short = outcome->cut_short;
    result->remark = outcome->remark;
    if (outcome->has_status && outcome->status != 0)
        result->failure = describe_failure(outcome->status);
    if (children->len > 0)
        result->left_running = describe_children(children);
}

/* Moves a file that cannot become the trace to a name of its own, and returns that. */
static char *rescue(const Recording *self, const char *file, const char *ending)
{
    g_autofree char *path = trace_file_find_free(self->path, ending);
    return trace_file_move(file, path) ? g_steal_pointer(&path) : g_strdup(file);
}

static bool put_in_place(Recording *self, TracePlace *place, const char *trace, GError **error)
{
    RecordResult *result = &self->result;
    g_autofree char *older = NULL;
    g_autoptr(GError) cause = NULL;
    if (!trace_place_fill(place, trace, result->failure || result->cut_short, &older, &cause)) {
        g_autofree char *kept = rescue(self, trace, ".new");
        return record_fail(error, NULL, _("The recording is kept as “%s”, unrenamed: %s"), kept,
                           cause->message);
    }
    if (older) {
        g_autofree char *name = g_filename_display_name(older);
        result->older = g_strdup_printf(_("The earlier trace is kept as “%s”."), name);
    }
    return true;
}

/* --- Running --- */

static void enter(Recording *self, RecordPhase phase)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    self->status.phase = phase;
}

/* Stays in the phase for `length_ns`, or if that is 0, without limit. Returns whether the recording
 * goes on after it. */
static bool spend(Recording *self, void *state, RecordPhase phase, int64_t length_ns)
{
    for (int64_t start_us = g_get_monotonic_time();; g_usleep(RECORD_POLL_US)) {
        int64_t spent_ns = (g_get_monotonic_time() - start_us) * 1000;
        bool has_ended = self->recorder->has_ended(state);
        RecordStatus status = {phase};
        HlLiveStatus live = self->live ? hl_live_trace_get_status(self->live) : (HlLiveStatus){0};
        has_ended |= live.has_failed && phase == RECORD_RUNNING;
        if (phase == RECORD_DELAYED)
            status.time_ns = MAX(length_ns - spent_ns, 0);
        else if (phase == RECORD_RUNNING && self->live)
            status = (RecordStatus){phase, spent_ns, live.size, live.backlog > BEHIND_BYTES};
        else if (phase == RECORD_RUNNING)
            status = (RecordStatus){phase, spent_ns,
                                    self->recorder->measure ? self->recorder->measure(state) : 0};

        G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
        self->status = status;
        if (has_ended || self->is_stopped)
            return false;
        if (phase == RECORD_PAUSED ? self->is_resumed : length_ns > 0 && spent_ns >= length_ns)
            return true;
    }
}

static bool is_stopped(Recording *self)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    return self->is_stopped;
}

static bool has_stopped_sampling(Recording *self)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    return self->has_stopped_sampling;
}

/* So that few names are left to look up when the recording stops. */
static void *look_up_names(void *data)
{
    Recording *self = data;
    uint64_t version = 0;
    for (int64_t due_us = 0; !has_stopped_sampling(self); g_usleep(RECORD_POLL_US)) {
        int64_t start_us = g_get_monotonic_time();
        uint64_t latest = hl_live_trace_get_status(self->live).version;
        if (start_us < due_us || latest == version)
            continue;
        hl_live_trace_look_up_names(self->live);
        int64_t spent_us = g_get_monotonic_time() - start_us;
        due_us = start_us + MAX(NAMING_US, version > 0 ? spent_us * NAMING_SPACING : 0);
        version = latest;
    }
    return NULL;
}

static void sample(Recording *self, void *state)
{
    self->naming = self->live ? g_thread_new("naming", look_up_names, self) : NULL;
    spend(self, state, RECORD_RUNNING, self->options.duration_ns);
    g_mutex_lock(&self->lock);
    self->has_stopped_sampling = true;
    self->status.phase = RECORD_SAVING;
    g_mutex_unlock(&self->lock);
}

static bool drive(Recording *self, void *state, GError **error)
{
    const RecordOptions *options = &self->options;
    if (self->target.starts_early && options->command && !is_stopped(self) &&
        !self->recorder->launch(state, error))
        return false;
    bool goes_on =
        !is_stopped(self) && (!options->is_paused || spend(self, state, RECORD_PAUSED, 0)) &&
        (options->delay_ns == 0 || spend(self, state, RECORD_DELAYED, options->delay_ns));
    if (!goes_on && is_stopped(self)) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_CANCELLED,
                            _("Stopped before the recording began, so there is no trace."));
        return false;
    }
    if (!goes_on)
        return record_fail(
            error, NULL, _("The program ended before the recording began, so there is no trace."));
    if (!self->recorder->begin(state, error))
        return false;
    sample(self, state);
    g_autoptr(HlProcessList) left_running = hl_process_list_new();
    HlRecordOutcome outcome = {sizeof outcome, .left_running = left_running};
    bool is_saved = self->recorder->save(state, &outcome, error);
    take_outcome(&self->result, &outcome);
    if (self->live && outcome.has_status)
        hl_live_trace_set_exit_status(self->live, outcome.status);
    return is_saved;
}

static void start_live_trace(Recording *self, void *state, const char *raw, const char *journal)
{
    g_auto(GStrv) folders = list_folders(self, raw, true);
    HlLiveOptions options = {self->recorder->live_format,
                             self->recorder->read,
                             state,
                             self->path,
                             (const char *const *)folders,
                             journal,
                             self->options.keep_ns};
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    self->live = hl_live_trace_new(self->registry, &options);
}

/* What was read before a failure is still a trace. */
static bool finish_live_trace(Recording *self, bool is_saved, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (is_saved)
        hl_live_trace_finish(self->live, &cause);
    else
        hl_live_trace_abandon(self->live);
    g_clear_pointer(&self->naming, g_thread_join);
    if (cause && hl_live_trace_get_status(self->live).version == 0)
        return record_fail(error, NULL, _("The recording failed: %s"), cause->message);
    if (cause && !self->result.cut_short)
        self->result.cut_short = g_strdup_printf(
            _("The recording ended early, so the trace is cut short: %s"), cause->message);
    return is_saved;
}

/* `journal` is for a live target. */
static bool record(Recording *self, const char *path, const char *journal, GError **error)
{
    const char *id = self->recorder->id;
    if (self->target.starts_early && self->target.command && !self->recorder->launch)
        return record_fail(error, NULL,
                           _("The recorder “%s” cannot record a command after a pause or a delay."),
                           id);
    if (self->target.environment && !self->recorder->takes_environment)
        return record_fail(error, NULL, _("The recorder “%s” cannot set environment variables."),
                           id);
    if (self->options.keep_ns > 0 && !self->target.is_live)
        return record_fail(
            error, NULL,
            _("Only the end of a recording can be kept if it is read as it runs. That "
              "needs an output such as a .hotloupe file, and a recorder such as perf."));
    void *state = self->recorder->create(&self->target, self->options.values, path, error);
    if (state && self->target.is_live)
        start_live_trace(self, state, path, journal);
    bool is_saved = state && drive(self, state, error);
    if (self->live)
        is_saved = finish_live_trace(self, is_saved, error);
    if (state)
        self->recorder->destroy(state);
    if (!is_saved && !*error)
        record_fail(error, NULL, _("The recorder “%s” failed, and gave no reason."), id);
    return is_saved;
}

static bool record_and_convert(Recording *self, GError **error)
{
    const char *folder = self->options.working_folder;
    if (folder && !g_file_test(folder, G_FILE_TEST_IS_DIR))
        return record_fail(error, NULL, _("There is no folder “%s”."), folder);
    self->path = choose_path(&self->options, error);
    if (!self->path)
        return false;
    const HlComponent *exporter = record_find_exporter(self->registry, self->path);
    g_autoptr(TracePlace) place =
        trace_place_new(self->registry, self->path, exporter ? exporter->id : NULL, error);
    g_autofree char *raw =
        place ? trace_file_make_temporary(self->path, self->recorder->ending, error) : NULL;
    if (!raw)
        return false;
    self->target.is_live = exporter && self->recorder->read &&
                           hl_live_trace_can_read(self->registry, self->recorder->live_format);
    g_autofree char *journal =
        self->target.is_live ? trace_file_make_temporary(self->path, HL_SAVED_ENDING, error) : NULL;
    bool is_recorded = (journal || !self->target.is_live) && record(self, raw, journal, error);
    if (journal) { /* which stands in for the recorder's own file from here on */
        trace_file_move_companions(raw, journal);
        trace_file_remove(raw);
        g_free(raw);
        raw = g_steal_pointer(&journal);
    }
    if (!is_recorded) {
        trace_file_remove(raw);
        return false;
    }
    trace_file_give_to_user(raw);

    g_autoptr(GError) cause = NULL;
    if (exporter) {
        enter(self, RECORD_CONVERTING);
        g_autofree char *converted = convert(self, exporter, raw, &cause);
        if (converted) {
            trace_file_give_to_user(converted);
            trace_file_remove(raw);
            return put_in_place(self, place, converted, error);
        }
    }
    if (self->recorder->describe_privacy && !self->live)
        self->result.privacy =
            g_strdup(self->recorder->describe_privacy(&self->target, self->options.values));
    if (!exporter)
        return put_in_place(self, place, raw, error);
    g_autofree char *kept =
        rescue(self, raw, self->live ? ".unfinished" HL_SAVED_ENDING : self->recorder->ending);
    return record_fail(error, NULL, _("The recording is kept as “%s”, unconverted: %s"), kept,
                       cause ? cause->message : "");
}

static void *run(void *data)
{
    Recording *self = data;
    GStatBuf file;
    if (record_and_convert(self, &self->error))
        self->result.path = g_steal_pointer(&self->path);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    if (self->result.path && g_stat(self->result.path, &file) == 0)
        self->status.size = file.st_size;
    int64_t keep_ns = self->live ? hl_live_trace_get_status(self->live).keep_ns : 0;
    if (keep_ns > 0)
        self->status.time_ns = MIN(self->status.time_ns, keep_ns);
    self->status.phase = RECORD_DONE;
    return NULL;
}

Recording *recording_start(const HlRegistry *registry, RecordOptions *options)
{
    Recording *self = g_new(Recording, 1);
    HlRecordTarget target = {
        .size = sizeof target,
        .command = (const char *const *)options->command,
        .pid = options->pid,
        .is_system_wide = options->is_system_wide,
        .starts_early = options->is_paused || options->delay_ns > 0,
        .working_folder = options->working_folder,
        .log = options->log,
        .hides_input = options->hides_input,
        .hides_output = options->hides_output,
        .waits_for_children = options->waits_for_children,
        .adopts_orphans = options->adopts_orphans,
        .environment = (const char *const *)options->environment,
    };
    *self = (Recording){registry, *options, options->recorder->recorder, target,
                        .converting = g_cancellable_new()};
    *options = (RecordOptions){0};
    g_mutex_init(&self->lock);
    self->thread = g_thread_new("recording", run, self);
    return self;
}

RecordStatus recording_get_status(Recording *recording)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&recording->lock);
    return recording->status;
}

HlLiveTrace *recording_dup_live(Recording *recording)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&recording->lock);
    return recording->live ? hl_live_trace_ref(recording->live) : NULL;
}

void recording_resume(Recording *recording)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&recording->lock);
    recording->is_resumed = true;
}

void recording_stop(Recording *recording)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&recording->lock);
    recording->is_stopped = true;
}

void recording_cancel_conversion(Recording *recording)
{
    g_cancellable_cancel(recording->converting);
}

bool recording_finish(Recording *recording, RecordResult *result, GError **error)
{
    g_thread_join(recording->thread);
    *result = recording->result;
    g_free(recording->path);
    g_clear_pointer(&recording->live, hl_live_trace_unref);
    if (recording->error)
        g_propagate_error(error, recording->error);
    record_options_clear(&recording->options);
    g_object_unref(recording->converting);
    g_mutex_clear(&recording->lock);
    g_free(recording);
    return result->path != NULL;
}
