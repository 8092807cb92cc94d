/* See debug-info.h.
 *
 * Each unit claims the addresses in its ranges, and only a unit that gets some is read. One walk
 * over its entries hands each function's ranges to those addresses, so that every address ends up
 * with its innermost scope, which links to the scopes around it:
 *
 *     main     [=========================)
 *      parse      [==========)    [===)          inlined into main
 *       peek         [===)                       inlined into parse
 *     address   a     b     c   d                a, d: main    b: peek    c: parse
 */
#include "debug-info.h"

#include "dwarf-lines.h"
#include "dwarf-names.h"
#include "encoding.h"

/* Entries can share range lists and ranges can overlap, so a small file could ask for endless work.
 * Real files use a few steps for each address, and far less than one for each byte. */
enum {
    STEPS_PER_BYTE = 8,
    STEPS_PER_ADDRESS = 4096,
};

/* A function, or an inlined copy of one, that holds a wanted address. */
typedef struct {
    Dwarf_Die die;
    uint32_t caller; /* the scope that it was inlined into, or HL_NONE */
    uint32_t depth;
    SourcePlace call;
    bool is_described; /* the rest is filled in when first needed */
    const char *name;
    SourcePlace definition;
    uint32_t definition_column;
    bool is_generated;
} Scope;

typedef struct {
    uint32_t scope; /* the innermost, or HL_NONE */
    bool is_claimed;
    SourcePlace place;
} Answer;

struct DebugInfo {
    const ElfFile *file;
    SymbolTable *symbols;
    Dwarf *dwarf;
    Dwarf *supplement;
    uint64_t code_start; /* linkers give the functions that they drop addresses below this */
    Qualifier *qualifier;
    GHashTable *line_tables; /* by Dwarf_CU */
    GHashTable *skeletons;   /* the Dwarf_CU that has the line table of a split one */
    GHashTable *copies;      /* by a function's declaration: the Symbol of an out-of-line copy */
    GHashTable *names;       /* by a function's declaration: a name that had to be made */

    GArray *scopes; /* Scope */
    Answer *answers;
    int64_t steps_left;
};

/* One unit, and the part of the batch that it has claimed. */
typedef struct {
    DebugInfo *info;
    LineTable *lines;
    const uint32_t *indices; /* in the batch */
    const uint64_t *addresses;
    uint32_t count;
} Unit;

DebugInfo *debug_info_new(const ModuleFiles *files, SymbolTable *symbols)
{
    /* The DWARF of a kernel module would need relocating first. */
    bool is_linked = files->dwarf && files->dwarf->header.e_type != ET_REL;
    Dwarf *dwarf = is_linked ? debug_file_begin(files->dwarf) : NULL;
    if (!dwarf)
        return NULL;
    DebugInfo *info = g_new(DebugInfo, 1);
    *info = (DebugInfo){
        .file = files->dwarf,
        .symbols = symbols,
        .dwarf = dwarf,
        .supplement = files->supplement ? debug_file_begin(files->supplement) : NULL,
        .code_start = elf_file_get_code_start(files->dwarf),
        .qualifier = qualifier_new(),
        .line_tables = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)line_table_free),
        .skeletons = g_hash_table_new(NULL, NULL),
        .copies = g_hash_table_new(NULL, NULL),
        .names = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .scopes = g_array_new(FALSE, FALSE, sizeof(Scope)),
    };
    if (info->supplement)
        dwarf_setalt(dwarf, info->supplement);
    return info;
}

void debug_info_free(DebugInfo *info)
{
    g_free(info->answers);
    g_array_unref(info->scopes);
    g_hash_table_unref(info->names);
    g_hash_table_unref(info->copies);
    g_hash_table_unref(info->skeletons);
    g_hash_table_unref(info->line_tables);
    qualifier_free(info->qualifier);
    dwarf_end(info->dwarf);
    dwarf_end(info->supplement);
    g_free(info);
}

