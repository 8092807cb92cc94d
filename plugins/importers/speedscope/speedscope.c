/* The importer of speedscope's own format, and its plugin. Each profile becomes a thread. */
#include "speedscope.h"
#include "write.h"

#include "py-spy-file.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define MAX_TIME_NS 4e18

typedef struct {
    const char *name;
    HlUnit unit;
    double scale;
    bool is_evented;
    Setting setting;
    GArray *samples;
} Profile;

enum {
    RUN = 256 /* indices that are read at once */
};

static HlProbeScore probe(const uint8_t *head, size_t length)
{
    g_auto(GStrv) keys = hl_json_list_keys(head, length);
    if (!keys)
        return HL_PROBE_NO;
    if (g_strv_contains((const char *const *)keys, "$schema") &&
        strstr((const char *)head, "speedscope.app"))
        return HL_PROBE_CERTAIN;
    return g_strv_contains((const char *const *)keys, "profiles") ? HL_PROBE_LIKELY
                                                                  : HL_PROBE_POSSIBLE;
}

/* Reads an array of indices into `frames`, and leaves there the frames that they stand for. */
static size_t read_stack(Reader *reader, HlJson *json, GArray *frames, Setting *setting)
{
    size_t count = 0;
    for (bool goes_on = hl_json_enter_array(json); goes_on;) {
        if (frames->len < count + RUN)
            g_array_set_size(frames, (guint)(2 * count + RUN));
        uint32_t *indices = &g_array_index(frames, uint32_t, count);
        size_t run = hl_json_read_indices(json, indices, RUN);
        for (size_t i = 0; i < run; i++) {
            const Frame *frame = get_frame(reader, indices[i]);
            if (frame && frame->id != HL_NONE)
                g_array_index(frames, HlFrameId, count++) = frame->id;
            else if (frame)
                update_setting(setting, frame);
        }
        goes_on = run == RUN;
    }
    return count;
}

static void read_samples(Reader *reader, HlJson *json, Profile *profile)
{
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(HlFrameId));
    while (hl_json_next_item(json)) {
        profile->setting.state = NULL;
        size_t count = read_stack(reader, json, frames, &profile->setting);
        Sample sample = {count == 0 && reader->is_from_py_spy
                             ? py_spy_add_bare_stack(reader)
                             : hl_builder_add_stack(reader->builder, HL_NONE, (void *)frames->data,
                                                    count, HL_ROOT_FIRST),
                         profile->setting.state};
        g_array_append_val(profile->samples, sample);
    }
}

/* The samples lie end to end. */
static void weigh_samples(Reader *reader, GArray *samples, const GArray *weights, double start)
{
    if (weights->len != samples->len)
        note_fault(reader, _("Its “samples” and “weights” differ in length."));
    for (guint i = 0; i < samples->len && !reader->fault; i++) {
        Sample *sample = &g_array_index(samples, Sample, i);
        sample->start = start;
        sample->weight = g_array_index(weights, double, i);
        start += fabs(sample->weight);
    }
}

static void set_unit(Reader *reader, Profile *profile, const char *name)
{
    if (!hl_unit_parse(name, &profile->unit, &profile->scale) && !g_str_equal(name, "none"))
        note_fault(reader, _("One of its profiles has an unknown unit."));
}

static HlThreadId add_thread(Reader *reader, const Profile *profile)
{
    HlBuilder *builder = reader->builder;
    const char *frame = profile->setting.process;
    void *process = NULL;
    if (!g_hash_table_lookup_extended(reader->processes, frame, NULL, &process)) {
        g_autofree char *name = frame ? perfview_copy_process_name(frame) : NULL;
        process = GUINT_TO_POINTER(
            hl_builder_add_process(builder, frame ? perfview_get_id(frame) : -1, HL_TIME_MIN));
        hl_builder_name_process(builder, GPOINTER_TO_UINT(process), name);
        g_hash_table_insert(reader->processes, (void *)frame, process);
    }
    frame = profile->setting.thread;
    HlThreadId thread = hl_builder_add_thread(builder, GPOINTER_TO_UINT(process),
                                              frame ? perfview_get_id(frame) : -1, HL_TIME_MIN);
    hl_builder_name_thread(builder, thread, profile->name);
    return thread;
}

