/* See markdown.h. */
#include "help/markdown.h"

#include "widgets/widgets.h"

#include <md4c.h>
#include <stdbool.h>

enum {
    TEXT_CHARS = 90,
    SHORT_CELL_CHARS = 24, /* a cell up to this long keeps its line */
};

typedef struct {
    GtkWidget *box; /* that takes the next block */
    GString *markup;
    GArray *numbers; /* guint: the next number of each open list, or 0 for bullets */
    GPtrArray *tags; /* that are open in the markup */
    GtkGrid *table;
    int row;
    int column;
    GCallback follow_link;
    void *data;
} Page;

/* md4c 0.4 reports only one end of an emphasis whose other mark lies in a link's address. */
static void close_tag(Page *page)
{
    if (page->tags->len > 0)
        g_string_append_printf(page->markup, "</%s>",
                               (char *)g_ptr_array_steal_index(page->tags, page->tags->len - 1));
}

/* The markup so far, as a label. */
static GtkWidget *take_label(Page *page, GtkWidget *box, const char *classes)
{
    while (page->tags->len > 0)
        close_tag(page);
    GtkWidget *label = gui_add_paragraph(box, NULL, classes, TEXT_CHARS);
    gtk_label_set_markup(GTK_LABEL(label), page->markup->str);
    /* Tab would select a selectable label, and then pass over its links. */
    g_object_set(label, "selectable", !strstr(page->markup->str, "<a "), "yalign", 0.0, NULL);
    g_signal_connect_swapped(label, "activate-link", page->follow_link, page->data);
    g_string_truncate(page->markup, 0);
    return label;
}

static void end_paragraph(Page *page)
{
    if (page->markup->len > 0)
        take_label(page, page->box, NULL);
}

static void begin_item(Page *page)
{
    guint *number = &g_array_index(page->numbers, guint, page->numbers->len - 1);
    g_autofree char *mark = *number ? g_strdup_printf("%u.", (*number)++) : g_strdup("•");
    GtkWidget *item = gui_add_box(page->box, GTK_ORIENTATION_HORIZONTAL, 8, "item");
    gtk_widget_set_valign(gui_add_label(item, mark, "numeric"), GTK_ALIGN_START);
    page->box = gui_add_box(item, GTK_ORIENTATION_VERTICAL, 6, NULL);
    gtk_widget_set_hexpand(page->box, TRUE);
}

static int enter_block(MD_BLOCKTYPE type, void *detail, void *data)
{
    Page *page = data;
    end_paragraph(page); /* the items of a tight list have no paragraph of their own */
    if (type == MD_BLOCK_UL || type == MD_BLOCK_OL) {
        guint first = type == MD_BLOCK_OL ? ((MD_BLOCK_OL_DETAIL *)detail)->start : 0;
        g_array_append_val(page->numbers, first);
    } else if (type == MD_BLOCK_LI) {
        begin_item(page);
    } else if (type == MD_BLOCK_TABLE) {
        page->table = GTK_GRID(gtk_grid_new());
        page->row = 0;
        gtk_box_append(GTK_BOX(page->box), GTK_WIDGET(page->table));
    }
    return 0;
}

/* As GitHub makes them, so that the manual's links work in both places. */
static char *make_anchor(const char *heading)
{
    GString *anchor = g_string_new(NULL);
    for (const char *at = heading; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_unichar_tolower(g_utf8_get_char(at));
        if (g_unichar_isalnum(c) || c == ' ' || c == '-' || c == '_')
            g_string_append_unichar(anchor, c == ' ' ? '-' : c);
    }
    return g_string_free(anchor, FALSE);
}

static void end_heading(Page *page, unsigned level)
{
    GtkWidget *label = take_label(page, page->box,
                                  level == 1   ? "title-1"
                                  : level == 2 ? "title-2"
                                               : "title-4");
    g_autofree char *anchor = make_anchor(gtk_label_get_text(GTK_LABEL(label)));
    gtk_widget_set_name(label, anchor);
}

static void end_code(Page *page)
{
    g_string_truncate(page->markup, page->markup->len - g_str_has_suffix(page->markup->str, "\n"));
    take_label(page, page->box, "monospace code");
}