static LineTable *get_line_table(DebugInfo *info, Dwarf_CU *unit)
{
    Dwarf_CU *skeleton = g_hash_table_lookup(info->skeletons, unit);
    unit = skeleton ? skeleton : unit;
    LineTable *table = g_hash_table_lookup(info->line_tables, unit);
    if (!table) {
        Dwarf_Die root;
        dwarf_cu_die(unit, &root, NULL, NULL, NULL, NULL, NULL, NULL);
        table = line_table_new(&root);
        g_hash_table_insert(info->line_tables, unit, table);
    }
    return table;
}

static Scope *get_scope(const DebugInfo *info, uint32_t index)
{
    return &g_array_index(info->scopes, Scope, index);
}

/* Steps through the address ranges of an entry. Start from all zeros. */
typedef struct {
    ptrdiff_t position;
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
} Ranges;

static bool next_range(DebugInfo *info, Dwarf_Die *die, Ranges *ranges)
{
    while (info->steps_left-- > 0) {
        ranges->position =
            dwarf_ranges(die, ranges->position, &ranges->base, &ranges->start, &ranges->end);
        if (ranges->position <= 0)
            break;
        if (ranges->start >= info->code_start)
            return true;
    }
    return false;
}

/* Gives an entry those addresses in its ranges that its caller has so far, or for an out-of-line
 * function those that nothing has. Returns its new scope, or HL_NONE if it got none. */
static uint32_t add_scope(Unit *unit, Dwarf_Die *die, uint32_t caller)
{
    DebugInfo *info = unit->info;
    uint32_t index = HL_NONE;
    for (Ranges ranges = {0}; next_range(info, die, &ranges);) {
        uint32_t i = find_first_from(unit->addresses, unit->count, ranges.start);
        for (; i < unit->count && unit->addresses[i] < ranges.end; i++, info->steps_left--) {
            Answer *answer = &info->answers[unit->indices[i]];
            if (answer->scope == caller)
                answer->scope = index = info->scopes->len;
        }
    }
    if (index == HL_NONE)
        return HL_NONE;
    Scope scope = {.die = *die, .caller = caller};
    if (caller != HL_NONE) {
        scope.depth = get_scope(info, caller)->depth + 1;
        scope.call.file =
            line_table_get_file(unit->lines, die_get_number(die, DW_AT_call_file, UINT64_MAX));
        scope.call.line = (uint32_t)die_get_number(die, DW_AT_call_line, 0);
    }
    g_array_append_val(info->scopes, scope);
    return index;
}

/* The length of a name without a suffix such as ".part.0", which marks a compiler's variant. */
static size_t measure_stem(const char *name)
{
    size_t length = strcspn(name, ".@");
    return name[length] == '.' ? length : strlen(name);
}

/* Notes what the symbol table calls a function that may also have been inlined. */
static void note_copy(DebugInfo *info, Dwarf_Die *die)
{
    Ranges ranges = {0};
    if (!dwarf_hasattr(die, DW_AT_abstract_origin) || !next_range(info, die, &ranges))
        return;
    const Symbol *symbol = symbol_table_find(info->symbols, ranges.start);
    if (!symbol || !symbol->name || symbol->start != ranges.start)
        return;
    Origins origins;
    origins_follow(&origins, die);
    if (origins_are_in_go(&origins)) /* whose names are whole in DWARF, and all have dots */
        return;
    void *key = origins.dies[origins.count - 1].addr;
    if (!symbol->name[measure_stem(symbol->name)] || !g_hash_table_contains(info->copies, key))
        g_hash_table_insert(info->copies, key, (void *)symbol);
}

/* Takes in one entry, inside `*scope`. Returns whether its children matter, and their scope. */
static bool visit(Unit *unit, Dwarf_Die *die, uint32_t *scope)
{
    switch (dwarf_tag(die)) {
    case DW_TAG_subprogram:
        if (dwarf_hasattr(die, DW_AT_declaration))
            return false;
        note_copy(unit->info, die);
        *scope = add_scope(unit, die, HL_NONE);
        return true; /* even with no address, for the lambdas and local functions inside */
    case DW_TAG_inlined_subroutine:
        if (*scope == HL_NONE || get_scope(unit->info, *scope)->depth + 1 >= MAX_CHAIN)
            return false;
        *scope = add_scope(unit, die, *scope);
        return *scope != HL_NONE;
    case DW_TAG_catch_block:
    case DW_TAG_class_type:
    case DW_TAG_enumeration_type:
    case DW_TAG_lexical_block:
    case DW_TAG_module:
    case DW_TAG_namespace:
    case DW_TAG_structure_type:
    case DW_TAG_try_block:
    case DW_TAG_union_type:
        return true;
    default:
        return false;
    }
}

