/* Finds the plugins, and decides which are in use. Of two that want an id, the first keeps it. */
#include "plugin/plugin-private.h"

#include <glib/gi18n-lib.h>
#include <hotloupe-host/install.h>

/* What readers see. It never changes once it is published. */
typedef struct {
    GPtrArray *rows;
    GPtrArray *components[HL_N_COMPONENT_KINDS]; /* the modules own them */
} Edition;

/* A plugin that may be used. */
typedef struct {
    char *file;
    HlPluginOrigin origin;
    HlPluginModule *adopted; /* or NULL for one that is in the file */
} Entry;

struct HlRegistry {
    Edition *current;
    GPtrArray *editions; /* a worker may still be reading any of them */
    GPtrArray *found;    /* Entry, from hl_registry_load_all() */
    GPtrArray *added;    /* Entry */
    GHashTable *modules; /* file -> HlPluginModule */
    const HlPlugin *built_in;
    HlPluginModule *own; /* that, once the bundled plugins are loaded; else NULL */
    HlRegistryFlags flags;
};

static void row_free(void *data)
{
    HlPluginRow *row = data;
    g_free(row->file);
    g_free(row->path);
    g_free(row->id);
    g_free(row->name);
    g_free(row->version);
    g_free(row->reason);
    g_free(row);
}

static void edition_free(void *data)
{
    Edition *edition = data;
    for (int kind = 0; kind < HL_N_COMPONENT_KINDS; kind++)
        g_ptr_array_unref(edition->components[kind]);
    g_ptr_array_unref(edition->rows);
    g_free(edition);
}

static void entry_free(void *data)
{
    Entry *entry = data;
    g_clear_pointer(&entry->adopted, hl_plugin_module_free);
    g_free(entry->file);
    g_free(entry);
}

static const HlComponent *find_component(const GPtrArray *components, const char *id)
{
    for (guint i = 0; i < components->len; i++) {
        const HlComponent *component = components->pdata[i];
        if (g_str_equal(component->id, id))
            return component;
    }
    return NULL;
}

/* --- Making an edition --- */

static char *find_conflict(const Edition *edition, const HlPluginModule *module)
{
    for (guint i = 0; i < edition->rows->len; i++) {
        const HlPluginRow *row = edition->rows->pdata[i];
        if (row->plugin && g_str_equal(row->id, module->plugin.id))
            return g_strdup_printf(_("The plugin “%s” is already loaded from %s."), row->id,
                                   row->path);
    }
    for (int kind = 0; kind < HL_N_COMPONENT_KINDS; kind++) {
        for (guint i = 0; i < module->components[kind]->len; i++) {
            const HlComponent *component = module->components[kind]->pdata[i];
            if (find_component(edition->components[kind], component->id))
                return g_strdup_printf(_("Another plugin already provides “%s”."), component->id);
        }
    }
    return NULL;
}

static const HlPluginModule *open_module(HlRegistry *registry, const Entry *entry)
{
    HlPluginModule *module = g_hash_table_lookup(registry->modules, entry->file);
    if (!module || !module->is_resident) {
        module = hl_plugin_module_open(entry->file, entry->origin == HL_ORIGIN_BUNDLED);
        g_hash_table_insert(registry->modules, g_strdup(entry->file), module);
    }
    return module;
}

static void set_text(char **field, const char *text)
{
    if (text) {
        g_free(*field);
        *field = g_strdup(text);
    }
}

static void use_module(Edition *edition, HlPluginRow *row, const HlPluginModule *module)
{
    const HlPlugin *plugin = &module->plugin;
    set_text(&row->id, plugin->id);
    set_text(&row->name, hl_plugin_translate(plugin, plugin->name));
    set_text(&row->version, plugin->version);
    row->reason = module->failure ? g_strdup(module->failure) : find_conflict(edition, module);
    row->state = row->reason ? HL_PLUGIN_FAILED : HL_PLUGIN_LOADED;
    row->plugin = row->reason ? NULL : plugin;
    for (int kind = 0; row->plugin && kind < HL_N_COMPONENT_KINDS; kind++)
        g_ptr_array_extend(edition->components[kind], module->components[kind], NULL, NULL);
    row->needs_restart = hl_plugin_module_is_outdated(module, row->file);
    if (row->needs_restart)
        set_text(&row->reason, _("It has been replaced. Restart Hotloupe to use the new one."));
}

static void recall(char **field, GKeyFile *store, const char *group, const char *key)
{
    g_autofree char *text = g_key_file_get_string(store, group, key, NULL);
    set_text(field, text);
}

