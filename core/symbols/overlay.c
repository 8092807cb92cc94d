/* Makes an HlSymbols from the trace's own names and the readers' findings so far.
 *
 * The symbolizer numbers functions once and for all, and owns their strings. An overlay holds a
 * copy of the function table as it then stood, and keeps the symbolizer alive. */
#include "model/profile-private.h"
#include "symbols/demangle.h"
#include "symbols/owners.h"
#include "symbols/symbols-private.h"

#include <inttypes.h>

struct HlSymbols {
    HlSymbolizer *symbolizer;
    HlSymbols *base;        /* which owns all but the next two; or NULL */
    GArray *functions;      /* HlFunction */
    GPtrArray *group_names; /* that those point to */
    uint32_t n_groups_made;
    bool has_inlines;
    uint32_t generation;         /* of the findings */
    GArray *locations;           /* HlLocation, frame after frame */
    uint32_t *chain_starts;      /* for each frame, and one past the last */
    const HlFindings **findings; /* for each module, or NULL */
};

static HlCategoryId get_category(const HlProfile *profile, const HlFrame *frame, const char *name)
{
    if (frame->category != HL_CATEGORY_DEFAULT)
        return frame->category;
    HlCategoryId fallback = frame->name ? HL_CATEGORY_APPLICATION : HL_CATEGORY_DEFAULT;
    if (frame->module != HL_NONE)
        fallback = hl_profile_get_module(profile, frame->module)->category;
    return hl_function_judge_category(profile, name, frame->module, fallback);
}

/* An overlay in the making. */
typedef struct {
    HlSymbols *symbols;
    GArray *n_frames; /* uint32_t: for each function, those that have it */
} Making;

/* For a name that is still as its runtime wrote it, as in the output of perf script. Else NULL. */
static const HlJitName *parse_jit_name(HlSymbolizer *self, const HlFrame *frame, const char *name)
{
    void *parsed = NULL;
    if (frame->module == HL_NONE || frame->body ||
        hl_profile_get_module(self->profile, frame->module)->kind != HL_MODULE_JIT ||
        g_hash_table_lookup_extended(self->jit_names, name, NULL, &parsed))
        return parsed;
    parsed = hl_jit_name_parse(name);
    g_hash_table_insert(self->jit_names, g_strdup(name), parsed);
    return parsed;
}

static void add_location(Making *making, const HlFrame *frame, const HlSymbol *symbol,
                         HlFunctionFlags flags)
{
    HlSymbolizer *self = making->symbols->symbolizer;
    HlSymbol clean = *symbol;
    const HlJitName *jit = parse_jit_name(self, frame, symbol->name);
    if (jit) {
        clean.name = jit->name;
        clean.definition_file = jit->file;
        clean.definition_line = jit->line;
        clean.definition_column = jit->column;
        clean.entry = 0;
    }
    HlFunctionId id = 0;
    HlFunction *function = hl_function_table_add(self->functions, frame->module, &clean, &id);
    if (function->size == 0 || (function->flags & HL_FUNCTION_OF_OTHER_RUN)) {
        function->size = sizeof *function;
        function->category = get_category(self->profile, frame, function->name);
        function->flags = flags;
    }
    g_array_set_size(making->n_frames, MAX(making->n_frames->len, id + 1));
    if (g_array_index(making->n_frames, uint32_t, id)++ == 0) {
        function->module = frame->module;
        function->flags &= ~HL_FUNCTION_IN_COPIES;
    }
    if (function->module != frame->module)
        function->flags |= HL_FUNCTION_IN_COPIES;
    if (symbol->is_generated)
        function->flags |= HL_FUNCTION_GENERATED;
    if (!(flags & HL_FUNCTION_INLINED))
        function->flags &= ~HL_FUNCTION_INLINED;
    if (!function->file && frame->name)
        function->file = symbol->file; /* the best guess where a trace gives no definition */
    HlLocation location = {id, symbol->line, symbol->file};
    g_array_append_val(making->symbols->locations, location);
}

