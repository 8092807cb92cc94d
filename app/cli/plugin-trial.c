/* The child process that loads a plugin and tries one of its parts on one case. Its protocol is in
 * hotloupe-host/plugins.h. */
#include "trial.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <hotloupe-host/load.h>
#include <hotloupe-host/plugins.h>

static FILE *report;

static void report_fact(const char *key, const char *value)
{
    g_autofree char *escaped = value ? g_strescape(value, NULL) : NULL;
    if (escaped)
        fprintf(report, "%s %s\n", key, escaped);
    fflush(report);
}

void trial_step(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *step = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    report_fact("step", step);
}

void trial_end(const char *result, const char *detail)
{
    report_fact("detail", detail);
    report_fact("result", result);
    _Exit(EXIT_SUCCESS);
}

static GLogWriterOutput on_log(GLogLevelFlags level, const GLogField *fields, gsize n_fields,
                               void *data)
{
    for (gsize i = 0; i < n_fields && (level & (G_LOG_LEVEL_ERROR | G_LOG_LEVEL_CRITICAL)); i++) {
        if (g_str_equal(fields[i].key, "MESSAGE") && fields[i].length < 0)
            trial_end("critical", fields[i].value);
    }
    return g_log_writer_default(level, fields, n_fields, data);
}

const char *const *trial_list_cases(const char *part)
{
    static const char *const profiles[] = {"empty", "tiny", "deep", "large", NULL};
    static const char *const files[] = {"empty", "text", "zeroes", "random", NULL};
    return g_str_has_prefix(part, "importer:") ? files : profiles;
}

/* --- The kinds of part --- */

static GString *make_junk(const char *kind)
{
    static const char text[] = "{\"a\": [1, -2e999, \"b\"]} main;work 12 0x10 (c)\n";
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    GString *junk = g_string_new(NULL);
    for (size_t i = 0; i < 3 * HL_PROBE_BYTES && !g_str_equal(kind, "empty"); i++)
        g_string_append_c(junk, g_str_equal(kind, "text")     ? text[i % (sizeof text - 1)]
                                : g_str_equal(kind, "random") ? (char)g_rand_int(dice)
                                                              : '\0');
    return junk;
}

/* The importer may refuse them, if it says why. */
static HlProfile *read_bytes(const HlComponent *component, const char *bytes, size_t size,
                             const char *file, GError **refusal)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(HlSource) source =
        g_file_set_contents_full(file, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, &error)
            ? hl_source_open(file, NULL, &error)
            : NULL;
    if (!source)
        trial_end("error", error->message);
    g_autoptr(HlOptions) options = hl_options_new(component);
    g_autoptr(HlBuilder) builder = hl_builder_new(component->id, file);
    hl_builder_set_options(builder, options);
    if (component->importer->read(source, builder, &error))
        return hl_builder_finish(builder, refusal);
    if (!error)
        trial_end("error", _("It failed without a reason."));
    g_propagate_error(refusal, g_steal_pointer(&error));
    return NULL;
}

static void try_importer(const HlComponent *component, const char *kind, const char *file)
{
    static const size_t lengths[] = {1, 3, 8, 100, HL_PROBE_BYTES};
    g_autoptr(GString) junk = make_junk(kind);
    for (size_t i = 0; i < G_N_ELEMENTS(lengths) && lengths[i] <= junk->len; i++) {
        g_autofree uint8_t *head = g_memdup2(junk->str, lengths[i] + 1);
        head[lengths[i]] = '\0';
        trial_step(_("probing a length of %u"), (unsigned)lengths[i]);
        component->importer->probe(head, lengths[i]);
    }
    trial_step(_("reading"));
    G_GNUC_UNUSED g_autoptr(HlProfile) profile =
        read_bytes(component, junk->str, junk->len, file, NULL);
}

