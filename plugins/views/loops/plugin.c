/* The hottest loops of the whole program, as a table. */
#include <glib/gi18n-lib.h>
#include <hotloupe/hotloupe.h>

enum {
    MOST_FUNCTIONS = 1000,
    NEARLY_ALL_PERCENT = 98,
};

enum {
    COLUMN_FUNCTION,
    COLUMN_SELF,
    COLUMN_TOTAL,
    COLUMN_FILE,
    COLUMN_LINE,
    COLUMN_VECTOR,
    COLUMN_DEPTH,
    COLUMN_MODULE,
    COLUMN_INLINED,
    COLUMN_ADDRESS,
};

typedef struct {
    const HlCode *code;
    const HlLoop *loop;
    HlCost cost;
    HlSpot spot;         /* the header's instructions, and the statement's line */
    const char *inlined; /* or NULL */
    char address[sizeof "0x0123456789abcdef"];
} Row;

typedef struct {
    GPtrArray *codes;
    GArray *rows;
} Loops;

/* --- Finding the rows --- */

/* Compilers test a loop's condition at the end of its latch or of its header. If both end in a
 * test, the other is in the body, which comes later in the source. */
static HlSpot find_statement(const HlCode *code, const HlLoop *loop)
{
    const HlBlock *header = hl_code_get_block(code, loop->header);
    const uint32_t ends[] = {hl_code_get_block(code, loop->latch)->end, header->end};
    HlSpot spot = hl_code_get_spot(code, header->first, header->end);
    bool has_test = false;
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        HlSpot last = hl_code_get_spot(code, ends[i] - 1, ends[i]);
        if (hl_code_get_instruction(code, ends[i] - 1)->kind != HL_INSTRUCTION_BRANCH ||
            !last.file || (has_test && last.line >= spot.line))
            continue;
        spot.file = last.file;
        spot.line = last.line;
        has_test = true;
    }
    return spot;
}

static uint32_t count_shared_links(const HlInstruction *a, const HlInstruction *b, uint32_t most)
{
    uint32_t count = 0;
    while (count < MIN(most, b->n_links) &&
           g_strcmp0(a->links[count].name, b->links[count].name) == 0)
        count++;
    return count;
}

/* The innermost inlined function that holds all of the header and the latch, or NULL. */
static const char *find_inlined(const HlCode *code, const HlLoop *loop)
{
    const HlBlock *blocks[] = {hl_code_get_block(code, loop->latch),
                               hl_code_get_block(code, loop->header)};
    const HlInstruction *last = hl_code_get_instruction(code, blocks[0]->end - 1);
    uint32_t shared = last->n_links;
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++) {
        for (uint32_t k = blocks[i]->first; k < blocks[i]->end; k++) {
            const HlInstruction *other = hl_code_get_instruction(code, k);
            if (!(other->flags & HL_INSTRUCTION_PADDING))
                shared = count_shared_links(last, other, shared);
        }
    }
    return shared > 1 ? last->links[shared - 1].name : NULL;
}

static void add_rows(GArray *rows, const HlCode *code)
{
    uint32_t count = hl_code_count_loops(code);
    g_autofree int64_t *inner = g_new0(int64_t, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        const HlLoop *loop = hl_code_get_loop(code, i);
        int64_t total = hl_code_get_loop_cost(code, i).self;
        if (total == 0)
            continue;
        if (loop->parent != HL_NONE)
            inner[loop->parent] += total;
        Row row = {code,
                   loop,
                   {total - inner[i], total},
                   find_statement(code, loop),
                   find_inlined(code, loop)};
        g_snprintf(row.address, sizeof row.address, "0x%" G_GINT64_MODIFIER "x", row.spot.start);
        g_array_append_val(rows, row);
    }
}

/* Of loops that weigh the same, the one that does the work itself comes first. */
static int compare_rows(const void *left, const void *right)
{
    HlCost a = ((const Row *)left)->cost;
    HlCost b = ((const Row *)right)->cost;
    return a.total != b.total ? (a.total < b.total) - (a.total > b.total)
                              : (a.self < b.self) - (a.self > b.self);
}

/* --- The rows, as the table asks for them --- */

static const Row *get_row(const Loops *loops, uint32_t index)
{
    return &g_array_index(loops->rows, Row, index);
}

static const char *get_module_name(const HlCode *code, HlModuleId module)
{
    return hl_profile_get_module(hl_snapshot_get_profile(hl_code_get_snapshot(code)), module)->name;
}

static const char *skip_folders(const char *path)
{
    for (const char *slash; path && (slash = strpbrk(path, "/\\"));)
        path = slash + 1;
    return path;
}

