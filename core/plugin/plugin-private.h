/* What the files of plugin/ share. */
#pragma once

#include "base/crash.h"

#include <gmodule.h>
#include <hotloupe-host/plugins.h>

#ifdef G_OS_WIN32
#define HL_MODULE_ENDING ".dll"
#else
#define HL_MODULE_ENDING ".so"
#endif

/* `built_in` is part of core, and is loaded with the bundled plugins. */
HlRegistry *hl_registry_new_with(const HlPlugin *built_in);

/* --- library.c: the system's loader --- */

/* On failure, `cause` is set. On Windows, the file may import DLLs that lie beside it. */
GModule *hl_library_open(const char *file, char **cause);

/* --- module.c: one plugin by itself --- */

typedef struct {
    HlPlugin plugin; /* its id, name and version are valid or NULL, even after a failure */
    GPtrArray *components[HL_N_COMPONENT_KINDS];
    char *failure;    /* why it cannot be used, or NULL */
    bool is_resident; /* the loader has its file, and will not read that path again */
    char *stamp;      /* of that file */
} HlPluginModule;

HlPluginModule *hl_plugin_module_open(const char *file, bool is_bundled);
HlPluginModule *hl_plugin_module_adopt(const HlPlugin *plugin);
void hl_plugin_module_free(HlPluginModule *module);
bool hl_plugin_module_is_outdated(const HlPluginModule *module, const char *file);
bool hl_plugin_id_is_valid(const char *id);

/* --- store.c: what is on disk --- */

char *hl_store_dup_folder(void);

/* The file's name without its ending, for people. */
char *hl_store_dup_stem(const char *file);

/* Empty if there is no file yet, and NULL if it cannot be read. */
GKeyFile *hl_store_read(GError **error);
bool hl_store_write(GKeyFile *store, GError **error);
char *hl_store_dup_group(HlPluginOrigin origin, const char *file);

/* Takes a plugin's file out of its folder, even while some process has it loaded. */
bool hl_store_discard(const char *file, GError **error);

/* Deletes what hl_store_discard() had to leave. */
void hl_store_sweep(void);
