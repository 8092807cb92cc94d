/* ETL heap events: planted leaks, and random programs against a plain list of their blocks. */
#include "etl-support.h"

#define HEAP_GUID "222962ab-6180-4b88-a825-346b75f2a24a"

enum {
    ALLOCATE = 33,
    REALLOCATE = 34,
    DESTROY = 35,
    FREE = 36,
    MAIN_PATH = 3,
    HEAP = 0x500000,
    OTHER_HEAP = 0x600000,
};

static void write_place(EtlWriter *writer, uint64_t place)
{
    etl_write_stack(writer, writer->ticks, writer->tid, ADDRESSES(0x10000 + place));
}

static void allocate(EtlWriter *writer, uint64_t heap, uint64_t address, uint64_t bytes,
                     uint64_t place)
{
    writer->ticks += 10;
    etl_write_kernel(writer, HEAP_GROUP, ALLOCATE, 2, "pppw", heap, bytes, address, MAIN_PATH);
    write_place(writer, place);
}

static void reallocate(EtlWriter *writer, uint64_t heap, uint64_t old_address, uint64_t address,
                       uint64_t bytes, uint64_t place)
{
    writer->ticks += 10;
    etl_write_kernel(writer, HEAP_GROUP, REALLOCATE, 2, "pppppw", heap, address, old_address, bytes,
                     U64(1), MAIN_PATH);
    write_place(writer, place);
}

static void release(EtlWriter *writer, uint64_t heap, uint64_t address)
{
    writer->ticks += 10;
    etl_write_kernel(writer, HEAP_GROUP, FREE, 2, "ppw", heap, address, MAIN_PATH);
}

static void destroy(EtlWriter *writer, uint64_t heap)
{
    writer->ticks += 10;
    etl_write_kernel(writer, HEAP_GROUP, DESTROY, 2, "p", heap);
}

static char *spell(const HlProfile *profile, const char *metric)
{
    return spell_samples(profile, find_metric(profile, metric));
}

static int64_t get_total(const HlProfile *profile, const char *metric)
{
    return hl_profile_get_metric(profile, find_metric(profile, metric))->total_weight;
}

static void test_leaks(const void *layout)
{
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(layout);
    allocate(writer, HEAP, 0x1000, 100, 1);
    allocate(writer, HEAP, 0x2000, 20, 2);
    release(writer, HEAP, 0x2000);
    allocate(writer, HEAP, 0, 999, 2); /* which failed */
    allocate(writer, OTHER_HEAP, 0x3000, 3000, 3);
    allocate(writer, HEAP, 0x4000, 40, 4);
    destroy(writer, OTHER_HEAP);
    reallocate(writer, HEAP, 0x1000, 0x1000, 150, 5);
    release(writer, HEAP, 0);
    writer->ticks += 10;
    etl_write_classic(writer, HEAP_GUID, ALLOCATE, "pppw", U64(HEAP), U64(6), U64(0x6000), 3);
    write_place(writer, 6);
    g_autoptr(HlProfile) profile = load_written(writer);
    assert_spelled(spell(profile, "allocated"),
                   "main app+1 100\nmain app+2 20\nmain app+3 3000\nmain app+4 40\n"
                   "main app+5 150\nmain app+6 6\n");
    assert_spelled(spell(profile, "live"), "main app+4 40\nmain app+5 150\nmain app+6 6\n");
    assert_spelled(spell(profile, "peak"), "main app+1 100\nmain app+3 3000\nmain app+4 40\n");
    assert_spelled(spell(profile, "temporary"), "main app+2 20\n");
    assert_spelled(spell_notes(profile), "no-samples");
}

/* Windows logs the allocation and the free by which a block moves, and then the reallocation. */
static void test_a_move_counts_once(void)
{
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){0});
    allocate(writer, HEAP, 0x1000, 10, 1);
    allocate(writer, HEAP, 0x2000, 20, 2);
    release(writer, HEAP, 0x1000);
    allocate(writer, HEAP, 0x1000, 30, 3); /* as another thread may, in between */
    reallocate(writer, HEAP, 0x1000, 0x2000, 20, 2);
    reallocate(writer, HEAP, 0x2000, 0x4000, 40, 4); /* with neither logged */
    g_autoptr(HlProfile) profile = load_written(writer);
    g_assert_cmpint(get_total(profile, "allocated"), ==, 100);
    assert_spelled(spell(profile, "live"), "main app+3 30\nmain app+4 40\n");
    g_assert_null(test_find_note(profile, "stray-frees"));
}

static void test_damage(void)
{
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){0});
    allocate(writer, HEAP, 0x1000, 10, 1);
    allocate(writer, HEAP, 0x1000, 20, 2); /* the free between is lost */
    release(writer, HEAP, 0x7000);
    allocate(writer, HEAP, 0x2000, UINT64_MAX, 3);
    etl_write_kernel(writer, HEAP_GROUP, FREE, 2, "pw", U64(HEAP), 0x1000);
    etl_write_kernel(writer, HEAP_GROUP, DESTROY, 2, "w", HEAP);
    g_autoptr(HlProfile) profile = load_written(writer);
    assert_spelled(spell(profile, "live"), "main app+2 20\n");
    g_assert_true(g_str_has_prefix(test_find_note(profile, "damaged")->cause, "3 records"));
    g_assert_true(g_str_has_prefix(test_find_note(profile, "stray-frees")->cause, "1 "));
}

