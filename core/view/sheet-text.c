/* Lays a row's text out in columns of one width. */
#include "view/sheet-private.h"

enum {
    TAB_COLUMNS = 4,
    MAX_COLUMNS = 20000, /* of one row; the rest is left out */
};

void hl_sheet_text_append(void *sheet_text, const char *text, size_t length, HlColorRole color)
{
    HlSheetText *self = sheet_text;
    for (const char *at = text, *end = text + length; at < end && self->columns < MAX_COLUMNS;) {
        gunichar c = g_utf8_get_char_validated(at, end - at);
        bool is_valid = c < (gunichar)-2;
        at = is_valid ? g_utf8_next_char(at) : at + 1;
        /* A mark that reorders text would make a line read as other code than it is. */
        if (!is_valid ||
            (c != '\t' && (g_unichar_iscntrl(c) || g_unichar_type(c) == G_UNICODE_FORMAT)))
            c = 0xfffd;
        bool joins = g_unichar_iszerowidth(c) && self->glyphs->len > 0;
        if (!joins)
            g_array_append_vals(self->glyphs,
                                &(HlGlyph){(uint32_t)self->text->len, self->columns, color}, 1);
        g_string_append_unichar(self->text, c);
        self->columns += joins       ? 0
                         : c == '\t' ? TAB_COLUMNS - self->columns % TAB_COLUMNS
                                     : 1U + g_unichar_iswide(c);
    }
}

void hl_sheet_text_set_label(HlSheetText *text, const char *label)
{
    g_string_assign(text->label, label ? label : "");
}

void hl_sheet_text_set_note(HlSheetText *text, const char *note)
{
    g_string_assign(text->note, note ? note : "");
}

const HlSheetText *hl_sheet_write_row(HlSheet *sheet, uint32_t index)
{
    HlSheetText *text = &sheet->text;
    g_string_truncate(text->text, 0);
    g_string_truncate(text->label, 0);
    g_string_truncate(text->note, 0);
    g_array_set_size(text->glyphs, 0);
    text->columns = 0;
    sheet->source.write_row(sheet->data, index, text);
    return text;
}

guint hl_sheet_text_find_column(const HlSheetText *text, uint32_t column)
{
    guint glyph = 0;
    while (glyph < text->glyphs->len && g_array_index(text->glyphs, HlGlyph, glyph).column < column)
        glyph++;
    return glyph;
}

size_t hl_sheet_text_get_offset(const HlSheetText *text, guint glyph)
{
    return glyph < text->glyphs->len ? g_array_index(text->glyphs, HlGlyph, glyph).offset
                                     : text->text->len;
}