/* Whether the plugin is not to be run. If so, the row says why. */
static bool hold_back(HlRegistry *registry, HlPluginRow *row, GKeyFile *store)
{
    g_autofree char *group = hl_store_dup_group(row->origin, row->file);
    g_autofree char *enabled = g_key_file_get_value(store, group, "enabled", NULL);
    bool is_foreign = row->origin != HL_ORIGIN_BUNDLED;
    /* A crash of another process takes nothing away that this one has. */
    g_autofree char *crashed = is_foreign && (registry->flags & HL_REGISTRY_HOLD_CRASHED) &&
                                       !g_hash_table_contains(registry->modules, row->file)
                                   ? hl_crash_recall(row->file)
                                   : NULL;
    if (g_strcmp0(enabled, "false") == 0) {
        row->state = HL_PLUGIN_OFF;
    } else if (is_foreign && (registry->flags & HL_REGISTRY_SAFE_MODE)) {
        row->state = HL_PLUGIN_SKIPPED;
        row->reason = g_strdup(_("Safe mode loads only the bundled plugins."));
    } else if (crashed) {
        row->state = HL_PLUGIN_CRASHED;
        row->reason = g_strdup(_("It crashed Hotloupe. Switch it on to try it again."));
        set_text(&row->name, crashed);
    } else {
        return false;
    }
    recall(&row->id, store, group, "id");
    recall(&row->name, store, group, "name");
    recall(&row->version, store, group, "version");
    return true;
}

/* Without a `store`, the plugin is used whatever the user has said of it. */
static void add_row(HlRegistry *registry, Edition *edition, const Entry *entry, GKeyFile *store)
{
    HlPluginRow *row = g_new(HlPluginRow, 1);
    *row = (HlPluginRow){g_strdup(entry->file), g_filename_display_name(entry->file),
                         hl_store_dup_stem(entry->file), hl_store_dup_stem(entry->file),
                         .origin = entry->origin};
    if (!store || !hold_back(registry, row, store))
        use_module(edition, row, entry->adopted ? entry->adopted : open_module(registry, entry));
    g_ptr_array_add(edition->rows, row);
}

static void publish(HlRegistry *registry)
{
    Edition *edition = g_new(Edition, 1);
    edition->rows = g_ptr_array_new_with_free_func(row_free);
    for (int kind = 0; kind < HL_N_COMPONENT_KINDS; kind++)
        edition->components[kind] = g_ptr_array_new();
    for (int kind = 0; registry->own && kind < HL_N_COMPONENT_KINDS; kind++)
        g_ptr_array_extend(edition->components[kind], registry->own->components[kind], NULL, NULL);
    g_autoptr(GKeyFile) store = registry->found->len > 0 ? hl_store_read(NULL) : NULL;
    if (!store)
        store = g_key_file_new();
    for (guint i = 0; i < registry->found->len; i++)
        add_row(registry, edition, registry->found->pdata[i], store);
    for (guint i = 0; i < registry->added->len; i++)
        add_row(registry, edition, registry->added->pdata[i], NULL);
    g_ptr_array_add(registry->editions, edition);
    g_atomic_pointer_set(&registry->current, edition);
}

/* --- Life --- */

HlRegistry *hl_registry_new_with(const HlPlugin *built_in)
{
    HlRegistry *registry = g_new0(HlRegistry, 1);
    registry->built_in = built_in;
    registry->editions = g_ptr_array_new_with_free_func(edition_free);
    registry->found = g_ptr_array_new_with_free_func(entry_free);
    registry->added = g_ptr_array_new_with_free_func(entry_free);
    registry->modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                              (GDestroyNotify)hl_plugin_module_free);
    publish(registry);
    return registry;
}

void hl_registry_free(HlRegistry *registry)
{
    g_ptr_array_unref(registry->editions);
    g_ptr_array_unref(registry->found);
    g_ptr_array_unref(registry->added);
    g_hash_table_unref(registry->modules);
    g_clear_pointer(&registry->own, hl_plugin_module_free);
    g_free(registry);
}

void hl_registry_set_flags(HlRegistry *registry, HlRegistryFlags flags)
{
    registry->flags = flags;
}

/* --- Finding --- */