static HlMetricId get_metric(Reader *reader, const char *name, HlUnit unit)
{
    g_autofree char *key = g_strdup_printf("%d %s", unit, name);
    void *metric = NULL;
    if (!g_hash_table_lookup_extended(reader->metrics, key, NULL, &metric)) {
        metric = GUINT_TO_POINTER(hl_builder_add_metric(reader->builder, name, unit, false));
        g_hash_table_insert(reader->metrics, g_steal_pointer(&key), metric);
    }
    return GPOINTER_TO_UINT(metric);
}

/* A sample with a state also counts towards a metric of that name. */
static void add_samples(Reader *reader, const Profile *profile)
{
    HlBuilder *builder = reader->builder;
    bool is_time = profile->unit == HL_UNIT_NANOSECONDS;
    const char *name = is_time ? "time" : profile->unit == HL_UNIT_BYTES ? "bytes" : "samples";
    HlMetricId metric = get_metric(reader, name, profile->unit);
    HlThreadId thread = reader->is_from_py_spy
                            ? py_spy_add_thread(reader, profile->setting.process, profile->name)
                            : add_thread(reader, profile);
    if (thread == HL_NONE)
        return;
    reader->has_times |= is_time;
    for (guint i = 0; i < profile->samples->len && !reader->fault; i++) {
        const Sample *sample = &g_array_index(profile->samples, Sample, i);
        double weight = sample->weight * profile->scale;
        double start_ns = is_time ? sample->start * profile->scale : 0;
        double end_ns = is_time ? start_ns + fabs(weight) : 0;
        if (is_time && profile->is_evented) /* as long as its stretch of the time axis */
            weight = round(end_ns) - round(start_ns);
        if (isnan(sample->weight)) {
            note_fault(reader, _("One of its weights is no number."));
        } else if (!(fabs(start_ns) < MAX_TIME_NS && fabs(end_ns) < MAX_TIME_NS)) {
            note_fault(reader, _("It holds an impossible time stamp."));
        } else if (weight != 0) {
            hl_builder_include_time(builder, llround(start_ns));
            hl_builder_add_real_sample(builder, metric, llround(end_ns), thread, HL_CPU_UNKNOWN,
                                       sample->stack, weight);
            if (sample->state)
                hl_builder_add_real_sample(
                    builder, get_metric(reader, sample->state, profile->unit), llround(end_ns),
                    thread, HL_CPU_UNKNOWN, sample->stack, weight);
        }
    }
}

/* Some versions of dotnet-trace put these numbers in quotes. */
static double read_bound(HlJson *json)
{
    return g_ascii_strtod(hl_json_read_text(json), NULL);
}

static void read_thread(Reader *reader, HlJson *json)
{
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(Sample));
    g_autoptr(GArray) weights = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(Event));
    Profile profile = {.unit = HL_UNIT_COUNT, .scale = 1, .samples = samples};
    double start = 0;
    double end = NAN;
    for (const char *key; (key = hl_json_next_key(json));) {
        if (g_str_equal(key, "name"))
            profile.name = g_string_chunk_insert_const(reader->strings, hl_json_read_text(json));
        else if (g_str_equal(key, "unit"))
            set_unit(reader, &profile, hl_json_read_text(json));
        else if (g_str_equal(key, "startValue"))
            start = read_bound(json);
        else if (g_str_equal(key, "endValue"))
            end = read_bound(json);
        else if (g_str_equal(key, "weights"))
            hl_json_append_numbers(json, weights);
        else if (g_str_equal(key, "samples") && hl_json_enter_array(json))
            read_samples(reader, json, &profile);
        else if (g_str_equal(key, "events") && hl_json_enter_array(json))
            read_events(reader, json, events);
    }
    profile.is_evented = events->len > 0;
    weigh_samples(reader, samples, weights, start);
    replay_events(reader, events, end, samples, &profile.setting);
    g_clear_pointer(&events, g_array_unref);
    add_samples(reader, &profile);
}

