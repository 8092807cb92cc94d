/* Opens one plugin, and checks its descriptor. A plugin is taken whole or not at all. */
#include "base/base.h"
#include "plugin/plugin-private.h"

#include <glib/gi18n-lib.h>
#include <hotloupe-host/view.h>

/* A view's id is a command of hotloupe-cli, which has or keeps these for itself. */
static const char *const commands[] = {"convert", "help",   "mcp",    "report", "info",
                                       "plugins", "record", "render", "serve",  NULL};

/* How every kind of part begins. */
typedef struct {
    size_t size;
    const char *id;
} ComponentHeader;

bool hl_plugin_id_is_valid(const char *id)
{
    return id && g_ascii_islower(*id) && !id[strspn(id, "abcdefghijklmnopqrstuvwxyz0123456789-")];
}

static bool is_text(const char *text)
{
    return text && g_utf8_validate(text, -1, NULL);
}

static bool is_complete(const HlComponent *component, HlComponentKind kind)
{
    switch (kind) {
    case HL_COMPONENT_IMPORTER:
        return is_text(component->importer->name) && component->importer->probe &&
               component->importer->read;
    case HL_COMPONENT_EXPORTER:
        return is_text(component->exporter->name) &&
               (component->exporter->write || component->exporter->write_with_options);
    case HL_COMPONENT_RECORDER:
        return is_text(component->recorder->name) && is_text(component->recorder->ending) &&
               component->recorder->ending[0] == '.' && component->recorder->create &&
               component->recorder->begin && component->recorder->has_ended &&
               component->recorder->save && component->recorder->destroy;
    case HL_COMPONENT_SUMMARIZER:
        return component->summarizer->summarize != NULL;
    case HL_COMPONENT_DECODER:
        return is_text(component->decoder->provider) && component->decoder->events;
    case HL_COMPONENT_SYMBOL_READER:
        return component->symbol_reader->open && component->symbol_reader->resolve &&
               component->symbol_reader->close;
    default:
        return is_text(component->view->name) &&
               (component->view->draw || component->view->make_table);
    }
}

static bool has_valid_labels(const HlComponent *component)
{
    bool is_valid = true;
    g_autoptr(GArray) options = hl_component_list_options(component);
    for (guint i = 0; i < options->len; i++) {
        const HlOption *option = &g_array_index(options, HlOption, i);
        is_valid = is_valid && hl_plugin_id_is_valid(option->key) && is_text(option->label) &&
                   (!option->initial || is_text(option->initial)) &&
                   (!option->description || is_text(option->description));
    }
    if (component->kind != HL_COMPONENT_VIEW)
        return is_valid;
    const HlViewType *view = component->view;
    is_valid = is_valid && (!view->description || is_text(view->description));
    g_autoptr(GArray) actions = hl_view_type_list_actions(view);
    for (guint i = 0; i < actions->len; i++) {
        const HlAction *action = &g_array_index(actions, HlAction, i);
        is_valid = is_valid && is_text(action->id) && is_text(action->label);
    }
    return is_valid;
}

/* Returns why the part cannot join those before it, or NULL. */
static char *check_component(const HlComponent *component, HlComponentKind kind,
                             const GPtrArray *before)
{
    if (!hl_plugin_id_is_valid(component->id))
        return g_strdup(_("One of its parts has no valid id."));
    for (guint i = 0; i < before->len; i++) {
        if (g_str_equal(((const HlComponent *)before->pdata[i])->id, component->id))
            return g_strdup_printf(_("It provides “%s” twice."), component->id);
    }
    if (!is_complete(component, kind))
        return g_strdup_printf(_("Its part “%s” lacks a name or a required callback."),
                               component->id);
    if (kind == HL_COMPONENT_VIEW && g_strv_contains(commands, component->id))
        return g_strdup_printf(_("Its view “%s” has the name of a command."), component->id);
    if (!has_valid_labels(component))
        return g_strdup_printf(
            _("Its part “%s” has a key or a label that is missing or not valid."), component->id);
    return NULL;
}

