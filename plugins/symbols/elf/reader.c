/* The symbol reader for Linux programs, libraries and kernels. It turns a module's addresses into
 * those that its files use, and puts each chain together: the outermost name from the symbol
 * table, lines and inlined functions from DWARF, and failing both, bounds from .eh_frame.
 * Opened for unwinding, it reads the call frame information and nothing else. */
#include "call-frames.h"
#include "debug-info.h"
#include "elf-symbols.h"
#include "frame-table.h"
#include "go-paths.h"
#include "go.h"
#include "importer.h"
#include "kernel.h"

#include <glib/gi18n-lib.h>

typedef struct {
    ModuleFiles files;
    ElfFile *debugdata;
    SymbolTable *symbols;
    FrameTable *bounds; /* read when first needed */
    DebugInfo *debug_info;
    CallFrames *call_frames;
    GoPaths *go_paths; /* for a Go program */
    GArray *segments;  /* HlSegment; this and the next are made when first needed */
    GHashTable *imports;
    bool uses_file_offsets;
    uint64_t base; /* or else, the address that the module's count from */
} Module;

static void module_free(void *state)
{
    Module *self = state;
    g_clear_pointer(&self->segments, g_array_unref);
    g_clear_pointer(&self->imports, g_hash_table_unref);
    g_clear_pointer(&self->go_paths, go_paths_free);
    g_clear_pointer(&self->call_frames, call_frames_free);
    g_clear_pointer(&self->debug_info, debug_info_free);
    g_clear_pointer(&self->bounds, frame_table_free);
    g_clear_pointer(&self->symbols, symbol_table_free);
    g_clear_pointer(&self->debugdata, elf_file_unref);
    module_files_clear(&self->files);
    g_free(self);
}

static bool is_for_windows(const HlModule *module)
{
    return module->debug_id || module->debug_path ||
           (module->path[0] != '/' && g_regex_match_simple("\\\\|^[a-z]:|\\.(dll|exe|sys)\\z",
                                                           module->path, G_REGEX_CASELESS, 0));
}

static bool is_elf_module(const HlModule *module)
{
    if (!module->path[0] || is_for_windows(module))
        return false;
    if (module->kind == HL_MODULE_KERNEL)
        return module->address_kind == HL_ADDRESS_RELATIVE;
    return (module->path[0] != '[' || g_str_equal(module->path, "[vdso]")) &&
           (module->address_kind == HL_ADDRESS_FILE_OFFSET ||
            (module->address_kind == HL_ADDRESS_RELATIVE && !module->anchor));
}

static void read_files(Module *self)
{
    const ModuleFiles *files = &self->files;
    self->symbols = symbol_table_new();
    if (files->symbols)
        elf_symbols_add(self->symbols, files->symbols, ".symtab");
    else if (files->binary && (self->debugdata = elf_file_open_debugdata(files->binary)))
        elf_symbols_add(self->symbols, self->debugdata, ".symtab");
    symbol_table_settle(self->symbols);
    if (files->binary) {
        elf_symbols_add(self->symbols, files->binary, ".dynsym");
        symbol_table_settle(self->symbols);
        plt_add_symbols(self->symbols, files->binary);
        symbol_table_settle(self->symbols);
    }
    self->debug_info = debug_info_new(files, self->symbols);
}

static void open_program(Module *self, HlSymbolSearch *search)
{
    const ModuleFiles *files = &self->files;
    module_files_find(&self->files, search);
    const ElfFile *debug_file = files->symbols ? files->symbols : files->dwarf;
    if (files->binary || (debug_file && !self->uses_file_offsets)) {
        const ElfFile *program = files->binary ? files->binary : debug_file;
        self->base = elf_file_get_base(program);
        read_files(self);
        if (go_has_built(program))
            self->go_paths = go_paths_new(program->path ? program->path : "");
        if (files->binary && (hl_symbol_search_get_needs(search) & HL_NEEDS_UNWIND_RULES))
            self->call_frames = call_frames_new(files);
    } else if (debug_file) {
        hl_symbol_search_report(search, debug_file->path, HL_PLACE_UNUSABLE,
                                _("It cannot be used without the binary that it belongs to."));
    }
}