static void add_entry(GPtrArray *entries, const char *file, HlPluginOrigin origin,
                      HlPluginModule *adopted)
{
    Entry entry = {g_strdup(file), origin, adopted};
    g_ptr_array_add(entries, g_memdup2(&entry, sizeof entry));
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void list_folder(GPtrArray *entries, const char *folder, HlPluginOrigin origin)
{
    g_autoptr(GDir) listing = g_path_is_absolute(folder) ? g_dir_open(folder, 0, NULL) : NULL;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *inner = g_strconcat(name, HL_MODULE_ENDING, NULL);
        g_autofree char *path = g_build_filename(
            folder, name, g_str_has_suffix(name, HL_MODULE_ENDING) ? NULL : inner, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    g_ptr_array_sort(paths, compare_paths);
    for (guint i = 0; i < paths->len; i++)
        add_entry(entries, paths->pdata[i], origin, NULL);
}

void hl_registry_add(HlRegistry *registry, const HlPlugin *plugin, const char *path)
{
    add_entry(registry->added, path, HL_ORIGIN_PATH, hl_plugin_module_adopt(plugin));
    publish(registry);
}

void hl_registry_load_file(HlRegistry *registry, const char *path)
{
    add_entry(registry->added, path, HL_ORIGIN_PATH, NULL);
    publish(registry);
}

void hl_registry_load_folder(HlRegistry *registry, const char *folder)
{
    list_folder(registry->added, folder, HL_ORIGIN_PATH);
    publish(registry);
}

void hl_registry_load_all(HlRegistry *registry)
{
    const char *variable = g_getenv("HOTLOUPE_PLUGIN_PATH");
    g_auto(GStrv) chosen = g_strsplit(variable ? variable : "", G_SEARCHPATH_SEPARATOR_S, -1);
    g_autofree char *own = hl_store_dup_folder();
    g_autofree char *extensions = hl_install_dup_folder(HL_FOLDER_EXTENSIONS);
    g_auto(GStrv) bundled = hl_install_list_plugin_folders();
    hl_store_sweep();
    if (!registry->own)
        registry->own = hl_plugin_module_adopt(registry->built_in);
    g_ptr_array_set_size(registry->found, 0);
    for (char **folder = chosen; *folder; folder++)
        list_folder(registry->found, *folder, HL_ORIGIN_PATH);
    list_folder(registry->found, own, HL_ORIGIN_USER);
    list_folder(registry->found, extensions, HL_ORIGIN_EXTENSION);
    for (char **folder = bundled; *folder; folder++)
        list_folder(registry->found, *folder, HL_ORIGIN_BUNDLED);
    publish(registry);
}

/* --- Reading --- */

static const Edition *get_edition(const HlRegistry *registry)
{
    return g_atomic_pointer_get(&((HlRegistry *)registry)->current);
}

const GPtrArray *hl_registry_get_rows(const HlRegistry *registry)
{
    return get_edition(registry)->rows;
}

const GPtrArray *hl_registry_get_components(const HlRegistry *registry, HlComponentKind kind)
{
    return get_edition(registry)->components[kind];
}

const HlComponent *hl_registry_find(const HlRegistry *registry, HlComponentKind kind,
                                    const char *id)
{
    return find_component(hl_registry_get_components(registry, kind), id);
}

const char *hl_component_kind_get_key(HlComponentKind kind)
{
    static const char *const keys[HL_N_COMPONENT_KINDS] = {
        "importer", "exporter", "symbols", "view", "recorder", "summarizer", "decoder"};
    return keys[kind];
}

const char *hl_plugin_origin_get_key(HlPluginOrigin origin)
{
    static const char *const keys[] = {"path", "user", "extension", "bundled"};
    return keys[origin];
}

char *hl_registry_spell_components(const HlRegistry *registry, const HlPlugin *plugin)
{
    GString *text = g_string_new(NULL);
    for (int kind = 0; kind < HL_N_COMPONENT_KINDS; kind++) {
        const GPtrArray *components = hl_registry_get_components(registry, kind);
        for (guint i = 0; i < components->len; i++) {
            const HlComponent *component = components->pdata[i];
            if (component->plugin == plugin)
                g_string_append_printf(text, "%s%s:%s", text->len ? " " : "",
                                       hl_component_kind_get_key(kind), component->id);
        }
    }
    return g_string_free(text, FALSE);
}

const char *hl_plugin_translate(const HlPlugin *plugin, const char *text)
{
    if (!text || !*text)
        return text;
    /* What the plugin does not translate may be one of the host's own labels. */
    const char *own = plugin->gettext_domain ? g_dgettext(plugin->gettext_domain, text) : text;
    return own != text ? own : _(text);
}

bool hl_patterns_match(const char *const *patterns, const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1); /* or else matching may abort */
    g_autofree char *lower = g_ascii_strdown(valid, -1);
    for (; patterns && *patterns; patterns++) {
        g_autofree char *pattern = g_ascii_strdown(*patterns, -1);
        if (g_pattern_match_simple(pattern, lower))
            return true;
    }
    return false;
}
