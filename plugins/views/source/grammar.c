/* See grammar.h. */
#include "grammar.h"

#include <glib/gi18n-lib.h>
#include <gmodule.h>

struct Language {
    const char *name;
    const char *folder;
    const char *entry;
    const char *endings; /* each between spaces */
    const char *base;    /* the grammar whose highlight query this one only adds to, or NULL */
    Grammar *grammar;
    Highlights *highlights;
};

/* A ".h" may be either, and the grammar of C++ reads both. */
static Language languages[] = {
    {"C++", "cpp", "tree_sitter_cpp",
     " cpp cc cxx c++ cppm ixx h hh hpp hxx h++ inl ipp tcc tpp cu cuh ", "c"},
    {"C", "c", "tree_sitter_c", " c "},
    {"Rust", "rust", "tree_sitter_rust", " rs "},
    {"C#", "c-sharp", "tree_sitter_c_sharp", " cs "},
    {"Python", "python", "tree_sitter_python", " py pyw "},
    {"JavaScript", "javascript", "tree_sitter_javascript", " js mjs cjs jsx "},
    {"TypeScript", "typescript", "tree_sitter_typescript", " ts mts cts ", "javascript"},
    {"Java", "java", "tree_sitter_java", " java "},
    {"Go", "go", "tree_sitter_go", " go "},
};

/* The grammars never use one name for different things. */
static const char *const node_names[] = {
    [NODE_FUNCTION] = " function_definition lambda_expression function_item closure_expression "
                      "method_declaration constructor_declaration destructor_declaration "
                      "operator_declaration conversion_operator_declaration accessor_declaration "
                      "local_function_statement anonymous_method_expression lambda "
                      "function_declaration function_expression arrow_function method_definition "
                      "generator_function generator_function_declaration class_static_block "
                      "compact_constructor_declaration static_initializer func_literal ",
    [NODE_LOOP] = " for_statement while_statement do_statement for_range_loop foreach_statement "
                  "for_expression while_expression loop_expression for_in_statement "
                  "enhanced_for_statement list_comprehension set_comprehension "
                  "dictionary_comprehension generator_expression ",
    [NODE_IF] = " if_statement if_expression ",
    [NODE_ELIF] = " elif_clause ",
    [NODE_ELSE] = " else_clause ",
    [NODE_SWITCH] = " switch_statement switch_expression match_expression match_statement "
                    "expression_switch_statement type_switch_statement select_statement ",
    [NODE_CASE] = " case_statement switch_section switch_expression_arm match_arm case_clause "
                  "switch_case switch_default switch_block_statement_group switch_rule "
                  "expression_case type_case communication_case default_case ",
};

static bool has_word(const char *words, const char *word)
{
    g_autofree char *spaced = g_strconcat(" ", word, " ", NULL);
    return strstr(words, spaced) != NULL;
}

Language *language_find(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    const char *dot = strrchr(name, '.');
    if (!dot) /* as the headers of the C++ library are */
        return strstr(path, "/c++/") || strstr(path, "\\include\\") ? &languages[0] : NULL;
    g_autofree char *ending = g_ascii_strdown(dot + 1, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(languages); i++) {
        if (has_word(languages[i].endings, ending))
            return &languages[i];
    }
    return NULL;
}

static char *dup_path(const char *grammar, const char *name)
{
    g_autofree char *folder = hl_dup_grammar_folder();
    return g_build_filename(folder, grammar, name, NULL);
}

static const TSLanguage *open_module(const char *path, const char *entry)
{
    GModule *module = g_module_open(path, G_MODULE_BIND_LOCAL);
    const TSLanguage *(*get)(void) = NULL;
    if (!module)
        return NULL;
    g_module_make_resident(module);
    const TSLanguage *language = g_module_symbol(module, entry, (void **)&get) ? get() : NULL;
    TSParser *trial = ts_parser_new();
    bool fits = language && ts_parser_set_language(trial, language);
    ts_parser_delete(trial);
    return fits ? language : NULL;
}

