/* Loads plugin modules and checks their descriptors. A plugin is taken whole or not at all. */
#include "base/base.h"

#include <glib/gi18n-lib.h>
#include <gmodule.h>
#include <hotloupe-host/install.h>
#include <hotloupe-host/registry.h>
#include <string.h>

#ifdef G_OS_WIN32
#define MODULE_ENDING ".dll"
#else
#define MODULE_ENDING ".so"
#endif

struct HlRegistry {
    GPtrArray *rows;
    GPtrArray *parts[HL_N_PART_KINDS];
};

/* How every kind of part begins. */
typedef struct {
    size_t size;
    const char *id;
} PartHeader;

static void row_free(void *data)
{
    HlPluginRow *row = data;
    g_free(row->path);
    g_free((void *)row->plugin);
    g_free(row->failure);
    g_free(row);
}

static void part_free(void *data)
{
    HlPart *part = data;
    g_free(part->any);
    g_free(part);
}

HlRegistry *hl_registry_new(void)
{
    HlRegistry *registry = g_new(HlRegistry, 1);
    registry->rows = g_ptr_array_new_with_free_func(row_free);
    for (int kind = 0; kind < HL_N_PART_KINDS; kind++)
        registry->parts[kind] = g_ptr_array_new_with_free_func(part_free);
    return registry;
}

void hl_registry_free(HlRegistry *registry)
{
    for (int kind = 0; kind < HL_N_PART_KINDS; kind++)
        g_ptr_array_unref(registry->parts[kind]);
    g_ptr_array_unref(registry->rows);
    g_free(registry);
}

static bool is_valid_id(const char *id)
{
    return id && g_ascii_islower(*id) && !id[strspn(id, "abcdefghijklmnopqrstuvwxyz0123456789-")];
}

static bool is_complete(const HlPart *part, HlPartKind kind)
{
    switch (kind) {
    case HL_PART_IMPORTER:
        return part->importer->name && part->importer->probe && part->importer->read;
    case HL_PART_EXPORTER:
        return part->exporter->name && part->exporter->write;
    case HL_PART_SYMBOL_READER:
        return part->symbol_reader->open && part->symbol_reader->resolve &&
               part->symbol_reader->close;
    default:
        return part->view->name && (part->view->draw || part->view->make_table);
    }
}

/* Returns why the parts cannot be used, or NULL. */
static char *add_parts(HlRegistry *registry, const HlPlugin *plugin, HlPartKind kind,
                       const void *const *list, size_t size)
{
    for (; list && *list; list++) {
        HlPart *part = g_new(HlPart, 1);
        part->plugin = plugin;
        part->any = g_malloc(size);
        hl_struct_copy(part->any, size, *list);
        part->id = ((const PartHeader *)part->any)->id;
        bool is_taken = part->id && hl_registry_find(registry, kind, part->id);
        g_ptr_array_add(registry->parts[kind], part);
        if (!is_valid_id(part->id))
            return g_strdup(_("One of its parts has no valid id."));
        if (is_taken)
            return g_strdup_printf(_("Another plugin already provides “%s”."), part->id);
        if (!is_complete(part, kind))
            return g_strdup_printf(_("Its part “%s” lacks a name or a required callback."),
                                   part->id);
    }
    return NULL;
}

static char *add_plugin(HlRegistry *registry, const HlPlugin *plugin)
{
    if (plugin->abi_version > HL_ABI_VERSION)
        return g_strdup_printf(_("It needs plugin interface %u, and this Hotloupe has %d."),
                               plugin->abi_version, HL_ABI_VERSION);
    if (plugin->abi_version == 0 || !is_valid_id(plugin->id) || !plugin->name)
        return g_strdup(_("Its descriptor lacks an interface version, a valid id or a name."));
    for (guint i = 0; i < registry->rows->len; i++) {
        const HlPluginRow *row = registry->rows->pdata[i];
        if (row->plugin && g_str_equal(row->plugin->id, plugin->id))
            return g_strdup_printf(_("The plugin “%s” is already loaded from %s."), plugin->id,
                                   row->path);
    }

    const struct {
        const void *list;
        size_t size;
    } lists[HL_N_PART_KINDS] = {
        {plugin->importers, sizeof(HlImporter)},
        {plugin->exporters, sizeof(HlExporter)},
        {plugin->symbol_readers, sizeof(HlSymbolReader)},
        {plugin->views, sizeof(HlViewType)},
    };
    guint before[HL_N_PART_KINDS];
    char *failure = NULL;
    for (int kind = 0; kind < HL_N_PART_KINDS; kind++) {
        before[kind] = registry->parts[kind]->len;
        if (!failure)
            failure = add_parts(registry, plugin, kind, lists[kind].list, lists[kind].size);
    }
    for (int kind = 0; failure && kind < HL_N_PART_KINDS; kind++)
        g_ptr_array_set_size(registry->parts[kind], (int)before[kind]);
    return failure;
}