static void open_kernel(Module *self, HlSymbolSearch *search)
{
    const HlModule *module = hl_symbol_search_get_module(search);
    if (!kernel_is_image(module))
        module_files_find(&self->files, search);
    else if (module->build_id)
        module_files_find_vmlinux(&self->files, search);

    const ElfFile *file = self->files.symbols;
    if (file && (!kernel_is_image(module) ||
                 elf_symbols_find_by_name(file, kernel_get_anchor(module), &self->base))) {
        read_files(self);
    } else {
        module_files_clear(&self->files);
        self->symbols = kernel_find_symbols(search, &self->base);
    }
}

static void open_for_unwinding(Module *self, HlSymbolSearch *search)
{
    ModuleFiles files = {0};
    module_files_find(&files, search);
    if (files.binary) {
        self->files.binary = elf_file_ref(files.binary);
        self->base = elf_file_get_base(files.binary);
        self->call_frames = call_frames_new(&files);
    }
    module_files_clear(&files);
}

static void *module_open(HlSymbolSearch *search)
{
    const HlModule *module = hl_symbol_search_get_module(search);
    if (!is_elf_module(module))
        return NULL;
    Module *self = g_new0(Module, 1);
    self->uses_file_offsets = module->address_kind == HL_ADDRESS_FILE_OFFSET;
    if (hl_symbol_search_get_needs(search) == HL_NEEDS_UNWIND_RULES)
        open_for_unwinding(self, search);
    else if (module->kind == HL_MODULE_KERNEL)
        open_kernel(self, search);
    else
        open_program(self, search);
    if (!self->symbols && !self->call_frames)
        g_clear_pointer(&self, module_free);
    return self;
}

/* From an address in the module's terms to one in its files'. */
static bool translate(const Module *self, uint64_t recorded, uint64_t *address)
{
    *address = self->base + recorded;
    return !self->uses_file_offsets ||
           elf_file_offset_to_address(self->files.binary, recorded, address);
}

/* Stripping leaves .eh_frame in place, and it has an entry for each function. */
static bool find_frame_entry(Module *self, uint64_t address, FrameEntry *entry)
{
    const ElfFile *binary = self->files.binary;
    if (!self->bounds && binary && binary->header.e_type != ET_REL)
        self->bounds = frame_table_new_for_eh_frame(binary);
    return self->bounds && frame_table_find(self->bounds, address, entry);
}

typedef struct {
    uint64_t address;  /* in the files' terms */
    uint64_t recorded; /* in the module's */
    uint32_t index;    /* in the lookup */
} Wanted;

