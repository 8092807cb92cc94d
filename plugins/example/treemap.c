/* A treemap: each module is an area as large as its weight, filled with its functions. */
#undef GETTEXT_PACKAGE
#define GETTEXT_PACKAGE "hotloupe-treemap"
#include <glib/gi18n-lib.h>
#include <hotloupe/hotloupe.h>

enum {
    TITLE_HEIGHT = 20
};

typedef struct {
    HlModuleId module;     /* or HL_NONE */
    HlFunctionId function; /* HL_NONE in the tile of a whole module */
    int64_t weight;
    int64_t module_weight;
    HlRect area;
} Tile;

/* --- What to show. It may be slow, so it runs on a worker. --- */

static int compare_tiles(const void *left, const void *right)
{
    const Tile *a = left;
    const Tile *b = right;
    if (a->module_weight != b->module_weight)
        return a->module_weight > b->module_weight ? -1 : 1;
    if (a->module != b->module)
        return a->module < b->module ? -1 : 1;
    return (a->weight < b->weight) - (a->weight > b->weight);
}

/* The functions that reach the option's share, by module, each heaviest first. */
static GArray *list_functions(const HlSnapshot *snapshot, const HlOptions *options)
{
    uint32_t n_modules = hl_profile_count_modules(hl_snapshot_get_profile(snapshot));
    double least =
        hl_options_get_number(options, "least") / 100 * (double)hl_snapshot_get_total(snapshot);
    g_autofree int64_t *module_weights = g_new0(int64_t, n_modules + 1);
    GArray *tiles = g_array_new(FALSE, FALSE, sizeof(Tile));
    for (HlFunctionId id = 0; id < hl_symbols_count_functions(hl_snapshot_get_symbols(snapshot));
         id++) {
        Tile tile = {hl_snapshot_get_function(snapshot, id)->module, id,
                     hl_snapshot_get_function_self(snapshot, id)};
        module_weights[MIN(tile.module, n_modules)] += tile.weight;
        if (tile.weight > 0 && (double)tile.weight >= least)
            g_array_append_val(tiles, tile);
    }
    for (guint i = 0; i < tiles->len; i++) {
        Tile *tile = &g_array_index(tiles, Tile, i);
        tile->module_weight = module_weights[MIN(tile->module, n_modules)];
    }
    g_array_sort(tiles, compare_tiles);
    return tiles;
}

