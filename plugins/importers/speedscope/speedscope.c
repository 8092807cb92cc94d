/* Reads speedscope's own format: shared frames, and profiles that are either lists of weighted
 * stacks or of frames opening and closing. Each profile becomes a thread. */
#include <glib/gi18n-lib.h>
#include <hotloupe/hotloupe.h>
#include <math.h>

#define MAX_VALUE 4e18

typedef struct {
    HlBuilder *builder;
    GArray *frames; /* HlFrameId */
    HlProcessId process;
    HlMetricId metrics[HL_UNIT_BYTES + 1];
    bool has_rounded;
    const char *fault; /* the first, or NULL */
} Reader;

/* A profile of either kind, as stacks with the values at which each starts, and the last ends. */
typedef struct {
    HlUnit unit;
    double scale;
    double start;
    GArray *stacks;  /* HlStackHandle */
    GArray *weights; /* double; of a sampled profile */
    GArray *bounds;  /* double; of an evented one */
} Profile;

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

static void note_fault(Reader *reader, const char *fault)
{
    reader->fault = reader->fault ? reader->fault : fault;
}

/* --- Frames --- */

static void read_frame(Reader *reader, HlJson *json)
{
    g_autoptr(GString) name = g_string_new(NULL);
    g_autoptr(GString) file = g_string_new(NULL);
    int64_t line = 0;
    bool is_object = hl_json_enter_object(json);
    for (const char *key; is_object && (key = hl_json_next_key(json));) {
        if (g_str_equal(key, "name"))
            g_string_assign(name, hl_json_read_text(json));
        else if (g_str_equal(key, "file") && hl_json_peek(json) == HL_JSON_STRING)
            g_string_assign(file, hl_json_read_text(json));
        else if (g_str_equal(key, "line"))
            line = hl_json_read_integer(json, 0);
    }
    /* The file stands in for a module, and so keeps equal names of two files apart. */
    HlFrame frame = {.size = sizeof frame,
                     .module = HL_NONE,
                     .name = name->str,
                     .file = file->len ? file->str : NULL,
                     .line = (uint32_t)CLAMP(line, 0, INT32_MAX)};
    if (frame.file)
        frame.module = hl_builder_add_module(
            reader->builder, &(HlModule){.size = sizeof(HlModule), .path = frame.file});
    HlFrameId id = hl_builder_add_frame(reader->builder, &frame);
    g_array_append_val(reader->frames, id);
}

static bool read_shared(Reader *reader, HlJson *json)
{
    bool has_frames = false;
    for (const char *key; (key = hl_json_next_key(json));) {
        if (!g_str_equal(key, "frames") || !hl_json_enter_array(json))
            continue;
        has_frames = true;
        while (hl_json_next_item(json))
            read_frame(reader, json);
    }
    return has_frames;
}

static HlFrameId get_frame(Reader *reader, double index)
{
    if (index >= 0 && index < reader->frames->len)
        return g_array_index(reader->frames, HlFrameId, (guint)index);
    note_fault(reader, _("It refers to a frame that it does not hold."));
    return HL_NONE;
}

/* --- Profiles --- */

static void read_samples(Reader *reader, HlJson *json, Profile *profile)
{
    g_autoptr(GArray) indices = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(HlFrameId));
    while (hl_json_next_item(json)) {
        hl_json_append_numbers(json, g_array_set_size(indices, 0));
        g_array_set_size(frames, indices->len);
        for (guint i = 0; i < indices->len; i++)
            g_array_index(frames, HlFrameId, i) =
                get_frame(reader, g_array_index(indices, double, i));
        HlStackHandle stack = hl_builder_add_stack(
            reader->builder, HL_NONE, (const void *)frames->data, frames->len, HL_ROOT_FIRST);
        g_array_append_val(profile->stacks, stack);
    }
}

typedef struct {
    HlFrameId frame;
    HlStackHandle stack;
} Open;

static void read_event(Reader *reader, HlJson *json, Profile *profile, GArray *open)
{
    double at = NAN;
    double index = NAN;
    bool opens = false;
    for (const char *key; (key = hl_json_next_key(json));) {
        if (g_str_equal(key, "at"))
            at = hl_json_read_number(json);
        else if (g_str_equal(key, "frame"))
            index = hl_json_read_number(json);
        else if (g_str_equal(key, "type"))
            opens = g_str_equal(hl_json_read_text(json), "O");
    }
    Open top = g_array_index(open, Open, open->len - 1);
    HlFrameId frame = get_frame(reader, index);
    if (opens)
        g_array_append_vals(open,
                            &(Open){frame, hl_builder_add_stack(reader->builder, top.stack, &frame,
                                                                1, HL_ROOT_FIRST)},
                            1);
    else if (open->len > 1 && top.frame == frame)
        g_array_set_size(open, open->len - 1);
    else
        note_fault(reader,
                   _("One of its events closes a frame that is not the innermost open one."));
    g_array_append_val(profile->stacks, g_array_index(open, Open, open->len - 1).stack);
    g_array_append_val(profile->bounds, at);
}

static void read_events(Reader *reader, HlJson *json, Profile *profile)
{
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(Open));
    g_array_append_vals(open, &(Open){HL_NONE, HL_NONE}, 1);
    while (hl_json_next_item(json)) {
        if (hl_json_enter_object(json))
            read_event(reader, json, profile, open);
    }
}

static void set_unit(Reader *reader, Profile *profile, const char *name)
{
    if (!hl_unit_parse(name, &profile->unit, &profile->scale) && !g_str_equal(name, "none"))
        note_fault(reader, _("One of its profiles has an unknown unit."));
}