static Grammar *load_grammar(const Language *language)
{
    Grammar *grammar = g_new0(Grammar, 1);
    g_autofree char *path = dup_path(language->folder, "parser." G_MODULE_SUFFIX);
    grammar->parser = open_module(path, language->entry);
    if (!grammar->parser) {
        grammar->problem = g_strdup_printf(g_file_test(path, G_FILE_TEST_EXISTS)
                                               ? _("Plain text: the %s grammar is incompatible")
                                               : _("Plain text: the %s grammar is not installed"),
                                           language->name);
        return grammar;
    }
    grammar->n_symbols = ts_language_symbol_count(grammar->parser);
    grammar->roles = g_new0(uint8_t, grammar->n_symbols);
    for (uint32_t symbol = 0; symbol < grammar->n_symbols; symbol++) {
        if (ts_language_symbol_type(grammar->parser, (TSSymbol)symbol) != TSSymbolTypeRegular)
            continue; /* such as Python's keyword `lambda`, which is named like its node */
        const char *name = ts_language_symbol_name(grammar->parser, (TSSymbol)symbol);
        for (size_t role = NODE_FUNCTION; role < G_N_ELEMENTS(node_names); role++) {
            if (has_word(node_names[role], name))
                grammar->roles[symbol] = (uint8_t)role;
        }
    }
    return grammar;
}

const Grammar *language_get_grammar(Language *language)
{
    if (g_once_init_enter(&language->grammar))
        g_once_init_leave(&language->grammar, load_grammar(language));
    return language->grammar;
}

static uint8_t choose_color(const char *capture)
{
    static const struct {
        const char *start;
        HlColorRole color;
    } colors[] = {
        {"keyword", HL_COLOR_KEYWORD},   {"variable.builtin", HL_COLOR_KEYWORD},
        {"type", HL_COLOR_TYPE},         {"constructor", HL_COLOR_TYPE},
        {"function", HL_COLOR_FUNCTION}, {"number", HL_COLOR_NUMBER},
        {"constant", HL_COLOR_NUMBER},   {"string", HL_COLOR_STRING},
        {"comment", HL_COLOR_COMMENT},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(colors); i++) {
        if (g_str_has_prefix(capture, colors[i].start))
            return (uint8_t)colors[i].color;
    }
    return 0;
}

static void append_query(GString *source, const char *grammar)
{
    g_autofree char *path = dup_path(grammar, "highlights.scm");
    g_autofree char *text = NULL;
    if (g_file_get_contents(path, &text, NULL, NULL))
        g_string_append_printf(source, "%s\n", text);
}

static Highlights *load_highlights(Language *language)
{
    Highlights *highlights = g_new0(Highlights, 1);
    g_autoptr(GString) source = g_string_new(NULL);
    if (language->base)
        append_query(source, language->base);
    append_query(source, language->folder);
    uint32_t count = 0;
    TSQueryError error = TSQueryErrorNone;
    TSQuery *query = source->len == 0 ? NULL
                                      : ts_query_new(language_get_grammar(language)->parser,
                                                     source->str, source->len, &count, &error);
    if (!query)
        return highlights;

    /* The library leaves predicates to its caller. Here they only guess from capital letters. */
    for (uint32_t pattern = 0; pattern < ts_query_pattern_count(query); pattern++) {
        ts_query_predicates_for_pattern(query, pattern, &count);
        if (count > 0)
            ts_query_disable_pattern(query, pattern);
    }
    highlights->query = query;
    highlights->colors = g_new0(uint8_t, ts_query_capture_count(query) + 1);
    for (uint32_t capture = 0; capture < ts_query_capture_count(query); capture++) {
        const char *start = ts_query_capture_name_for_id(query, capture, &count);
        g_autofree char *name = g_strndup(start, count);
        highlights->colors[capture] = choose_color(name);
    }
    return highlights;
}

const Highlights *language_get_highlights(Language *language)
{
    if (g_once_init_enter(&language->highlights))
        g_once_init_leave(&language->highlights, load_highlights(language));
    return language->highlights;
}
