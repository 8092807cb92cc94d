/* Sorts modules into categories by their kind and their path. */
#include "model/profile-private.h"

#include <string.h>

static bool fits_any(const char *const *patterns, const char *text)
{
    while (*patterns && !g_pattern_match_simple(*patterns, text))
        patterns++;
    return *patterns != NULL;
}

HlCategoryId hl_module_judge_category(const HlModule *module)
{
    static const char *const system_names[] = {
        "[*]",        "libc.so*",    "libc-*.so", "libm.so*",    "libm-*.so",
        "ld-*.so*",   "libpthread*", "libdl.so*", "librt.so*",   "libgcc_s*",
        "libstdc++*", "libc++*",     "linker64",  "libsystem_*", "ucrtbase*",
        "vcruntime*", "msvcp*",      "msvcr*",    "ntdll*",      NULL,
    };
    static const char *const library_names[] = {"*.so", "*.so.*", "*.dll", "*.dylib", NULL};

    if (module->kind == HL_MODULE_KERNEL)
        return HL_CATEGORY_KERNEL;
    if (module->kind == HL_MODULE_JIT)
        return HL_CATEGORY_MANAGED;
    if (hl_runtime_find(module->name) != HL_RUNTIME_NONE)
        return HL_CATEGORY_RUNTIME;
    g_autofree char *name = g_ascii_strdown(module->name, -1);
    g_autofree char *path = g_ascii_strdown(module->path, -1);
    if (fits_any(system_names, name) || strstr(path, "\\windows\\sys"))
        return HL_CATEGORY_SYSTEM;
    return fits_any(library_names, name) ? HL_CATEGORY_LIBRARY : HL_CATEGORY_APPLICATION;
}
