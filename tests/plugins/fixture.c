/* A third party's plugin with one part of each kind. It is built once for each fault that stops it
 * loading. FIXTURE_FAULT, such as "draw:crash", makes it misbehave in one place when it runs. */
#include <hotloupe/hotloupe.h>
#include <stdlib.h>

#define IS(variant) (strcmp(VARIANT, variant) == 0)

void hl_absent_function(void);
int fixture_library_value(void);

static int *volatile nowhere;
static volatile int forever = 1;

static bool is_asked(const char *place, const char *fault)
{
    g_autofree char *name = g_strconcat(place, ":", fault, NULL);
    const char *asked = g_getenv("FIXTURE_FAULT");
    return asked && strstr(asked, name);
}

static int recurse(volatile int *outer) // NOLINT(misc-no-recursion)
{
    volatile int inner[64] = {*outer};
    return forever ? recurse(inner) + inner[1] : 0;
}

static void reach(const char *place)
{
    if (is_asked(place, "crash"))
        *nowhere = 1;
    if (is_asked(place, "abort"))
        abort();
    if (is_asked(place, "recurse"))
        recurse(&forever);
    if (is_asked(place, "critical"))
        g_critical("a critical in %s", place);
    if (is_asked(place, "hang")) {
        g_file_set_contents("hanging", "", 0, NULL);
        while (forever)
            g_usleep(1000);
    }
}

__attribute__((constructor)) static void on_load(void)
{
    reach("load");
}

static HlProbeScore probe(const uint8_t *head, size_t length)
{
    reach("probe");
    return HL_PROBE_NO;
}

static bool read_nothing(HlSource *source, HlBuilder *builder, GError **error)
{
    reach("read");
    return true;
}

static bool write_version(HlSnapshot *snapshot, GOutputStream *stream, GCancellable *cancellable,
                          GError **error)
{
    reach("write");
    return g_output_stream_write_all(stream, VARIANT, strlen(VARIANT), NULL, NULL, error);
}

static HlTable *make_table(HlSnapshot *snapshot, const HlOptions *options,
                           GCancellable *cancellable)
{
    reach(hl_options_get_switch(options, "fancy") ? "fancy" : "table");
#ifdef IS_NO_LIBRARY
    g_assert_cmpint(fixture_library_value(), ==, 1);
#endif
    HlTable *table = hl_table_new(snapshot);
    hl_table_add_column(table, "variant", "Variant", HL_COLUMN_TEXT);
    hl_table_add_row(table, (HlSubject){HL_SUBJECT_NONE, 0});
    hl_table_add_text(table, VARIANT);
    return table;
}

static void run_job(void *data, GCancellable *cancellable)
{
    reach("job");
}

static void update(void *view, HlChanges changes)
{
    static const HlJob job = {sizeof job, run_job};
    hl_view_start_job(view, &job, NULL);
    if (is_asked("host", "crash")) { /* later, with nothing of the plugin on the stack */
        g_autoptr(GSource) idle = g_idle_source_new();
        g_source_set_priority(idle, G_PRIORITY_HIGH);
        g_source_set_callback(idle, (GSourceFunc)(void (*)(void))g_strreverse, (void *)8, NULL);
        g_source_attach(idle, g_main_context_get_thread_default());
    }
}

static void draw(void *view, HlCanvas *canvas)
{
    const HlViewport *viewport = hl_view_get_viewport(view);
    hl_canvas_fill(canvas, (HlRect){0, 0, viewport->width, viewport->height}, 0, 0x12ab34ff);
    reach("draw");
    if (is_asked("draw", "matrix"))
        cairo_scale(hl_canvas_get_cairo(canvas), 0, 0);
    if (is_asked("draw", "finish"))
        cairo_surface_finish(cairo_get_target(hl_canvas_get_cairo(canvas)));
}

static void activate(void *view, const char *action)
{
#ifdef IS_NO_SYMBOL
    hl_absent_function();
#endif
    reach("action");
}

const HlPlugin *hl_plugin_describe(void)
{
    static const HlOption fancy = {sizeof fancy, "fancy", "<i>Fancy & more"};
    static const HlOption *const options[] = {&fancy, NULL};
    static const HlAction poke = {sizeof poke, "poke", "_Poke <u>"};
    static const HlAction *const actions[] = {&poke, NULL};
    static HlViewType view = {
        sizeof view, "sample",   "<b>Sample & view", NULL,         options,
        actions,     make_table, .update = update,   .draw = draw, .activate = activate};
    static const HlViewType *const views[] = {&view, NULL};
    static HlImporter importer = {sizeof importer, "sample", "Sample", NULL, probe, read_nothing};
    static const HlImporter *const importers[] = {&importer, NULL};
    static const HlExporter exporter = {sizeof exporter, "sample", "Sample", NULL, write_version};
    static const HlExporter *const exporters[] = {&exporter, NULL};
    static HlPlugin plugin = {sizeof plugin, HL_ABI_VERSION, "sample",  "<b>Sample & \033[1m",
                              VARIANT,       NULL,           importers, exporters,
                              NULL,          views};
    plugin.abi_version = IS("newer-abi") ? HL_ABI_VERSION + 1 : HL_ABI_VERSION;
    plugin.id = IS("bundled-id") ? "functions" : IS("rival") ? "rival" : "sample";
    importer.read = IS("no-callback") ? NULL : read_nothing;
    view.id = IS("command") ? "render" : "sample";
    if (g_getenv("FIXTURE_COMMAND"))
        view.id = g_getenv("FIXTURE_COMMAND");
    if (IS("bad-text"))
        view.name = "\xff";
    return &plugin;
}
