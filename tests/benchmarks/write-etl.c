/* Writes a large, lifelike ETL file: write-etl FILE [plain|compressed|keyed|eventful] [SAMPLES]
 *
 * Eight threads wander over four CPUs, and through a seeded call graph like workload.py's: 4,000
 * functions in 56 layers, with hot paths and a long tail. One sample in ten is in the kernel.
 * In an eventful file, a hundred events follow each sample. */
#include "../importers/etl-writer.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <math.h>
#include <stdlib.h>

enum {
    N_FUNCTIONS = 4000,
    N_LAYERS = 56,
    SHALLOWEST_LEAF = 16,
    MAX_CALLEES = 4,
    MAX_DEPTH = 128,
    FUNCTION_BYTES = 256,
    N_THREADS = 8,
    N_CPUS = 4,
    PID = 4000,
    TICKS_PER_SAMPLE = 10000,
    N_KEYS = 4096,
    PIECE_BYTES = 16 << 20,
};

#define CODE_BASE UINT64_C(0x7ffa10000000)

typedef struct {
    const double *limits; /* the share of its calls that each callee and those before it get */
    int callees[MAX_CALLEES];
    bool recurses;
} Function;

static Function functions[N_FUNCTIONS];

static void make_graph(GRand *random)
{
    static const double limits[][MAX_CALLEES] = {
        {1}, {1}, {1}, {1}, {0.97, 1}, {0.97, 1}, {0.85, 0.95, 1}, {0.6, 0.85, 0.95, 1},
    };
    double total = 0;
    for (int layer = 0; layer < N_LAYERS; layer++)
        total += MIN(pow(1.3, layer), 150);
    int starts[N_LAYERS + 1] = {0};
    for (int layer = 0; layer < N_LAYERS; layer++)
        starts[layer + 1] =
            starts[layer] + MAX(2, (int)(MIN(pow(1.3, layer), 150) * N_FUNCTIONS / total));
    g_assert_cmpint(starts[N_LAYERS], <=, N_FUNCTIONS);

    for (int layer = 0; layer + 1 < N_LAYERS; layer++) {
        int width = starts[layer + 2] - starts[layer + 1];
        for (Function *function = functions + starts[layer];
             function < functions + starts[layer + 1]; function++) {
            function->limits = limits[g_rand_int_range(random, 0, G_N_ELEMENTS(limits))];
            function->recurses = g_rand_double(random) < 0.05;
            for (int i = 0; i < MAX_CALLEES; i++)
                function->callees[i] =
                    starts[layer + 1] + (int)(width * pow(g_rand_double(random), 2));
        }
    }
}

static uint64_t locate(int function, int offset)
{
    return CODE_BASE + (uint64_t)function * FUNCTION_BYTES + offset;
}

/* Fills the end of `stack`, leaf first. */
static Addresses walk(GRand *random, uint64_t stack[MAX_DEPTH])
{
    uint64_t *top = stack + MAX_DEPTH;
    int at = g_rand_boolean(random);
    for (int layer = 0; top > stack + 1 && functions[at].limits;) {
        const Function *function = &functions[at];
        if (function->recurses && g_rand_boolean(random)) {
            *--top = locate(at, 8);
            continue;
        }
        if (layer++ >= SHALLOWEST_LEAF && g_rand_double(random) > 0.962)
            break;
        double dice = g_rand_double(random);
        int call = 0;
        while (dice >= function->limits[call])
            call++;
        *--top = locate(at, 16 + 16 * call);
        at = function->callees[call];
    }
    *--top = locate(at, 128 + 4 * g_rand_int_range(random, 0, 8));
    return (Addresses){top, (size_t)(stack + MAX_DEPTH - top)};
}

static void write_sample(EtlWriter *writer, GRand *random, uint32_t tid, bool uses_keys)
{
    uint64_t stack[MAX_DEPTH];
    Addresses user = walk(random, stack);
    int64_t event_ticks = writer->ticks;
    if (g_rand_double(random) < 0.1) {
        uint64_t kernel[8];
        uint64_t call = etl_get_kernel_base(writer) + 0x800 * U64(g_rand_int_range(random, 0, 32));
        for (size_t i = 0; i < G_N_ELEMENTS(kernel); i++)
            kernel[i] = call + 0x80 * i;
        etl_write_sample(writer, tid, kernel[0]);
        etl_write_stack(writer, event_ticks, tid, (Addresses){kernel, G_N_ELEMENTS(kernel)});
    } else {
        etl_write_sample(writer, tid, user.values[0]);
    }
    writer->ticks++;
    if (uses_keys) {
        /* The worst case for a cache: each stack is used once. */
        uint64_t key = U64(g_rand_int_range(random, 0, N_KEYS));
        etl_write_key_use(writer, event_ticks, tid, false, key);
        writer->ticks++;
        etl_write_key_definition(writer, key, user);
    } else {
        etl_write_stack(writer, event_ticks, tid, user);
    }
}

