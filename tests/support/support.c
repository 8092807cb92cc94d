/* See support.h. */
#include "support.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <locale.h>
#include <string.h>

void test_init(int *argc, char ***argv)
{
    setlocale(LC_ALL, "");
    g_test_init(argc, argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    /* Once thread ids have wrapped around, LeakSanitizer can fail to find an idle thread, and takes
     * what that holds as lost. */
    g_thread_pool_set_max_unused_threads(0);
}

/* GLib never frees the folder names of the test before. Holding on to them keeps LeakSanitizer's
 * reports to real leaks. */
static void hold_folder_names(void)
{
    static GHashTable *held;
    const void *names[] = {g_get_home_dir(),         g_get_user_cache_dir(),
                           g_get_user_config_dir(),  g_get_user_data_dir(),
                           g_get_user_state_dir(),   g_get_user_runtime_dir(),
                           g_get_system_data_dirs(), g_get_system_config_dirs()};
    if (!held)
        held = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        g_hash_table_add(held, (void *)names[i]);
}

const HlRegistry *test_registry(void)
{
    static HlRegistry *registry;
    hold_folder_names();
    if (!registry) {
        registry = hl_registry_new();
        hl_registry_load_all(registry);
    }
    return registry;
}

/* tests/fuzz/run starts from the files that the tests write. */
static void keep_seed(const char *name, const void *data, size_t size)
{
    enum {
        MOST_SEEDS = 300,
        MOST_BYTES = 128 << 10,
    };
    static int count;
    const char *folder = g_getenv("HOTLOUPE_TESTS_SEEDS");
    if (!folder || size > MOST_BYTES || count++ >= MOST_SEEDS)
        return;
    g_autofree char *sum = g_compute_checksum_for_data(G_CHECKSUM_MD5, data, size);
    g_autofree char *last = g_path_get_basename(name);
    g_autofree char *path = g_strconcat(folder, "/", sum, "-", last, NULL);
    g_file_set_contents_full(path, data, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

char *test_write_file(const char *name, const void *data, gssize length)
{
    hold_folder_names();
    char *path = g_build_filename(g_get_user_cache_dir(), name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    g_remove(path); /* so that whoever has it open keeps the old one, except on Windows */
    FILE *file = g_fopen(path, "wb");
    g_assert_nonnull(file);
    size_t size = length < 0 ? strlen(data) : (size_t)length;
    g_assert_true(size == 0 || fwrite(data, size, 1, file) == 1);
    g_assert_no_errno(fclose(file));
    keep_seed(name, data, size);
    return path;
}

HlProfile *test_load(const void *data, gssize length, GError **error)
{
    g_autofree char *path = test_write_file("trace", data, length);
    return hl_load_profile(test_registry(), path, NULL, NULL, error);
}

HlProfile *test_load_events(const void *data, gssize length, const char *metric)
{
    g_autofree char *path = test_write_file("trace", data, length);
    g_autoptr(GError) error = NULL;
    HlLoadOptions options = {.depth = HL_READ_EVENTS,
                             .event_metrics = (const char *[]){metric, NULL}};
    HlProfile *profile = hl_load_profile_with(test_registry(), path, &options, NULL, NULL, &error);
    g_assert_no_error(error);
    return profile;
}

char *test_spell_events(const HlProfile *profile, const char *provider)
{
    const HlEventLog *log = hl_profile_get_events(profile);
    g_autoptr(HlEventReader) reader = hl_event_reader_new();
    GString *text = g_string_new(NULL);
    for (HlEventId id = 0; id < log->count; id++) {
        const HlEventKind *kind = log->kinds[log->kind[id]];
        if (!g_str_has_prefix(kind->provider, provider))
            continue;
        g_string_append_printf(text, "%" G_GINT64_FORMAT, log->time_ns[id]);
        if (log->duration_ns[id] >= 0)
            g_string_append_printf(text, "+%" G_GINT64_FORMAT, log->duration_ns[id]);
        g_string_append_printf(text, " %s/%s", kind->provider, kind->name);
        uint32_t count = 0;
        const HlValue *values = hl_event_reader_read(reader, log, id, &count);
        for (uint32_t i = 0; i < count; i++)
            g_string_append_printf(text, "%c%s=%s", i ? '|' : ' ', values[i].key, values[i].text);
        g_string_append_c(text, '\n');
    }
    return g_string_free(text, FALSE);
}

HlSymbols *test_symbolize(HlProfile *profile, bool use_readers)
{
    g_autoptr(HlSymbolizer) symbolizer = hl_symbolizer_new(profile, test_registry(), NULL, true);
    if (use_readers)
        hl_symbolizer_run(symbolizer, NULL);
    return hl_symbolizer_dup_symbols(symbolizer);
}

static char *spell_stack(const HlSymbols *symbols, HlStackId stack)
{
    const HlStack *stacks = hl_profile_get_stacks(hl_symbols_get_profile(symbols));
    GString *text = g_string_new(NULL);
    for (; stack != HL_NONE; stack = stacks[stack].parent) {
        uint32_t count = 0;
        const HlLocation *chain = hl_symbols_get_chain(symbols, stacks[stack].frame, &count);
        while (count-- > 0) {
            g_string_prepend(text, text->len ? ";" : "");
            g_string_prepend(text, hl_symbols_get_function(symbols, chain[count].function)->name);
        }
    }
    return g_string_free(text, FALSE);
}

static int compare_keys(const void *a, const void *b, void *unused)
{
    return strcmp(a, b);
}

static gboolean print_line(void *stack, void *weight, void *text)
{
    g_string_append_printf(text, "%s %" G_GINT64_FORMAT "\n", (char *)stack, *(int64_t *)weight);
    return FALSE;
}

char *test_walk_stacks(const HlSymbols *symbols, HlMetricId metric)
{
    const HlMetric *samples = hl_profile_get_metric(hl_symbols_get_profile(symbols), metric);
    g_autoptr(GTree) sums = g_tree_new_full(compare_keys, NULL, g_free, g_free);
    for (uint32_t i = 0; i < samples->count; i++) {
        g_autofree char *stack = spell_stack(symbols, samples->stack[i]);
        int64_t *sum = g_tree_lookup(sums, stack);
        if (!sum) {
            sum = g_new0(int64_t, 1);
            g_tree_insert(sums, g_steal_pointer(&stack), sum);
        }
        *sum += samples->weight[i];
    }
    GString *text = g_string_new(NULL);
    g_tree_foreach(sums, print_line, text);
    return g_string_free(text, FALSE);
}

const HlNote *test_find_note(const HlProfile *profile, const char *kind)
{
    for (uint32_t i = 0; i < hl_profile_count_notes(profile); i++) {
        if (g_str_equal(hl_profile_get_note(profile, i)->kind, kind))
            return hl_profile_get_note(profile, i);
    }
    return NULL;
}
