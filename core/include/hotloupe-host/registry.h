/* Finds and loads plugins. One thread may change a registry while any others read it: a change
 * makes new lists, and the lists, rows and parts handed out before last as long as the registry.
 *
 * Like all of hotloupe-host/, this serves the two programs and the tests. It is not installed and
 * makes no promise to plugins. */
#pragma once

#include <hotloupe/plugin.h>

typedef struct HlRegistry HlRegistry;

typedef enum {
    HL_ORIGIN_PATH, /* HOTLOUPE_PLUGIN_PATH, or whatever the program adds itself */
    HL_ORIGIN_USER,
    HL_ORIGIN_EXTENSION, /* of a Flatpak, or of any other package */
    HL_ORIGIN_BUNDLED,
} HlPluginOrigin;

typedef enum {
    HL_PLUGIN_LOADED,
    HL_PLUGIN_FAILED,
    HL_PLUGIN_OFF,
    HL_PLUGIN_SKIPPED, /* in safe mode */
    HL_PLUGIN_CRASHED, /* left out until the user switches it on or off */
} HlPluginState;

/* Where a plugin has not described itself, its file's name stands in for its id and name. */
typedef struct {
    char *file;
    char *path; /* the same, for people */
    char *id;
    char *name;    /* translated */
    char *version; /* or NULL */
    HlPluginOrigin origin;
    HlPluginState state;
    bool needs_restart;     /* the file was replaced, and this process has the earlier one */
    char *reason;           /* for the state or the restart, as sentences; or NULL */
    const HlPlugin *plugin; /* NULL unless it is loaded */
} HlPluginRow;

typedef enum {
    HL_COMPONENT_IMPORTER,
    HL_COMPONENT_EXPORTER,
    HL_COMPONENT_SYMBOL_READER,
    HL_COMPONENT_VIEW,
    HL_COMPONENT_RECORDER,
    HL_COMPONENT_SUMMARIZER,
    HL_COMPONENT_DECODER,
    HL_N_COMPONENT_KINDS,
} HlComponentKind;

/* One part of a plugin, with every member that this release knows. */
typedef struct {
    const char *id;
    const HlPlugin *plugin;
    union {
        void *any;
        const HlImporter *importer;
        const HlExporter *exporter;
        const HlSymbolReader *symbol_reader;
        const HlViewType *view;
        const HlRecorder *recorder;
        const HlSummarizer *summarizer;
        const HlEventDecoder *decoder;
    };
    const struct HlSuspect *suspect; /* to blame for a crash in it; NULL if it is bundled */
    HlComponentKind kind;
} HlComponent;

HL_API HlRegistry *hl_registry_new(void);
HL_API void hl_registry_free(HlRegistry *registry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlRegistry, hl_registry_free)

typedef enum {
    HL_REGISTRY_SAFE_MODE = 1 << 0,    /* only the bundled plugins are loaded */
    HL_REGISTRY_HOLD_CRASHED = 1 << 1, /* the one that last crashed a program is not */
} HlRegistryFlags;

/* Call it before loading. */
HL_API void hl_registry_set_flags(HlRegistry *registry, HlRegistryFlags flags);

/* Loads what is switched on from HOTLOUPE_PLUGIN_PATH, the user's data folder, and the
 * installation, in that order. Call it again to follow changes to those. */
HL_API void hl_registry_load_all(HlRegistry *registry);

/* `path` is absolute. */
HL_API void hl_registry_load_file(HlRegistry *registry, const char *path);

/* Loads FOLDER/NAME.so and FOLDER/NAME/NAME.so (or .dll). A relative folder is ignored. */
HL_API void hl_registry_load_folder(HlRegistry *registry, const char *folder);

/* Adds a descriptor that is part of the program. `path` only labels its row. */
HL_API void hl_registry_add(HlRegistry *registry, const HlPlugin *plugin, const char *path);

HL_API const GPtrArray *hl_registry_get_rows(const HlRegistry *registry); /* HlPluginRow */
HL_API const GPtrArray *hl_registry_get_components(const HlRegistry *registry,
                                                   HlComponentKind kind); /* HlComponent */
HL_API const HlComponent *hl_registry_find(const HlRegistry *registry, HlComponentKind kind,
                                           const char *id);

/* "importer", "exporter", "symbols", "view", "recorder", "summarizer" or "decoder" */
HL_API const char *hl_component_kind_get_key(HlComponentKind kind);

/* What a loaded plugin provides, as "importer:folded exporter:folded". */
HL_API char *hl_registry_spell_components(const HlRegistry *registry, const HlPlugin *plugin);

/* "path", "user" or "bundled" */
HL_API const char *hl_plugin_origin_get_key(HlPluginOrigin origin);

/* One of a plugin's names or labels in the user's language. */
HL_API const char *hl_plugin_translate(const HlPlugin *plugin, const char *text);

/* Whether a file name fits one of an importer's or exporter's patterns, ignoring case. */
HL_API bool hl_patterns_match(const char *const *patterns, const char *name);
