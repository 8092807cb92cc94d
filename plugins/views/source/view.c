/* Shows a listing on a sheet: its rows, unfolding, and what a line leads to. */
#include "view.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>

enum {
    MAX_PLACES = 8,
    MAX_NOTE_CHARS = 48,
};

static const Line *get_line(const SourceView *self, uint32_t row)
{
    return listing_get_line(self->listing, source_get_row(self, row)->line);
}

static const Part *get_part(const SourceView *self, const Line *line)
{
    return listing_get_part(self->listing, line->part);
}

/* Where a line leads: to what it calls, or to the other function that it belongs to; or HL_NONE. */
static HlFunctionId find_target(const SourceView *self, const Line *line)
{
    bool is_own =
        line->n_instructions > 0 || line->function == hl_code_get_function(self->listing->code);
    return line->heaviest != HL_NONE || is_own ? line->heaviest : line->function;
}

/* The name comes first, since a narrow pane cuts the end. */
static char *dup_shown_path(const Part *part)
{
    g_autofree char *path = part->text && part->file->path && !part->file->is_download
                                ? g_filename_display_name(part->file->path)
                                : g_strdup(part->recorded);
    char *name = path + strlen(path);
    while (name > path && !strchr("/\\", name[-1]))
        name--;
    if (name <= path + 1 || !*name)
        return g_steal_pointer(&path);
    name[-1] = '\0';
    /* Translators: a file, then its folder. */
    return g_strdup_printf(_("%s in %s"), name, path);
}

/* --- Rows, for the sheet --- */

static void get_row(void *state, uint32_t index, HlSheetRow *out)
{
    const SourceView *self = state;
    const Row *row = source_get_row(self, index);
    const Line *line = get_line(self, index);
    const Part *part = get_part(self, line);
    const HlCode *code = self->listing->code;
    if (row->kind == ROW_FILE) {
        out->flags = HL_SHEET_HEADING;
    } else if (row->kind == ROW_INSTRUCTION) {
        out->flags = HL_SHEET_DETAIL;
        out->cost = hl_code_get_instruction_cost(code, row->instruction);
        out->spot = hl_code_get_spot(code, row->instruction, row->instruction + 1);
    } else {
        out->flags = part->is_exact && !line->is_inside ? HL_SHEET_DIM : 0;
        out->cost = line->cost;
        out->spot = (HlSpot){part->recorded, line->number, HL_NONE};
        if (find_target(self, line) != HL_NONE)
            out->subject = (HlSubject){HL_SUBJECT_FUNCTION, find_target(self, line)};
    }
}

static uint32_t get_item(void *state, uint32_t index)
{
    const SourceView *self = state;
    const Row *row = source_get_row(self, index);
    if (row->kind == ROW_INSTRUCTION)
        return self->listing->lines->len + row->instruction;
    return row->kind == ROW_LINE ? row->line : HL_NONE;
}

static void write_heading(const Part *part, HlSheetText *text)
{
    g_autofree char *path = dup_shown_path(part);
    g_autofree char *warning = part_dup_warning(part);
    hl_sheet_text_append(text, path, strlen(path), HL_COLOR_TEXT);
    if (warning)
        hl_sheet_text_set_note(text, part->text ? warning : _("Not found: Return locates it"));
}

static void write_instruction(const HlCode *code, uint32_t index, HlSheetText *text)
{
    const HlInstruction *instruction = hl_code_get_instruction(code, index);
    char address[32];
    int length = g_snprintf(address, sizeof address, "    %" PRIx64 "  ", instruction->address);
    hl_sheet_text_append(text, address, (size_t)length, HL_COLOR_COMMENT);
    hl_code_spell_instruction(code, index, hl_sheet_text_append, text);
}

static char *dup_note(const SourceView *self, const Line *line)
{
    const HlSnapshot *snapshot = hl_code_get_snapshot(self->listing->code);
    const char *name = hl_snapshot_get_function(snapshot, line->heaviest)->label;
    if (g_utf8_strlen(name, -1) > MAX_NOTE_CHARS)
        name += hl_name_measure_qualifier(name);
    uint32_t others = line->n_callees - 1;
    if (others == 0)
        return g_strdup_printf(line->has_inlined ? _("inlines %s") : _("calls %s"), name);
    return g_strdup_printf(line->has_inlined ? _("inlines %s, and %u more")
                                             : _("calls %s, and %u more"),
                           name, others);
}