static void add_samples(Reader *reader, const Profile *profile, HlThreadId thread)
{
    static const char *const names[] = {
        [HL_UNIT_COUNT] = "samples", [HL_UNIT_NANOSECONDS] = "time", [HL_UNIT_BYTES] = "bytes"};
    HlMetricId *metric = &reader->metrics[profile->unit];
    bool is_evented = profile->bounds->len > 0;
    bool is_time = profile->unit == HL_UNIT_NANOSECONDS;
    if (*metric == HL_NONE)
        *metric =
            hl_builder_add_metric(reader->builder, names[profile->unit], profile->unit, false);
    if ((is_evented ? profile->bounds->len - 1 : profile->weights->len) != profile->stacks->len)
        note_fault(reader, _("Its “samples” and “weights” differ in length."));

    const double *bounds = (const void *)profile->bounds->data;
    double end = profile->start;
    for (guint i = 0; i < profile->stacks->len && !reader->fault; i++) {
        HlStackHandle stack = g_array_index(profile->stacks, HlStackHandle, i);
        if (is_evented && stack == HL_NONE)
            continue;
        double weight =
            (is_evented ? bounds[i + 1] - bounds[i] : g_array_index(profile->weights, double, i)) *
            profile->scale;
        end = is_evented ? bounds[i + 1] : end + weight / profile->scale;
        if (!(weight >= 0 && weight < MAX_VALUE && fabs(end * profile->scale) < MAX_VALUE)) {
            note_fault(reader,
                       _("It has a weight that is negative or too large, or events out of order."));
        } else if (weight > 0) {
            reader->has_rounded |= !is_time && weight != floor(weight);
            hl_builder_include_time(reader->builder,
                                    is_time ? llround(end * profile->scale - weight) : 0);
            hl_builder_add_sample(reader->builder, *metric,
                                  is_time ? llround(end * profile->scale) : 0, thread,
                                  HL_CPU_UNKNOWN, stack, llround(weight));
        }
    }
}

static void read_thread(Reader *reader, HlJson *json)
{
    g_autoptr(GArray) stacks = g_array_new(FALSE, FALSE, sizeof(HlStackHandle));
    g_autoptr(GArray) weights = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) bounds = g_array_new(FALSE, FALSE, sizeof(double));
    Profile profile = {HL_UNIT_COUNT, 1, 0, stacks, weights, bounds};
    HlThreadId thread = hl_builder_add_thread(reader->builder, reader->process, -1, HL_TIME_MIN);
    double end = NAN;
    for (const char *key; (key = hl_json_next_key(json));) {
        if (g_str_equal(key, "name"))
            hl_builder_name_thread(reader->builder, thread, hl_json_read_text(json));
        else if (g_str_equal(key, "unit"))
            set_unit(reader, &profile, hl_json_read_text(json));
        else if (g_str_equal(key, "startValue"))
            profile.start = hl_json_read_number(json);
        else if (g_str_equal(key, "endValue"))
            end = hl_json_read_number(json);
        else if (g_str_equal(key, "weights"))
            hl_json_append_numbers(json, weights);
        else if (g_str_equal(key, "samples") && hl_json_enter_array(json))
            read_samples(reader, json, &profile);
        else if (g_str_equal(key, "events") && hl_json_enter_array(json))
            read_events(reader, json, &profile);
    }
    /* Frames that are still open last to the end. */
    if (bounds->len > 0)
        g_array_append_vals(
            bounds, &(double){fmax(end, g_array_index(bounds, double, bounds->len - 1))}, 1);
    add_samples(reader, &profile, thread);
}

/* The frames may come after the profiles, so those are read in a second pass. */
static bool find_parts(Reader *reader, HlSource *source, uint64_t *profiles_offset, GError **error)
{
    g_autoptr(HlJson) json = hl_json_new(source, 0, UINT64_MAX);
    bool has_frames = false;
    bool is_object = hl_json_enter_object(json);
    for (const char *key; is_object && (key = hl_json_next_key(json));) {
        if (g_str_equal(key, "profiles") && hl_json_peek(json) == HL_JSON_ARRAY)
            *profiles_offset = hl_json_get_offset(json);
        else if (g_str_equal(key, "shared") && hl_json_enter_object(json))
            has_frames = read_shared(reader, json);
    }
    if (!hl_json_finish(json, error))
        return false;
    if (!has_frames || *profiles_offset == 0)
        g_set_error_literal(error, HL_ERROR, HL_ERROR_UNKNOWN_FORMAT,
                            _("It lacks the frames or the profiles of a speedscope file."));
    return has_frames && *profiles_offset > 0;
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
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(HlFrameId));
    Reader reader = {builder,
                     frames,
                     hl_builder_add_process(builder, -1, HL_TIME_MIN),
                     {HL_NONE, HL_NONE, HL_NONE}};
    uint64_t offset = 0;
    if (!find_parts(&reader, source, &offset, error) ||
        !read_profiles(&reader, source, offset, error))
        return false;
    if (reader.metrics[HL_UNIT_NANOSECONDS] == HL_NONE)
        hl_builder_set_timeless(builder);
    if (reader.has_rounded)
        hl_builder_add_note(builder,
                            &(HlNote){sizeof(HlNote), "rounded-weights", _("Weights were rounded"),
                                      _("Some have fractions, and their unit is not one of time."),
                                      NULL, 0});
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

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "speedscope",
    .name = N_("speedscope"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .importers = (const HlImporter *const[]){&importer, NULL},
};

HL_DEFINE_PLUGIN(plugin)
