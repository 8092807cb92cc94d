/* Lists a function's blocks, instructions and sampled call targets as the rows of a sheet. */
#include "assembly.h"

#include <glib/gi18n-lib.h>

enum {
    MOST_TARGETS = 8
};

typedef enum {
    ROW_HEADING,
    ROW_INSTRUCTION,
    ROW_TARGET,
} RowKind;

typedef struct {
    RowKind kind;
    uint32_t instruction; /* for a heading, its block's first */
    HlCallee target;
} Row;

typedef struct {
    HlSnapshot *snapshot;
    HlOptions *options;
    HlCode *code;
    SideMetrics *sides;
    GArray *rows;
    GArray *headings; /* each block's row */
    GArray *arrows;
    double margin_width;
} Page;

typedef struct {
    HlView *view;
    HlSheet *sheet;
    Page page; /* empty until the first arrives */
    GString *detail;
    SideColumns columns;
} Assembly;

static const Row *get_row(const Assembly *self, uint32_t index)
{
    return &g_array_index(self->page.rows, Row, index);
}

static const HlInstruction *get_instruction(const Assembly *self, const Row *row)
{
    return hl_code_get_instruction(self->page.code, row->instruction);
}

/* --- Making the rows --- */

static void add_instruction(Page *page, uint32_t index)
{
    const HlInstruction *instruction = hl_code_get_instruction(page->code, index);
    if (instruction->target_block != HL_NONE) {
        Arrow arrow = {
            page->rows->len, instruction->target_block, 0,
            hl_code_is_back_edge(page->code, instruction->block, instruction->target_block)};
        g_array_append_val(page->arrows, arrow);
    }
    g_array_append_vals(page->rows, &(Row){ROW_INSTRUCTION, index}, 1);
    g_autoptr(GArray) targets = assembly_list_targets(page->code, index);
    for (guint i = 0; i < MIN(targets->len, MOST_TARGETS); i++)
        g_array_append_vals(page->rows,
                            &(Row){ROW_TARGET, index, g_array_index(targets, HlCallee, i)}, 1);
}

static void page_run(void *data, GCancellable *cancellable)
{
    Page *page = data;
    page->code =
        hl_code_new(page->snapshot, page->options, assembly_get_flags(page->options), cancellable);
    page->sides = page->code ? assembly_weigh_sides(page->code, page->options, cancellable) : NULL;
    page->rows = g_array_new(FALSE, FALSE, sizeof(Row));
    page->headings = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    page->arrows = g_array_new(FALSE, FALSE, sizeof(Arrow));
    for (uint32_t index = 0; page->code && index < hl_code_count_blocks(page->code); index++) {
        const HlBlock *block = hl_code_get_block(page->code, index);
        g_array_append_val(page->headings, page->rows->len);
        g_array_append_vals(page->rows, &(Row){ROW_HEADING, block->first}, 1);
        for (uint32_t i = block->first; i < block->end; i++)
            add_instruction(page, i);
    }
    for (guint i = 0; i < page->arrows->len; i++) {
        Arrow *arrow = &g_array_index(page->arrows, Arrow, i);
        arrow->to = g_array_index(page->headings, uint32_t, arrow->to);
    }
    page->margin_width = arrows_lay_out(page->arrows);
}

static void page_clear(Page *page)
{
    g_clear_pointer(&page->snapshot, hl_snapshot_unref);
    g_clear_pointer(&page->options, hl_options_unref);
    g_clear_pointer(&page->code, hl_code_unref);
    g_clear_pointer(&page->sides, side_metrics_free);
    g_clear_pointer(&page->rows, g_array_unref);
    g_clear_pointer(&page->headings, g_array_unref);
    g_clear_pointer(&page->arrows, g_array_unref);
}

static void page_free(void *data)
{
    page_clear(data);
    g_free(data);
}

static uint64_t get_start(const HlCode *code)
{
    return code && hl_code_count_instructions(code) > 0 ? hl_code_get_instruction(code, 0)->address
                                                        : 0;
}

