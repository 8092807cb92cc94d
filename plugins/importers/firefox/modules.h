/* Makes modules of a profile's libraries, with the ids by which symbol readers find their files. */
#pragma once

#include "context.h"

typedef struct FfModules FfModules;

/* `libraries` may be NULL. A library becomes a module when it is first asked for. */
FfModules *ff_modules_new(const FfContext *context, const GArray *libraries);
void ff_modules_free(FfModules *modules);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FfModules, ff_modules_free)

/* HL_NONE for no library. */
HlModuleId ff_modules_get(FfModules *modules, uint32_t library);

/* The library with this name or path, or else a module that has only that: a script, perhaps. */
HlModuleId ff_modules_find_name(FfModules *modules, const char *name);

/* The library that is loaded at `*address`, which it makes relative; or HL_NONE. */
HlModuleId ff_modules_find_address(FfModules *modules, uint64_t *address);
