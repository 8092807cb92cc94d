/* A plugin that cannot be used is a row with a reason, and takes nothing else down. */
#include "support.h"

#include <glib/gstdio.h>
#include <gmodule.h>
#include <hotloupe-host/plugins.h>

static HlProbeScore probe(const uint8_t *head, size_t length)
{
    return HL_PROBE_NO;
}

static bool read_nothing(HlSource *source, HlBuilder *builder, GError **error)
{
    return true;
}

static HlImporter make_importer(const char *id)
{
    return (HlImporter){sizeof(HlImporter), id, "Importer", NULL, probe, read_nothing};
}

static HlPlugin make_plugin(const char *id, const HlImporter *const *importers)
{
    return (HlPlugin){sizeof(HlPlugin), HL_ABI_VERSION, id, "Plugin", .importers = importers};
}

/* Returns why the plugin was refused, or NULL. */
static const char *add(HlRegistry *registry, HlPlugin plugin)
{
    hl_registry_add(registry, &plugin, "here");
    const GPtrArray *rows = hl_registry_get_rows(registry);
    const HlPluginRow *row = rows->pdata[rows->len - 1];
    g_assert_true((row->plugin == NULL) == (row->reason != NULL));
    return row->reason;
}

static void test_module_that_fails_to_load(void)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "broken." G_MODULE_SUFFIX, NULL);
    g_assert_true(g_file_set_contents(path, "not a library", -1, NULL));
    g_autoptr(HlRegistry) registry = hl_registry_new();
    hl_registry_load_folder(registry, folder);
    g_remove(path);
    g_rmdir(folder);

    const GPtrArray *rows = hl_registry_get_rows(registry);
    g_assert_cmpuint(rows->len, ==, 1);
    const HlPluginRow *row = rows->pdata[0];
    g_assert_cmpstr(row->path, ==, path);
    g_assert_null(row->plugin);
    g_assert_true(g_str_has_prefix(row->reason, "It cannot be loaded: "));
}

static void test_interface_too_new(void)
{
    g_autoptr(HlRegistry) registry = hl_registry_new();
    HlPlugin plugin = make_plugin("future", NULL);
    plugin.abi_version = 9999;
    g_assert_cmpstr(
        add(registry, plugin), ==,
        "It needs plugin interface 9999, and this Hotloupe has " G_STRINGIFY(HL_ABI_VERSION) ".");
}

static void test_wrong_ids(void)
{
    g_autoptr(HlRegistry) registry = hl_registry_new();
    const char *const ids[] = {NULL, "", "Upper", "-flag", "a/b"};
    for (size_t i = 0; i < G_N_ELEMENTS(ids); i++) {
        HlImporter importer = make_importer(ids[i]);
        g_assert_nonnull(add(registry, make_plugin(ids[i], NULL)));
        g_assert_cmpstr(add(registry, make_plugin("fine", (const HlImporter *[]){&importer, NULL})),
                        ==, "One of its parts has no valid id.");
    }
}

static void test_first_to_take_an_id_keeps_it(void)
{
    g_autoptr(HlRegistry) registry = hl_registry_new();
    HlImporter shared = make_importer("shared");
    HlImporter own = make_importer("own");
    g_assert_null(add(registry, make_plugin("first", (const HlImporter *[]){&shared, NULL})));
    g_assert_cmpstr(add(registry, make_plugin("first", NULL)), ==,
                    "The plugin “first” is already loaded from here.");
    g_assert_cmpstr(
        add(registry, make_plugin("second", (const HlImporter *[]){&own, &shared, NULL})), ==,
        "Another plugin already provides “shared”.");
    g_assert_cmpstr(hl_registry_find(registry, HL_COMPONENT_IMPORTER, "shared")->plugin->id, ==,
                    "first");
    g_assert_null(hl_registry_find(registry, HL_COMPONENT_IMPORTER, "own"));
}