/* The table serves `hotloupe-cli treemap`, Copy and Export. */
static HlTable *make_table(HlSnapshot *snapshot, const HlOptions *options,
                           GCancellable *cancellable)
{
    g_autoptr(GArray) tiles = list_functions(snapshot, options);
    HlTable *table = hl_table_new(snapshot);
    hl_table_add_column(table, "module", _("Module"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "function", _("Function"), HL_COLUMN_FUNCTION);
    hl_table_add_column(table, "self", _("Self"), HL_COLUMN_WEIGHT);
    for (guint i = 0; i < tiles->len; i++) {
        Tile tile = g_array_index(tiles, Tile, i);
        hl_table_add_row(table, (HlSubject){HL_SUBJECT_FUNCTION, tile.function});
        hl_table_add_text(table, hl_snapshot_get_module_name(snapshot, tile.function));
        hl_table_add_number(table, tile.function);
        hl_table_add_number(table, tile.weight);
    }
    return table;
}

/* --- Where to show it --- */

/* Cuts strips off the shorter side of `room`, which stands for `whole`, and fills each with as many
 * tiles as keep its first about square. */
static void place(Tile *tiles, guint count, int64_t whole, HlRect room)
{
    for (guint first = 0, end = 0; first < count; first = end) {
        bool is_wide = room.width > room.height;
        double length = MAX(is_wide ? room.height : room.width, 0);
        double depth = MAX(is_wide ? room.width : room.height, 0);
        int64_t sum = 0;
        do
            sum += tiles[end++].weight;
        while (end < count &&
               depth * (double)sum / (double)whole <
                   length * (double)tiles[first].weight / (double)(sum + tiles[end].weight));
        double thickness = depth * (double)sum / (double)whole;
        double along = 0;
        for (Tile *tile = tiles + first; tile < tiles + end; tile++) {
            double part = length * (double)tile->weight / (double)sum;
            tile->area = is_wide ? (HlRect){room.x, room.y + along, thickness, part}
                                 : (HlRect){room.x + along, room.y, part, thickness};
            along += part;
        }
        *(is_wide ? &room.x : &room.y) += thickness;
        *(is_wide ? &room.width : &room.height) -= thickness;
        whole -= sum;
    }
}

/* The functions' tiles, then their modules'. */
static void *lay_out(HlSnapshot *snapshot, const HlOptions *options, const HlViewport *viewport,
                     GCancellable *cancellable)
{
    GArray *tiles = list_functions(snapshot, options);
    guint count = tiles->len;
    for (guint i = 0; i < count; i++) {
        Tile tile = g_array_index(tiles, Tile, i);
        if (i == 0 || tile.module != g_array_index(tiles, Tile, i - 1).module)
            g_array_append_vals(tiles, &(Tile){tile.module, HL_NONE, tile.module_weight}, 1);
    }
    if (count == 0)
        return tiles;
    Tile *functions = &g_array_index(tiles, Tile, 0);
    Tile *module = functions + count;
    place(module, tiles->len - count, hl_snapshot_get_total(snapshot),
          (HlRect){2, 2, viewport->width - 2, viewport->height - 2});
    for (guint first = 0, end = 0; first < count; first = end, module++) {
        while (end < count && functions[end].module == module->module)
            end++;
        HlRect area = module->area;
        double title = area.height > 2 * TITLE_HEIGHT ? TITLE_HEIGHT : 0;
        place(functions + first, end - first, module->weight,
              (HlRect){area.x, area.y + title, area.width - 2, area.height - title - 2});
    }
    return tiles;
}

/* --- The view. With no `create`, its state is its HlView. --- */

static void update(void *view, HlChanges changes)
{
    if (changes & (HL_CHANGE_WEIGHTS | HL_CHANGE_OPTIONS | HL_CHANGE_VIEWPORT))
        hl_view_prepare(view, lay_out, (GDestroyNotify)g_array_unref);
    if (hl_snapshot_get_total(hl_view_get_snapshot(view)) == 0)
        hl_view_explain_emptiness(view);
    else
        hl_view_set_message(view, NULL, NULL);
}

static void draw(void *view, HlCanvas *canvas)
{
    const HlSnapshot *snapshot = hl_view_get_snapshot(view);
    const GArray *tiles = hl_view_get_prepared(view);
    HlFunctionId selected = hl_analysis_get_selected_function(hl_view_get_analysis(view));
    for (guint i = 0; tiles && i < tiles->len; i++) {
        Tile tile = g_array_index(tiles, Tile, i);
        HlRect area = {tile.area.x, tile.area.y, tile.area.width - 1, tile.area.height - 1};
        if (tile.function == HL_NONE && tile.area.height > 2 * TITLE_HEIGHT) {
            const HlProfile *profile = hl_snapshot_get_profile(snapshot);
            area.height = TITLE_HEIGHT;
            hl_canvas_draw_text(
                canvas, area,
                tile.module == HL_NONE ? _("No module")
                                       : hl_profile_get_module(profile, tile.module)->name,
                HL_TEXT_SMALL | HL_TEXT_BOLD, hl_canvas_get_color(canvas, HL_COLOR_TEXT));
        } else if (tile.function != HL_NONE && area.width > 0 && area.height > 0) {
            const HlFunction *function = hl_snapshot_get_function(snapshot, tile.function);
            HlBoxStyle style = (tile.function == selected ? HL_BOX_SELECTED : 0) |
                               (hl_snapshot_is_match(snapshot, tile.function) ? HL_BOX_MATCH : 0);
            hl_canvas_draw_box(canvas, area, function->category, style,
                               area.height >= 14 ? function->label : NULL, NULL);
        }
    }
}

static void describe(Tile tile, HlHit *hit)
{
    if (tile.function != HL_NONE)
        hit->subject = (HlSubject){HL_SUBJECT_FUNCTION, tile.function};
    else if (tile.module != HL_NONE)
        hit->subject = (HlSubject){HL_SUBJECT_MODULE, tile.module};
    hit->area = tile.area;
    hit->outlined = true;
}

/* From the subject, the host makes the tooltip and the menu, and selects on a click. */
static void hit_test(void *view, double x, double y, HlHit *hit)
{
    const GArray *tiles = hl_view_get_prepared(view);
    for (guint i = 0; tiles && i < tiles->len && !hit->outlined; i++) {
        if (hl_rect_contains(g_array_index(tiles, Tile, i).area, x, y))
            describe(g_array_index(tiles, Tile, i), hit);
    }
}

/* The arrow keys go from function to function. */
static bool handle_event(void *view, const HlEvent *event)
{
    const GArray *tiles = hl_view_get_prepared(view);
    HlAnalysis *analysis = hl_view_get_analysis(view);
    if (!tiles || event->type != HL_EVENT_KEY || event->key < HL_KEY_LEFT ||
        event->key > HL_KEY_DOWN)
        return false;
    guint next = 0;
    for (guint i = 0; i < tiles->len; i++) {
        HlFunctionId function = g_array_index(tiles, Tile, i).function;
        if (function != HL_NONE && function == hl_analysis_get_selected_function(analysis))
            next = event->key == HL_KEY_LEFT || event->key == HL_KEY_UP ? i - 1 : i + 1;
    }
    if (next < tiles->len && g_array_index(tiles, Tile, next).function != HL_NONE)
        hl_analysis_select_function(analysis, g_array_index(tiles, Tile, next).function);
    return true;
}

static const HlOption least_option = {
    .size = sizeof least_option,
    .key = "least",
    .label = N_("Smallest share, %"),
    .type = HL_OPTION_NUMBER,
    .initial = "0",
    .largest = 100,
};

static const HlViewType treemap = {
    .size = sizeof treemap,
    .id = "treemap",
    .name = N_("Treemap"),
    .description = N_("Modules and their functions, as large as their weight"),
    .options = (const HlOption *const[]){&least_option, NULL},
    .make_table = make_table,
    .update = update,
    .draw = draw,
    .event = handle_event,
    .hit_test = hit_test,
    .help = N_("Each tile is a function, as large as its **self** weight. The arrow keys go from "
               "one to the next, and [filters](filters.md) apply."),
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "treemap",
    .name = N_("Treemap"),
    .version = "1.0",
    .gettext_domain = GETTEXT_PACKAGE,
    .views = (const HlViewType *const[]){&treemap, NULL},
};

HL_DEFINE_PLUGIN(plugin)