static void write_row(void *state, uint32_t index, HlSheetText *text)
{
    const SourceView *self = state;
    const Row *row = source_get_row(self, index);
    const Line *line = get_line(self, index);
    const Part *part = get_part(self, line);
    if (row->kind == ROW_FILE) {
        write_heading(part, text);
        return;
    }
    if (row->kind == ROW_INSTRUCTION) {
        write_instruction(self->listing->code, row->instruction, text);
        return;
    }
    char number[16];
    g_snprintf(number, sizeof number, "%u", line->number);
    hl_sheet_text_set_label(text, number);
    if (part->text)
        text_write_line(part->text, line->number, hl_sheet_text_append, text);
    g_autofree char *note = line->heaviest != HL_NONE ? dup_note(self, line) : NULL;
    if (note)
        hl_sheet_text_set_note(text, note);
    else if (part->text && line->number > text_count_lines(part->text))
        hl_sheet_text_set_note(text, _("past the end of the file"));
}

/* --- Contents --- */

static char *dup_key(const SourceView *self, const Line *line)
{
    return g_strdup_printf("%u:%s", line->number, get_part(self, line)->recorded);
}

static bool stays_unfolded(const SourceView *self, const Line *line)
{
    if (line->n_instructions == 0 || g_hash_table_size(self->unfolded) == 0)
        return false;
    g_autofree char *key = dup_key(self, line);
    return g_hash_table_contains(self->unfolded, key);
}

static void add_row(SourceView *self, Row row)
{
    g_array_append_val(self->rows, row);
}

static void make_rows(SourceView *self)
{
    const Listing *listing = self->listing;
    g_array_set_size(self->rows, 0);
    g_array_set_size(self->line_rows, 0);
    for (uint32_t i = 0; i < listing->lines->len; i++) {
        const Line *line = listing_get_line(listing, i);
        if (listing->parts->len > 1 && (i == 0 || line[-1].part != line->part))
            add_row(self, (Row){ROW_FILE, i});
        g_array_append_val(self->line_rows, self->rows->len);
        add_row(self, (Row){ROW_LINE, i});
        uint32_t count = stays_unfolded(self, line) ? line->n_instructions : 0;
        for (uint32_t at = line->first_instruction; at < line->first_instruction + count; at++)
            add_row(self,
                    (Row){ROW_INSTRUCTION, i, g_array_index(listing->instructions, uint32_t, at)});
    }
}

static void show_rows(SourceView *self, bool is_new)
{
    const Listing *listing = self->listing;
    make_rows(self);
    uint32_t largest = 0;
    uint32_t first_row =
        listing->hottest == HL_NONE ? HL_NONE : source_get_line_row(self, listing->hottest);
    for (uint32_t i = 0; i < listing->lines->len; i++) {
        largest = MAX(largest, listing_get_line(listing, i)->number);
        if (first_row == HL_NONE && listing_get_line(listing, i)->is_inside)
            first_row = source_get_line_row(self, i);
    }
    char digits[16];
    g_autofree char *path =
        listing->parts->len > 0 ? dup_shown_path(listing_get_part(listing, 0)) : NULL;
    double columns_width = side_columns_lay_out(&self->columns);
    self->has_labels = source_has_room_for_labels(self);
    HlSheetContents contents = {
        .size = sizeof contents,
        .n_rows = self->rows->len,
        .is_new = is_new,
        .first_row = first_row == HL_NONE ? 0 : first_row,
        .label_chars = (uint32_t)g_snprintf(digits, sizeof digits, "%u", MAX(largest, 100)),
        .margin_width = columns_width + source_measure_margin(self),
        .text_title = path,
    };
    /* With weights, the sheet would start at the hottest row, which may be another function's. */
    if (is_new)
        hl_sheet_set_contents(self->sheet, &contents);
    contents.is_new = false;
    contents.whole = listing->whole;
    hl_sheet_set_contents(self->sheet, &contents);
}

static HlRequest make_locate_request(const Part *part)
{
    return (HlRequest){sizeof(HlRequest), HL_REQUEST_LOCATE_SOURCE, HL_NONE, part->recorded};
}

static void explain_missing(const SourceView *self, const Part *part)
{
    g_autoptr(GString) advice = g_string_new(NULL);
    g_string_printf(advice, _("This function is in “%s”."), part->recorded);
    const char *host = part->file->unasked_host;
    if (host) {
        g_string_append_printf(
            g_string_append_c(advice, ' '),
            _("Its debug file says that it can be downloaded from %s. If you allow "
              "that, Hotloupe asks this host for source files from now on."),
            host);
        hl_view_set_message(self->view, _("Download the source?"), advice->str);
        hl_view_set_message_button(
            self->view, _("Allow This Host"),
            &(HlRequest){sizeof(HlRequest), HL_REQUEST_ALLOW_HOST, HL_NONE, host});
        return;
    }
    const char *const *places = part->file->places;
    if (places[0])
        g_string_append_printf(advice, "\n\n%s", _("Places tried:"));
    for (int i = 0; i <= MAX_PLACES && places[i]; i++)
        g_string_append_printf(advice, "\n%s", i < MAX_PLACES ? places[i] : "…");
    hl_view_set_message(self->view, _("The source file is missing"), advice->str);
    HlRequest request = make_locate_request(part);
    hl_view_set_message_button(self->view, _("Locate…"), &request);
}

