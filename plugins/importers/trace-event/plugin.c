/* The importer of trace-event JSON: an array of events, or an object that has one. */
#include "trace.h"

#include <glib/gi18n-lib.h>

#define WHITE_SPACE " \t\r\n"

static HlProbeScore probe(const uint8_t *head, size_t length)
{
    g_auto(GStrv) keys = hl_json_list_keys(head, length);
    if (keys)
        return g_strv_contains((const char *const *)keys, "traceEvents") ? HL_PROBE_LIKELY
                                                                         : HL_PROBE_POSSIBLE;
    const char *text = (const char *)head + strspn((const char *)head, WHITE_SPACE);
    return *text == '[' && text[1 + strspn(text + 1, WHITE_SPACE)] == '{' && strstr(text, "\"ph\"")
               ? HL_PROBE_LIKELY
               : HL_PROBE_NO;
}

/* The format lets a program that dies leave the array open. */
static bool is_just_unclosed(HlSource *source, uint64_t offset)
{
    char tail[64] = "";
    int64_t length = hl_source_read(source, offset, tail, sizeof tail - 1, NULL);
    size_t blank = strspn(tail, WHITE_SPACE ",");
    blank += tail[blank] == ']';
    return length < (int64_t)sizeof tail - 1 &&
           length == (int64_t)(blank + strspn(tail + blank, WHITE_SPACE));
}

static bool read_document(Trace *trace, HlSource *source, GError **error)
{
    bool is_array = hl_json_peek(trace->json) == HL_JSON_ARRAY;
    bool has_events = is_array;
    uint64_t end = is_array ? trace_read_events(trace) : 0;
    bool is_object = !is_array && hl_json_enter_object(trace->json);
    for (const char *key; is_object && (key = hl_json_next_key(trace->json));) {
        has_events |= g_str_equal(key, "traceEvents");
        if (g_str_equal(key, "traceEvents"))
            end = trace_read_events(trace);
        else if (g_str_equal(key, "stackFrames"))
            trace_read_stack_frames(trace);
        else if (g_str_equal(key, "samples"))
            trace_read_samples(trace);
    }
    g_autoptr(GError) fault = NULL;
    if (hl_json_finish(trace->json, &fault) && !has_events)
        g_set_error_literal(&fault, HL_ERROR, HL_ERROR_UNKNOWN_FORMAT,
                            _("It has no trace events."));
    if (fault && (end == 0 || !g_error_matches(fault, HL_ERROR, HL_ERROR_DAMAGED))) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return false;
    }
    if (fault && !(is_array && is_just_unclosed(source, end)))
        hl_builder_add_note(trace->builder,
                            &(HlNote){sizeof(HlNote), "cut-short", _("Later events are missing"),
                                      fault->message, _("Copy the file again, or record again.")});
    if (fault) /* their frames may be lost */
        g_array_set_size(trace->samples, 0);
    return true;
}

static void explain(const Trace *trace)
{
    g_autofree char *unreadable =
        g_strdup_printf(_("Some events lack their kind, their time, a number or their start, and "
                          "are left out (%s in "
                          "all)."),
                        hl_format_count((int64_t)trace->n_unreadable).text);
    if (trace->n_unreadable > 0)
        hl_builder_add_note(
            trace->builder,
            &(HlNote){sizeof(HlNote), "damaged", _("Some records cannot be read"), unreadable});
    if (trace->n_lengthless + trace->n_closed_by_outer == 0)
        return;
    g_autofree char *unmeasured =
        g_strdup_printf(_("Scopes whose duration is negative or whose start is lost: %s. These "
                          "weigh nothing. Scopes "
                          "whose end is lost: %s. These end with the one around them."),
                        hl_format_count((int64_t)trace->n_lengthless).text,
                        hl_format_count((int64_t)trace->n_closed_by_outer).text);
    hl_builder_add_note(trace->builder,
                        &(HlNote){sizeof(HlNote), "unmeasured-scopes",
                                  _("Some scopes have no known length"), unmeasured});
}

static bool read_trace(HlSource *source, HlBuilder *builder, GError **error)
{
    g_autoptr(HlJson) json = hl_json_new(source, 0, UINT64_MAX);
    Trace trace = {builder, json};
    GHashTable **tables[] = {&trace.recordings, &trace.frame_ids};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        *tables[i] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    trace_init_events(&trace);
    trace_init_samples(&trace);

    bool is_read = read_document(&trace, source, error) && trace_add_samples(&trace, error);
    if (is_read) {
        trace_pair_halves(&trace);
        explain(&trace);
    }

    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(*tables[i]);
    trace_clear_events(&trace);
    g_array_unref(trace.samples);
    g_ptr_array_unref(trace.recordings_in_order);
    v8_profile_free(trace.frames);
    v8_frames_free(trace.functions);
    g_hash_table_unref(trace.categorized_frames);
    return is_read;
}

static const HlImporter importer = {
    .size = sizeof importer,
    .id = "trace-event",
    .name = N_("Chrome trace events"),
    .patterns = (const char *const[]){"*.json", "*.json.gz", "*.trace", NULL},
    .probe = probe,
    .read = read_trace,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "trace-event",
    .name = N_("Chrome trace events"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .importers = (const HlImporter *const[]){&importer, NULL},
};

HL_DEFINE_PLUGIN(plugin)
