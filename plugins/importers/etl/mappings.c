/* See mappings.h. Code whose load was not recorded has been there since its place was last free. */
#include "mappings.h"

#include "methods.h"
#include "tasks.h"
#include <hotloupe/keyed-table.h>

enum {
    PAGE_BYTES = 4096
};

/* The latest code to start at an address, by space and address. */
typedef struct {
    HlRowKey key;
    bool was_used;
    bool is_loaded;
    uint64_t content; /* a module, or the CLR's id of a method */
    uint64_t length;
    int64_t loaded_ns;
    int64_t last_seen_ns;
} Place;

typedef struct {
    HlBuilder *builder;
    EtlBinaries *binaries;
    GTree *images; /* Places, in order */
    GHashTable *methods;
} Mappings;

/* Notes what a record says is at a place. Returns whether that is news, and so must be mapped. */
static bool occupy(Place *place, EtlPhase phase, uint64_t content, uint64_t length, int64_t time_ns)
{
    bool is_known = place->was_used && place->content == content && place->length == length;
    bool is_news = phase == ETL_BEGINS || !is_known || (!place->is_loaded && phase == ETL_EXISTS);
    if (is_news) {
        int64_t free_since_ns = place->was_used ? place->last_seen_ns : HL_TIME_MIN;
        place->loaded_ns = phase == ETL_BEGINS ? time_ns : free_since_ns;
    }
    place->was_used = true;
    place->is_loaded = phase != ETL_ENDS;
    place->content = content;
    place->length = length;
    place->last_seen_ns = time_ns;
    return is_news;
}

static Place *ensure_image_place(Mappings *mappings, HlProcessId space, uint64_t base)
{
    Place *place = g_tree_lookup(mappings->images, &HL_ROW_KEY(space, base));
    if (!place) {
        place = g_new0(Place, 1);
        place->key = HL_ROW_KEY(space, base);
        g_tree_insert(mappings->images, place, place);
    }
    return place;
}

/* A process that no record lists takes the name of its program. */
static void offer_name(HlBuilder *builder, HlProcessId process, const char *name)
{
    const HlProcess *row = hl_builder_get_process(builder, process);
    const char *suffix = strrchr(name, '.');
    if (row && !*row->name && suffix && g_ascii_strcasecmp(suffix, ".exe") == 0)
        hl_builder_name_process(builder, process, name);
}

static void apply_image(void *data, EtlRecord *record, int64_t time_ns)
{
    Mappings *mappings = data;
    EtlImage image;
    if (!etl_parse_image(record, &image))
        return;
    const char *name = NULL;
    HlMapping mapping = {
        .size = sizeof mapping,
        .space = etl_image_is_kernel(&image)
                     ? HL_KERNEL_SPACE
                     : etl_ensure_process(mappings->builder, image.pid, time_ns),
        .start = image.base,
        .length = image.size,
        .module = etl_binaries_get_module(mappings->binaries, &image, record->ticks, &name),
    };
    offer_name(mappings->builder, mapping.space, name);

    Place *place = ensure_image_place(mappings, mapping.space, image.base);
    if (occupy(place, record->phase, mapping.module, image.size, time_ns)) {
        mapping.time_ns = place->loaded_ns;
        hl_builder_map(mappings->builder, &mapping);
    }
    if (record->phase == ETL_ENDS) {
        mapping.time_ns = time_ns;
        mapping.module = HL_NONE;
        hl_builder_map(mappings->builder, &mapping);
    }
}

/* A virtual machine spends time in this page, which is in no image. */
static void apply_hypercall_page(void *data, EtlRecord *record, int64_t time_ns)
{
    static const HlModule module = {sizeof module, "[hypervisor]", .kind = HL_MODULE_KERNEL};
    Mappings *mappings = data;
    uint64_t address = etl_read_pointer(&record->payload, record->pointer_size);
    if (address == 0)
        return;
    hl_builder_map(mappings->builder,
                   &(HlMapping){
                       .size = sizeof(HlMapping),
                       .space = HL_KERNEL_SPACE,
                       .time_ns = HL_TIME_MIN,
                       .start = address,
                       .length = PAGE_BYTES,
                       .module = hl_builder_add_module(mappings->builder, &module),
                       .function = "hypercall",
                   });
}

/* The image that starts last at or below an address, if it holds that address. */
static const Place *find_image(const Mappings *mappings, HlProcessId space, uint64_t address)
{
    GTreeNode *above = g_tree_upper_bound(mappings->images, &HL_ROW_KEY(space, address));
    GTreeNode *node = above ? g_tree_node_previous(above) : g_tree_node_last(mappings->images);
    const Place *place = node ? g_tree_node_value(node) : NULL;
    return place && place->key.numbers[0] == space &&
                   address - place->key.numbers[1] < place->length
               ? place
               : NULL;
}

static void apply_method(void *data, EtlRecord *record, int64_t time_ns)
{
    Mappings *mappings = data;
    EtlMethod method;
    if (!etl_parse_method(record, &method))
        return;
    HlProcessId process = etl_ensure_process(mappings->builder, record->pid, time_ns);
    Place *place = hl_keyed_table_ensure(mappings->methods, HL_ROW_KEY(process, method.address),
                                         sizeof *place);
    if (!occupy(place, record->phase, method.id, method.size, time_ns))
        return;

    g_autofree char *name = etl_spell_method(&method);
    HlMapping mapping = {
        .size = sizeof mapping,
        .space = process,
        .time_ns = place->loaded_ns,
        .start = method.address,
        .length = method.size,
        .function = name,
        .category = method.flags & ETL_METHOD_STUB ? HL_CATEGORY_RUNTIME : HL_CATEGORY_MANAGED,
    };
    const Place *image = find_image(mappings, process, method.address);
    if (image && !(method.flags & ETL_METHOD_JITTED)) {
        /* Precompiled code stays a part of its image, and has a name even without the PDB. */
        mapping.module = (HlModuleId)image->content;
        mapping.offset = method.address - image->key.numbers[1];
        mapping.time_ns = image->loaded_ns;
    } else {
        mapping.module = etl_binaries_get_jit_module(mappings->binaries, process, method.module_id);
        mapping.offset = method.address;
        if (image && !image->is_loaded && image->last_seen_ns <= time_ns)
            mapping.time_ns = MAX(mapping.time_ns, image->last_seen_ns);
    }
    hl_builder_map(mappings->builder, &mapping);
}

void etl_add_mappings(EtlJournal *journal, EtlBinaries *binaries, HlBuilder *builder)
{
    static const EtlApply images[ETL_N_TYPES] = {
        [ETL_IMAGE] = apply_image,
        [ETL_HYPERCALL_PAGE] = apply_hypercall_page,
    };
    static const EtlApply methods[ETL_N_TYPES] = {[ETL_METHOD] = apply_method};

    g_autoptr(GTree) image_places = g_tree_new_full(hl_row_keys_compare, NULL, g_free, NULL);
    g_autoptr(GHashTable) method_places = hl_keyed_table_new(NULL);
    Mappings mappings = {builder, binaries, image_places, method_places};
    etl_journal_replay(journal, images, &mappings);
    etl_journal_replay(journal, methods, &mappings);
}