/* Moves past an entry and its children, and pops a scope for each list of siblings that ends there
 * with its zero byte. Going on from that byte spares reading the parent's children again. */
static bool step_over(Dwarf_Die *die, GArray *scopes)
{
    Dwarf_Die next = {0};
    int status = dwarf_siblingof(die, &next);
    Dwarf *dwarf = dwarf_cu_getdwarf(die->cu);
    while (status == 1 && next.addr && scopes->len > 1) {
        g_array_set_size(scopes, scopes->len - 1);
        if (!dwarf_die_addr_die(dwarf, (uint8_t *)next.addr + 1, &next) || next.cu != die->cu)
            return false;
        status = *(const uint8_t *)next.addr == 0;
    }
    if (status != 0 || next.addr <= die->addr)
        return false;
    *die = next;
    return true;
}

static void walk_entries(Unit *unit, Dwarf_Die *root)
{
    g_autoptr(GArray) scopes =
        g_array_new(FALSE, FALSE, sizeof(uint32_t)); /* one for each parent */
    uint32_t scope = HL_NONE;
    g_array_append_val(scopes, scope);
    Dwarf_Die die;
    for (bool more = dwarf_child(root, &die) == 0; more;) {
        Dwarf_Die child;
        scope = g_array_index(scopes, uint32_t, scopes->len - 1);
        if (visit(unit, &die, &scope) && dwarf_child(&die, &child) == 0) {
            g_array_append_val(scopes, scope);
            die = child;
        } else {
            more = step_over(&die, scopes);
        }
    }
}

static void read_unit(DebugInfo *info, Dwarf_Die *root, bool is_skeleton, const GArray *claimed,
                      const uint64_t *batch)
{
    const uint32_t *indices = (const uint32_t *)claimed->data;
    g_autofree uint64_t *addresses = g_new(uint64_t, claimed->len);
    for (guint i = 0; i < claimed->len; i++)
        addresses[i] = batch[indices[i]];
    Unit unit = {info, get_line_table(info, root->cu), indices, addresses, claimed->len};

    g_autofree SourcePlace *places = g_new0(SourcePlace, claimed->len);
    line_table_locate(unit.lines, info->code_start, addresses, claimed->len, places);
    for (guint i = 0; i < claimed->len; i++)
        info->answers[indices[i]].place = places[i];

    Dwarf_Die split;
    if (is_skeleton && debug_file_find_split_unit(info->file, root, &split)) {
        g_hash_table_insert(info->skeletons, split.cu, root->cu);
        info->steps_left += STEPS_PER_ADDRESS * (int64_t)STEPS_PER_ADDRESS; /* for the other file */
        root = &split;
    }
    walk_entries(&unit, root);
}

