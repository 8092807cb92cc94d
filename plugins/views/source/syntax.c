/* Parses a text, and keeps of its tree only the colours and the lines of its functions, loops,
 * branches and cases. */
#include "overflow.h"
#include "text.h"

#include <glib/gi18n-lib.h>

enum {
    PIECE = 4096,
    PARSING_S = 10, /* how long each may take */
    COLORING_S = 3,
};

typedef struct {
    Text *text;
    const Grammar *grammar;
    GCancellable *cancellable;
    int64_t deadline_us;
    bool has_given_up;
    size_t served; /* how far the parser has read */
} Parse;

static bool must_give_up(Parse *parse)
{
    parse->has_given_up |= g_get_monotonic_time() > parse->deadline_us ||
                           g_cancellable_is_cancelled(parse->cancellable);
    return parse->has_given_up;
}

static void allow_time(Parse *parse, int seconds)
{
    parse->deadline_us = g_get_monotonic_time() + (int64_t)seconds * G_USEC_PER_SEC;
}

/* Feigning the end of the text is the one way to stop that every version of the library has. What
 * it has read must stay there, since it reads some of that again. */
static const char *read_piece(void *data, uint32_t offset, TSPoint point, uint32_t *length)
{
    Parse *parse = data;
    size_t size = 0;
    const char *bytes = g_bytes_get_data(parse->text->bytes, &size);
    if (!must_give_up(parse))
        parse->served = MAX(parse->served, MIN(size, (size_t)offset + PIECE));
    *length = offset < parse->served ? (uint32_t)MIN(parse->served - offset, PIECE) : 0;
    return *length ? bytes + offset : "";
}

/* --- Constructs --- */

static NodeRole get_role(const Parse *parse, TSNode node)
{
    TSSymbol symbol = ts_node_symbol(node);
    return symbol < parse->grammar->n_symbols ? parse->grammar->roles[symbol] : NODE_OTHER;
}

static Span get_span(TSNode node)
{
    TSPoint start = ts_node_start_point(node);
    TSPoint end = ts_node_end_point(node);
    return (Span){start.row + 1, end.row + (end.column > 0 || end.row == start.row)};
}

static TSNode get_field(TSNode node, const char *name)
{
    return ts_node_child_by_field_name(node, name, (uint32_t)strlen(name));
}

/* The first token that is a word of the language. A Rust loop may have a label before it. */
static const char *get_keyword(TSNode node, const char *otherwise)
{
    for (uint32_t i = 0; i < MIN(ts_node_child_count(node), 3); i++) {
        TSNode child = ts_node_child(node, i);
        if (!ts_node_is_named(child) && g_ascii_isalpha(ts_node_type(child)[0]))
            return ts_node_type(child);
    }
    return otherwise;
}

static void add_construct(Parse *parse, Span span, ConstructKind kind, const char *keyword)
{
    Construct construct = {span, kind, keyword};
    g_array_append_val(parse->text->constructs, construct);
}

/* An `if` ends where its `else` starts, and a line that they share goes to the `else`. */
static void add_if(Parse *parse, TSNode node)
{
    Span span = get_span(node);
    TSNode then = get_field(node, "consequence");
    TSNode otherwise = get_field(node, "alternative");
    if (!ts_node_is_null(otherwise) && get_role(parse, otherwise) == NODE_ELIF) {
        /* Python's `elif` clauses do not nest, and an `else` is the last of them. */
        span.last = MAX(span.first, get_span(otherwise).first - 1);
        otherwise = ts_node_child(node, ts_node_child_count(node) - 1);
        if (get_role(parse, otherwise) == NODE_ELSE)
            add_construct(parse, get_span(otherwise), CONSTRUCT_BRANCH, "else");
    } else if (!ts_node_is_null(then) && !ts_node_is_null(otherwise)) {
        /* C#, Java and Go have no node for the clause: its keyword is a child of the `if`. */
        bool is_clause = get_role(parse, otherwise) == NODE_ELSE;
        Span rest = get_span(otherwise);
        for (uint32_t i = 0; !is_clause && i < ts_node_child_count(node); i++) {
            if (g_str_equal(ts_node_type(ts_node_child(node, i)), "else"))
                rest.first = get_span(ts_node_child(node, i)).first;
        }
        TSNode body =
            is_clause ? ts_node_child(otherwise, ts_node_child_count(otherwise) - 1) : otherwise;
        if (rest.first > span.first) {
            span.last = MIN(get_span(then).last, rest.first - 1);
            if (ts_node_is_null(body) || get_role(parse, body) != NODE_IF)
                add_construct(parse, rest, CONSTRUCT_BRANCH, "else");
        }
    }
    add_construct(parse, span, CONSTRUCT_BRANCH, "if");
}