static void get_cell(void *data, uint32_t index, uint32_t column, HlCell *cell)
{
    const Row *row = get_row(data, index);
    switch (column) {
    case COLUMN_FUNCTION:
        cell->number = hl_code_get_function(row->code);
        break;
    case COLUMN_MODULE:
        cell->text = get_module_name(row->code, row->spot.module);
        break;
    case COLUMN_FILE:
        cell->text = row->spot.file;
        cell->label = skip_folders(row->spot.file);
        break;
    case COLUMN_LINE:
        cell->number = row->spot.line;
        cell->is_blank = row->spot.line == 0;
        break;
    case COLUMN_INLINED:
        cell->text = row->inlined;
        break;
    case COLUMN_ADDRESS:
        cell->text = row->address;
        break;
    case COLUMN_DEPTH:
        cell->number = row->loop->depth;
        break;
    case COLUMN_VECTOR:
        cell->text = row->loop->is_vector ? "yes" : "no";
        cell->label = row->loop->is_vector ? _("Yes") : _("No");
        break;
    default:
        cell->number = column == COLUMN_SELF ? row->cost.self : row->cost.total;
    }
}

static HlSubject get_subject(void *data, uint32_t index)
{
    return (HlSubject){HL_SUBJECT_FUNCTION, hl_code_get_function(get_row(data, index)->code)};
}

static void get_spot(void *data, uint32_t index, HlSpot *spot)
{
    *spot = get_row(data, index)->spot;
}

static void loops_free(void *data)
{
    Loops *loops = data;
    g_ptr_array_unref(loops->codes);
    g_array_unref(loops->rows);
    g_free(loops);
}

/* --- The table --- */

static void describe(HlTable *table, const Loops *loops, int64_t whole)
{
    int64_t examined = 0;
    for (guint i = 0; i < loops->codes->len; i++) {
        if (hl_code_count_instructions(loops->codes->pdata[i]) > 0)
            examined += hl_code_get_cost(loops->codes->pdata[i]).total;
    }
    guint count = loops->rows->len;
    g_autoptr(GString) status = g_string_new(NULL);
    g_string_printf(status, g_dngettext(GETTEXT_PACKAGE, "%s loop", "%s loops", count),
                    hl_format_count(count).text);
    if (100 * (double)examined < NEARLY_ALL_PERCENT * (double)whole) {
        g_string_append(status, " · ");
        g_string_append_printf(status, _("%s of the weight examined"),
                               hl_format_share(examined, whole).text);
    }
    hl_table_set_status(table, status->str);
    if (examined > 0)
        hl_table_set_empty_message(
            table, _("No samples were taken in loops"),
            _("A loop counts the samples in its own instructions, not in what it calls."));
    else if (loops->codes->len > 0)
        hl_table_explain_code(table, loops->codes->pdata[0]);
}

static HlTable *make_table(HlSnapshot *snapshot, const HlOptions *options,
                           GCancellable *cancellable)
{
    static const HlRowSource source = {sizeof source, get_cell, get_subject, loops_free,
                                       .get_spot = get_spot};
    Loops *loops = g_new(Loops, 1);
    loops->codes = hl_code_list_hottest(snapshot, MOST_FUNCTIONS, cancellable);
    loops->rows = g_array_new(FALSE, FALSE, sizeof(Row));
    for (guint i = 0; i < loops->codes->len; i++)
        add_rows(loops->rows, loops->codes->pdata[i]);
    g_array_sort(loops->rows, compare_rows);

    HlTable *table = hl_table_new_lazy(snapshot, loops->rows->len, &source, loops);
    hl_table_add_column(table, "function", _("Function"), HL_COLUMN_FUNCTION);
    hl_table_add_column(table, "self", _("Self"), HL_COLUMN_WEIGHT);
    hl_table_add_column(table, "total", _("Total"), HL_COLUMN_WEIGHT);
    hl_table_add_column(table, "file", _("File"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "line", _("Line"), HL_COLUMN_INTEGER);
    hl_table_add_column(table, "vector", _("Vector"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "depth", _("Depth"), HL_COLUMN_INTEGER);
    hl_table_add_column(table, "module", _("Module"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "inlined", _("Inlined"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "address", _("Address"), HL_COLUMN_TEXT);
    hl_table_set_sorted_by(table, "total");
    describe(table, loops, hl_snapshot_get_total(snapshot));
    return table;
}

static const HlViewType view = {
    .size = sizeof view,
    .id = "loops",
    .name = N_("Loops"),
    .description = N_("The hottest loops of the whole program"),
    .make_table = make_table,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "loops",
    .name = N_("Loops"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .views = (const HlViewType *const[]){&view, NULL},
};

HL_DEFINE_PLUGIN(plugin)