static int compare_indices(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

void debug_info_look_up(DebugInfo *info, const uint64_t *addresses, uint32_t count,
                        GCancellable *cancellable)
{
    g_array_set_size(info->scopes, 0);
    info->answers = g_renew(Answer, info->answers, count);
    for (uint32_t i = 0; i < count; i++)
        info->answers[i] = (Answer){.scope = HL_NONE};
    info->steps_left =
        STEPS_PER_BYTE * (int64_t)debug_file_read_section(info->file->elf, "info").left +
        STEPS_PER_ADDRESS * ((int64_t)count + STEPS_PER_ADDRESS);

    /* .debug_aranges would be quicker still, but Clang leaves it out. */
    g_autoptr(GArray) claimed = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    Dwarf_CU *unit = NULL;
    Dwarf_Die root;
    uint8_t type = 0;
    uint32_t unclaimed = count;
    while (unclaimed > 0 && !g_cancellable_is_cancelled(cancellable) &&
           dwarf_get_units(info->dwarf, unit, &unit, NULL, &type, &root, NULL) == 0) {
        if (type != DW_UT_compile && type != DW_UT_skeleton)
            continue;
        g_array_set_size(claimed, 0);
        for (Ranges ranges = {0}; next_range(info, &root, &ranges);) {
            uint32_t i = find_first_from(addresses, count, ranges.start);
            for (; i < count && addresses[i] < ranges.end; i++, info->steps_left--) {
                if (!info->answers[i].is_claimed)
                    g_array_append_val(claimed, i);
                info->answers[i].is_claimed = true;
            }
        }
        g_array_sort(claimed, compare_indices);
        if (claimed->len > 0)
            read_unit(info, &root, type == DW_UT_skeleton, claimed, addresses);
        unclaimed -= claimed->len;
    }
}

/* A mangled name is the same in DWARF and in the symbol table. Any other may not be: a C function
 * has aliases, and a local C++ function has its parameters only in its symbol. */
static const char *choose_name(DebugInfo *info, Origins *origins)
{
    const char *linkage_name = origins_get_linkage_name(origins);
    if (linkage_name &&
        (g_str_has_prefix(linkage_name, "_Z") || g_str_has_prefix(linkage_name, "_R")))
        return linkage_name;
    void *key = origins->dies[origins->count - 1].addr;
    const Symbol *copy = g_hash_table_lookup(info->copies, key);
    if (linkage_name && !copy)
        return linkage_name;
    char *name = g_hash_table_lookup(info->names, key);
    if (!name) {
        name = copy ? g_strndup(copy->name, measure_stem(copy->name))
                    : qualifier_dup_name(info->qualifier, origins);
        g_hash_table_insert(info->names, key, name);
    }
    return name;
}

/* A definition repeats only what differs from its declaration. */
static void read_definition(DebugInfo *info, Scope *scope, Dwarf_Die *die, bool with_column)
{
    if (!scope->definition.line && dwarf_hasattr(die, DW_AT_decl_line))
        scope->definition.line = (uint32_t)die_get_number(die, DW_AT_decl_line, 0);
    if (with_column && !scope->definition_column && dwarf_hasattr(die, DW_AT_decl_column))
        scope->definition_column = (uint32_t)die_get_number(die, DW_AT_decl_column, 0);
    if (!scope->definition.file && dwarf_hasattr(die, DW_AT_decl_file))
        scope->definition.file = line_table_get_file(
            get_line_table(info, die->cu), die_get_number(die, DW_AT_decl_file, UINT64_MAX));
}

static void describe(DebugInfo *info, Scope *scope)
{
    Origins origins;
    origins_follow(&origins, &scope->die);
    scope->name = choose_name(info, &origins);
    /* Only GCC gives columns, so they would split a function that both it and Clang compiled. */
    bool with_column = !origins_get_linkage_name(&origins) && !origins_are_in_c(&origins);
    for (unsigned i = 0; i < origins.count; i++)
        read_definition(info, scope, &origins.dies[i], with_column);
    Dwarf_Die closure;
    if (!scope->definition.line && qualifier_find_closure(info->qualifier, &origins, &closure))
        read_definition(info, scope, &closure, with_column);
    scope->is_generated = origins_are_generated(&origins);
    scope->is_described = true;
}

uint32_t debug_info_get_chain(DebugInfo *info, uint32_t index, HlSymbol *chain)
{
    const Answer *answer = &info->answers[index];
    SourcePlace place = answer->place;
    chain[0] = (HlSymbol){.size = sizeof *chain, .file = place.file, .line = place.line};
    for (uint32_t at = answer->scope; at != HL_NONE; at = get_scope(info, at)->caller) {
        Scope *scope = get_scope(info, at);
        if (!scope->is_described)
            describe(info, scope);
        chain[scope->depth] = (HlSymbol){.size = sizeof *chain,
                                         .name = scope->name,
                                         .file = place.file,
                                         .line = place.line,
                                         .definition_file = scope->definition.file,
                                         .definition_line = scope->definition.line,
                                         .definition_column = scope->definition_column,
                                         .is_generated = scope->is_generated};
        place = scope->call;
    }
    return answer->scope == HL_NONE ? 1 : get_scope(info, answer->scope)->depth + 1;
}