/* `place` is what a reader knows of a frame in bytecode, or NULL. */
static void add_named_frame(Making *making, const HlFrame *frame, const HlSymbol *place)
{
    HlSymbolizer *self = making->symbols->symbolizer;
    GStrv names = g_hash_table_lookup(self->demangled, frame->name);
    if (!names) {
        names = hl_name_list_functions(frame->name);
        g_hash_table_insert(self->demangled, (void *)frame->name, names);
    }
    for (guint i = 0; names[i] && (i == 0 || self->inlines); i++) {
        HlSymbol symbol = {.name = names[i]};
        if (!names[i + 1])
            symbol = (HlSymbol){.name = names[i],
                                .file = frame->file,
                                .line = frame->line,
                                .definition_file = frame->definition_file,
                                .definition_line = frame->definition_line,
                                .definition_column = frame->definition_column,
                                .entry = frame->entry};
        if (!names[i + 1] && place) {
            symbol.file = place->file;
            symbol.line = place->line;
        }
        add_location(making, frame, &symbol,
                     i > 0 || (frame->flags & HL_FRAME_INLINED) ? HL_FUNCTION_INLINED : 0);
    }
}

/* The made-up names are the same in every language, since scripts and exports see them. `bounds` is
 * a function that a reader knows without its name, or NULL. */
static void add_unnamed_frame(Making *making, const HlFrame *frame, const HlSymbol *bounds)
{
    HlSymbol symbol = bounds ? *bounds : (HlSymbol){.file = frame->file, .line = frame->line};
    HlFunctionFlags flags = HL_FUNCTION_UNNAMED;
    g_autofree char *name = NULL;
    if (frame->flags & HL_FRAME_CUT) {
        symbol.name = "[cut stack]";
        flags = HL_FUNCTION_CUT;
    } else if (frame->flags & HL_FRAME_NO_STACK) {
        symbol.name = "[no stack]";
        flags = HL_FUNCTION_NO_STACK;
    } else if (frame->flags & HL_FRAME_IN_PAUSE) {
        HlFrame of_collector = *frame;
        of_collector.category = HL_CATEGORY_GC;
        add_location(making, &of_collector, &(HlSymbol){.name = "[GC]"}, 0);
        return;
    } else if (frame->module == HL_NONE) {
        symbol.name = "[unknown]";
    } else {
        const char *module =
            hl_profile_get_module(making->symbols->symbolizer->profile, frame->module)->name;
        if (bounds)
            name = g_strdup_printf("[%s+0x%" PRIx64 "]", module, bounds->start);
        else if (module[0] != '[')
            name = g_strconcat("[", module, "]", NULL);
        symbol.name = name ? name : module;
    }
    add_location(making, frame, &symbol, flags);
}

static void add_frame(Making *making, const HlFrame *frame)
{
    HlSymbolizer *self = making->symbols->symbolizer;
    const HlLink *chain = NULL;
    uint32_t count = 0;
    uint64_t address = 0;
    if (hl_frame_needs_reader(self->profile, frame, &address) &&
        making->symbols->findings[frame->module])
        chain = hl_findings_get_chain(making->symbols->findings[frame->module], address, &count);
    if (frame->name) {
        add_named_frame(making, frame, chain ? &chain->symbol : NULL);
        return;
    }
    if (chain && chain->symbol.name)
        add_location(making, frame, &chain->symbol, 0);
    else
        add_unnamed_frame(making, frame, chain ? &chain->symbol : NULL);
    bool has_inlines = chain && self->inlines && !(frame->flags & HL_FRAME_WHOLE_FUNCTION);
    for (uint32_t i = 1; has_inlines && i < count; i++) {
        if (chain[i].symbol.name)
            add_location(making, frame, &chain[i].symbol, HL_FUNCTION_INLINED);
    }
}

static bool judge_owners(const HlSymbols *symbols, HlCodeOwners *owners, bool of_program)
{
    GArray *functions = hl_function_table_get_rows(symbols->symbolizer->functions);
    g_autofree bool *is_judged = g_new0(bool, functions->len + 1);
    bool is_any_mine = false;
    for (guint i = 0; i < symbols->locations->len; i++) {
        const HlLocation *link = &g_array_index(symbols->locations, HlLocation, i);
        HlFunction *function = &g_array_index(functions, HlFunction, link->function);
        if (is_judged[link->function])
            continue;
        is_judged[link->function] = true;
        bool is_mine = of_program
                           ? hl_code_owners_is_of_program(owners, function)
                           : hl_code_owners_is_mine(owners, function,
                                                    function->file ? function->file : link->file);
        if (is_mine && hl_code_owners_is_derived(owners, function)) {
            function->flags |= HL_FUNCTION_GENERATED;
            is_mine = false;
        }
        function->flags = (function->flags & ~HL_FUNCTION_MINE) | (is_mine ? HL_FUNCTION_MINE : 0);
        is_any_mine |= is_mine;
    }
    return is_any_mine;
}

