/* See pdb-symbols.h. An address leads to its contribution, that to its module, and the module to
 * its function. Where a module's records were stripped, public symbols stand in. */
#include "pdb-symbols.h"

#include "names.h"
#include "pdb-module.h"
#include "pdb-publics.h"
#include "pdb-sources.h"
#include "pdb-types.h"
#include "pe-layout.h"

/* A split part's owner may be another part. */
enum {
    MAX_OWNERS = 8
};

struct PdbSymbols {
    const PdbFile *file;
    GHashTable *modules;          /* PdbModule by stream, read when first needed */
    PdbTypes *types;              /* likewise */
    GHashTable *definition_lines; /* by a function's signature, name and file */
    PdbSources *sources;
};

/* What the file has about one address. Any of the pointers may be NULL. */
typedef struct {
    uint32_t address;
    const Contribution *contribution;
    PdbModule *module;
    const Code *code;
} Place;

/* A line in a module's terms. */
typedef struct {
    PdbModule *module; /* or NULL */
    Position position;
} Line;

/* What tells a function from others of its name. */
typedef struct {
    Line line;
    uint32_t type;  /* or 0 */
    uint32_t entry; /* or 0 */
} Definition;

PdbSymbols *pdb_symbols_new(const PdbFile *file)
{
    PdbSymbols *self = g_new0(PdbSymbols, 1);
    self->file = file;
    self->sources = pdb_sources_new_for_file(file, false);
    self->modules = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)pdb_module_free);
    self->definition_lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return self;
}

void pdb_symbols_free(PdbSymbols *symbols)
{
    g_clear_pointer(&symbols->types, pdb_types_free);
    g_hash_table_unref(symbols->definition_lines);
    g_hash_table_unref(symbols->modules);
    pdb_sources_free(symbols->sources);
    g_free(symbols);
}

static Place find_place(PdbSymbols *self, uint32_t address)
{
    Place place = {address, spans_find(self->file->contributions, address)};
    if (!place.contribution)
        return place;
    void *key = GUINT_TO_POINTER(place.contribution->stream);
    place.module = g_hash_table_lookup(self->modules, key);
    if (!place.module) {
        place.module = pdb_module_read(self->file, place.contribution);
        g_hash_table_insert(self->modules, key, place.module);
    }
    place.code = spans_find(place.module->code, address);
    return place;
}

static Line find_line(Place place, uint32_t address)
{
    return place.module ? (Line){place.module, pdb_lines_find(place.module->lines, address)}
                        : (Line){0};
}

/* A public symbol has no size, but it ends with its contribution, and where recorded code starts.
 */
static bool public_reaches(const PdbFile *file, uint32_t start, Place place)
{
    if (!place.contribution)
        return file->contributions->len == 0;
    const Code *before = spans_find_nearest(place.module->code, place.address);
    return start >= place.contribution->span.start && (!before || start > before->span.start);
}

/* The name of the function that a place belongs to, or NULL. */
static char *name_function(PdbSymbols *self, Place place, Definition *definition)
{
    for (int i = 0; i < MAX_OWNERS && place.code && !place.code->name; i++)
        place = find_place(self, place.code->owner);
    if (place.code && place.code->name) {
        uint32_t start = place.code->span.start;
        *definition = (Definition){find_line(place, start), place.code->type, start};
        return name_from_procedure(place.code->name);
    }
    uint32_t start = 0;
    const char *name = pdb_publics_find(self->file, place.address, &start);
    if (!name || !public_reaches(self->file, start, place))
        return NULL;
    *definition =
        (Definition){find_line(place, start), 0, name_may_be_overloaded(name) ? start : 0};
    return name_from_linker(name, self->file->machine == MACHINE_X86);
}

/* Returns the path of a line's file, or NULL, and tells the lookup that file's checksum. */
static const char *announce_file(const PdbSymbols *self, HlLookup *lookup, Line line)
{
    if (!line.module)
        return NULL;
    SourceFile file = pdb_lines_get_file(line.module->lines, line.position);
    pdb_sources_announce(self->sources, lookup, file);
    return file.path;
}

/* An inlined copy states the line of the function's head, and an ordinary one only the line of its
 * first instruction. They are one function, so both get the line that is met first. */
static uint32_t settle_definition_line(PdbSymbols *self, const HlSymbol *symbol,
                                       Definition definition)
{
    if (!definition.type || !symbol->name)
        return definition.line.position.line;
    g_autofree char *key =
        g_strdup_printf("%u %s %s", definition.type, symbol->name, symbol->definition_file);
    if (!g_hash_table_contains(self->definition_lines, key))
        g_hash_table_insert(self->definition_lines, g_strdup(key),
                            GUINT_TO_POINTER(definition.line.position.line));
    return GPOINTER_TO_UINT(g_hash_table_lookup(self->definition_lines, key));
}

static void add_link(PdbSymbols *self, HlLookup *lookup, uint32_t index, HlSymbol symbol, Line line,
                     Definition definition)
{
    symbol.size = sizeof symbol;
    symbol.file = announce_file(self, lookup, line);
    symbol.line = symbol.file ? line.position.line : 0;
    symbol.definition_file = announce_file(self, lookup, definition.line);
    symbol.definition_line =
        symbol.definition_file ? settle_definition_line(self, &symbol, definition) : 0;
    symbol.entry = definition.entry;
    hl_lookup_add(lookup, index, &symbol);
}

static void add_inlined_links(PdbSymbols *self, HlLookup *lookup, uint32_t index, Place place)
{
    const PdbInlines *inlines = pdb_module_get_inlines(place.module, place.code);
    const InlinedCode *code = NULL;
    for (uint32_t depth = 0; inlines && (code = pdb_inlines_find(inlines, place.address, depth));
         depth++) {
        if (!self->types)
            self->types = pdb_types_new(self->file);
        Position definition = pdb_lines_find_inlinee(place.module->lines, code->inlinee);
        HlSymbol symbol = {.name = pdb_types_get_function_name(self->types, code->inlinee)};
        add_link(self, lookup, index, symbol, (Line){place.module, code->position},
                 (Definition){{place.module, definition},
                              pdb_types_get_function_type(self->types, code->inlinee)});
    }
}

void pdb_symbols_resolve(PdbSymbols *symbols, HlLookup *lookup, uint32_t index, uint32_t address)
{
    Place place = find_place(symbols, pdb_file_translate(symbols->file, address));
    Definition definition = {0};
    g_autofree char *name = name_function(symbols, place, &definition);
    Line line = find_line(place, place.address);
    if (name && *name) {
        add_link(symbols, lookup, index, (HlSymbol){.name = name}, line, definition);
        if (place.code)
            add_inlined_links(symbols, lookup, index, place);
    } else if (line.position.line && place.address == address) {
        /* Assembly has lines but no records for its local functions. */
        add_link(symbols, lookup, index, (HlSymbol){.start = place.contribution->span.start}, line,
                 definition);
    }
}

Span pdb_symbols_find_bounds(PdbSymbols *symbols, uint32_t address)
{
    const Code *code = symbols->file->omap.left ? NULL : find_place(symbols, address).code;
    return code ? code->span : (Span){0, 0};
}

uint32_t pdb_symbols_find_owner(PdbSymbols *symbols, uint32_t address)
{
    Place place = find_place(symbols, pdb_file_translate(symbols->file, address));
    uint32_t start = 0;
    if (place.code)
        return place.code->span.start;
    return pdb_publics_find(symbols->file, place.address, &start) &&
                   public_reaches(symbols->file, start, place)
               ? start
               : 0;
}