static void show_status(Assembly *self)
{
    const HlCode *code = self->page.code;
    const HlInstruction *first =
        hl_code_count_instructions(code) ? hl_code_get_instruction(code, 0) : NULL;
    g_autofree char *host =
        first && first->n_links > 0 && first->links->name && hl_code_find_own_link(code, 0) != 0
            ? hl_name_shorten(first->links->name)
            : NULL;
    g_autofree char *status = host ? g_strdup_printf(_("Inlined into %s"), host) : NULL;
    hl_view_set_status(self->view, status);
}

static void show_rows(Assembly *self, bool is_new)
{
    const HlCode *code = self->page.code;
    uint32_t count = hl_code_count_instructions(code);
    uint64_t length =
        count ? hl_code_get_instruction(code, count - 1)->address - get_start(code) : 0;
    const char *tier = hl_code_get_tier(code);
    /* Translators: a column's title, and how far the runtime optimized the code, in its own words
     */
    g_autofree char *title = tier ? g_strdup_printf(_("Instruction (%s)"), tier) : NULL;
    hl_sheet_set_contents(
        self->sheet,
        &(HlSheetContents){
            .size = sizeof(HlSheetContents),
            .n_rows = self->page.rows->len,
            .whole = hl_code_get_cost(code).total,
            .is_new = is_new,
            .label_chars = 2 + MAX((g_bit_storage(length) + 3) / 4, 2),
            .margin_width = side_columns_lay_out(&self->columns) + self->page.margin_width,
            .label_title = _("Offset"),
            .text_title = title ? title : _("Instruction"),
            .note_title = _("Line"),
        });
}

static void page_done(void *state, void *data)
{
    Assembly *self = state;
    Page *page = data;
    if (!page->sides)
        return;
    Page old = self->page;
    self->page = *page;
    *page = old;
    const HlCode *code = self->page.code;
    self->columns.metrics = self->page.sides;
    hl_view_explain_code(self->view, code);
    show_status(self);
    show_rows(self, get_start(old.code) != get_start(code) || !old.code ||
                        hl_code_get_function(old.code) != hl_code_get_function(code));
}

/* --- The rows, as the sheet asks for them --- */

static void describe_row(void *data, uint32_t index, HlSheetRow *described)
{
    const Assembly *self = data;
    const HlCode *code = self->page.code;
    const Row *row = get_row(self, index);
    const HlBlock *block = hl_code_get_block(code, get_instruction(self, row)->block);
    described->spot = hl_code_get_spot(
        code, row->instruction, row->kind == ROW_HEADING ? block->end : row->instruction + 1);
    if (row->kind == ROW_HEADING) {
        described->flags = HL_SHEET_HEADING;
        described->cost = hl_code_get_block_cost(code, get_instruction(self, row)->block);
    } else if (row->kind == ROW_TARGET) {
        described->flags = HL_SHEET_DETAIL;
        described->cost.total = row->target.total;
        described->subject = (HlSubject){HL_SUBJECT_FUNCTION, row->target.function};
    } else {
        bool is_foreign = get_instruction(self, row)->n_links > 0 &&
                          hl_code_find_own_link(code, row->instruction) == HL_NONE;
        described->flags = is_foreign || (block->flags & HL_BLOCK_FILLER) ? HL_SHEET_DIM : 0;
        described->cost = hl_code_get_instruction_cost(code, row->instruction);
    }
}

static void append(HlSheetText *text, const char *piece, HlColorRole color)
{
    hl_sheet_text_append(text, piece, strlen(piece), color);
}

