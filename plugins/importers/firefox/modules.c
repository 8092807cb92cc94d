/* See modules.h. */
#include "modules.h"

enum {
    MIN_CODE_ID_DIGITS = 9,   /* a PE's time stamp and one digit of its size */
    MIN_DEBUG_ID_DIGITS = 33, /* a GUID and one digit of its age */
};

/* Converters put 0 or the time since boot into `startTime`. This is the year 2001. */
#define FIRST_WALL_CLOCK_MS 1e12

struct FfModules {
    const FfContext *context;
    const FfLibrary *libraries;
    uint32_t count;
    HlModuleId *ids;     /* by library; HL_NONE until it is needed */
    uint32_t *by_start;  /* the libraries in order of address */
    GHashTable *by_name; /* from a name or a path to a library */
};

static int compare_starts(const void *left, const void *right, void *data)
{
    const FfLibrary *libraries = data;
    uint64_t a = libraries[*(const uint32_t *)left].start;
    uint64_t b = libraries[*(const uint32_t *)right].start;
    return (a > b) - (a < b);
}

FfModules *ff_modules_new(const FfContext *context, const GArray *libraries)
{
    uint32_t count = FF_LENGTH(libraries);
    FfModules *modules = g_new(FfModules, 1);
    *modules = (FfModules){.context = context,
                           .libraries = libraries ? (const void *)libraries->data : NULL,
                           .count = count,
                           .ids = g_new(HlModuleId, count),
                           .by_start = g_new(uint32_t, count),
                           .by_name = g_hash_table_new(g_str_hash, g_str_equal)};
    for (uint32_t i = 0; i < count; i++) {
        const FfLibrary *library = &modules->libraries[i];
        modules->ids[i] = HL_NONE;
        modules->by_start[i] = i;
        if (library->name)
            g_hash_table_insert(modules->by_name, (void *)library->name, GUINT_TO_POINTER(i));
        if (library->path)
            g_hash_table_insert(modules->by_name, (void *)library->path, GUINT_TO_POINTER(i));
    }
    if (count > 1)
        g_qsort_with_data(modules->by_start, (int)count, sizeof(uint32_t), compare_starts,
                          (void *)modules->libraries);
    return modules;
}

void ff_modules_free(FfModules *modules)
{
    g_hash_table_unref(modules->by_name);
    g_free(modules->by_start);
    g_free(modules->ids);
    g_free(modules);
}

static bool is_hex(const char *text, size_t least_digits)
{
    size_t digits = text ? strspn(text, "0123456789abcdefABCDEF") : 0;
    return digits >= least_digits && !text[digits];
}

static bool has_ending(const char *name, const char *ending)
{
    size_t length = name ? strlen(name) : 0;
    return length > strlen(ending) &&
           g_ascii_strcasecmp(name + length - strlen(ending), ending) == 0;
}

static HlModuleKind judge_kind(const char *name)
{
    bool is_kernel = g_str_has_prefix(name, "[kernel") || g_str_has_prefix(name, "vmlinux") ||
                     g_ascii_strcasecmp(name, "ntoskrnl.exe") == 0 || has_ending(name, ".ko") ||
                     has_ending(name, ".sys");
    return is_kernel ? HL_MODULE_KERNEL : HL_MODULE_USER;
}

static const char *spell_architecture(const char *name)
{
    if (g_strcmp0(name, "x64") == 0)
        return "x86_64";
    return g_strcmp0(name, "aarch64") == 0 || g_strcmp0(name, "arm64e") == 0 ? "arm64" : name;
}

static HlModuleId add_library(const FfImport *import, const FfLibrary *library)
{
    const char *path = library->path ? library->path : library->name ? library->name : "?";
    bool has_pdb = has_ending(library->debug_name, ".pdb");
    g_autofree char *build_id =
        is_hex(library->code_id, MIN_CODE_ID_DIGITS) ? g_ascii_strdown(library->code_id, -1) : NULL;
    g_autofree char *debug_id = has_pdb && is_hex(library->breakpad_id, MIN_DEBUG_ID_DIGITS)
                                    ? g_ascii_strup(library->breakpad_id, -1)
                                    : NULL;
    HlModule module = {
        .size = sizeof module,
        .path = path,
        .name = library->name,
        .kind = judge_kind(library->name ? library->name : path),
        .address_kind = HL_ADDRESS_RELATIVE,
        .architecture = spell_architecture(library->architecture),
        .build_id = build_id,
        .debug_id = debug_id,
    };
    if (has_pdb)
        module.debug_path = library->debug_path ? library->debug_path : library->debug_name;
    if (import->meta->start_time > FIRST_WALL_CLOCK_MS)
        ff_round(ceil(import->meta->start_time / 1000), &module.recorded_at);
    return hl_builder_add_module(import->builder, &module);
}

HlModuleId ff_modules_get(FfModules *modules, uint32_t library)
{
    if (!ff_check_index(modules->context, library, modules->count))
        return HL_NONE;
    if (modules->ids[library] == HL_NONE)
        modules->ids[library] = add_library(modules->context->import, &modules->libraries[library]);
    return modules->ids[library];
}

HlModuleId ff_modules_find_name(FfModules *modules, const char *name)
{
    void *library = NULL;
    if (!name || !*name)
        return HL_NONE;
    if (g_hash_table_lookup_extended(modules->by_name, name, NULL, &library))
        return ff_modules_get(modules, GPOINTER_TO_UINT(library));
    HlModule module = {.size = sizeof module,
                       .path = name,
                       .name = g_str_has_suffix(name, "/") ? name : NULL,
                       .kind = judge_kind(name)};
    return hl_builder_add_module(modules->context->import->builder, &module);
}

HlModuleId ff_modules_find_address(FfModules *modules, uint64_t *address)
{
    uint32_t low = 0;
    for (uint32_t high = modules->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (modules->libraries[modules->by_start[middle]].start <= *address)
            low = middle + 1;
        else
            high = middle;
    }
    const FfLibrary *library = low > 0 ? &modules->libraries[modules->by_start[low - 1]] : NULL;
    if (!library || *address >= library->end)
        return HL_NONE;
    *address += library->offset - library->start;
    return ff_modules_get(modules, modules->by_start[low - 1]);
}
