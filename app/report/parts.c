/* Chooses a report's tables, has the views make them, and cuts each to its room. A view that is
 * switched off leaves its table out. */
#include "report-private.h"

#include <glib/gi18n.h>
#include <hotloupe-host/view.h>
#include <hotloupe/format.h>
#include <math.h>

typedef struct {
    const char *id;
    const char *view;
    const char *option;             /* a switch to turn on, or NULL */
    uint32_t rows[REPORT_XLSX + 1]; /* the most in each format; 0 leaves it out */
    size_t html_kb;
} Plan;

/* The parts of a page add up to less than 4.6 MB. */
static const Plan findings = {"summary", "summary", NULL, {20, 20, 20}, 50};
static const Plan changes = {"compare", "compare", "significant-first", {500, 20, 100000}, 200};
static const Plan functions = {"functions", "functions", NULL, {10000, 10, 100000}, 600};
static const Plan lines = {"lines", "lines", NULL, {500, 0, 100000}, 200};
static const Plan markers = {"markers", "markers", "summary", {200, 0, 10000}, 50};
static const Plan threads = {"threads", NULL, NULL, {500, 0, 10000}, 50};
static const Plan processes = {"processes", NULL, NULL, {200, 0, 10000}, 50};
static const Plan call_tree = {"call-tree", "call-tree", NULL, {25000}, 1600};
static const Plan inverted_tree = {"inverted", "call-tree", "invert", {5000}, 400};
static const Plan source = {"source", "source", NULL, {1000, 0, 10000}, 50};
static const Plan assembly = {"assembly", "assembly", NULL, {0, 0, 20000}};
static const Plan callers = {"callers", "callers", NULL, {100}, 8};

enum {
    N_WITH_CODE = 15,
    N_WITH_CALLERS = 25, /* by self weight, beside those with source */
    INVERTED_LEVELS = 30,
};

#define FIRST_LEAST_SHARE 0.00005
#define LEAST_INVERTED_SHARE 0.001

typedef struct {
    Report *report;
    const HlRegistry *registry;
    GCancellable *cancellable;
    GError *error; /* once it is set, nothing more is made */
} Gatherer;

static uint32_t get_limit(const Gatherer *self, const Plan *plan)
{
    return plan->rows[self->report->format];
}

static const HlComponent *find_view(const Gatherer *self, const Plan *plan)
{
    return get_limit(self, plan) > 0 && !self->error
               ? hl_registry_find(self->registry, HL_COMPONENT_VIEW, plan->view)
               : NULL;
}

static HlGrid *cut(const Gatherer *self, const Plan *plan, const HlTable *table)
{
    HlGrid *grid = hl_grid_new(table, get_limit(self, plan));
    if (self->report->format == REPORT_HTML)
        report_fit_html(plan->id, grid, plan->html_kb * 1000);
    return grid;
}

static HlGrid *make_grid(Gatherer *self, const Plan *plan, HlFunctionId function, HlExcerpt excerpt)
{
    const HlComponent *part = find_view(self, plan);
    if (!part)
        return NULL;
    g_autoptr(HlAnalysis) analysis = hl_analysis_new(self->report->snapshot);
    if (function != HL_NONE)
        hl_analysis_select_function(analysis, function);
    g_autoptr(HlView) view = hl_view_new(part, analysis, NULL, NULL);
    if (plan->option && !hl_view_set_option(view, plan->option, "true", &self->error))
        return NULL;
    g_autoptr(GArray) top = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    excerpt.under = top;
    g_autoptr(HlTable) table =
        hl_view_make_excerpt(view, &excerpt, self->cancellable, &self->error);
    return table ? cut(self, plan, table) : NULL;
}

