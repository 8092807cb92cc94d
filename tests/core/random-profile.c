/* See random-profile.h. */
#include "random-profile.h"

/* Few letters, so that recursion is common, and different addresses merge into one path. */
const char *get_chain(uint8_t place)
{
    static const char *const chains[N_PLACES] = {
        "a",  "b",  "c",   "d",   "e",  "f",   "g", "h", "i",  "i",    "j",  "k",
        "ij", "ik", "ijk", "jjj", "kl", "klm", "l", "U", "mi", "lkji", "jm", "m",
    };
    return chains[place];
}

char get_letter(const HlFunction *function)
{
    if (function->flags & HL_FUNCTION_NO_STACK)
        return NO_STACK;
    return function->flags & HL_FUNCTION_UNNAMED ? UNNAMED : function->name[0];
}

static void *reader_open(HlSymbolSearch *search)
{
    return search;
}

static void reader_resolve(void *state, HlLookup *lookup, GCancellable *cancellable)
{
    uint32_t count = 0;
    const uint64_t *addresses = hl_lookup_get_addresses(lookup, &count);
    while (count-- > 0) {
        for (const char *at = get_chain(addresses[count]); *at && *at != UNNAMED; at++)
            hl_lookup_add(lookup, count, &(HlSymbol){sizeof(HlSymbol), (char[]){*at, '\0'}});
    }
}

static void reader_close(void *state)
{
}

static HlRegistry *make_registry(void)
{
    static const HlSymbolReader reader = {sizeof reader, "letters", reader_open, reader_resolve,
                                          reader_close};
    static const HlSymbolReader *const readers[] = {&reader, NULL};
    static const HlPlugin plugin = {sizeof plugin, HL_ABI_VERSION, "letters", "Letters",
                                    .symbol_readers = readers};
    HlRegistry *registry = hl_registry_new();
    hl_registry_add(registry, &plugin, "test");
    return registry;
}

static HlFrameId add_frame(HlBuilder *builder, HlModuleId module, uint8_t place)
{
    HlFrame frame = {sizeof frame, module, HL_FRAME_HAS_ADDRESS, place,
                     place < FIRST_ADDRESS_PLACE ? get_chain(place) : NULL};
    return hl_builder_add_frame(builder, &frame);
}

/* A new stack: some frames, or none, on top of nothing or of an earlier stack. */
static void add_stack(RandomProfile *fed, GRand *rand, HlBuilder *builder, HlModuleId module,
                      GArray *handles)
{
    GByteArray *places = g_byte_array_new();
    HlStackHandle parent = HL_NONE;
    if (handles->len > 0 && g_rand_int_range(rand, 0, 3) == 0) {
        int reach = g_rand_boolean(rand) ? (int)handles->len : MIN(4, (int)handles->len);
        guint earlier = handles->len - 1 - g_rand_int_range(rand, 0, reach);
        const GByteArray *start = fed->stacks->pdata[earlier];
        g_byte_array_append(places, start->data, start->len);
        parent = g_array_index(handles, HlStackHandle, earlier);
    }

    HlFrameId frames[12];
    int count = g_rand_int_range(rand, 0, G_N_ELEMENTS(frames) + 1);
    HlStackOrder order = g_rand_boolean(rand) ? HL_ROOT_FIRST : HL_LEAF_FIRST;
    for (int i = 0; i < count; i++) {
        /* As in real programs, most calls follow a beaten track. */
        uint8_t place = g_rand_int_range(rand, 0, 4) == 0 ? g_rand_int_range(rand, 0, N_PLACES)
                                                          : (int)places->len * 7 % N_PLACES;
        g_byte_array_append(places, &place, 1);
        frames[order == HL_ROOT_FIRST ? i : count - 1 - i] = add_frame(builder, module, place);
    }
    HlStackHandle handle = hl_builder_add_stack(builder, parent, frames, count, order);
    g_array_append_val(handles, handle);
    g_ptr_array_add(fed->stacks, places);
}

RandomProfile *random_profile_new(GRand *rand, int n_samples)
{
    RandomProfile *fed = g_new(RandomProfile, 1);
    fed->samples = g_array_new(FALSE, FALSE, sizeof(FedSample));
    fed->stacks = g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref);
    fed->registry = make_registry();

    g_autoptr(HlBuilder) builder = hl_builder_new("random", NULL);
    int64_t epoch = g_rand_int_range(rand, -1000000, 1000000);
    hl_builder_include_time(builder, epoch);
    hl_builder_include_time(builder, epoch + TIME_SPAN - 1);
    for (int i = 0; i < N_PROCESSES; i++)
        hl_builder_add_process(builder, 10 + i, HL_TIME_MIN);
    for (int i = 0; i < N_THREADS; i++)
        hl_builder_add_thread(builder, i % N_PROCESSES, 20 + i, HL_TIME_MIN);
    for (int i = 0; i < N_METRICS; i++)
        hl_builder_add_metric(builder, "events", HL_UNIT_COUNT, false);
    HlModuleId module = hl_builder_add_module(
        builder, &(HlModule){sizeof(HlModule), "/app", .address_kind = HL_ADDRESS_FILE_OFFSET});

    g_autoptr(GArray) handles = g_array_new(FALSE, FALSE, sizeof(HlStackHandle));
    for (int i = 0; i < n_samples; i++) {
        add_stack(fed, rand, builder, module, handles);
        int stack = g_rand_int_range(rand, 0, 4) == 0 ? g_rand_int_range(rand, 0, i + 1) : i;
        FedSample sample = {.places = fed->stacks->pdata[stack]};
        sample.metric = g_rand_int_range(rand, 0, 4) == 0;
        sample.time_ns = g_rand_int_range(rand, 0, TIME_SPAN);
        sample.thread = g_rand_int_range(rand, 0, N_THREADS);
        sample.weight = g_rand_int_range(rand, 0, 4);
        sample.weight <<= g_rand_int_range(rand, 0, 20) == 0 ? 40 : 0;
        if (n_samples % 2) /* as in most recordings, all weigh the same */
            sample.weight = 3;
        g_array_append_val(fed->samples, sample);
        hl_builder_add_sample(builder, sample.metric, epoch + sample.time_ns, sample.thread, 0,
                              g_array_index(handles, HlStackHandle, stack), sample.weight);
    }
    g_autoptr(GError) error = NULL;
    fed->profile = hl_builder_finish(builder, &error);
    g_assert_no_error(error);
    return fed;
}

void random_profile_free(RandomProfile *fed)
{
    hl_profile_unref(fed->profile);
    hl_registry_free(fed->registry);
    g_ptr_array_unref(fed->stacks);
    g_array_unref(fed->samples);
    g_free(fed);
}
