/* Finds and loads plugins. Once loaded, a registry is only read, so threads may share it.
 *
 * Like all of hotloupe-host/, this serves the two programs and the tests. It is not installed and
 * makes no promise to plugins. */
#pragma once

#include <hotloupe/plugin.h>

typedef struct HlRegistry HlRegistry;

typedef struct {
    char *path;
    const HlPlugin *plugin; /* NULL if it failed to load */
    char *failure;          /* why, as a sentence */
} HlPluginRow;

typedef enum {
    HL_PART_IMPORTER,
    HL_PART_EXPORTER,
    HL_PART_SYMBOL_READER,
    HL_PART_VIEW,
    HL_N_PART_KINDS,
} HlPartKind;

/* An importer, exporter, symbol reader or view, with every member that this release knows. */
typedef struct {
    const char *id;
    const HlPlugin *plugin;
    union {
        void *any;
        const HlImporter *importer;
        const HlExporter *exporter;
        const HlSymbolReader *symbol_reader;
        const HlViewType *view;
    };
} HlPart;

HL_API HlRegistry *hl_registry_new(void);
HL_API void hl_registry_free(HlRegistry *registry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlRegistry, hl_registry_free)

/* Loads from HOTLOUPE_PLUGIN_PATH, the user's data folder, and the installation, in that order. */
HL_API void hl_registry_load_all(HlRegistry *registry);

/* Loads FOLDER/NAME.so and FOLDER/NAME/NAME.so (or .dll). A relative folder is ignored. */
HL_API void hl_registry_load_folder(HlRegistry *registry, const char *folder);

/* Adds a descriptor that is part of the program. `path` only labels its row. */
HL_API void hl_registry_add(HlRegistry *registry, const HlPlugin *plugin, const char *path);

HL_API const GPtrArray *hl_registry_get_rows(const HlRegistry *registry); /* HlPluginRow */
HL_API const GPtrArray *hl_registry_get_parts(const HlRegistry *registry,
                                              HlPartKind kind); /* HlPart */
HL_API const HlPart *hl_registry_find(const HlRegistry *registry, HlPartKind kind, const char *id);

/* One of a plugin's names or labels in the user's language. */
HL_API const char *hl_plugin_translate(const HlPlugin *plugin, const char *text);

/* Whether a file name fits one of an importer's or exporter's patterns, ignoring case. */
HL_API bool hl_patterns_match(const char *const *patterns, const char *name);