/* Under the lock on functions. */
static void copy_functions(HlSymbols *symbols)
{
    const HlSymbolizer *self = symbols->symbolizer;
    symbols->functions = g_array_copy(hl_function_table_get_rows(self->functions));
    symbols->group_names = hl_group_table_ref_names(&self->groups);
    symbols->n_groups_made = self->n_groups_made;
}

HlSymbols *hl_symbolizer_dup_symbols(HlSymbolizer *symbolizer)
{
    const HlProfile *profile = symbolizer->profile;
    uint32_t n_frames = hl_profile_count_frames(profile);
    uint32_t n_modules = hl_profile_count_modules(profile);
    HlSymbols *symbols = g_atomic_rc_box_new0(HlSymbols);
    symbols->symbolizer = hl_symbolizer_ref(symbolizer);
    symbols->locations = g_array_sized_new(FALSE, FALSE, sizeof(HlLocation), n_frames);
    symbols->chain_starts = g_new0(uint32_t, n_frames + 1);
    symbols->findings = g_new0(const HlFindings *, n_modules + 1);

    g_mutex_lock(&symbolizer->lock);
    for (HlModuleId id = 0; id < n_modules; id++)
        symbols->findings[id] = symbolizer->modules[id].findings;
    symbols->generation = symbolizer->generation;
    g_mutex_unlock(&symbolizer->lock);

    HL_LOCK(&symbolizer->functions_lock);
    symbols->has_inlines = symbolizer->inlines;
    GArray *functions = hl_function_table_get_rows(symbolizer->functions);
    g_autoptr(GArray) uses =
        g_array_set_size(g_array_new(TRUE, TRUE, sizeof(uint32_t)), functions->len);
    Making making = {symbols, uses};
    for (HlFrameId id = 0; id < n_frames; id++) {
        add_frame(&making, hl_profile_get_frame(profile, id));
        symbols->chain_starts[id + 1] = symbols->locations->len;
    }
    g_autoptr(HlCodeOwners) owners =
        hl_code_owners_new(profile, (const char *const *)symbolizer->owner_choices);
    if (!judge_owners(symbols, owners, false))
        judge_owners(symbols, owners, true);
    hl_function_table_label(symbolizer->functions, &g_array_index(uses, uint32_t, 0));
    copy_functions(symbols);
    return symbols;
}

/* It is still to get functions of its own. */
static HlSymbols *derive(HlSymbols *symbols)
{
    HlSymbols *derived = g_atomic_rc_box_dup(sizeof *symbols, symbols);
    derived->base = hl_symbols_ref(symbols->base ? symbols->base : symbols);
    return derived;
}

HlSymbols *hl_symbols_dup_latest(HlSymbols *symbols)
{
    HlSymbolizer *self = symbols->symbolizer;
    HL_LOCK(&self->functions_lock);
    if (hl_function_table_get_rows(self->functions)->len == symbols->functions->len &&
        self->n_groups_made == symbols->n_groups_made)
        return hl_symbols_ref(symbols);
    HlSymbols *derived = derive(symbols);
    copy_functions(derived);
    return derived;
}

HlSymbols *hl_symbols_dup_recolored(HlSymbols *symbols, const uint8_t *categories)
{
    HlSymbols *derived = derive(symbols);
    derived->functions = g_array_copy(symbols->functions);
    g_ptr_array_ref(derived->group_names);
    for (HlFunctionId id = 0; id < derived->functions->len; id++) {
        if (categories[id] != HL_CATEGORY_DEFAULT)
            g_array_index(derived->functions, HlFunction, id).category = categories[id];
    }
    return derived;
}

HlFunctionId hl_symbols_add_function_of_other_run(HlSymbols *symbols, const HlFunction *function)
{
    HlSymbolizer *self = symbols->symbolizer;
    HL_LOCK(&self->functions_lock);
    HlFunctionId id = 0;
    HlFunction *row = hl_function_table_add_apart(self->functions, function, &id);
    if (row->size == 0) {
        row->size = sizeof *row;
        row->category = function->category;
        row->flags = (function->flags & ~HL_FUNCTION_IN_COPIES) | HL_FUNCTION_OF_OTHER_RUN;
    }
    return id;
}

