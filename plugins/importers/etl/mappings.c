/* See mappings.h. */
#include "mappings.h"

#include "clr/code.h"
#include "javascript.h"
#include "runtime.h"
#include "tasks.h"
#include <hotloupe/keyed-table.h>

enum {
    PAGE_BYTES = 4096
};

typedef struct {
    HlBuilder *builder;
    EtlBinaries *binaries;
    GTree *images; /* Places, in order */
    ClrCode *methods;
} Mappings;

static CodePlace *ensure_image_place(Mappings *mappings, HlProcessId space, uint64_t base)
{
    CodePlace *place = g_tree_lookup(mappings->images, &HL_ROW_KEY(space, base));
    if (!place) {
        place = g_new0(CodePlace, 1);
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

    CodePlace *place = ensure_image_place(mappings, mapping.space, image.base);
    if (code_place_occupy(place, record->phase, mapping.module, image.size, time_ns)) {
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
    uint64_t address = win_read_pointer(&record->payload, record->pointer_size);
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
static const CodePlace *find_image(const Mappings *mappings, HlProcessId space, uint64_t address)
{
    GTreeNode *above = g_tree_upper_bound(mappings->images, &HL_ROW_KEY(space, address));
    GTreeNode *node = above ? g_tree_node_previous(above) : g_tree_node_last(mappings->images);
    const CodePlace *place = node ? g_tree_node_value(node) : NULL;
    return place && place->key.numbers[0] == space &&
                   address - place->key.numbers[1] < place->length
               ? place
               : NULL;
}

static void apply_managed_code(void *data, EtlRecord *record, int64_t time_ns)
{
    Mappings *mappings = data;
    ClrEvent event = etl_make_clr_event(mappings->builder, record, time_ns);
    clr_code_add(mappings->methods, &event);
    record->payload = event.payload;
}

static const char *translate_path(void *mappings, const char *path)
{
    return etl_binaries_translate_path(((Mappings *)mappings)->binaries, path);
}

static void fit_to_images(void *mappings, HlMapping *mapping, bool is_jitted, int64_t seen_ns)
{
    const CodePlace *image = find_image(mappings, mapping->space, mapping->start);
    if (image && !is_jitted) {
        /* Precompiled code stays a part of its image, and has a name even without the PDB. */
        mapping->module = (HlModuleId)image->content;
        mapping->offset = mapping->start - image->key.numbers[1];
        mapping->time_ns = image->loaded_ns;
        mapping->body = NULL;
    } else if (image && !image->is_loaded && image->last_seen_ns <= seen_ns) {
        mapping->time_ns = MAX(mapping->time_ns, image->last_seen_ns);
    }
}

void etl_add_mappings(EtlJournal *journal, EtlBinaries *binaries, HlBuilder *builder)
{
    static const EtlApply handlers[ETL_N_TYPES] = {
        [ETL_IMAGE] = apply_image,
        [ETL_HYPERCALL_PAGE] = apply_hypercall_page,
        [ETL_MANAGED_MODULE] = apply_managed_code,
        [ETL_MANAGED_CODE] = apply_managed_code,
    };
    g_autoptr(GTree) images = g_tree_new_full(hl_row_keys_compare, NULL, g_free, NULL);
    g_autoptr(ClrCode) methods = clr_code_new(builder);
    Mappings mappings = {builder, binaries, images, methods};
    etl_journal_replay(journal, handlers, &mappings);
    clr_code_map(methods, &(ClrCodeHooks){translate_path, fit_to_images, &mappings});
    etl_map_javascript(journal, builder, fit_to_images, &mappings);
}
