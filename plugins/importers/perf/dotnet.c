/* See dotnet.h. The file is followed twice: ahead of the jitdump for what it says of code, and
 * behind it for all that has a stack. Its clock is the monotonic one.
 *
 * The runtime writes its buffers out ten times a second, one thread after another, and writes
 * nothing while nothing happens. So only waiting tells that the events up to a time are complete.
 */
#include "dotnet.h"

#include "clr/activity.h"
#include "clr/catalog.h"
#include "clr/code.h"
#include "nettrace/frames.h"
#include "side-files.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/format.h>

enum {
    DISORDER_NS = 250000000,  /* by which an event may precede one that was written before it */
    SILENCE_NS = 500000000,   /* after which the runtime has most likely written all that it had */
    PATIENCE_NS = 2000000000, /* for the events of a method, without which it has no lines */
    MANY_EXCEPTIONS_A_SECOND = 5000,

    /* A loop that only throws would fill the memory with markers. */
    EXCEPTIONS_AT_ONCE = 100000,
    NS_FOR_ANOTHER_EXCEPTION = 1000000,
};

typedef struct {
    NettraceFollower file;
    GArray *meanings; /* ClrMeaning, by a type's number */
    int64_t last_ns;  /* of the events that it has taken */
} Reading;

struct PerfDotnetEvents {
    PerfDotnet *dotnet;
    PerfChange announcement;
    Reading code;
    Reading rest;
    ClrCatalog *catalog;
    ClrActivity *activity; /* NULL once all is read */
    NettraceFrames *room;  /* while it is being read */
    bool is_last;
    int64_t grown_ns; /* when the file was last seen to grow */
    int64_t known_ns;
    uint64_t n_released_bytes;
};

static int64_t get_now(void)
{
    return g_get_monotonic_time() * 1000;
}

static ClrMeaning learn_meaning(Reading *reading, const NettraceType *type)
{
    ClrMeaning meaning = clr_get_meaning(clr_find_provider(type->provider), type->id);
    g_array_append_val(g_array_set_size(reading->meanings, type->number), meaning);
    return meaning;
}

static ClrEvent make_event(Reading *reading, const NettraceEvent *event)
{
    reading->last_ns = MAX(reading->last_ns, event->time_ns);
    return (ClrEvent){g_array_index(reading->meanings, ClrMeaning, event->type->number),
                      event->version,
                      reading->file.pass.header.pointer_size,
                      event->payload,
                      event->time_ns,
                      .cpu = event->cpu,
                      .stack = HL_NONE};
}

static HlSource *open_file(const PerfDotnet *dotnet, const PerfChange *announcement)
{
    return perf_side_file_open(announcement, dotnet->survey, dotnet->builder, &(bool){false});
}

/* --- Code --- */

static bool wants_code(void *data, const NettraceType *type)
{
    return clr_code_uses(learn_meaning(&((PerfDotnetEvents *)data)->code, type));
}

static void add_code(void *data, NettraceEvent *event)
{
    PerfDotnetEvents *self = data;
    ClrEvent managed = make_event(&self->code, event);
    clr_catalog_add(self->catalog, &managed);
    event->payload = managed.payload;
}

void perf_dotnet_events_read_code(PerfDotnetEvents *events, bool is_last)
{
    g_autoptr(HlSource) source = open_file(events->dotnet, &events->announcement);
    uint64_t offset = events->code.file.offset;
    if (source)
        nettrace_follow(&events->code.file, source, HL_TIME_MAX);
    if (events->code.file.offset > offset)
        events->grown_ns = get_now();
    events->is_last = is_last || !source || events->code.file.has_ended;
}

/* On a busy machine, the runtime's writer can fall behind. */
static bool may_still_come(const PerfDotnetEvents *self, int64_t time_ns)
{
    return !self->is_last && self->code.last_ns - PATIENCE_NS < time_ns &&
           get_now() - PATIENCE_NS < time_ns;
}

bool perf_dotnet_events_describe(PerfDotnetEvents *events, PerfChange *change, int64_t made_ns)
{
    g_autofree HlJitName *name = hl_jit_name_parse(change->name);
    if (!name || !name->module || name->runtime != HL_RUNTIME_DOTNET)
        return true;
    ClrListedBody body = {name->module,
                          {change->start, change->length},
                          made_ns,
                          g_strcmp0(name->tier, "PreJIT") == 0};
    if (!clr_catalog_knows(events->catalog, &body) && may_still_come(events, made_ns))
        return false;
    PerfJitCode *code = change->code ? change->code : (change->code = perf_jit_code_new());
    g_array_set_size(code->places, 0);
    ClrOrigin origin = clr_catalog_take(events->catalog, &body, code->places);
    code->assembly = origin.module;
    code->method = origin.method;
    return true;
}

