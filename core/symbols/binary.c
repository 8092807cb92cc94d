/* See binary.h, and hotloupe/binary.h for what a plugin sees. */
#include "symbols/binary.h"

#include "model/profile-private.h"
#include "symbols/name-cache.h"

struct HlBinaryFinder {
    const HlRegistry *registry;
    const HlLoadOptions *options;
    GCancellable *cancellable;
    GStrv folders;
    HlArchive archive;
};

struct HlBinary {
    const HlSymbolReader *reader;
    void *state;
};

HlBinaryFinder *hl_binary_finder_new(const HlRegistry *registry, const char *trace,
                                     const HlLoadOptions *options, GCancellable *cancellable)
{
    g_autoptr(GPtrArray) located = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < options->n_located; i++)
        hl_folders_add_located(located, options->located[i].file);
    HlBinaryFinder *finder = g_new(HlBinaryFinder, 1);
    *finder = (HlBinaryFinder){
        .registry = registry,
        .options = options,
        .cancellable = cancellable,
        .folders = hl_folders_list(options->folders, located, trace),
        .archive = {.trace = trace},
    };
    return finder;
}

void hl_binary_finder_free(HlBinaryFinder *finder)
{
    hl_archive_clear(&finder->archive);
    g_strfreev(finder->folders);
    g_free(finder);
}

const char *const *hl_binary_finder_get_folders(const HlBinaryFinder *finder)
{
    return (const char *const *)finder->folders;
}

/* The files that the user picked for a module, the latest first. */
static GStrv list_located(const HlLoadOptions *options, const HlModule *module)
{
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    for (size_t i = options->n_located; i-- > 0;) {
        if (g_str_equal(options->located[i].module_path, module->path))
            g_strv_builder_add(files, options->located[i].file);
    }
    return g_strv_builder_end(files);
}

void hl_binary_finder_expect_names(void *data, HlProfile *profile, HlModuleId id)
{
    const HlBinaryFinder *finder = data;
    const HlLoadOptions *options = finder->options;
    const HlModule *module = hl_profile_get_module(profile, id);
    if (!options->expects_names || options->no_binaries || options->n_located > 0 ||
        profile->saved_symbols.data || module->address_kind == HL_ADDRESS_NONE)
        return;
    if (!profile->name_cache.data)
        profile->name_cache = (HlAttachment){hl_name_cache_new(finder->registry, false),
                                             (GDestroyNotify)hl_name_cache_unref};
    hl_name_cache_prepare(profile->name_cache.data, id, module, profile->path,
                          (const char *const *)finder->folders,
                          hl_module_may_hide_callers(profile, module));
}

HlBinary *hl_binary_finder_open(HlBinaryFinder *finder, const HlModule *module)
{
    if (finder->options->no_binaries || module->address_kind == HL_ADDRESS_NONE)
        return NULL;
    g_auto(GStrv) located = list_located(finder->options, module);
    HlSymbolSearch search = {
        .module = module,
        .needs = HL_NEEDS_UNWIND_RULES,
        .folders = finder->folders,
        .located = located,
        .archive = &finder->archive,
        .cancellable = finder->cancellable,
        .findings = hl_findings_new(),
    };
    HlBinary binary = {0};
    const GPtrArray *components =
        hl_registry_get_components(finder->registry, HL_COMPONENT_SYMBOL_READER);
    for (guint i = 0; i < components->len && !binary.state; i++) {
        binary.reader = ((const HlComponent *)components->pdata[i])->symbol_reader;
        if (binary.reader->get_unwind_rule && hl_reader_suits(binary.reader, module))
            binary.state = binary.reader->open(&search);
    }
    hl_findings_unref(search.findings);
    return binary.state ? g_memdup2(&binary, sizeof binary) : NULL;
}

void hl_binary_free(HlBinary *binary)
{
    binary->reader->close(binary->state);
    g_free(binary);
}

bool hl_binary_get_unwind_rule(HlBinary *binary, uint64_t address, HlUnwindRule *rule)
{
    HlUnwindRule found = {.size = sizeof found};
    if (!binary->reader->get_unwind_rule(binary->state, address, &found))
        return false;
    found.size = rule->size;
    memcpy(rule, &found, MIN(rule->size, sizeof found));
    return true;
}