/* A file of the author's must open, and no cut or damaged copy of it may do harm. */
static void try_sample(const HlComponent *component, const char *path, const char *file)
{
    enum {
        N_COPIES = 24
    };
    g_autoptr(GError) error = NULL;
    g_autofree char *bytes = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &bytes, &size, &error))
        trial_end("error", error->message);
    trial_step(_("probing a length of %u"), (unsigned)MIN(size, HL_PROBE_BYTES));
    g_autofree uint8_t *head = g_memdup2(bytes, MIN(size, HL_PROBE_BYTES) + 1);
    head[MIN(size, HL_PROBE_BYTES)] = '\0';
    if (component->importer->probe(head, MIN(size, HL_PROBE_BYTES)) == HL_PROBE_NO)
        trial_end("error", _("It does not recognise the file."));
    trial_step(_("reading"));
    g_autoptr(HlProfile) profile = read_bytes(component, bytes, size, file, &error);
    if (!profile)
        trial_end("error", error->message);
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    for (int i = 0; i < N_COPIES && size > 0; i++) {
        size_t at = (size_t)(g_rand_double(dice) * (double)size);
        trial_step(_("reading a copy that is cut or damaged at byte %u"), (unsigned)at);
        G_GNUC_UNUSED g_autoptr(HlProfile) cut = read_bytes(component, bytes, at, file, NULL);
        char right = bytes[at];
        bytes[at] = (char)(i % 2 ? UINT8_MAX : g_rand_int(dice));
        G_GNUC_UNUSED g_autoptr(HlProfile) damaged = read_bytes(component, bytes, size, file, NULL);
        bytes[at] = right;
    }
}

/* It may refuse a profile, if it says why. */
static void try_exporter(const HlComponent *exporter, HlSnapshot *snapshot)
{
    trial_step(_("writing"));
    g_autoptr(GOutputStream) stream = g_memory_output_stream_new_resizable();
    g_autoptr(GError) error = NULL;
    if (!hl_component_export(exporter, snapshot, NULL, stream, NULL, &error) && !error)
        trial_end("error", _("It failed without a reason."));
}

static void try_part(const HlRegistry *registry, const HlComponent *part, HlComponentKind kind,
                     const char *test_case, const char *scratch_file)
{
    if (kind == HL_COMPONENT_IMPORTER) {
        if (g_str_has_prefix(test_case, TRIAL_SAMPLE_PREFIX))
            try_sample(part, test_case + strlen(TRIAL_SAMPLE_PREFIX), scratch_file);
        else
            try_importer(part, test_case, scratch_file);
        return;
    }
    trial_step(_("generating the profile"));
    g_autoptr(HlSymbolizer) symbolizer = trial_make_symbolizer(registry, test_case);
    if (kind == HL_COMPONENT_SYMBOL_READER) {
        trial_step(_("looking up symbols"));
        hl_symbolizer_run(symbolizer, NULL);
    }
    g_autoptr(HlSnapshot) snapshot = trial_make_snapshot(symbolizer);
    if (kind == HL_COMPONENT_EXPORTER)
        try_exporter(part, snapshot);
    else if (kind == HL_COMPONENT_SUMMARIZER)
        g_ptr_array_unref(hl_snapshot_summarize(snapshot, NULL));
    else if (kind == HL_COMPONENT_VIEW)
        trial_run_view(part, snapshot);
}

void cli_run_trial(GStrv words)
{
    guint n_words = g_strv_length(words);
    report = n_words == 2 || n_words == 4 ? g_fopen(words[0], "ab") : NULL;
    if (!report)
        _Exit(EXIT_FAILURE);
    g_log_set_writer_func(on_log, NULL, NULL);

    trial_step(_("loading"));
    HlRegistry *registry = hl_registry_new();
    hl_registry_load_file(registry, words[1]);
    const HlPluginRow *row = hl_registry_get_rows(registry)->pdata[0];
    if (!row->plugin)
        trial_end("error", row->reason);
    g_autofree char *parts = hl_registry_spell_components(registry, row->plugin);
    report_fact("id", row->id);
    report_fact("name", row->name);
    report_fact("version", row->version);
    report_fact("parts", parts);

    g_autofree char *scratch_file = g_strconcat(words[0], ".input", NULL);
    for (int kind = 0; n_words == 4 && kind < HL_N_COMPONENT_KINDS; kind++) {
        g_autofree char *prefix = g_strconcat(hl_component_kind_get_key(kind), ":", NULL);
        const HlComponent *part = g_str_has_prefix(words[2], prefix)
                                      ? hl_registry_find(registry, kind, words[2] + strlen(prefix))
                                      : NULL;
        if (part)
            try_part(registry, part, kind, words[3], scratch_file);
    }
    trial_end("passed", NULL);
}