static void show_state(const SourceView *self)
{
    const Listing *listing = self->listing;
    bool has_text = false;
    for (guint i = 0; i < listing->parts->len; i++)
        has_text |= listing_get_part(listing, i)->text != NULL;
    hl_view_set_status(self->view, NULL);
    const char *title = NULL;
    const char *advice = NULL;
    if (!listing_has_place(listing))
        listing_explain(listing, &title, &advice);
    if (listing->parts->len == 0) {
        hl_view_set_message(self->view, title, advice);
        return;
    }
    const Part *own = listing_get_part(listing, 0);
    if (!has_text) {
        explain_missing(self, own);
        return;
    }
    hl_view_set_message(self->view, NULL, NULL);
    g_autofree char *warning = part_dup_warning(own);
    g_autofree char *marked = warning ? g_strconcat("⚠ ", warning, NULL) : NULL;
    if (marked || own->file->fit == HL_SOURCE_MATCHES)
        hl_view_set_status(self->view, marked ? marked : _("Matches the binary"));
    if (advice && !marked)
        hl_view_set_status(self->view, advice);
}

/* --- Loading --- */

typedef struct {
    HlSnapshot *snapshot;
    HlOptions *options;
    Listing *before;
    Listing *listing;
} Load;

static void load_run(void *data, GCancellable *cancellable)
{
    Load *load = data;
    load->listing =
        listing_new(load->snapshot, load->options, LISTING_FOR_VIEW, load->before, cancellable);
}

static bool has_same_text(const Listing *a, const Listing *b)
{
    if (!a || hl_code_get_function(a->code) != hl_code_get_function(b->code) ||
        a->parts->len == 0 || b->parts->len == 0)
        return false;
    return listing_get_part(a, 0)->text == listing_get_part(b, 0)->text;
}

static void load_done(void *state, void *data)
{
    SourceView *self = state;
    Load *load = data;
    if (!load->listing)
        return;
    bool is_new = !has_same_text(self->listing, load->listing);
    G_GNUC_UNUSED g_autoptr(Listing) outdated = self->listing;
    self->listing = g_steal_pointer(&load->listing);
    self->columns.metrics = self->listing->sides;
    if (is_new)
        g_hash_table_remove_all(self->unfolded);
    show_state(self);
    show_rows(self, is_new);
}

static void load_free(void *data)
{
    Load *load = data;
    hl_snapshot_unref(load->snapshot);
    hl_options_unref(load->options);
    g_clear_pointer(&load->before, listing_unref);
    g_clear_pointer(&load->listing, listing_unref);
    g_free(load);
}

void source_update(void *state, HlChanges changes)
{
    static const HlJob job = {sizeof job, load_run, load_done, load_free};
    SourceView *self = state;
    if (changes & (HL_CHANGE_WEIGHTS | HL_CHANGE_SELECTION | HL_CHANGE_OPTIONS)) {
        Load load = {hl_snapshot_ref(hl_view_get_snapshot(self->view)),
                     hl_options_ref(hl_view_get_options(self->view)),
                     self->listing ? listing_ref(self->listing) : NULL};
        hl_view_start_job(self->view, &job, g_memdup2(&load, sizeof load));
    }
    if (self->listing && (self->has_labels != source_has_room_for_labels(self) ||
                          side_columns_are_outdated(&self->columns)))
        show_rows(self, false);
    hl_sheet_update(self->sheet, changes);
}

/* --- Input --- */

static void set_unfolded(SourceView *self, uint32_t line, bool is_unfolded)
{
    g_autofree char *key = dup_key(self, listing_get_line(self->listing, line));
    if (is_unfolded)
        g_hash_table_add(self->unfolded, g_steal_pointer(&key));
    else
        g_hash_table_remove(self->unfolded, key);
    show_rows(self, false);
    hl_sheet_move_cursor(self->sheet, source_get_line_row(self, line));
}