#define SHOP_GUID "00000001-0000-0000-0000-000000000000"

static void write_manifest(EtlWriter *writer)
{
    static const char text[] =
        "<provider name='Shop'><event value='1' task='Query' template='t'/><template tid='t'>"
        "<data name='Rows' inType='win:UInt32'/><data name='Table' inType='win:UnicodeString'/>"
        "</template></provider>";
    etl_write_event(writer, SHOP_GUID, 65534, 0, "bbbbhhr", 1, 1, 0, 0x5b, 1, 0, (int)strlen(text),
                    text);
}

/* Five reads of a file, with their ends, and ninety of a provider's own, one with a stack. */
static void write_events(EtlWriter *writer, GRand *random, uint32_t tid)
{
    writer->tid = tid;
    for (int i = 0; i < 5; i++) {
        uint64_t key = U64(g_rand_int_range(random, 1, N_KEYS));
        writer->ticks += 50;
        etl_write_kernel(writer, FILE_GROUP, 67, 3, "qpppwww", U64(0), U64(tid), key, key, tid,
                         4096, 0);
        writer->ticks += 50;
        etl_write_kernel(writer, FILE_GROUP, 76, 3, "ppw", U64(tid), U64(4096), 0);
    }
    for (int i = 0; i < 90; i++) {
        char table[16];
        g_snprintf(table, sizeof table, "table%d", g_rand_int_range(random, 0, 5000));
        writer->ticks += 50;
        etl_write_event(writer, SHOP_GUID, 1, 0, "wt", g_rand_int_range(random, 0, 1000), table);
    }
    uint64_t stack[MAX_DEPTH];
    etl_write_stack(writer, writer->ticks, tid, walk(random, stack));
}

static void check(bool is_done)
{
    if (is_done)
        return;
    g_printerr("write-etl: %s\n", g_strerror(errno));
    exit(EXIT_FAILURE);
}

/* Moves the finished buffers to the file. The first stays, since it counts the others. */
static void drain(EtlWriter *writer, FILE *file)
{
    guint kept = g_array_index(writer->buffer_ends, guint, 0);
    guint start = ftell(file) == 0 ? 0 : kept;
    check(fwrite(writer->file->data + start, 1, writer->file->len - start, file) ==
          writer->file->len - start);
    g_byte_array_set_size(writer->file, kept);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        g_printerr("Usage: write-etl FILE [plain|compressed|keyed|eventful] [SAMPLES]\n");
        return EXIT_FAILURE;
    }
    const char *form = argc > 2 ? argv[2] : "plain";
    int64_t n_samples = argc > 3 ? g_ascii_strtoll(argv[3], NULL, 10) : 1000000;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(
        &(EtlLayout){.buffer_size = 64 << 10, .is_compressed = g_str_equal(form, "compressed")});
    FILE *file = g_fopen(argv[1], "wb");
    check(file);
    make_graph(random);

    /* The functions are .NET methods, so that they have names without a PDB. */
    for (int i = 0; i < N_FUNCTIONS; i++) {
        g_autofree char *name = g_strdup_printf("Function%d", i);
        etl_write_method(writer, STARTS, locate(i, 0), FUNCTION_BYTES, name);
    }
    for (uint32_t i = 0; i < N_THREADS; i++)
        etl_write_thread(writer, STARTS, PID, 100 + 4 * i, "worker");
    bool is_eventful = g_str_equal(form, "eventful");
    if (is_eventful)
        write_manifest(writer);

    for (int64_t i = 0; i < n_samples; i++) {
        int64_t round = i / N_CPUS;
        writer->cpu = (int)(i % N_CPUS);
        writer->ticks = (round + 1) * TICKS_PER_SAMPLE + 10 * writer->cpu;
        /* Threads change CPUs every 30 ms. */
        uint32_t thread = (uint32_t)((round / 30 * 3 + writer->cpu) % N_THREADS);
        write_sample(writer, random, 100 + 4 * thread, g_str_equal(form, "keyed"));
        if (is_eventful)
            write_events(writer, random, 100 + 4 * thread);
        if (writer->file->len > PIECE_BYTES)
            drain(writer, file);
    }

    etl_flush(writer);
    drain(writer, file);
    rewind(file);
    drain(writer, file); /* the first buffer again */
    check(fclose(file) == 0);
    return EXIT_SUCCESS;
}