static void write_heading(const HlCode *code, uint32_t index, HlSheetText *text)
{
    const HlBlock *block = hl_code_get_block(code, index);
    const HlLoop *loop = block->loop == HL_NONE ? NULL : hl_code_get_loop(code, block->loop);
    g_autofree char *label = g_strdup_printf("B%u", index + 1);
    hl_sheet_text_set_label(text, label);
    if (loop && loop->header == index) {
        int64_t whole = hl_code_get_cost(code).total;
        const char *kind = loop->depth > 1 ? _("Inner loop") : _("Loop");
        g_autofree char *words = g_strjoin(
            " ", kind,
            whole ? hl_format_share(hl_code_get_loop_cost(code, block->loop).total, whole).text
                  : NULL,
            NULL);
        append(text, words, HL_COLOR_TYPE);
    } else if (block->flags & HL_BLOCK_ENTRY) {
        append(text, _("Entry"), HL_COLOR_COMMENT);
    } else if (loop && loop->latch == index) {
        append(text, _("Repeats the loop"), HL_COLOR_TYPE);
    } else if (block->flags & HL_BLOCK_FILLER) {
        append(text, _("Never run"), HL_COLOR_COMMENT);
    }
}

static void write_note(const HlCode *code, uint32_t index, HlSheetText *text)
{
    const HlInstruction *instruction = hl_code_get_instruction(code, index);
    uint32_t own = hl_code_find_own_link(code, index);
    g_autoptr(GString) note = g_string_new(NULL);
    if (own != HL_NONE && instruction->links[own].line)
        g_string_printf(note, "%u", instruction->links[own].line);
    for (uint32_t i = own + 1; own != HL_NONE && i < instruction->n_links; i++) {
        g_autofree char *name =
            hl_name_shorten(instruction->links[i].name ? instruction->links[i].name : "?");
        g_string_append_printf(note, "%s%s", i == own + 1 ? "   " : " › ", name);
    }
    hl_sheet_text_set_note(text, note->str);
}

static void write_row(void *data, uint32_t index, HlSheetText *text)
{
    const Assembly *self = data;
    const HlCode *code = self->page.code;
    const Row *row = get_row(self, index);
    if (row->kind == ROW_HEADING) {
        write_heading(code, get_instruction(self, row)->block, text);
    } else if (row->kind == ROW_TARGET) {
        g_autofree char *name = hl_name_shorten(
            hl_snapshot_get_function(hl_code_get_snapshot(code), row->target.function)->label);
        append(text, "       → ", HL_COLOR_COMMENT);
        append(text, name, HL_COLOR_FUNCTION);
        hl_sheet_text_set_note(text, row[-1].kind == ROW_TARGET ? NULL : _("Sampled targets"));
    } else {
        g_autofree char *offset = g_strdup_printf(
            "+%" G_GINT64_MODIFIER "x", get_instruction(self, row)->address - get_start(code));
        hl_sheet_text_set_label(text, offset);
        hl_code_spell_instruction(code, row->instruction, hl_sheet_text_append, text);
        write_note(code, row->instruction, text);
    }
}

static uint32_t get_item(void *data, uint32_t index)
{
    const Assembly *self = data;
    const Row *row = get_row(self, index);
    if (row->kind == ROW_HEADING)
        return hl_code_count_instructions(self->page.code) + get_instruction(self, row)->block;
    return row->kind == ROW_INSTRUCTION ? row->instruction : HL_NONE;
}

static void draw_margin(void *data, HlCanvas *canvas, HlRect area, uint32_t first, uint32_t end)
{
    Assembly *self = data;
    area = side_columns_draw(&self->columns, canvas, area, first, end);
    arrows_draw(self->page.arrows, canvas, area, first, end, hl_sheet_get_cursor(self->sheet));
}

/* Follows a jump or a call. */
static void activate_row(void *data, uint32_t index)
{
    Assembly *self = data;
    const Row *row = get_row(self, index);
    const HlInstruction *instruction = get_instruction(self, row);
    if (row->kind == ROW_INSTRUCTION && instruction->target_block != HL_NONE) {
        hl_sheet_move_cursor(
            self->sheet,
            g_array_index(self->page.headings, uint32_t, instruction->target_block) + 1);
    } else if (row->kind != ROW_HEADING && instruction->kind >= HL_INSTRUCTION_CALL &&
               instruction->kind <= HL_INSTRUCTION_JUMP) {
        HlFunctionId target = row->kind == ROW_TARGET
                                  ? row->target.function
                                  : hl_code_find_target(self->page.code, row->instruction);
        if (target != HL_NONE)
            hl_analysis_select_function(hl_view_get_analysis(self->view), target);
        else
            hl_view_set_status(self->view, _("The target has no samples"));
    }
}