/* It takes the grid over. Returns it, or NULL if it has no rows. */
static HlGrid *add_part(Gatherer *self, const Plan *plan, const char *title, HlFunctionId function,
                        HlGrid *grid)
{
    if (!grid || grid->n_all_rows == 0) {
        g_clear_pointer(&grid, hl_grid_free);
        return NULL;
    }
    Report *report = self->report;
    const HlComponent *view =
        title ? NULL : hl_registry_find(self->registry, HL_COMPONENT_VIEW, plan->view);
    ReportPart part = {plan->id,
                       g_strdup(view ? hl_plugin_translate(view->plugin, view->view->name) : title),
                       NULL, grid};
    if (function != HL_NONE) {
        const HlFunction *about = hl_snapshot_get_function(report->snapshot, function);
        g_autofree char *label = report_privacy_pass_name(report->privacy, about->label);
        g_autofree char *module =
            about->module_name ? report_privacy_pass_name(report->privacy, about->module_name)
                               : NULL;
        part.function = module ? g_strconcat(module, "!", label, NULL) : g_strdup(label);
    }
    report_privacy_pass_grid(report->privacy, plan->id, grid);
    if (plan == &assembly)
        report_privacy_note(report->privacy, REPORT_MACHINE_CODE, part.function);
    g_ptr_array_add(report->parts, g_memdup2(&part, sizeof part));
    if (grid->n_rows < grid->n_all_rows && plan != &callers) {
        g_autofree char *name = g_strjoin(", ", part.title, part.function, NULL);
        report_add_omission(report, _("%s: only the first %s of %s rows."), name,
                            hl_format_count(grid->n_rows).text,
                            hl_format_count(grid->n_all_rows).text);
    }
    return grid;
}

static HlGrid *add_table(Gatherer *self, const Plan *plan, HlFunctionId function)
{
    return add_part(self, plan, NULL, function,
                    make_grid(self, plan, function, (HlExcerpt){.depth = 1}));
}

/* For a pull request, only what is more than noise. */
static void add_changes(Gatherer *self)
{
    HlGrid *grid = make_grid(self, &changes, HL_NONE, (HlExcerpt){.depth = 1});
    uint32_t column = grid ? hl_grid_find_column(grid, "significant") : HL_NONE;
    if (column != HL_NONE && self->report->format == REPORT_MARKDOWN) {
        uint32_t count = 0;
        while (count < grid->n_rows && hl_grid_get_cell(grid, count, column)->number == 1)
            count++;
        grid->n_all_rows = count < grid->n_rows ? count : grid->n_all_rows;
        grid->n_rows = count;
        grid->columns[column].is_omitted = true;
    }
    add_part(self, &changes, NULL, HL_NONE, grid);
}

/* Leaves out ever heavier calls, until the rest fits. */
static void add_tree(Gatherer *self, const Plan *plan, const char *title, HlExcerpt excerpt)
{
    excerpt.row_limit = get_limit(self, plan) + 1;
    HlGrid *grid = make_grid(self, plan, HL_NONE, excerpt);
    while (grid && grid->n_rows < grid->n_all_rows && excerpt.min_share < 0.2) {
        hl_grid_free(grid);
        excerpt.min_share = MAX(2 * excerpt.min_share, FIRST_LEAST_SHARE);
        grid = make_grid(self, plan, HL_NONE, excerpt);
    }
    if (add_part(self, plan, title, HL_NONE, grid) && excerpt.min_share > 0)
        report_add_omission(self->report, _("%s: only calls with at least %g%% of the total."),
                            title, 100 * excerpt.min_share);
}

static HlTable *list_tasks(HlSnapshot *snapshot, bool are_threads, bool has_command_lines)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    g_autoptr(GArray) ranked =
        hl_snapshot_rank_tasks(snapshot, are_threads ? HL_STEP_THREADS : HL_STEP_PROCESSES);
    HlTable *table = hl_table_new(snapshot);
    hl_table_add_column(table, "total", _("Total"), HL_COLUMN_WEIGHT);
    hl_table_add_column(table, "name", are_threads ? _("Thread") : _("Process"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "id", are_threads ? _("TID") : _("PID"), HL_COLUMN_INTEGER);
    if (has_command_lines)
        hl_table_add_column(table, "command_line", _("Command Line"), HL_COLUMN_TEXT);
    for (guint i = 0; i < ranked->len; i++) {
        const HlRankedTask *task = &g_array_index(ranked, HlRankedTask, i);
        if (task->total == 0)
            continue;
        const HlProcess *process = are_threads ? NULL : hl_profile_get_process(profile, task->id);
        int64_t number = process ? process->pid : hl_profile_get_thread(profile, task->id)->tid;
        hl_table_add_row(table, (HlSubject){HL_SUBJECT_NONE, 0});
        hl_table_add_number(table, task->total);
        hl_table_add_text(table, process ? hl_process_get_label(process)
                                         : hl_profile_get_thread_title(profile, task->id));
        if (number >= 0)
            hl_table_add_number(table, number);
        else
            hl_table_add_blank(table);
        if (process && has_command_lines)
            hl_table_add_text(table, process->command_line);
    }
    return table;
}