static void enter_row(void *state, uint32_t index)
{
    SourceView *self = state;
    const Row *row = source_get_row(self, index);
    const Line *line = get_line(self, index);
    HlFunctionId callee = find_target(self, line);
    if (row->kind == ROW_FILE) {
        HlRequest request = make_locate_request(get_part(self, line));
        if (!get_part(self, line)->text)
            hl_view_request(self->view, &request);
        return;
    }
    if (row->kind == ROW_INSTRUCTION) {
        g_autoptr(GArray) callees = hl_code_list_callees(self->listing->code, row->instruction);
        callee = callees->len > 0 ? g_array_index(callees, HlCallee, 0).function : HL_NONE;
    }
    HlAnalysis *analysis = hl_view_get_analysis(self->view);
    if (callee != HL_NONE) {
        HlSpot spot = {get_part(self, line)->recorded, line->number, HL_NONE};
        bool stays = row->kind == ROW_LINE && line->heaviest == HL_NONE;
        hl_analysis_select_function(analysis, callee);
        if (stays)
            hl_analysis_select_spot(analysis, &spot);
    } else if (row->kind == ROW_LINE && line->n_instructions > 0) {
        set_unfolded(self, row->line, !source_is_unfolded(self, row->line));
    }
}

static bool fold_by_key(SourceView *self, const HlEvent *event)
{
    uint32_t cursor = hl_sheet_get_cursor(self->sheet);
    bool opens = event->key == HL_KEY_RIGHT;
    if ((!opens && event->key != HL_KEY_LEFT) || event->modifiers || cursor >= self->rows->len)
        return false;
    const Row *row = source_get_row(self, cursor);
    if (row->kind == ROW_FILE || get_line(self, cursor)->n_instructions == 0 ||
        source_is_unfolded(self, row->line) == opens)
        return false;
    set_unfolded(self, row->line, opens);
    return true;
}

bool source_handle_event(void *state, const HlEvent *event)
{
    SourceView *self = state;
    if (event->type == HL_EVENT_KEY && fold_by_key(self, event))
        return true;
    uint32_t line =
        event->type == HL_EVENT_CLICK ? source_find_arrow(self, event->x, event->y) : HL_NONE;
    if (line == HL_NONE)
        return hl_sheet_handle_event(self->sheet, event);
    set_unfolded(self, line, !source_is_unfolded(self, line));
    return true;
}

void source_activate(void *state, const char *action)
{
    SourceView *self = state;
    bool edits = g_str_equal(action, "edit");
    if (!edits && !g_str_equal(action, "locate")) {
        hl_sheet_activate(self->sheet, action);
        return;
    }
    if (!self->listing || self->listing->parts->len == 0)
        return;
    uint32_t cursor = hl_sheet_get_cursor(self->sheet);
    const Line *line = cursor < self->rows->len ? get_line(self, cursor) : NULL;
    const Part *part = listing_get_part(self->listing, line ? line->part : 0);
    HlRequest request = make_locate_request(part);
    if (edits && part->text) /* a saved profile's copy is in no file */
        request = (HlRequest){sizeof request, HL_REQUEST_EDIT, HL_NONE, part->file->path,
                              line ? line->number : part->function.first};
    hl_view_request(self->view, &request);
}

void source_hit_test(void *state, double x, double y, HlHit *hit)
{
    SourceView *self = state;
    if (source_find_arrow(self, x, y) != HL_NONE)
        hit->cursor = "pointer";
    else if (!side_columns_hit_test(&self->columns, self->sheet, x, y, hit))
        hl_sheet_hit_test(self->sheet, x, y, hit);
}

void source_get_focus(void *state, HlHit *hit)
{
    SourceView *self = state;
    side_columns_get_focus(&self->columns, self->sheet, hit);
}

void source_draw(void *state, HlCanvas *canvas)
{
    SourceView *self = state;
    bool has_title = self->listing && self->listing->depth > 0 && self->has_labels;
    side_columns_draw_sheet(&self->columns, self->sheet, canvas,
                            has_title ? _("Loops, branches") : NULL);
}

/* --- Life --- */

void *source_create(HlView *view)
{
    static const HlSheetSource source = {sizeof source, get_row, write_row, source_draw_margin,
                                         enter_row};
    SourceView *self = g_new0(SourceView, 1);
    self->view = view;
    self->columns = (SideColumns){view, get_item, self};
    self->rows = g_array_new(FALSE, FALSE, sizeof(Row));
    self->line_rows = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    self->unfolded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    self->sheet = hl_sheet_new(view, &source, self);
    return self;
}

void source_destroy(void *state)
{
    SourceView *self = state;
    hl_sheet_free(self->sheet);
    g_clear_pointer(&self->listing, listing_unref);
    side_columns_clear(&self->columns);
    g_array_unref(self->rows);
    g_array_unref(self->line_rows);
    g_hash_table_unref(self->unfolded);
    g_free(self);
}