static char *take_descriptor(HlPluginModule *module, const HlPlugin *original,
                             const HlSuspect *suspect)
{
    HlPlugin *plugin = &module->plugin;
    hl_struct_copy(plugin, sizeof *plugin, original);
    plugin->id = hl_plugin_id_is_valid(plugin->id) ? plugin->id : NULL;
    plugin->name = is_text(plugin->name) ? plugin->name : NULL;
    plugin->version = is_text(plugin->version) ? plugin->version : NULL;
    if (plugin->abi_version > HL_ABI_VERSION)
        return g_strdup_printf(_("It needs plugin interface %u, and this Hotloupe has %d."),
                               plugin->abi_version, HL_ABI_VERSION);
    if (plugin->abi_version == 0 || !plugin->id || !plugin->name)
        return g_strdup(_("Its descriptor lacks an interface version, a valid id or a name."));

    const struct {
        const void *list;
        size_t size;
    } lists[HL_N_COMPONENT_KINDS] = {
        {plugin->importers, sizeof(HlImporter)},
        {plugin->exporters, sizeof(HlExporter)},
        {plugin->symbol_readers, sizeof(HlSymbolReader)},
        {plugin->views, sizeof(HlViewType)},
        {plugin->recorders, sizeof(HlRecorder)},
        {plugin->summarizers, sizeof(HlSummarizer)},
        {plugin->decoders, sizeof(HlEventDecoder)},
    };
    char *failure = NULL;
    for (int kind = 0; kind < HL_N_COMPONENT_KINDS; kind++) {
        for (const void *const *item = lists[kind].list; !failure && item && *item; item++) {
            HlComponent *component = g_new(HlComponent, 1);
            *component = (HlComponent){.plugin = plugin,
                                       .any = g_malloc(lists[kind].size),
                                       .suspect = suspect,
                                       .kind = kind};
            hl_struct_copy(component->any, lists[kind].size, *item);
            component->id = ((const ComponentHeader *)component->any)->id;
            failure = check_component(component, kind, module->components[kind]);
            g_ptr_array_add(module->components[kind], component);
        }
    }
    return failure;
}

static void component_free(void *data)
{
    HlComponent *component = data;
    g_free(component->any);
    g_free(component);
}

static HlPluginModule *module_new(void)
{
    HlPluginModule *module = g_new0(HlPluginModule, 1);
    for (int kind = 0; kind < HL_N_COMPONENT_KINDS; kind++)
        module->components[kind] = g_ptr_array_new_with_free_func(component_free);
    return module;
}

void hl_plugin_module_free(HlPluginModule *module)
{
    for (int kind = 0; kind < HL_N_COMPONENT_KINDS; kind++)
        g_ptr_array_unref(module->components[kind]);
    g_free(module->failure);
    g_free(module->stamp);
    g_free(module);
}

HlPluginModule *hl_plugin_module_adopt(const HlPlugin *plugin)
{
    HlPluginModule *module = module_new();
    module->failure = take_descriptor(module, plugin, NULL);
    return module;
}

/* Not from stat(), which on Windows has no inode and only whole seconds. */
static char *make_stamp(const char *path)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GFileInfo) info = g_file_query_info(file, "id::file,etag::value,standard::size",
                                                  G_FILE_QUERY_INFO_NONE, NULL, NULL);
    if (!info)
        return g_strdup("");
    return g_strdup_printf("%s %s %" G_GOFFSET_FORMAT,
                           g_file_info_get_attribute_string(info, G_FILE_ATTRIBUTE_ID_FILE),
                           g_file_info_get_etag(info), g_file_info_get_size(info));
}

bool hl_plugin_module_is_outdated(const HlPluginModule *module, const char *file)
{
    g_autofree char *stamp = module->is_resident ? make_stamp(file) : NULL;
    return stamp && !g_str_equal(stamp, module->stamp);
}

HlPluginModule *hl_plugin_module_open(const char *file, bool is_bundled)
{
    HlPluginModule *module = module_new();
    module->stamp = make_stamp(file);
    HlSuspect *known = hl_suspect_new(file, is_bundled);
    const HlSuspect *suspect = is_bundled ? NULL : known;
    HL_INSIDE(suspect);
    g_autofree char *cause = NULL;
    GModule *library = hl_library_open(file, &cause);
    if (!library) {
        module->failure = g_strdup_printf(_("It cannot be loaded: %s"), cause);
        return module;
    }
    g_module_make_resident(library);
    module->is_resident = true;
    void *entry = NULL;
    const HlPlugin *plugin = NULL;
    if (g_module_symbol(library, "hl_plugin_describe", &entry) && entry)
        plugin = ((const HlPlugin *(*)(void))entry)();
    module->failure = plugin ? take_descriptor(module, plugin, suspect)
                             : g_strdup(_("It is a library, but not a Hotloupe plugin."));
    hl_suspect_identify(known, entry, hl_plugin_translate(&module->plugin, module->plugin.name));
    return module;
}