static void visit(Parse *parse, TSNode node)
{
    NodeRole role = get_role(parse, node);
    if (role == NODE_FUNCTION) {
        Span span = get_span(node);
        g_array_append_val(parse->text->functions, span);
    } else if (role == NODE_LOOP) {
        add_construct(parse, get_span(node), CONSTRUCT_LOOP, get_keyword(node, "for"));
    } else if (role == NODE_IF) {
        add_if(parse, node);
    } else if (role == NODE_ELIF) {
        add_construct(parse, get_span(node), CONSTRUCT_BRANCH, "elif");
    } else if (role == NODE_SWITCH) {
        add_construct(parse, get_span(node), CONSTRUCT_BRANCH, get_keyword(node, "switch"));
    } else if (role == NODE_CASE) {
        add_construct(parse, get_span(node), CONSTRUCT_CASE, get_keyword(node, "case"));
    }
}

static int compare_constructs(const void *left, const void *right)
{
    Span a = ((const Construct *)left)->span;
    Span b = ((const Construct *)right)->span;
    return a.first != b.first ? (a.first > b.first) - (a.first < b.first)
                              : (a.last < b.last) - (a.last > b.last);
}

/* Of those that start on one line the longest stays, and of equally long ones the outermost. */
static void keep_one_for_each_line(GArray *constructs)
{
    g_array_sort(constructs, compare_constructs);
    Construct *all = (void *)constructs->data;
    guint count = 0;
    for (guint i = 0; i < constructs->len; i++) {
        if (count == 0 || all[i].span.first != all[count - 1].span.first)
            all[count++] = all[i];
    }
    g_array_set_size(constructs, count);
}

static void find_constructs(Parse *parse, TSNode root)
{
    TSTreeCursor cursor = ts_tree_cursor_new(root);
    for (bool more = true; more;) {
        visit(parse, ts_tree_cursor_current_node(&cursor));
        if (ts_tree_cursor_goto_first_child(&cursor))
            continue;
        while (more && !ts_tree_cursor_goto_next_sibling(&cursor))
            more = ts_tree_cursor_goto_parent(&cursor);
    }
    ts_tree_cursor_delete(&cursor);
    keep_one_for_each_line(parse->text->constructs);
}

/* --- Colours --- */

static void find_colors(Parse *parse, TSNode root)
{
    Text *text = parse->text;
    const Highlights *highlights = language_get_highlights(text->language);
    if (!highlights->query) {
        text->problem = _("No colors: the grammar’s highlight query is missing or incompatible");
        return;
    }
    size_t size = g_bytes_get_size(text->bytes);
    text->colors = g_malloc0(size + 1);
    allow_time(parse, COLORING_S);
    TSQueryCursor *cursor = ts_query_cursor_new();
    ts_query_cursor_exec(cursor, highlights->query, root);
    for (TSQueryMatch match; !must_give_up(parse) && ts_query_cursor_next_match(cursor, &match);) {
        for (uint16_t i = 0; i < match.capture_count; i++) {
            uint8_t color = highlights->colors[match.captures[i].index];
            size_t start = ts_node_start_byte(match.captures[i].node);
            size_t end = MIN(ts_node_end_byte(match.captures[i].node), size);
            if (color && start < end)
                memset(text->colors + start, color, end - start);
        }
    }
    ts_query_cursor_delete(cursor);
    if (parse->has_given_up)
        text->problem = _("Colors end early: the file takes too long");
}

void text_parse(Text *text, GCancellable *cancellable)
{
    overflow_watch();
    Parse parse = {text, language_get_grammar(text->language), cancellable};
    text->problem = parse.grammar->problem;
    if (!parse.grammar->parser)
        return;
    TSParser *parser = ts_parser_new();
    ts_parser_set_language(parser, parse.grammar->parser);
    TSInput input = {.payload = &parse, .read = read_piece, .encoding = TSInputEncodingUTF8};
    allow_time(&parse, PARSING_S);
    TSTree *tree = ts_parser_parse(parser, NULL, input);
    if (tree && !parse.has_given_up) {
        find_constructs(&parse, ts_tree_root_node(tree));
        if (text->wants_colors)
            find_colors(&parse, ts_tree_root_node(tree));
    } else {
        text->problem = _("Plain text: the file takes too long to parse");
    }
    g_clear_pointer(&tree, ts_tree_delete);
    ts_parser_delete(parser);
    if (overflow_was_seen()) {
        g_clear_pointer(&text->colors, g_free);
        g_array_set_size(text->functions, 0);
        g_array_set_size(text->constructs, 0);
        text->problem = _("Plain text: the file is beyond this version of tree-sitter");
    }
}