/* --- The rest --- */

static bool wants_rest(void *data, const NettraceType *type)
{
    return clr_activity_uses(learn_meaning(&((PerfDotnetEvents *)data)->rest, type));
}

/* Returns whether it gets a marker. */
static bool count_exception(PerfDotnet *dotnet, int64_t time_ns)
{
    uint64_t elapsed_ns = (uint64_t)time_ns - (uint64_t)dotnet->survey->first_sample_ns;
    bool is_marked = dotnet->n_exceptions++ - dotnet->n_unmarked_exceptions <
                     EXCEPTIONS_AT_ONCE + elapsed_ns / NS_FOR_ANOTHER_EXCEPTION;
    dotnet->n_unmarked_exceptions += !is_marked;
    return is_marked;
}

/* The runtime records from its start to its end, even where perf does not. */
static void add_rest(void *data, NettraceEvent *event)
{
    PerfDotnetEvents *self = data;
    PerfDotnet *dotnet = self->dotnet;
    ClrEvent managed = make_event(&self->rest, event);
    if (event->time_ns < dotnet->survey->first_sample_ns ||
        event->time_ns > dotnet->survey->last_ns)
        return;
    if (managed.meaning.kind == CLR_EXCEPTION && !count_exception(dotnet, event->time_ns))
        return;
    PerfTask task = perf_tasks_find(dotnet->tasks, self->announcement.pid,
                                    (int32_t)event->thread->tid, event->time_ns);
    managed.process = task.process;
    managed.thread = task.thread;
    if (event->stack && clr_activity_uses_stack(managed.meaning)) {
        managed.frames = self->room->frames;
        managed.n_frames = nettrace_frames_resolve(
            self->room, dotnet->builder, &self->rest.file.pass.header, event, task.process, false);
        managed.stack = hl_builder_add_stack(dotnet->builder, HL_NONE, managed.frames,
                                             managed.n_frames, HL_LEAF_FIRST);
    }
    clr_activity_add(self->activity, &managed);
    event->payload = managed.payload;
}

/* Returns whether it has come to the end of what is written. */
static bool follow_rest(PerfDotnetEvents *self, int64_t until_ns)
{
    PerfDotnet *dotnet = self->dotnet;
    g_autoptr(HlSource) source = open_file(dotnet, &self->announcement);
    if (!source)
        return true;
    g_autofree NettraceFrames *room = g_new(NettraceFrames, 1);
    self->room = room;
    NettracePass *pass = &self->rest.file.pass;
    bool has_read_all = nettrace_follow(&self->rest.file, source, until_ns);
    self->room = NULL;

    dotnet->n_lost_events += pass->n_lost_events;
    pass->n_lost_events = 0;
    /* A program that is killed at once leaves a file that is empty, or nearly. */
    bool lacks_header = !self->rest.file.blocks && hl_source_measure(source, NULL) > 1024;
    if (pass->n_damaged_bytes + pass->n_damaged_events + self->code.file.pass.n_damaged_events >
            0 ||
        (lacks_header && until_ns == HL_TIME_MAX))
        dotnet->damaged_file = self->announcement.name;
    if (dotnet->recording->is_live)
        perf_side_file_release(source, &self->n_released_bytes,
                               MIN(self->rest.file.offset, self->code.file.offset));
    return has_read_all;
}

static void stop_reading(PerfDotnetEvents *self)
{
    nettrace_follower_clear(&self->code.file);
    nettrace_follower_clear(&self->rest.file);
    g_clear_pointer(&self->activity, clr_activity_free);
}

void perf_dotnet_events_read_activity(PerfDotnetEvents *events, int64_t until_ns)
{
    if (!events->activity)
        return;
    bool has_read_all = follow_rest(events, until_ns);
    int64_t silent_ns = get_now() - SILENCE_NS;
    if (until_ns == HL_TIME_MAX || events->rest.file.has_ended)
        events->known_ns = HL_TIME_MAX;
    else if (has_read_all && events->grown_ns < silent_ns)
        events->known_ns = MAX(events->known_ns, silent_ns);
    else
        events->known_ns = MAX(events->known_ns, events->rest.last_ns - DISORDER_NS);
    clr_activity_flush(events->activity, events->known_ns);
    if (events->known_ns == HL_TIME_MAX)
        stop_reading(events);
}

int64_t perf_dotnet_events_get_known_time(const PerfDotnetEvents *events)
{
    return events->known_ns;
}

/* --- The whole --- */

