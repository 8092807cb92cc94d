/* Tables in each format, and names from a trace that must stay text in all of them. */
#include "support.h"

#include <hotloupe-host/table.h>

static void assert_prints(HlTableFormat format, uint32_t limit, const char *expected)
{
    g_autoptr(HlTable) table = hl_table_new(NULL);
    hl_table_add_column(table, "name", "Name", HL_COLUMN_TEXT);
    hl_table_add_column(table, "pid", "Process", HL_COLUMN_INTEGER);
    const char *const names[] = {"a<b>|\"c\"", "漢字", NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        hl_table_add_row(table, (HlSubject){HL_SUBJECT_NONE, 0});
        hl_table_add_text(table, names[i]);
        hl_table_add_number(table, 1000 - 501 * (int64_t)i);
    }
    g_autoptr(GString) out = g_string_new(NULL);
    hl_table_print(table, format, limit, out);
    g_assert_cmpstr(out->str, ==, expected);
}

static void assert_escapes(HlTableFormat format, const char *text, const char *expected)
{
    g_autoptr(GString) out = g_string_new(NULL);
    hl_append_escaped(out, format, text);
    g_assert_cmpstr(out->str, ==, expected);
}

static void test_text(void)
{
    assert_prints(HL_FORMAT_TEXT, 9,
                  "Name      Process\n"
                  "a<b>|\"c\"     1000\n"
                  "漢字          499\n"
                  "               -2\n");
    assert_escapes(HL_FORMAT_TEXT, "\033[2J\r\n", "\\x1b[2J\\x0d\\x0a");
    assert_escapes(HL_FORMAT_TEXT, "\xc2\x9b", "\\x9b");
    assert_escapes(HL_FORMAT_TEXT, "\u202egnp\u202c", "\\u202egnp\\u202c");
    assert_escapes(HL_FORMAT_TEXT, "a\u2028b\u2029", "a\\u2028b\\u2029");
    assert_escapes(HL_FORMAT_TEXT, "cut \xe2", "cut \ufffd");
}

static void test_json(void)
{
    assert_prints(HL_FORMAT_JSON, 9,
                  "[\n"
                  "  {\"name\": \"a<b>|\\\"c\\\"\", \"pid\": 1000},\n"
                  "  {\"name\": \"漢字\", \"pid\": 499},\n"
                  "  {\"name\": null, \"pid\": -2}\n"
                  "]");
    assert_prints(HL_FORMAT_JSON, 0, "[]");
    assert_escapes(HL_FORMAT_JSON, "C:\\\n\x7f\xff", "\"C:\\\\\\u000a\\u007f\ufffd\"");
    /* JSON is often printed on a terminal. */
    assert_escapes(HL_FORMAT_JSON, "\xc2\x9b\u202e\u202c", "\"\\u009b\\u202e\\u202c\"");
}

static void test_csv(void)
{
    assert_prints(HL_FORMAT_CSV, 9, "name,pid\n\"a<b>|\"\"c\"\"\",1000\n漢字,499\n,-2\n");
    assert_escapes(HL_FORMAT_CSV, "f(a, b)", "\"f(a, b)\"");
    assert_escapes(HL_FORMAT_CSV, "=1+1", "'=1+1");
    assert_escapes(HL_FORMAT_CSV, " @SUM(A1)", "' @SUM(A1)");
    assert_escapes(HL_FORMAT_CSV, "\t=1\n", "\\x09=1\\x0a");
    assert_escapes(HL_FORMAT_CSV, "  ", "  ");
}

static void test_markdown(void)
{
    assert_prints(HL_FORMAT_MARKDOWN, 1,
                  "| Name | Process |\n"
                  "|---|--:|\n"
                  "| a\\<b\\>\\|\"c\" | 1000 |\n");
    assert_escapes(HL_FORMAT_MARKDOWN, "![a](b) `c`\n", "\\!\\[a\\](b) \\`c\\`\\x0a");
    assert_escapes(HL_FORMAT_MARKDOWN, "__init__\\|", "\\_\\_init\\_\\_\\\\\\|");
}

static void test_html(void)
{
    assert_prints(HL_FORMAT_HTML, 1,
                  "<table>\n"
                  "<tr><th style=\"text-align:left\">Name</th>"
                  "<th style=\"text-align:right\">Process</th></tr>\n"
                  "<tr><td style=\"text-align:left\">a&lt;b&gt;|&quot;c&quot;</td>"
                  "<td style=\"text-align:right\">1000</td></tr>\n"
                  "</table>\n");
    assert_escapes(HL_FORMAT_HTML, "</td>&amp;\a", "&lt;/td&gt;&amp;amp;\\x07");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/tables/text", test_text);
    g_test_add_func("/tables/json", test_json);
    g_test_add_func("/tables/csv", test_csv);
    g_test_add_func("/tables/markdown", test_markdown);
    g_test_add_func("/tables/html", test_html);
    return g_test_run();
}