static void add_row(HlRegistry *registry, const char *path, const HlPlugin *plugin, char *failure)
{
    HlPluginRow *row = g_new(HlPluginRow, 1);
    *row = (HlPluginRow){g_filename_display_name(path), plugin, failure};
    g_ptr_array_add(registry->rows, row);
}

void hl_registry_add(HlRegistry *registry, const HlPlugin *plugin, const char *path)
{
    g_autofree HlPlugin *copy = g_new(HlPlugin, 1);
    hl_struct_copy(copy, sizeof *copy, plugin);
    char *failure = add_plugin(registry, copy);
    add_row(registry, path, failure ? NULL : g_steal_pointer(&copy), failure);
}

static void load_module(HlRegistry *registry, const char *path)
{
    GModule *module = g_module_open(path, G_MODULE_BIND_LOCAL);
    if (!module) {
        g_autofree char *cause = g_utf8_make_valid(g_module_error(), -1);
        add_row(registry, path, NULL, g_strdup_printf(_("It cannot be loaded: %s"), cause));
        return;
    }
    g_module_make_resident(module);
    const HlPlugin *(*describe)(void) = NULL;
    const HlPlugin *plugin = NULL;
    if (g_module_symbol(module, "hl_plugin_describe", (void **)&describe) && describe)
        plugin = describe();
    if (plugin)
        hl_registry_add(registry, plugin, path);
    else
        add_row(registry, path, NULL, g_strdup(_("It is a library, but not a Hotloupe plugin.")));
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void hl_registry_load_folder(HlRegistry *registry, const char *folder)
{
    g_autoptr(GDir) listing = g_path_is_absolute(folder) ? g_dir_open(folder, 0, NULL) : NULL;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *inner = g_strconcat(name, MODULE_ENDING, NULL);
        g_autofree char *path = g_build_filename(
            folder, name, g_str_has_suffix(name, MODULE_ENDING) ? NULL : inner, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    g_ptr_array_sort(paths, compare_paths);
    for (guint i = 0; i < paths->len; i++)
        load_module(registry, paths->pdata[i]);
}

void hl_registry_load_all(HlRegistry *registry)
{
    const char *variable = g_getenv("HOTLOUPE_PLUGIN_PATH");
    g_auto(GStrv) chosen = g_strsplit(variable ? variable : "", G_SEARCHPATH_SEPARATOR_S, -1);
    g_autofree char *own = g_build_filename(g_get_user_data_dir(), "hotloupe", "plugins", NULL);
    g_auto(GStrv) bundled = hl_install_list_plugin_folders();
    for (char **folder = chosen; *folder; folder++)
        hl_registry_load_folder(registry, *folder);
    hl_registry_load_folder(registry, own);
    for (char **folder = bundled; *folder; folder++)
        hl_registry_load_folder(registry, *folder);
}

const GPtrArray *hl_registry_get_rows(const HlRegistry *registry)
{
    return registry->rows;
}

const GPtrArray *hl_registry_get_parts(const HlRegistry *registry, HlPartKind kind)
{
    return registry->parts[kind];
}

const HlPart *hl_registry_find(const HlRegistry *registry, HlPartKind kind, const char *id)
{
    const GPtrArray *parts = registry->parts[kind];
    for (guint i = 0; i < parts->len; i++) {
        const HlPart *part = parts->pdata[i];
        if (g_str_equal(part->id, id))
            return part;
    }
    return NULL;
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
    g_autofree char *lower = g_ascii_strdown(name, -1);
    for (; patterns && *patterns; patterns++) {
        g_autofree char *pattern = g_ascii_strdown(*patterns, -1);
        if (g_pattern_match_simple(pattern, lower))
            return true;
    }
    return false;
}