static void test_members_past_the_size_read_as_zero(void)
{
    g_autoptr(HlRegistry) registry = hl_registry_new();
    HlImporter importer = make_importer("old");
    const HlImporter *importers[] = {&importer, NULL};
    HlPlugin plugin = make_plugin("old", importers);
    plugin.size = offsetof(HlPlugin, importers);
    g_assert_null(add(registry, plugin));
    g_assert_null(hl_registry_find(registry, HL_COMPONENT_IMPORTER, "old"));

    importer.size = offsetof(HlImporter, read);
    g_assert_cmpstr(add(registry, make_plugin("short", importers)), ==,
                    "Its part “old” lacks a name or a required callback.");
}

static void test_bundled_plugins_load(void)
{
    const GPtrArray *rows = hl_registry_get_rows(test_registry());
    g_assert_cmpuint(rows->len, >, 0);
    for (guint i = 0; i < rows->len; i++)
        g_assert_cmpstr(((const HlPluginRow *)rows->pdata[i])->reason, ==, NULL);
}

static int is_switching;

static void *read_views(void *registry)
{
    while (g_atomic_int_get(&is_switching))
        g_assert_nonnull(hl_registry_find(registry, HL_COMPONENT_VIEW, "timeline"));
    return NULL;
}

static const HlPluginRow *find_row(const HlRegistry *registry, const char *id)
{
    const GPtrArray *rows = hl_registry_get_rows(registry);
    guint index = 0;
    while (!g_str_equal(((const HlPluginRow *)rows->pdata[index])->id, id))
        index++;
    return rows->pdata[index];
}

static void test_switching_under_a_reader(void)
{
    g_autoptr(HlRegistry) registry = hl_registry_new();
    hl_registry_load_all(registry);
    const GPtrArray *views = hl_registry_get_components(registry, HL_COMPONENT_VIEW);
    const HlComponent *functions = hl_registry_find(registry, HL_COMPONENT_VIEW, "functions");
    is_switching = true;
    GThread *reader = g_thread_new("reader", read_views, registry);
    for (int i = 0; i < 10; i++) {
        g_assert_true(hl_registry_switch(registry, find_row(registry, "functions"), i % 2, NULL));
        g_assert_true(hl_registry_find(registry, HL_COMPONENT_VIEW, "functions") ==
                      (i % 2 ? functions : NULL));
        g_assert_true(g_ptr_array_find((GPtrArray *)views, functions, NULL));
    }
    g_atomic_int_set(&is_switching, false);
    g_thread_join(reader);
}

static void test_patterns_ignore_case(void)
{
    const char *const patterns[] = {"*.etl", "*.cpuProfile", NULL};
    g_assert_true(hl_patterns_match(patterns, "BOOT.ETL"));
    g_assert_true(hl_patterns_match(patterns, "page.cpuProfile"));
    g_assert_false(hl_patterns_match(patterns, "boot.etl.txt"));
    g_assert_false(hl_patterns_match(NULL, "boot.etl"));
}

int main(int argc, char **argv)
{
    g_autofree char *config = g_dir_make_tmp(NULL, NULL);
    g_setenv("XDG_CONFIG_HOME", config, TRUE);
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/registry/failing-module", test_module_that_fails_to_load);
    g_test_add_func("/registry/interface-too-new", test_interface_too_new);
    g_test_add_func("/registry/wrong-ids", test_wrong_ids);
    g_test_add_func("/registry/taken-ids", test_first_to_take_an_id_keeps_it);
    g_test_add_func("/registry/smaller-structs", test_members_past_the_size_read_as_zero);
    g_test_add_func("/registry/bundled", test_bundled_plugins_load);
    g_test_add_func("/registry/switching", test_switching_under_a_reader);
    g_test_add_func("/registry/patterns", test_patterns_ignore_case);
    int status = g_test_run();
    g_autofree char *state = hl_plugins_dup_state_file();
    g_autofree char *folder = g_path_get_dirname(state);
    g_remove(state);
    g_rmdir(folder);
    g_rmdir(config);
    return status;
}
