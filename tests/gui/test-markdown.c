/* Help pages keep their text, whatever their markup. GTK warns of a label that it cannot parse,
 * which fails the test. It needs a display. */
#include "help/markdown.h"

static gboolean follow_link(void)
{
    return TRUE;
}

static GtkWidget *lay_out(const char *markdown)
{
    return g_object_ref_sink(gui_markdown_new(markdown, G_CALLBACK(follow_link), NULL));
}

static void test_unpaired_spans(void)
{
    static const char *const cases[][2] = {{"span-left-open", "a b"}, {"span-never-opened", "a c"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_build_filename(INPUTS, cases[i][0], NULL);
        g_autofree char *markdown = NULL;
        g_assert_true(g_file_get_contents(path, &markdown, NULL, NULL));
        g_autoptr(GtkWidget) page = lay_out(markdown);
        g_autofree char *text =
            g_strdup(gtk_label_get_text(GTK_LABEL(gtk_widget_get_first_child(page))));
        /* A later md4c may leave the mark in the text. */
        g_assert_cmpstr(g_strstrip(g_strdelimit(text, "_*", ' ')), ==, cases[i][1]);
    }
}

static void test_tangled_spans(void)
{
    static const char *const pieces[] = {"*", "**", "_", "__", "`", "[", "![", "](", ")", " ", "a"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 2000; round++) {
        g_autoptr(GString) markdown = g_string_new("first ");
        for (int i = 0; i < 30; i++)
            g_string_append(markdown, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        g_autoptr(GtkWidget) page = lay_out(g_string_append(markdown, " last")->str);
        const char *text = gtk_label_get_text(GTK_LABEL(gtk_widget_get_first_child(page)));
        g_assert_true(g_str_has_prefix(text, "first ") && g_str_has_suffix(text, " last"));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    gtk_init();
    g_test_add_func("/markdown/unpaired-spans", test_unpaired_spans);
    g_test_add_func("/markdown/tangled-spans", test_tangled_spans);
    return g_test_run();
}