static void add_tasks(Gatherer *self, const Plan *plan, const char *title)
{
    if (get_limit(self, plan) == 0)
        return;
    bool strips = report_privacy_strips(self->report->privacy, REPORT_COMMAND_LINES);
    g_autoptr(HlTable) table =
        list_tasks(self->report->snapshot, plan == &threads, plan != &threads && !strips);
    add_part(self, plan, title, HL_NONE, cut(self, plan, table));
}

/* Adds the grid's functions that are not there yet, until there are so many. */
static void list_hottest(const HlGrid *grid, guint count, GPtrArray *ids)
{
    uint32_t column = grid ? hl_grid_find_column(grid, "function") : HL_NONE;
    for (uint32_t row = 0; column != HL_NONE && row < grid->n_rows && ids->len < count; row++) {
        double id = hl_grid_get_cell(grid, row, column)->number;
        if (isfinite(id) && !g_ptr_array_find(ids, GUINT_TO_POINTER((guint)id), NULL))
            g_ptr_array_add(ids, GUINT_TO_POINTER((guint)id));
    }
}

static void add_for_each(Gatherer *self, const Plan *plan, const GPtrArray *ids)
{
    guint count = 0;
    for (guint i = 0; i < ids->len; i++)
        count += add_table(self, plan, GPOINTER_TO_UINT(ids->pdata[i])) != NULL;
    const ReportPart *part = report_find_part(self->report, plan->id);
    if (part)
        report_add_omission(self->report, _("%s: only for the hottest functions (%u)."),
                            part->title, count);
}

bool report_gather_parts(Report *report, const HlRegistry *registry, GCancellable *cancellable,
                         GError **error)
{
    Gatherer self = {report, registry, cancellable};
    add_table(&self, &findings, HL_NONE);
    if (hl_snapshot_get_baseline(report->snapshot))
        add_changes(&self);
    const HlGrid *by_function = add_table(&self, &functions, HL_NONE);
    const HlGrid *by_line = add_table(&self, &lines, HL_NONE);
    add_tree(&self, &call_tree, _("Call Tree"), (HlExcerpt){.depth = UINT32_MAX});
    add_tree(&self, &inverted_tree, _("Inverted Tree"),
             (HlExcerpt){.depth = INVERTED_LEVELS, .min_share = LEAST_INVERTED_SHARE});

    g_autoptr(GPtrArray) own = g_ptr_array_new();
    g_autoptr(GPtrArray) running = g_ptr_array_new();
    list_hottest(by_line, N_WITH_CODE, own);
    list_hottest(by_function, N_WITH_CODE, running);
    if (!report_privacy_strips(report->privacy, REPORT_SOURCE))
        add_for_each(&self, &source, own);
    if (!report_privacy_strips(report->privacy, REPORT_MACHINE_CODE))
        add_for_each(&self, &assembly, running);
    list_hottest(by_function, own->len + N_WITH_CALLERS, own);
    add_for_each(&self, &callers, own);

    add_tasks(&self, &threads, _("Threads"));
    add_tasks(&self, &processes, _("Processes"));
    if (!report_privacy_strips(report->privacy, REPORT_MARKER_TEXT))
        add_table(&self, &markers, HL_NONE);
    if (self.error)
        g_propagate_error(error, self.error);
    return !self.error;
}