static void symbols_clear(void *data)
{
    HlSymbols *symbols = data;
    g_array_unref(symbols->functions);
    g_ptr_array_unref(symbols->group_names);
    if (symbols->base) {
        hl_symbols_unref(symbols->base);
        return;
    }
    g_array_unref(symbols->locations);
    g_free(symbols->chain_starts);
    g_free(symbols->findings);
    hl_symbolizer_unref(symbols->symbolizer);
}

HlSymbols *hl_symbols_ref(HlSymbols *symbols)
{
    return g_atomic_rc_box_acquire(symbols);
}

void hl_symbols_unref(HlSymbols *symbols)
{
    g_atomic_rc_box_release_full(symbols, symbols_clear);
}

HlProfile *hl_symbols_get_profile(const HlSymbols *symbols)
{
    return symbols->symbolizer->profile;
}

HlSymbolizer *hl_symbols_get_symbolizer(const HlSymbols *symbols)
{
    return symbols->symbolizer;
}

uint32_t hl_symbols_get_generation(const HlSymbols *symbols)
{
    return symbols->generation;
}

const HlFindings *hl_symbols_get_findings(const HlSymbols *symbols, HlModuleId module)
{
    return symbols->findings[module];
}

bool hl_symbols_is_frameless(const HlSymbols *symbols, HlFrameId id)
{
    const HlFrame *frame = hl_profile_get_frame(symbols->symbolizer->profile, id);
    const HlFindings *findings = frame->module == HL_NONE ? NULL : symbols->findings[frame->module];
    return findings && !(frame->flags & HL_FRAME_RETURN_ADDRESS) &&
           g_array_binary_search(findings->frameless, &frame->address, hl_compare_addresses, NULL);
}

bool hl_symbols_hides_inlines(const HlSymbols *symbols)
{
    return !symbols->has_inlines;
}

uint32_t hl_symbols_count_functions(const HlSymbols *symbols)
{
    return symbols->functions->len;
}

const HlFunction *hl_symbols_get_function(const HlSymbols *symbols, HlFunctionId id)
{
    g_return_val_if_fail(id < symbols->functions->len, NULL);
    return &g_array_index(symbols->functions, HlFunction, id);
}

/* A label such as "lambda at logs.cpp:46" would add nothing to the line. */
char *hl_symbols_dup_place(const HlSymbols *symbols, HlLocation place)
{
    const char *label = hl_symbols_get_function(symbols, place.function)->label;
    if (!place.file || !place.line)
        return g_strdup(label);
    g_autofree char *file = g_strconcat(" ", hl_path_get_last_part(place.file), ":", NULL);
    return strstr(label, file) ? g_strdup_printf("%s%u", file + 1, place.line)
                               : g_strdup_printf("%s%u (%s)", file + 1, place.line, label);
}

const HlLocation *hl_symbols_get_chain(const HlSymbols *symbols, HlFrameId frame, uint32_t *count)
{
    *count = symbols->chain_starts[frame + 1] - symbols->chain_starts[frame];
    return &g_array_index(symbols->locations, HlLocation, symbols->chain_starts[frame]);
}

HlSymbolState hl_symbols_get_state(const HlSymbols *symbols, HlModuleId module)
{
    if (!symbols->symbolizer->modules[module].addresses)
        return symbols->symbolizer->modules[module].has_names ? HL_SYMBOLS_LOADED
                                                              : HL_SYMBOLS_MISSING;
    return symbols->findings[module] ? symbols->findings[module]->state : HL_SYMBOLS_PENDING;
}

const HlPlace *hl_symbols_get_places(const HlSymbols *symbols, HlModuleId module, uint32_t *count)
{
    const HlFindings *findings = symbols->findings[module];
    *count = findings ? findings->places->len : 0;
    return findings ? (const void *)findings->places->data : NULL;
}

bool hl_symbols_wants_server(const HlSymbols *symbols, HlModuleId module, HlStoreKind kind)
{
    return symbols->findings[module] && (symbols->findings[module]->wanted_stores & 1U << kind);
}

const char *hl_symbols_get_checksum(const HlSymbols *symbols, HlModuleId module, const char *file,
                                    GChecksumType *type)
{
    const HlFindings *findings = module == HL_NONE ? NULL : symbols->findings[module];
    const HlChecksum *checksum = findings ? g_hash_table_lookup(findings->checksums, file) : NULL;
    if (!checksum)
        return NULL;
    *type = checksum->type;
    return checksum->digest;
}