static void end_cell(Page *page, bool is_heading)
{
    GtkWidget *label = take_label(page, NULL, is_heading ? "cell strong" : "cell");
    int length = (int)g_utf8_strlen(gtk_label_get_text(GTK_LABEL(label)), -1);
    g_object_set(label, "wrap", length > SHORT_CELL_CHARS, "hexpand", length > SHORT_CELL_CHARS,
                 "width-chars", length > SHORT_CELL_CHARS ? SHORT_CELL_CHARS / 2 : -1, NULL);
    gtk_grid_attach(page->table, label, page->column++, page->row, 1, 1);
}

static int leave_block(MD_BLOCKTYPE type, void *detail, void *data)
{
    Page *page = data;
    if (type == MD_BLOCK_H)
        end_heading(page, ((MD_BLOCK_H_DETAIL *)detail)->level);
    else if (type == MD_BLOCK_CODE)
        end_code(page);
    else if (type == MD_BLOCK_TH || type == MD_BLOCK_TD)
        end_cell(page, type == MD_BLOCK_TH);
    else
        end_paragraph(page);

    if (type == MD_BLOCK_UL || type == MD_BLOCK_OL) {
        g_array_set_size(page->numbers, page->numbers->len - 1);
    } else if (type == MD_BLOCK_LI) {
        page->box = gtk_widget_get_parent(gtk_widget_get_parent(page->box));
    } else if (type == MD_BLOCK_TR) {
        page->row++;
        page->column = 0;
    }
    return 0;
}

static void append_escaped(Page *page, const char *text, size_t length)
{
    g_autofree char *escaped = g_markup_escape_text(text, (gssize)length);
    g_string_append(page->markup, escaped);
}

static const char *get_tag(MD_SPANTYPE type)
{
    return type == MD_SPAN_A        ? "a"
           : type == MD_SPAN_CODE   ? "tt"
           : type == MD_SPAN_STRONG ? "b"
                                    : "i";
}

static int enter_span(MD_SPANTYPE type, void *detail, void *data)
{
    Page *page = data;
    g_ptr_array_add(page->tags, (char *)get_tag(type));
    g_string_append_printf(page->markup, "<%s", get_tag(type));
    if (type == MD_SPAN_A) {
        const MD_ATTRIBUTE *target = &((MD_SPAN_A_DETAIL *)detail)->href;
        g_string_append(page->markup, " href=\"");
        append_escaped(page, target->size ? target->text : "", target->size);
        g_string_append_c(page->markup, '"');
    }
    g_string_append_c(page->markup, '>');
    return 0;
}

static int leave_span(MD_SPANTYPE type, void *detail, void *data)
{
    close_tag(data);
    return 0;
}

static int add_text(MD_TEXTTYPE type, const MD_CHAR *text, MD_SIZE length, void *data)
{
    append_escaped(data, type == MD_TEXT_SOFTBR ? " " : text, type == MD_TEXT_SOFTBR ? 1 : length);
    return 0;
}

GtkWidget *gui_markdown_new(const char *markdown, GCallback follow_link, void *data)
{
    static const MD_PARSER parser = {
        .flags = MD_FLAG_TABLES | MD_FLAG_NOHTML,
        .enter_block = enter_block,
        .leave_block = leave_block,
        .enter_span = enter_span,
        .leave_span = leave_span,
        .text = add_text,
    };
    GtkWidget *box = gui_add_box(NULL, GTK_ORIENTATION_VERTICAL, 12, "markdown");
    g_autofree char *text = g_utf8_make_valid(markdown, -1);
    g_autoptr(GString) markup = g_string_new(NULL);
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autoptr(GPtrArray) tags = g_ptr_array_new();
    Page page = {box, markup, numbers, tags, .follow_link = follow_link, .data = data};
    md_parse(text, (MD_SIZE)strlen(text), &parser, &page);
    return box;
}

GtkWidget *gui_markdown_find_heading(GtkWidget *markdown, const char *anchor)
{
    GtkWidget *child = gtk_widget_get_first_child(markdown);
    while (child && !g_str_equal(gtk_widget_get_name(child), anchor))
        child = gtk_widget_get_next_sibling(child);
    return child;
}
