/* See kernel.h. A line of kallsyms is "ADDRESS TYPE NAME", and then a tab and "[MODULE]" for a
 * loadable module. There are no sizes. The kernel moves at each boot, but as a whole, so a list
 * from any boot of the same build serves. */
#include "kernel.h"

#include "build-id.h"
#include "find-files.h"
#include "this-machine.h"

#include <glib/gi18n-lib.h>

#define RUNNING_LIST "/proc/kallsyms"

enum {
    SMALLEST_PAGE = 4096,
    MAX_LIST_BYTES = 256 << 20,
};

bool kernel_is_image(const HlModule *module)
{
    return module->anchor || g_str_has_prefix(module->path, "[kernel.kallsyms]");
}

const char *kernel_get_anchor(const HlModule *module)
{
    return module->anchor ? module->anchor : "_text";
}

typedef struct {
    uint64_t address;
    char type;
    char *name;
    const char *module; /* with its brackets, or NULL */
} Line;

/* Splits a line that ends in a NUL at `end`, in place. */
static bool parse_line(char *text, char *end, Line *line)
{
    char *at = text;
    *line = (Line){0};
    for (; g_ascii_isxdigit(*at); at++)
        line->address = line->address << 4 | ((*at & 0xf) + (*at > '9' ? 9 : 0));
    if (at == text || end - at < 4 || at[0] != ' ' || at[2] != ' ')
        return false;
    line->type = at[1];
    line->name = at + 3;
    char *tab = memchr(line->name, '\t', (size_t)(end - line->name));
    if (tab) {
        *tab = '\0';
        line->module = tab + 1;
    }
    return true;
}

static void add_line(SymbolTable *table, const Line *line)
{
    bool is_code = g_ascii_tolower(line->type) == 't' || g_ascii_tolower(line->type) == 'w';
    if (!is_code || line->name[0] == '$')
        return;
    /* These two only end the function before them. */
    bool is_end = g_str_equal(line->name, "_etext") || g_str_equal(line->name, "_einittext");
    symbol_table_add(table, &(Symbol){.start = line->address,
                                      .end = is_end ? line->address + 1 : UINT64_MAX,
                                      .name = is_end ? NULL : line->name});
}

/* Fills the table with names that point into `text`. Returns why the list is of no use, or NULL. */
static const char *parse_list(SymbolTable *table, char *text, size_t size, const HlModule *module,
                              uint64_t *base)
{
    g_autofree char *owner = NULL;
    if (!kernel_is_image(module))
        owner = g_strdelimit(g_strdup(module->name), "-", '_');
    bool has_base = false;
    for (char *at = text, *end; (end = memchr(at, '\n', size - (size_t)(at - text)));
         at = end + 1) {
        Line line;
        *end = '\0';
        if (!parse_line(at, end, &line) || g_strcmp0(line.module, owner) != 0)
            continue;
        if (!owner && !has_base && g_str_equal(line.name, kernel_get_anchor(module))) {
            *base = line.address;
            has_base = true;
        }
        add_line(table, &line);
    }
    symbol_table_settle(table);
    if (table->symbols->len == 0)
        return _("It lists no functions of this module.");
    Symbol *last = &g_array_index(table->symbols, Symbol, table->symbols->len - 1);
    if (last->start == 0)
        return _("Its addresses are all zero, because kernel.kptr_restrict or "
                 "kernel.perf_event_paranoid hides them from this user.");
    if (last->name)
        last->end = (last->start | (SMALLEST_PAGE - 1)) + 1 + SMALLEST_PAGE;
    if (owner) /* a module starts on a page boundary, with its code */
        *base = g_array_index(table->symbols, Symbol, 0).start & ~(uint64_t)(SMALLEST_PAGE - 1);
    else if (!has_base)
        return _("It lacks the symbol that the trace’s addresses count from.");
    return NULL;
}