/* The first block was freed in a buffer of CPU 1 that the ring has dropped. */
static void test_a_ring_invents_no_leak(void)
{
    g_autoptr(EtlWriter) writer = etl_writer_new(&(EtlLayout){0});
    writer->pid = 4000;
    writer->tid = 7;
    allocate(writer, HEAP, 0x1000, 1, 1);
    writer->cpu = 1;
    allocate(writer, HEAP, 0x2000, 20, 2);
    etl_flush(writer);
    allocate(writer, HEAP, 0x3000, 300, 3);
    writer->cpu = 2;
    allocate(writer, HEAP, 0x4000, 4000, 4);
    etl_write_thread(writer, AT_CLOSING, 4000, 7, "main");
    g_autoptr(HlProfile) profile = load_written(writer);
    g_assert_cmpint(get_total(profile, "live"), ==, 4320);
}

static void test_beside_virtual_memory(void)
{
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){0});
    writer->ticks = 100;
    etl_write_kernel(writer, MEMORY_GROUP, 98, 2, "ppww", U64(0x1000), U64(8192), 4000, 0x3000);
    write_place(writer, 1);
    allocate(writer, HEAP, 0x1010, 24, 2);
    writer->ticks += 10;
    etl_write_kernel(writer, MEMORY_GROUP, 99, 2, "ppww", U64(0x2000), U64(4096), 4000, 0x4000);
    g_autoptr(HlProfile) profile = load_written(writer);
    assert_spelled(spell(profile, "allocated"), "main app+2 24\n");
    assert_spelled(spell(profile, "virtual-commits"), "main app+1 8192\n");
    g_assert_cmpuint(hl_profile_get_default_metric(profile), ==, find_metric(profile, "allocated"));

    g_autofree char *path = test_write_file("both.etl", writer->file->data, writer->file->len);
    HlLoadOptions options = {.settings = (const char *const[]){"memory=virtual", NULL}};
    g_autoptr(HlProfile) pages =
        hl_load_profile_with(test_registry(), path, &options, NULL, NULL, NULL);
    assert_spelled(spell(pages, "allocated"), "main app+1 8192\n");
    assert_spelled(spell(pages, "live"), "main app+1 4096\n");
}

/* Two processes with the same addresses, each on any CPU, so that the file is out of order. */
static void test_random_programs(void)
{
    enum {
        N_SLOTS = 12
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    for (int round = 0; round < 20; round++) {
        g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){0});
        etl_write_process(writer, AT_OPENING, 5000, "other.exe");
        etl_write_thread(writer, AT_OPENING, 5000, 8, "other");
        int64_t sizes[2][N_SLOTS] = {0};
        int64_t levels[2] = {0};
        int64_t peaks[2] = {0};
        int64_t allocated = 0;
        for (int step = 0; step < 400; step++) {
            int process = g_rand_int_range(random, 0, 2);
            int slot = g_rand_int_range(random, 0, N_SLOTS);
            int action = g_rand_int_range(random, 0, 20);
            int64_t bytes = g_rand_int_range(random, 1, 1000);
            uint64_t heap = slot % 2 ? OTHER_HEAP : HEAP;
            uint64_t address = U64(0x1000) * (slot + 1);
            writer->cpu = g_rand_int_range(random, 0, 4);
            writer->pid = process ? 5000 : 4000;
            writer->tid = 7 + process;
            if (action == 0) {
                destroy(writer, heap);
                for (int i = slot % 2; i < N_SLOTS; i += 2)
                    sizes[process][i] = 0;
            } else if (sizes[process][slot] > 0 && action < 12) {
                release(writer, heap, address);
                sizes[process][slot] = 0;
            } else {
                if (sizes[process][slot] > 0)
                    reallocate(writer, heap, address, address, bytes, 1);
                else
                    allocate(writer, heap, address, bytes, 1);
                sizes[process][slot] = bytes;
                allocated += bytes;
            }
            levels[process] = 0;
            for (int i = 0; i < N_SLOTS; i++)
                levels[process] += sizes[process][i];
            peaks[process] = MAX(peaks[process], levels[process]);
        }
        g_autoptr(HlProfile) profile = load_written(writer);
        g_assert_cmpint(get_total(profile, "allocated"), ==, allocated);
        g_assert_cmpint(get_total(profile, "live"), ==, levels[0] + levels[1]);
        g_assert_cmpint(get_total(profile, "peak"), ==, peaks[0] + peaks[1]);
        g_assert_null(test_find_note(profile, "stray-frees"));
    }
}

int main(int argc, char **argv)
{
    static const EtlLayout wide = {0};
    static const EtlLayout narrow = {.pointer_size = 4};
    test_init(&argc, &argv);
    g_test_add_data_func("/etl/heaps/leaks/64-bit", &wide, test_leaks);
    g_test_add_data_func("/etl/heaps/leaks/32-bit", &narrow, test_leaks);
    g_test_add_func("/etl/heaps/move", test_a_move_counts_once);
    g_test_add_func("/etl/heaps/damage", test_damage);
    g_test_add_func("/etl/heaps/ring", test_a_ring_invents_no_leak);
    g_test_add_func("/etl/heaps/beside-virtual-memory", test_beside_virtual_memory);
    g_test_add_func("/etl/heaps/random", test_random_programs);
    return g_test_run();
}