/* From "/folder/jit-12.dump" to "/folder/hotloupe-STEM-12.nettrace". */
static PerfChange announce(const PerfDotnet *dotnet, PerfChange dump, const char *stem)
{
    const char *name = hl_path_get_last_part(dump.name);
    const char *number = name + strlen("jit-");
    g_autofree char *path =
        g_strdup_printf("%.*shotloupe-%s-%.*s.nettrace", (int)(name - dump.name), dump.name, stem,
                        (int)strcspn(number, "."), number);
    dump.name = g_string_chunk_insert_const(dotnet->survey->changes.strings, path);
    return dump;
}

/* Of a process that was running already, another file lists what it had by then. */
static void read_rundown(PerfDotnetEvents *self, const PerfChange *dump)
{
    PerfChange announcement = announce(self->dotnet, *dump, "rundown");
    g_autoptr(HlSource) source = open_file(self->dotnet, &announcement);
    NettracePass *pass = &self->code.file.pass;
    if (source && (!nettrace_read(source, pass, NULL) || pass->is_cut || pass->n_damaged_bytes > 0))
        self->dotnet->damaged_file = announcement.name;
}

PerfDotnetEvents *perf_dotnet_events_new(PerfDotnet *dotnet, const PerfChange *dump)
{
    PerfChange announcement = announce(dotnet, *dump, "events");
    g_autoptr(HlSource) source = open_file(dotnet, &announcement);
    if (!source)
        return NULL;
    const PerfRecording *recording = dotnet->recording;
    HlModule like = {.architecture = recording->architecture,
                     .recorded_at = recording->is_live ? 0 : dotnet->survey->ended_at};
    ClrActivityOptions options = {HL_METRIC_ALLOCATED, .thins_allocations = true,
                                  .pauses = dotnet->pauses, .shared_metric = &dotnet->allocations};
    PerfDotnetEvents *self = g_new(PerfDotnetEvents, 1);
    *self = (PerfDotnetEvents){
        dotnet,
        announcement,
        {{{wants_code, add_code, self}}, g_array_new(FALSE, FALSE, sizeof(ClrMeaning))},
        {{{wants_rest, add_rest, self, true}}, g_array_new(FALSE, FALSE, sizeof(ClrMeaning))},
        clr_catalog_new(dotnet->builder, &like),
        clr_activity_new(dotnet->builder, &options),
        .grown_ns = get_now(),
    };
    read_rundown(self, dump);
    return self;
}

void perf_dotnet_events_free(PerfDotnetEvents *events)
{
    stop_reading(events);
    clr_catalog_free(events->catalog);
    g_array_unref(events->code.meanings);
    g_array_unref(events->rest.meanings);
    g_free(events);
}

static void add_note(const PerfDotnet *dotnet, const char *kind, const char *title, char *cause,
                     const char *remedy)
{
    hl_builder_add_note(dotnet->builder, &(HlNote){sizeof(HlNote), kind, title, cause, remedy});
    g_free(cause);
}

void perf_dotnet_explain(const PerfDotnet *dotnet)
{
    if (dotnet->damaged_file)
        add_note(dotnet, "dotnet-damaged", _("A file of .NET’s events is damaged"),
                 g_strdup_printf(_("Parts of %s make no sense, so lines, collections or "
                                   "allocations may be missing."),
                                 dotnet->damaged_file),
                 _("Copy the file again, or record again."));
    if (dotnet->n_lost_events > 0)
        add_note(dotnet, "dotnet-lost-events", _("Events were lost"),
                 g_strdup_printf(_(".NET could not write its events fast enough (dropped: %s), so "
                                   "lines, collections or allocations may be missing."),
                                 hl_format_count((int64_t)dotnet->n_lost_events).text),
                 NULL);
    if (dotnet->n_unmarked_exceptions > 0)
        add_note(dotnet, "dotnet-unmarked", _("Not every exception has a marker"),
                 g_strdup_printf(
                     _("After the first 100,000, a thousand a second are kept (left out: %s)."),
                     hl_format_count((int64_t)dotnet->n_unmarked_exceptions).text),
                 NULL);
    double seconds =
        ((double)dotnet->survey->last_ns - (double)dotnet->survey->first_sample_ns) / 1e9;
    if ((double)dotnet->n_exceptions > MANY_EXCEPTIONS_A_SECOND * MAX(seconds, 1))
        add_note(dotnet, "dotnet-exceptions", _("Exceptions look dearer than they are"),
                 g_strdup_printf(_("Recording an exception takes longer than throwing it, and the "
                                   "program threw many (%s)."),
                                 hl_format_count((int64_t)dotnet->n_exceptions).text),
                 _("For their true cost, record again with DOTNET_EnableEventPipe=0."));
}
