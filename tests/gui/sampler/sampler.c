/* A plugin with one of each thing that the window offers to plugins and no bundled one uses.
 *
 * The view "gauge" writes what it knows to the file "gauge" whenever it is drawn. */
#include <hotloupe/plugin.h>
#include <hotloupe/view.h>

#define MS G_GINT64_CONSTANT(1000000)

/* --- An importer and an exporter with options --- */

static HlProbeScore probe(const uint8_t *head, size_t length)
{
    return g_str_has_prefix((const char *)head, "SAMPLER") ? HL_PROBE_CERTAIN : HL_PROBE_NO;
}

static bool read_trace(HlSource *source, HlBuilder *builder, GError **error)
{
    HlProcessId process = hl_builder_add_process(builder, 7, HL_TIME_MIN);
    HlThreadId thread = hl_builder_add_thread(builder, process, 7, HL_TIME_MIN);
    hl_builder_name_process(builder, process, "app");
    HlFrameId frame = hl_builder_add_frame(
        builder, &(HlFrame){.size = sizeof(HlFrame),
                            .module = HL_NONE,
                            .name = hl_options_get_text(hl_builder_get_options(builder), "leaf")});
    HlStackHandle stack = hl_builder_add_stack(builder, HL_NONE, &frame, 1, HL_ROOT_FIRST);
    HlMetricId metric = hl_builder_add_metric(builder, "ticks", HL_UNIT_COUNT, false);
    HlCounterId counter = hl_builder_add_counter(builder, process, "<b>Queue", HL_UNIT_COUNT);
    for (int i = 0; i < 10; i++) {
        hl_builder_add_sample(builder, metric, i * MS, thread, HL_CPU_UNKNOWN, stack, 1);
        hl_builder_add_counter_value(builder, counter, i * MS, 12 - i);
    }
    return true;
}

static const HlImporter importer = {
    .size = sizeof importer,
    .id = "sampler",
    .name = "Sampler",
    .probe = probe,
    .read = read_trace,
    .options = (const HlOption *const[]){&(const HlOption){sizeof(HlOption), "leaf", "Leaf Name",
                                                           HL_OPTION_TEXT, "first"},
                                         NULL},
};

static bool write_options(HlSnapshot *snapshot, const HlOptions *options, GOutputStream *stream,
                          GCancellable *cancellable, GError **error)
{
    return g_output_stream_printf(stream, NULL, cancellable, error, "%s %s",
                                  hl_options_get_text(options, "copies"),
                                  hl_options_get_text(options, "loud"));
}

static const HlExporter exporter = {
    .size = sizeof exporter,
    .id = "sampler",
    .name = "Sampler",
    .options =
        (const HlOption *const[]){
            &(const HlOption){sizeof(HlOption), "copies", "Copies", HL_OPTION_NUMBER, "2",
                              .smallest = 1, .largest = 9, .is_whole = true,
                              .description = "How <many> to write"},
            &(const HlOption){sizeof(HlOption), "loud", "Loud", HL_OPTION_SWITCH}, NULL},
    .write_with_options = write_options,
};

/* --- A view that follows the pointer, scrolls sideways, and has a state --- */

typedef struct {
    HlView *view;
    char *first_state;
    double pointer_x; /* -1 while it is outside */
    bool is_wide;
} Gauge;

static void *create(HlView *view)
{
    return g_memdup2(&(Gauge){view, g_strdup(hl_view_get_saved_state(view)), -1}, sizeof(Gauge));
}

static void destroy(void *state)
{
    g_free(((Gauge *)state)->first_state);
    g_free(state);
}

static void draw(void *state, HlCanvas *canvas)
{
    const Gauge *self = state;
    const HlViewport *viewport = hl_view_get_viewport(self->view);
    const HlOptions *options = hl_view_get_options(self->view);
    hl_canvas_fill(canvas, (HlRect){0, 0, viewport->width, viewport->height}, 0, 0x12ab34ff);
    g_autofree char *text = g_strdup_printf(
        "state=%s pointer=%.0f scroll=%.0f right=%.0f level=%s gain=%s", self->first_state,
        self->pointer_x, viewport->scroll_x, viewport->scroll_x + viewport->width,
        hl_options_get_text(options, "level"), hl_options_get_text(options, "gain"));
    g_file_set_contents("gauge", text, -1, NULL);
}

/* W makes it wide or narrow. A digit becomes its state, with no new picture. */
static bool handle_event(void *state, const HlEvent *event)
{
    Gauge *self = state;
    if (event->type == HL_EVENT_MOTION || event->type == HL_EVENT_LEAVE) {
        self->pointer_x = event->type == HL_EVENT_MOTION ? event->x : -1;
        return true;
    }
    if (event->type == HL_EVENT_KEY && event->key == 'w') {
        self->is_wide = !self->is_wide;
        hl_view_set_content_width(self->view, self->is_wide ? 5000 : 0);
        return true;
    }
    if (event->type == HL_EVENT_KEY && event->key >= '0' && event->key <= '9')
        hl_view_save_state(self->view, (char[]){(char)event->key, '\0'});
    return false;
}

static void get_focus(void *state, HlHit *hit)
{
    hit->subject = (HlSubject){HL_SUBJECT_COUNTER, 0};
}

static void hit_test(void *state, double x, double y, HlHit *hit)
{
    get_focus(state, hit);
}

static const HlViewType gauge = {
    .size = sizeof gauge,
    .id = "gauge",
    .name = "Gauge",
    .description = "Reports what it is given",
    .options =
        (const HlOption *const[]){&(const HlOption){sizeof(HlOption), "level", "Level",
                                                    HL_OPTION_NUMBER, "0", .smallest = -2,
                                                    .largest = 3, .is_whole = true,
                                                    .description = "How high it stands"},
                                  &(const HlOption){sizeof(HlOption), "gain", "Gain",
                                                    HL_OPTION_NUMBER, "0.25", .largest = 500},
                                  NULL},
    .create = create,
    .destroy = destroy,
    .draw = draw,
    .event = handle_event,
    .hit_test = hit_test,
    .get_focus = get_focus,
    .flags = HL_VIEW_WANTS_MOTION,
};

/* --- A table whose rows stand for ranges of time --- */

static HlTable *make_table(HlSnapshot *snapshot, const HlOptions *options,
                           GCancellable *cancellable)
{
    HlTable *table = hl_table_new(snapshot);
    hl_table_add_column(table, "phase", "Phase", HL_COLUMN_TEXT);
    for (int i = 0; i < 2; i++) {
        hl_table_add_row(table, (HlSubject){HL_SUBJECT_NONE});
        hl_table_add_text(table, i ? "late" : "early");
        hl_table_set_range(table, i ? (HlTimeRange){5 * MS, 8 * MS} : (HlTimeRange){MS, 3 * MS});
    }
    return table;
}

static const HlViewType phases = {
    .size = sizeof phases,
    .id = "phases",
    .name = "Phases",
    .description = "Lists two ranges of time",
    .make_table = make_table,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "sampler",
    .name = "Sampler",
    .version = HL_VERSION,
    .importers = (const HlImporter *const[]){&importer, NULL},
    .exporters = (const HlExporter *const[]){&exporter, NULL},
    .views = (const HlViewType *const[]){&gauge, &phases, NULL},
};

HL_DEFINE_PLUGIN(plugin)