/* --- The view's callbacks --- */

void *assembly_create(HlView *view)
{
    static const HlSheetSource source = {sizeof source, describe_row, write_row, draw_margin,
                                         activate_row};
    Assembly *self = g_new(Assembly, 1);
    *self = (Assembly){view, hl_sheet_new(view, &source, self), .detail = g_string_new(NULL),
                       .columns = {view, get_item, self}};
    return self;
}

void assembly_destroy(void *state)
{
    Assembly *self = state;
    hl_sheet_free(self->sheet);
    page_clear(&self->page);
    side_columns_clear(&self->columns);
    g_string_free(self->detail, TRUE);
    g_free(self);
}

void assembly_update(void *state, HlChanges changes)
{
    static const HlJob job = {sizeof job, page_run, page_done, page_free};
    Assembly *self = state;
    if (changes & (HL_CHANGE_WEIGHTS | HL_CHANGE_OPTIONS)) {
        Page page = {hl_snapshot_ref(hl_view_get_snapshot(self->view)),
                     hl_options_ref(hl_view_get_options(self->view))};
        hl_view_start_job(self->view, &job, g_memdup2(&page, sizeof page));
    }
    if (side_columns_are_outdated(&self->columns))
        show_rows(self, false);
    hl_sheet_update(self->sheet, changes);
}

void assembly_draw(void *state, HlCanvas *canvas)
{
    Assembly *self = state;
    side_columns_draw_sheet(&self->columns, self->sheet, canvas, NULL);
}

bool assembly_handle_event(void *state, const HlEvent *event)
{
    return hl_sheet_handle_event(((Assembly *)state)->sheet, event);
}

static void describe_instruction(const Assembly *self, const Row *row, GString *detail)
{
    const HlInstruction *instruction = get_instruction(self, row);
    g_autofree char *text = hl_code_dup_instruction_text(self->page.code, row->instruction);
    g_string_append_printf(detail, "0x%" G_GINT64_MODIFIER "x  %s", instruction->address, text);
    for (uint32_t i = 0; i < instruction->n_links; i++) {
        HlCodeLink link = instruction->links[i];
        g_autofree char *name = hl_name_shorten(link.name ? link.name : "?");
        g_autofree char *path = g_strdelimit(g_strdup(link.file ? link.file : ""), "\\", '/');
        g_autofree char *file = g_path_get_basename(path);
        if (link.line)
            g_string_append_printf(detail, "\n%s%s · %s:%u", i ? "› " : "", name, file, link.line);
    }
}

void assembly_hit_test(void *state, double x, double y, HlHit *hit)
{
    Assembly *self = state;
    if (side_columns_hit_test(&self->columns, self->sheet, x, y, hit))
        return;
    hl_sheet_hit_test(self->sheet, x, y, hit);
    uint32_t index = hl_sheet_find_row(self->sheet, y);
    if (index == HL_NONE || get_row(self, index)->kind != ROW_INSTRUCTION)
        return;
    g_string_assign(self->detail, hit->detail ? hit->detail : "");
    if (hit->detail)
        g_string_append_printf(self->detail, "\n%s",
                               _("A sample often lands one instruction after the costly one."));
    else if (hit->cursor)
        describe_instruction(self, get_row(self, index), self->detail);
    hit->detail = self->detail->len > 0 ? self->detail->str : NULL;
}

void assembly_get_focus(void *state, HlHit *hit)
{
    Assembly *self = state;
    side_columns_get_focus(&self->columns, self->sheet, hit);
}

void assembly_activate(void *state, const char *action)
{
    hl_sheet_activate(((Assembly *)state)->sheet, action);
}