static bool read_list(const char *path, char **text, size_t *size, GError **error)
{
    if (g_str_equal(path, RUNNING_LIST))
        return g_file_get_contents(path, text, size, error);
    g_autoptr(HlSource) source = hl_source_open(path, NULL, error);
    int64_t length = source ? hl_source_measure(source, error) : -1;
    if (length > MAX_LIST_BYTES) {
        g_set_error(error, HL_ERROR, HL_ERROR_LIMIT,
                    _("It is larger than %d MB, which is the limit."), MAX_LIST_BYTES >> 20);
        return false;
    }
    if (length < 0)
        return false;
    *text = g_malloc((size_t)length + 1);
    length = hl_source_read(source, 0, *text, (size_t)length, error);
    *size = (size_t)length;
    return length >= 0;
}

static SymbolTable *try_list(HlSymbolSearch *search, const char *path, uint64_t *base)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(SymbolTable) table = symbol_table_new();
    size_t size = 0;
    if (!read_list(path, &table->text, &size, &error)) {
        report_failure(search, path, error);
        return NULL;
    }
    const char *fault =
        parse_list(table, table->text, size, hl_symbol_search_get_module(search), base);
    hl_symbol_search_report(search, path, fault ? HL_PLACE_UNUSABLE : HL_PLACE_USED, fault);
    return fault ? NULL : g_steal_pointer(&table);
}

static SymbolTable *try_cache(HlSymbolSearch *search, const char *folder, uint64_t *base)
{
    g_auto(GStrv) entries =
        build_id_list_paths(folder, hl_symbol_search_get_module(search)->build_id);
    const char *const *folders = hl_symbol_search_get_folders(search);
    SymbolTable *table = NULL;
    for (char **entry = entries; *entry && !table; entry++) {
        /* In an old cache the entry is the list itself. */
        g_autofree char *place = follow_links_in_folders(folders, *entry);
        bool is_list = g_file_test(place, G_FILE_TEST_IS_REGULAR);
        g_autofree char *list = g_build_filename(place, is_list ? NULL : "kallsyms", NULL);
        g_autofree char *path = follow_links_in_folders(folders, list);
        table = try_list(search, path, base);
    }
    return table;
}

/* The build id of the running kernel or of one of its loaded modules, or NULL. */
static char *dup_running_id(const HlModule *module)
{
    if (kernel_is_image(module))
        return running_kernel_dup_build_id(NULL);
    if (!g_regex_match_simple("^\\[[\\w-]+\\]\\z", module->name, 0, 0))
        return NULL;
    g_autofree char *name = g_strndup(module->name + 1, strlen(module->name) - 2);
    return running_kernel_dup_build_id(g_strdelimit(name, "-", '_'));
}

static SymbolTable *try_running(HlSymbolSearch *search, uint64_t *base)
{
    const HlModule *module = hl_symbol_search_get_module(search);
    g_autofree char *running_id = dup_running_id(module);
    if (!module->build_id)
        hl_symbol_search_report(search, RUNNING_LIST, HL_PLACE_UNUSABLE,
                                _("The trace has no build id to check it against."));
    else if (!running_id)
        hl_symbol_search_report(search, RUNNING_LIST, HL_PLACE_UNUSABLE,
                                _("The running kernel gives no build id for this module."));
    else if (!build_id_matches(module->build_id, running_id))
        build_id_report_mismatch(search, RUNNING_LIST, module->build_id, running_id);
    else
        return try_list(search, RUNNING_LIST, base);
    return NULL;
}

SymbolTable *kernel_find_symbols(HlSymbolSearch *search, uint64_t *base)
{
    SymbolTable *table = NULL;
    /* The kernel takes far longer to write its list than a copy takes to read. */
    if (kernel_is_image(hl_symbol_search_get_module(search))) {
        const char *const *folder = hl_symbol_search_get_folders(search);
        g_auto(GStrv) caches = build_id_list_caches(folder);
        for (char **cache = caches; *cache && !table; cache++)
            table = try_cache(search, *cache, base);
        for (; *folder && !table; folder++)
            table = try_cache(search, *folder, base);
    }
    return table ? table : try_running(search, base);
}
