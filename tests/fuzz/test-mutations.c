/* Gives each fuzz target the files of inputs/, which are its seeds and the faults that it once had,
 * and then seeded mutations of them. `-m thorough` tries many more. */
#include "fuzz.h"
#include "perf-writer.h"

enum {
    ROUNDS = 40
};

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Of GBytes, in a fixed order. */
static GPtrArray *read_inputs(const char *root, const char *target)
{
    g_autofree char *folder = g_build_filename(root, target, NULL);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, compare_paths);
    GPtrArray *inputs = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(GFile) file = g_file_new_for_path(paths->pdata[i]);
        g_ptr_array_add(inputs, g_file_load_bytes(file, NULL, NULL, NULL));
    }
    return inputs;
}

static bool run(const FuzzTarget *target, GBytes *input)
{
    return target->run(target->name, g_bytes_get_data(input, NULL), g_bytes_get_size(input));
}

static GBytes *mutate(GRand *random, GBytes *input)
{
    size_t size = g_bytes_get_size(input);
    uint8_t *bytes = g_memdup2(g_bytes_get_data(input, NULL), size);
    size_t from = g_rand_int_range(random, 0, (int32_t)size);
    size_t to = g_rand_int_range(random, 0, (int32_t)size);
    int choice = g_rand_int_range(random, 0, 5);
    if (choice == 0)
        size = to;
    else if (choice == 1)
        memmove(bytes + to, bytes + from, MIN(size - MAX(from, to), 24));
    else
        bytes_mutate(random, bytes, 0, size);
    return g_bytes_new_take(bytes, size);
}

static void test_mutations(const void *data)
{
    const FuzzTarget *target = data;
    g_assert_nonnull(test_registry()); /* which also keeps GLib's folder names from leaking */
    const char *kept = g_getenv("HOTLOUPE_FUZZ_INPUTS");
    g_autoptr(GPtrArray) inputs = read_inputs(kept ? kept : INPUTS, target->name);
    guint n_used = 0;
    for (guint i = 0; i < inputs->len; i++)
        n_used += run(target, inputs->pdata[i]);
    if (inputs->len == 0) {
        g_test_skip("it has no inputs");
        return;
    }
    g_assert_true(n_used > 0 || kept); /* what libFuzzer keeps leaves the seeds out */

    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (guint round = 0; round < (g_test_thorough() ? 100 * ROUNDS : ROUNDS); round++) {
        g_autoptr(GBytes) mutant = mutate(random, inputs->pdata[round % inputs->len]);
        run(target, mutant);
    }
}

/* Whichever part an importer reads first, it must not take the rest for the whole. */
static void test_shrinking(const void *data)
{
    const HlImporter *importer = data;
    g_assert_nonnull(test_registry());
    g_autoptr(GPtrArray) inputs = read_inputs(INPUTS, importer->id);
    for (guint i = 0; i < inputs->len; i++) {
        gsize size = 0;
        const void *bytes = g_bytes_get_data(inputs->pdata[i], &size);
        g_autofree char *path = test_write_file("shrinking", bytes, (gssize)size);
        g_autoptr(HlSource) source = hl_source_open(path, NULL, NULL);
        g_autoptr(GFile) file = g_file_new_for_path(path);
        g_autoptr(GFileIOStream) stream = g_file_open_readwrite(file, NULL, NULL);
        g_assert_true(g_seekable_truncate(G_SEEKABLE(stream), (goffset)size / 2, NULL, NULL));

        g_autoptr(HlBuilder) builder = hl_builder_new(importer->id, path);
        g_autoptr(GError) error = NULL;
        g_assert_false(importer->read(source, builder, &error));
        g_assert_cmpstr(error->message, ==, "The file shrank while it was being read.");
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    const GArray *targets = fuzz_list_targets();
    for (guint i = 0; i < targets->len; i++) {
        const FuzzTarget *target = &g_array_index(targets, FuzzTarget, i);
        g_autofree char *path = g_strconcat("/mutations/", target->name, NULL);
        g_test_add_data_func(path, target, test_mutations);

        /* The readers of programs take only the parts that they need, when they need them. */
        const HlComponent *part =
            hl_registry_find(test_registry(), HL_COMPONENT_IMPORTER, target->name);
        g_autofree char *shrinking = g_strconcat("/shrinking/", target->name, NULL);
        if (part && !part->plugin->symbol_readers)
            g_test_add_data_func(shrinking, part->importer, test_shrinking);
    }
    return g_test_run();
}
