/* A stand-in for the source view, in one flat color. It counts its updates in the file "updates".
 */
#include <hotloupe/plugin.h>
#include <hotloupe/view.h>

static void update(void *view, HlChanges changes)
{
    static int count;
    g_autofree char *text = g_strdup_printf("%d", ++count);
    g_file_set_contents("updates", text, -1, NULL);
}

static void draw(void *view, HlCanvas *canvas)
{
    const HlViewport *viewport = hl_view_get_viewport(view);
    hl_canvas_fill(canvas, (HlRect){0, 0, viewport->width, viewport->height}, 0, 0x12ab34ff);
}

static const HlViewType view = {
    .size = sizeof view,
    .id = "source",
    .name = "Probe",
    .description = "Counts its updates",
    .update = update,
    .draw = draw,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "probe",
    .name = "Probe",
    .version = HL_VERSION,
    .views = (const HlViewType *const[]){&view, NULL},
};

HL_DEFINE_PLUGIN(plugin)
