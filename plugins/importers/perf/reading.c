/* See reading.h. */
#include "reading.h"

#include "exit-status.h"
#include "marker-files.h"
#include "notes.h"
#include "side-files.h"
#include "switches.h"

static HlThreadId find_thread(void *tasks, int32_t pid, int32_t tid, int64_t time_ns)
{
    return perf_tasks_find(tasks, pid, tid, time_ns).thread;
}

PerfReading *perf_reading_new(PerfRecording *recording, PerfSurvey *survey, HlBuilder *builder)
{
    PerfReading *self = g_new(PerfReading, 1);
    *self = (PerfReading){recording, survey, builder, perf_tasks_new(recording, builder)};
    self->java = perf_java_new(recording, survey, self->tasks, builder);
    self->stacks = perf_stacks_new(self->java, builder);
    self->dotnet =
        (PerfDotnet){recording, survey, self->tasks, builder, clr_pauses_new(builder), HL_NONE};
    self->dumps = perf_jit_dumps_new(recording, survey, &self->dotnet, builder);
    perf_mappings_init(&self->mappings, recording, survey, self->tasks, builder);
    self->samples =
        perf_samples_new(recording, survey, self->tasks, self->dumps, self->java,
                         self->dotnet.pauses, self->mappings.replacements, self->stacks, builder);
    self->probe_host = (ProbeHost){0, HL_TIME_MIN, find_thread, self->tasks};
    self->probes = probes_beside_new(builder, &self->probe_host);
    return self;
}

void perf_reading_free(PerfReading *self)
{
    probes_beside_free(self->probes);
    perf_samples_free(self->samples);
    perf_mappings_clear(&self->mappings);
    perf_jit_dumps_free(self->dumps);
    clr_pauses_free(self->dotnet.pauses);
    perf_stacks_free(self->stacks);
    perf_java_free(self->java);
    perf_tasks_free(self->tasks);
    g_free(self);
}

static void apply_change(PerfReading *self, PerfChange change)
{
    /* It must not cover code whose name is still in the runtime's buffer. */
    if (change.type == PERF_RECORD_MMAP && perf_change_is_anonymous(&change))
        change.time_ns =
            MIN(change.time_ns, perf_jit_dumps_get_known_time(self->dumps, change.pid));
    if (change.type == PERF_RECORD_MMAP) {
        change.rest = perf_jit_dumps_name_rest(self->dumps, &change);
        perf_java_note_mapping(self->java, &change);
    }
    if (change.type == PERF_RECORD_COMM && (change.misc & PERF_MISC_COMM_EXEC)) {
        perf_jit_dumps_end(self->dumps, change.pid, change.time_ns);
        self->life.start_ns = self->life.start_ns ? self->life.start_ns : change.time_ns;
    }
    if (change.type == PERF_RECORD_EXIT)
        self->life.end_ns = MAX(self->life.end_ns, change.time_ns);
    if (change.type == PERF_RECORD_MMAP || change.type == PERF_RECORD_KSYMBOL ||
        change.type == PERF_CHANGE_JIT_CODE) {
        perf_mappings_apply(&self->mappings, &change);
        perf_change_drop_code(&change);
    } else {
        perf_tasks_apply(self->tasks, &change);
        perf_mappings_follow_task(&self->mappings, &change);
    }
}

/* No record tells for how long perf was attached to a process that never ran. perf reads
 * the clock as it starts, and a live recording is read as it happens. */
static void measure_attachment(PerfReading *self)
{
    const PerfRecording *recording = self->recording;
    if (!recording->is_live || !perf_events_get(recording->events, 0)->has_monotonic_times ||
        !perf_recording_has_flag(recording, "-pid="))
        return;
    self->life = (HlTimeRange){(int64_t)MIN(recording->own_clock_ns, INT64_MAX),
                               g_get_monotonic_time() * 1000};
}

/* A trace spans its samples. Those of a program that mostly waits would hide most of its life. */
static void include_idle_life(const PerfReading *self)
{
    const int64_t least_ns = 100000000;
    const PerfSurvey *survey = self->survey;
    HlTimeRange life = self->life;
    if (life.start_ns <= 0 || life.end_ns - least_ns < life.start_ns ||
        survey->first_sample_ns < life.start_ns ||
        (survey->first_sample_ns == HL_TIME_MAX && !self->recording->is_live) ||
        survey->last_sample_ns - survey->first_sample_ns > (life.end_ns - life.start_ns) / 2 ||
        perf_recording_has_flag(self->recording, "D|-delay|-overwrite|-switch-output"))
        return;
    hl_builder_include_time(self->builder, life.start_ns);
    hl_builder_include_time(self->builder, life.end_ns);
}

/* A probe runs from the program's start, or from before perf has attached. */
static void read_probes(PerfReading *self, int64_t last_ns)
{
    if (!perf_events_get(self->recording->events, 0)->has_monotonic_times)
        return;
    if (perf_recording_has_flag(self->recording, "D|-delay|p|-pid"))
        self->probe_host.since_ns = self->survey->first_sample_ns;
    probes_beside_read(self->probes, last_ns,
                       self->recording->is_live ? perf_side_file_release : NULL);
}

void perf_reading_apply_changes(PerfReading *self, int64_t last_ns)
{
    PerfChanges *changes = &self->survey->changes;
    guint first = changes->n_applied;
    perf_jit_dumps_read(self->dumps, last_ns == HL_TIME_MAX);
    perf_mappings_cover_kernel(&self->mappings, self->survey);
    while (changes->n_applied < changes->list->len &&
           g_array_index(changes->list, PerfChange, changes->n_applied).time_ns <= last_ns)
        apply_change(self, g_array_index(changes->list, PerfChange, changes->n_applied++));
    if (changes->n_applied > first)
        perf_samples_outdate_mappings(self->samples);
    perf_java_read(self->java, last_ns);
    perf_jit_dumps_read_activity(self->dumps, last_ns);
    read_probes(self, last_ns);
    if (last_ns == HL_TIME_MAX)
        measure_attachment(self);
    include_idle_life(self);
}

static void describe_machine(const PerfRecording *recording, HlBuilder *builder)
{
    g_autofree char *system = recording->release ? g_strjoin(" ", "Linux", recording->release,
                                                             recording->architecture, NULL)
                                                 : NULL;
    HlMachine machine = {sizeof machine, recording->host_name, system, recording->processor,
                         recording->n_processors};
    if (recording->has_wall_clock) {
        machine.origin_ns = (int64_t)recording->own_clock_ns;
        machine.unix_ns = (int64_t)recording->wall_clock_ns;
    }
    hl_builder_set_machine(builder, &machine);
}

static void explain_data(const PerfReading *self)
{
    describe_machine(self->recording, self->builder);
    perf_dotnet_explain(&self->dotnet);
    perf_java_explain(self->java);
    probes_beside_explain(self->probes);
    perf_add_notes(self->recording, self->survey, self->builder);
    perf_switches_explain(self->recording, self->survey, self->builder);
    perf_cuts_explain(perf_stacks_get_cuts(self->stacks), self->survey->n_samples, self->builder);
}

void perf_reading_explain(const PerfReading *self)
{
    perf_jit_dumps_explain(self->dumps);
    explain_data(self);
}

void perf_reading_finish(const PerfReading *self)
{
    perf_jit_dumps_explain(self->dumps);
    perf_marker_files_read(self->recording, self->survey, self->tasks, self->builder);
    perf_read_exit_status(self->recording, self->builder);
    explain_data(self);
}
