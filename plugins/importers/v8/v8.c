/* Reads the .cpuprofile and .heapprofile files of V8, as Node, Deno and Chrome write them. */
#include "cpu-profile.h"

#include <glib/gi18n-lib.h>

static HlProbeScore probe(const uint8_t *head, size_t length)
{
    g_auto(GStrv) keys = hl_json_list_keys(head, length);
    if (!keys)
        return HL_PROBE_NO;
    bool has_tree = g_strv_contains((const char *const *)keys, "nodes") ||
                    g_strv_contains((const char *const *)keys, "head");
    return has_tree ? HL_PROBE_LIKELY : HL_PROBE_POSSIBLE;
}

static bool read_profile(HlSource *source, HlBuilder *builder, GError **error)
{
    g_autoptr(HlJson) json = hl_json_new(source, 0, UINT64_MAX);
    g_autoptr(V8Frames) frames = v8_frames_new(builder);
    g_autoptr(V8Profile) profile = v8_profile_new(frames);
    if (hl_json_enter_object(json))
        v8_profile_read(profile, json);
    if (!hl_json_finish(json, error))
        return false;
    if (!profile->has_call_frames) {
        g_set_error_literal(error, HL_ERROR, HL_ERROR_UNKNOWN_FORMAT, _("It is no V8 profile."));
        return false;
    }
    HlProcessId process = hl_builder_add_process(builder, -1, HL_TIME_MIN);
    HlThreadId thread = hl_builder_add_thread(builder, process, -1, HL_TIME_MIN);
    hl_builder_name_thread(builder, thread, "JavaScript");
    if (profile->is_heap) {
        hl_builder_set_timeless(builder);
        HlMetricId live = hl_builder_add_metric(builder, HL_METRIC_LIVE, HL_UNIT_BYTES, false);
        return v8_profile_add_sizes(profile, live, thread, error);
    }
    bool has_durations = v8_profile_has_durations(profile);
    HlMetricId metric =
        has_durations ? hl_builder_add_metric(builder, HL_METRIC_WALL, HL_UNIT_NANOSECONDS, false)
                      : hl_builder_add_metric(builder, "samples", HL_UNIT_COUNT, false);
    if (!has_durations || profile->samples->len == 0)
        hl_builder_set_timeless(builder);
    profile->end_us -= profile->start_us;
    profile->start_us = 0; /* nothing else is on its clock */
    return v8_profile_add_samples(profile, metric, thread, error);
}

static const HlImporter importer = {
    .size = sizeof importer,
    .id = "v8",
    .name = N_("V8 profile"),
    .patterns = (const char *const[]){"*.cpuprofile", "*.heapprofile", NULL},
    .probe = probe,
    .read = read_profile,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "v8",
    .name = N_("V8 profile"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .importers = (const HlImporter *const[]){&importer, NULL},
};

HL_DEFINE_PLUGIN(plugin)