static int compare_wanted(const void *left, const void *right)
{
    const Wanted *a = left;
    const Wanted *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

/* Segments need not lie in the same order in the file and in memory, so this sorts again. */
static GArray *list_wanted(const Module *self, HlLookup *lookup)
{
    uint32_t count = 0;
    const uint64_t *recorded = hl_lookup_get_addresses(lookup, &count);
    GArray *list = g_array_sized_new(FALSE, FALSE, sizeof(Wanted), count);
    for (uint32_t i = 0; i < count; i++) {
        Wanted wanted = {.recorded = recorded[i], .index = i};
        if (translate(self, recorded[i], &wanted.address))
            g_array_append_val(list, wanted);
    }
    g_array_sort(list, compare_wanted);
    return list;
}

static void add_chain(Module *self, HlLookup *lookup, const Wanted *wanted, HlSymbol *chain,
                      uint32_t length)
{
    const Symbol *symbol = symbol_table_find(self->symbols, wanted->address);
    if (symbol && symbol->name) {
        chain->name = symbol->name;
        /* Other names are unique, but for a stub's, which may be in two tables. */
        if (symbol->binding == STB_LOCAL && !g_str_has_suffix(symbol->name, "@plt"))
            chain->entry = symbol->start;
    }
    if (!chain->name) {
        FrameEntry entry;
        if (!find_frame_entry(self, wanted->address, &entry))
            return;
        chain->start = wanted->recorded - (wanted->address - entry.start);
    }
    g_autofree char *plain = NULL;
    if (self->go_paths && chain->name && g_str_has_suffix(chain->name, GO_ASSEMBLY_SUFFIX)) {
        plain = g_strndup(chain->name, strlen(chain->name) - strlen(GO_ASSEMBLY_SUFFIX));
        chain->name = plain;
    }
    for (uint32_t i = 0; i < length && self->go_paths; i++) {
        chain[i].file = go_paths_restore(self->go_paths, chain[i].file);
        chain[i].definition_file = go_paths_restore(self->go_paths, chain[i].definition_file);
    }
    for (uint32_t i = 0; i < length; i++)
        hl_lookup_add(lookup, wanted->index, &chain[i]);
}

static void module_resolve(void *state, HlLookup *lookup, GCancellable *cancellable)
{
    Module *self = state;
    g_autoptr(GArray) wanted = list_wanted(self, lookup);
    if (self->debug_info) {
        g_autofree uint64_t *addresses = g_new(uint64_t, wanted->len);
        for (guint i = 0; i < wanted->len; i++)
            addresses[i] = g_array_index(wanted, Wanted, i).address;
        debug_info_look_up(self->debug_info, addresses, wanted->len, cancellable);
    }
    HlSymbol chain[MAX_CHAIN];
    for (guint i = 0; i < wanted->len && !g_cancellable_is_cancelled(cancellable); i++) {
        chain[0] = (HlSymbol){.size = sizeof *chain};
        uint32_t length = self->debug_info ? debug_info_get_chain(self->debug_info, i, chain) : 1;
        add_chain(self, lookup, &g_array_index(wanted, Wanted, i), chain, length);
    }
}

static bool module_get_unwind_rule(void *state, uint64_t recorded, HlUnwindRule *rule)
{
    Module *self = state;
    uint64_t address = 0;
    if (!self->call_frames || !translate(self, recorded, &address) ||
        !call_frames_find(self->call_frames, address, rule))
        return false;
    rule->start += recorded - address;
    rule->end += recorded - address;
    return true;
}

static bool module_map_code(void *state, HlCodeMap *map)
{
    Module *self = state;
    const ElfFile *binary = self->files.binary;
    if (!binary || binary->segments->len == 0)
        return false;
    self->segments = g_array_new(FALSE, FALSE, sizeof(HlSegment));
    for (guint i = 0; i < binary->segments->len; i++) {
        const GElf_Phdr *load = &g_array_index(binary->segments, GElf_Phdr, i);
        HlSegment segment = {self->uses_file_offsets ? load->p_offset : load->p_vaddr - self->base,
                             load->p_vaddr, load->p_filesz};
        g_array_append_val(self->segments, segment);
    }
    map->architecture = elf_file_get_architecture(binary);
    map->n_segments = self->segments->len;
    map->segments = (const void *)self->segments->data;
    return true;
}

static size_t module_read_code(void *state, uint64_t address, void *buffer, size_t size)
{
    return elf_file_read_loaded(((Module *)state)->files.binary, address, buffer, size);
}

static bool module_find_bounds(void *state, uint64_t address, uint64_t *start, uint64_t *end)
{
    const Symbol *symbol = symbol_table_find(((Module *)state)->symbols, address);
    FrameEntry entry;
    if (symbol) {
        *start = symbol->start;
        *end = symbol->end;
    } else if (find_frame_entry(state, address, &entry)) {
        /* A signal's trampoline starts a byte early, to be found from a return address. */
        *start = entry.start + (entry.is_signal_frame && entry.start % 8 == 7);
        *end = entry.end;
    } else {
        return false;
    }
    return true;
}

static const char *module_name_import(void *state, uint64_t address)
{
    Module *self = state;
    if (!self->imports)
        self->imports = plt_list_imports(self->symbols, self->files.binary);
    return g_hash_table_lookup(self->imports, &address);
}

static const HlSymbolReader reader = {
    .size = sizeof reader,
    .id = "elf",
    .open = module_open,
    .resolve = module_resolve,
    .close = module_free,
    .get_unwind_rule = module_get_unwind_rule,
    .map_code = module_map_code,
    .read_code = module_read_code,
    .find_bounds = module_find_bounds,
    .name_import = module_name_import,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "elf",
    .name = N_("Linux symbols (ELF, DWARF and kallsyms)"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .importers = (const HlImporter *const[]){&elf_importer, NULL},
    .symbol_readers = (const HlSymbolReader *const[]){&reader, NULL},
};

HL_DEFINE_PLUGIN(plugin)
