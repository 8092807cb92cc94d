/* Lays both sources out as one list of rows, as a review of the edit would show them. */
#include "compare.h"

enum {
    CONTEXT_LINES = 3
};

/* A file, and its changes by side and line. */
typedef struct {
    const HlFileChange *file;
    GHashTable *changes[2];
    int64_t largest;
} Section;

const char *diff_row_get_text(const DiffRow *row, int side)
{
    const GPtrArray *text = side ? row->file->after : row->file->before;
    return text && row->lines[side] > 0 && row->lines[side] <= text->len
               ? text->pdata[row->lines[side] - 1]
               : NULL;
}

const HlLineChange *diff_row_get_change(const DiffRow *row)
{
    return row->changes[1]                                    ? row->changes[1]
           : row->changes[0] && !row->changes[0]->lines.after ? row->changes[0]
                                                              : NULL;
}

static DiffRow make_row(const Section *section, HlLinePair pair)
{
    DiffRow row = {ROW_CODE, section->file, {pair.before, pair.after}};
    const char *texts[2];
    for (int side = 0; side < 2; side++) {
        row.changes[side] =
            g_hash_table_lookup(section->changes[side], GUINT_TO_POINTER(row.lines[side]));
        texts[side] = diff_row_get_text(&row, side);
        texts[side] = texts[side] ? texts[side] + strspn(texts[side], " \t") : NULL;
    }
    row.is_edited = g_strcmp0(texts[0], texts[1]) != 0;
    return row;
}

static void add_section(GArray *rows, const Section *section)
{
    const GArray *diff = section->file->diff;
    g_autofree bool *is_shown = g_new0(bool, diff->len + CONTEXT_LINES);
    for (guint i = 0; i < diff->len; i++) {
        DiffRow row = make_row(section, g_array_index(diff, HlLinePair, i));
        for (guint near = i - MIN(i, CONTEXT_LINES);
             (row.is_edited || row.changes[0] || row.changes[1]) && near <= i + CONTEXT_LINES;
             near++)
            is_shown[near] = true;
    }
    g_array_append_vals(rows, &(DiffRow){ROW_FILE, section->file}, 1);
    guint first = rows->len;
    for (guint i = 0; i < diff->len; i++) {
        if (!is_shown[i])
            continue;
        if (rows->len > first && !is_shown[i - 1])
            g_array_append_vals(rows, &(DiffRow){ROW_GAP, section->file}, 1);
        DiffRow row = make_row(section, g_array_index(diff, HlLinePair, i));
        g_array_append_val(rows, row);
    }
}

static void section_free(void *data)
{
    g_hash_table_unref(((Section *)data)->changes[0]);
    g_hash_table_unref(((Section *)data)->changes[1]);
    g_free(data);
}

static int compare_sections(const void *left, const void *right)
{
    int64_t a = (*(Section *const *)left)->largest;
    int64_t b = (*(Section *const *)right)->largest;
    return (a < b) - (a > b);
}

static GPtrArray *list_sections(const HlLineChanges *changes)
{
    GPtrArray *sections = g_ptr_array_new_with_free_func(section_free);
    g_autoptr(GHashTable) by_file = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < changes->lines->len; i++) {
        const HlLineChange *line = changes->lines->pdata[i];
        if (!line->file || !line->file->diff)
            continue;
        Section *section = g_hash_table_lookup(by_file, line->file);
        if (!section) {
            section =
                g_memdup2(&(Section){line->file,
                                     {g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)}},
                          sizeof *section);
            g_hash_table_insert(by_file, (void *)line->file, section);
            g_ptr_array_add(sections, section);
        }
        const uint32_t numbers[] = {line->lines.before, line->lines.after};
        for (int side = 0; side < 2; side++) {
            if (numbers[side])
                g_hash_table_insert(section->changes[side], GUINT_TO_POINTER(numbers[side]),
                                    (void *)line);
        }
        section->largest = MAX(section->largest, ABS(get_change(&line->difference)));
    }
    g_ptr_array_sort(sections, compare_sections);
    return sections;
}

Document *document_new(HlSnapshot *snapshot, GCancellable *cancellable)
{
    Document *self = g_new(Document, 1);
    *self = (Document){hl_snapshot_ref(snapshot),
                       hl_snapshot_get_baseline(snapshot)
                           ? hl_snapshot_compare_lines(snapshot, cancellable)
                           : NULL,
                       g_array_new(FALSE, FALSE, sizeof(DiffRow))};
    g_autoptr(GPtrArray) sections = self->changes ? list_sections(self->changes) : NULL;
    for (guint i = 0; sections && i < sections->len; i++)
        add_section(self->rows, sections->pdata[i]);
    int64_t largest = -1;
    for (guint i = 0; i < self->rows->len; i++) {
        const HlLineChange *change = diff_row_get_change(&g_array_index(self->rows, DiffRow, i));
        if (change && ABS(get_change(&change->difference)) > largest) {
            largest = ABS(get_change(&change->difference));
            self->largest = i;
        }
    }
    return self;
}

void document_free(Document *self)
{
    g_array_unref(self->rows);
    g_clear_pointer(&self->changes, hl_line_changes_free);
    hl_snapshot_unref(self->snapshot);
    g_free(self);
}