static bool read_shared(Reader *reader, HlJson *json)
{
    bool has_frames = false;
    for (const char *key; (key = hl_json_next_key(json));) {
        if (g_str_equal(key, "frames") && hl_json_enter_array(json)) {
            has_frames = true;
            read_frames(reader, json);
        }
    }
    return has_frames;
}

/* The frames may come after the profiles, so those are read in a second pass. */
static bool find_parts(Reader *reader, HlSource *source, uint64_t *profiles_offset, GError **error)
{
    g_autoptr(HlJson) json = hl_json_new(source, 0, UINT64_MAX);
    const char *exporter = "";
    bool has_frames = false;
    bool is_object = hl_json_enter_object(json);
    for (const char *key; is_object && (key = hl_json_next_key(json));) {
        if (g_str_equal(key, "profiles") && hl_json_peek(json) == HL_JSON_ARRAY)
            *profiles_offset = hl_json_get_offset(json);
        else if (g_str_equal(key, "shared") && hl_json_enter_object(json))
            has_frames = read_shared(reader, json);
        else if (g_str_equal(key, "exporter") && hl_json_peek(json) == HL_JSON_STRING)
            exporter = g_string_chunk_insert_const(reader->strings, hl_json_read_text(json));
        else if (g_str_equal(key, PY_SPY_STATUS_KEY))
            hl_builder_set_exit_status(reader->builder, hl_json_read_integer(json, 0));
    }
    if (!hl_json_finish(json, error))
        return false;
    if (!has_frames || *profiles_offset == 0) {
        g_set_error_literal(error, HL_ERROR, HL_ERROR_UNKNOWN_FORMAT,
                            _("It lacks the frames or the profiles of a speedscope file."));
        return false;
    }
    add_frames(reader, exporter);
    return true;
}

static bool read_profiles(Reader *reader, HlSource *source, uint64_t offset, GError **error)
{
    g_autoptr(HlJson) json = hl_json_new(source, offset, UINT64_MAX);
    hl_json_enter_array(json);
    while (hl_json_next_item(json)) {
        if (hl_json_enter_object(json))
            read_thread(reader, json);
    }
    if (!hl_json_check(json, error))
        return false;
    if (reader->fault)
        g_set_error_literal(error, HL_ERROR, HL_ERROR_DAMAGED, reader->fault);
    return !reader->fault;
}

static bool read_profile(HlSource *source, HlBuilder *builder, GError **error)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 16);
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(Frame));
    g_autoptr(GHashTable) processes = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) metrics = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Reader reader = {builder, strings, frames, processes, metrics};
    uint64_t offset = 0;
    bool is_read = find_parts(&reader, source, &offset, error) &&
                   read_profiles(&reader, source, offset, error);
    g_free(reader.depths);
    if (!is_read)
        return false;
    if (!reader.has_times)
        hl_builder_set_timeless(builder);
    if (reader.n_stray_closes > 0)
        hl_builder_add_note(
            builder, &(HlNote){sizeof(HlNote), "damaged", _("Some records cannot be read"),
                               _("Some events close a frame that is not open, and are left out.")});
    return true;
}

static const HlImporter importer = {
    .size = sizeof importer,
    .id = "speedscope",
    .name = N_("speedscope"),
    .patterns = (const char *const[]){"*.speedscope.json", "*.speedscope", NULL},
    .probe = probe,
    .read = read_profile,
};

static const HlExporter exporter = {
    .size = sizeof exporter,
    .id = "speedscope",
    .name = N_("speedscope"),
    .patterns =
        (const char *const[]){"*.speedscope.json", "*.speedscope.json.gz", "*.speedscope", NULL},
    .write = speedscope_write,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "speedscope",
    .name = N_("speedscope"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .importers = (const HlImporter *const[]){&importer, NULL},
    .exporters = (const HlExporter *const[]){&exporter, NULL},
};

HL_DEFINE_PLUGIN(plugin)
