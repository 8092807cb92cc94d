/* See binaries.h. */
#include "binaries.h"

#include "clr/payloads.h"
#include "paths.h"
#include "tasks.h"
#include <hotloupe/keyed-table.h>

enum {
    IMAGE_RESERVED_BYTES = 20 /* around the preferred base */
};

/* What is known of a build. The texts are NULL, or belong to `texts`. */
typedef struct {
    uint32_t stamp;
    const char *debug_id;
    const char *debug_path;
    bool is_managed;
} Identity;

/* By path, size and checksum, and by stamp where even those are alike. */
typedef struct {
    HlRowKey key;
    const char *path;
    uint64_t size;
    Identity identity;
    HlModuleId module; /* HL_NONE until it is needed */
} Binary;

/* An image record, by its ticks, pid and base. A merge adds its records with the same three. */
typedef struct {
    HlRowKey key;
    Identity identity;
    Binary *binary;
} Sighting;

/* A file that the CLR loaded, by process and path. */
typedef struct {
    HlRowKey key;
    Identity identity;
} ManagedFile;

struct EtlBinaries {
    HlBuilder *builder;
    EtlPaths *paths;
    GStringChunk *texts;
    GHashTable *binaries;
    GHashTable *sightings;
    GHashTable *managed_files;
    bool has_merged_ids;
};

bool etl_parse_image(EtlRecord *record, EtlImage *image)
{
    HlCursor *payload = &record->payload;
    image->base = win_read_pointer(payload, record->pointer_size);
    image->size = win_read_pointer(payload, record->pointer_size);
    image->pid = hl_cursor_u32(payload);
    image->checksum = hl_cursor_u32(payload);
    image->stamp = hl_cursor_u32(payload);
    hl_cursor_take(payload, IMAGE_RESERVED_BYTES + record->pointer_size);
    image->path = hl_cursor_utf16(payload);
    return !payload->failed;
}

static const char *intern(EtlBinaries *binaries, const char *text)
{
    return g_string_chunk_insert_const(binaries->texts, text);
}

static bool is_native_pdb(const char *path)
{
    return path && g_str_has_suffix(path, ".ni.pdb");
}

/* A precompiled image has two PDBs, and only the native one knows its addresses. */
static void learn(Identity *identity, const Identity *news)
{
    identity->stamp = identity->stamp ? identity->stamp : news->stamp;
    identity->is_managed |= news->is_managed || is_native_pdb(news->debug_path);
    if (news->debug_id && (!identity->debug_id || (is_native_pdb(news->debug_path) &&
                                                   !is_native_pdb(identity->debug_path)))) {
        identity->debug_id = news->debug_id;
        identity->debug_path = news->debug_path;
    }
}

static Sighting *get_sighting(EtlBinaries *binaries, int64_t ticks, uint32_t pid, uint64_t base)
{
    return hl_keyed_table_ensure(binaries->sightings, HL_ROW_KEY((uint64_t)ticks, pid, base),
                                 sizeof(Sighting));
}

static void apply_image_id(void *data, EtlRecord *record, int64_t time_ns)
{
    HlCursor *payload = &record->payload;
    uint64_t base = win_read_pointer(payload, record->pointer_size);
    win_read_pointer(payload, record->pointer_size); /* the size */
    uint32_t pid = hl_cursor_u32(payload);
    Identity news = {.stamp = hl_cursor_u32(payload)};
    if (!payload->failed)
        learn(&get_sighting(data, record->ticks, pid, base)->identity, &news);
}

static void apply_pdb_id(void *data, EtlRecord *record, int64_t time_ns)
{
    EtlBinaries *binaries = data;
    HlCursor *payload = &record->payload;
    uint64_t base = win_read_pointer(payload, record->pointer_size);
    uint32_t pid = hl_cursor_u32(payload);
    g_autofree char *id = win_read_debug_id(payload);
    const char *path = hl_cursor_string(payload);
    if (payload->failed)
        return;
    Identity news = {.is_managed = record->type == ETL_IL_PDB_ID};
    if (id && record->type == ETL_PDB_ID) {
        news.debug_id = intern(binaries, id);
        news.debug_path = intern(binaries, path);
    }
    learn(&get_sighting(binaries, record->ticks, pid, base)->identity, &news);
    binaries->has_merged_ids = true;
}

static HlRowKey get_file_key(EtlBinaries *binaries, HlProcessId process, const char *path)
{
    g_autofree char *key = etl_path_to_key(path);
    return HL_ROW_KEY(process, (uintptr_t)intern(binaries, key));
}

static void add_managed_file(EtlBinaries *binaries, HlProcessId process, const char *path,
                             const ClrFile *pdb)
{
    Identity news = {.is_managed = true};
    if (pdb->debug_id) {
        news.debug_id = intern(binaries, pdb->debug_id);
        news.debug_path = intern(binaries, pdb->debug_path);
    }
    ManagedFile *file = hl_keyed_table_ensure(binaries->managed_files,
                                              get_file_key(binaries, process, path), sizeof *file);
    learn(&file->identity, &news);
}

static void apply_managed_module(void *data, EtlRecord *record, int64_t time_ns)
{
    EtlBinaries *binaries = data;
    g_auto(ClrModule) module = {0};
    if (!clr_parse_module(&record->payload, &module))
        return;
    HlProcessId process = etl_ensure_process(binaries->builder, record->pid, time_ns);
    etl_paths_translate(binaries->paths, module.il.path); /* it tells the drive */
    add_managed_file(binaries, process, module.il.path, &module.il);
    /* ReadyToRun code lies in the IL's own file. */
    add_managed_file(binaries, process, *module.native.path ? module.native.path : module.il.path,
                     &module.native);
}

/* Lets a path without a volume find a drive that comes later. */
static void announce_image(void *data, EtlRecord *record, int64_t time_ns)
{
    EtlBinaries *binaries = data;
    EtlImage image;
    g_autofree char *path = etl_parse_image(record, &image) ? hl_utf16_decode(image.path) : NULL;
    if (path)
        etl_paths_translate(binaries->paths, path);
}

static bool are_at_odds(const Identity *a, const Identity *b)
{
    return a->stamp && b->stamp && a->stamp != b->stamp;
}

static void apply_image(void *data, EtlRecord *record, int64_t time_ns)
{
    EtlBinaries *binaries = data;
    EtlImage image;
    if (!etl_parse_image(record, &image))
        return;
    g_autofree char *recorded_path = hl_utf16_decode(image.path);
    const char *path = etl_paths_translate(binaries->paths, recorded_path);
    Sighting *sighting = get_sighting(binaries, record->ticks, image.pid, image.base);
    learn(&sighting->identity, &(Identity){.stamp = image.stamp});
    if (g_hash_table_size(binaries->managed_files) > 0) {
        HlProcessId process = hl_builder_find_process(binaries->builder, image.pid, time_ns);
        const ManagedFile *file =
            hl_keyed_table_find(binaries->managed_files, get_file_key(binaries, process, path));
        if (file)
            learn(&sighting->identity, &file->identity);
    }

    HlRowKey key = HL_ROW_KEY((uintptr_t)path, image.size, image.checksum);
    Binary *binary = hl_keyed_table_ensure(binaries->binaries, key, sizeof *binary);
    if (are_at_odds(&binary->identity, &sighting->identity)) {
        key.numbers[2] |= (uint64_t)sighting->identity.stamp << 32;
        binary = hl_keyed_table_ensure(binaries->binaries, key, sizeof *binary);
    }
    binary->path = path;
    binary->size = image.size;
    binary->module = HL_NONE;
    learn(&binary->identity, &sighting->identity);
    sighting->binary = binary;
}

EtlBinaries *etl_binaries_new(EtlJournal *journal, HlBuilder *builder)
{
    static const EtlApply identities[ETL_N_TYPES] = {
        [ETL_IMAGE] = announce_image,
        [ETL_IMAGE_ID] = apply_image_id,
        [ETL_PDB_ID] = apply_pdb_id,
        [ETL_IL_PDB_ID] = apply_pdb_id,
        [ETL_MANAGED_MODULE] = apply_managed_module,
    };
    static const EtlApply images[ETL_N_TYPES] = {[ETL_IMAGE] = apply_image};

    EtlBinaries *binaries = g_new(EtlBinaries, 1);
    *binaries = (EtlBinaries){
        .builder = builder,
        .paths = etl_paths_new(journal),
        .texts = g_string_chunk_new(4096),
        .binaries = hl_keyed_table_new(NULL),
        .sightings = hl_keyed_table_new(NULL),
        .managed_files = hl_keyed_table_new(NULL),
    };
    etl_journal_replay(journal, identities, binaries);
    etl_journal_replay(journal, images, binaries);
    return binaries;
}

void etl_binaries_free(EtlBinaries *binaries)
{
    etl_paths_free(binaries->paths);
    g_string_chunk_free(binaries->texts);
    g_hash_table_unref(binaries->binaries);
    g_hash_table_unref(binaries->sightings);
    g_hash_table_unref(binaries->managed_files);
    g_free(binaries);
}

static HlCategoryId judge_category(const Binary *binary, const char *name)
{
    static const struct {
        const char *pattern;
        HlCategoryId category;
    } parts_of_dotnet[] = {
        {"clr.dll", HL_CATEGORY_RUNTIME},      {"coreclr.dll", HL_CATEGORY_RUNTIME},
        {"mscorwks.dll", HL_CATEGORY_RUNTIME}, {"mscorsvr.dll", HL_CATEGORY_RUNTIME},
        {"mscoree*.dll", HL_CATEGORY_RUNTIME}, {"clrjit*.dll", HL_CATEGORY_JIT},
        {"mscorjit.dll", HL_CATEGORY_JIT},     {"compatjit.dll", HL_CATEGORY_JIT},
        {"clrgc*.dll", HL_CATEGORY_GC},        {"*.ni.dll", HL_CATEGORY_MANAGED},
        {"*.ni.exe", HL_CATEGORY_MANAGED},
    };
    g_autofree char *lower = g_ascii_strdown(name, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(parts_of_dotnet); i++) {
        if (g_pattern_match_simple(parts_of_dotnet[i].pattern, lower))
            return parts_of_dotnet[i].category;
    }
    return binary->identity.is_managed ? HL_CATEGORY_MANAGED : HL_CATEGORY_DEFAULT;
}

HlModuleId etl_binaries_get_module(EtlBinaries *binaries, const EtlImage *image, int64_t ticks,
                                   const char **name)
{
    Binary *binary = get_sighting(binaries, ticks, image->pid, image->base)->binary;
    const char *separator = strrchr(binary->path, '\\');
    *name = separator ? separator + 1 : binary->path;
    if (binary->module != HL_NONE)
        return binary->module;

    const Identity *identity = &binary->identity;
    g_autofree char *build_id =
        g_strdup_printf("%08x%" G_GINT64_MODIFIER "x", identity->stamp, binary->size);
    HlModule module = {
        .size = sizeof module,
        .path = binary->path,
        .kind = etl_image_is_kernel(image) ? HL_MODULE_KERNEL : HL_MODULE_USER,
        .address_kind = HL_ADDRESS_RELATIVE,
        .category = judge_category(binary, *name),
        .build_id = identity->stamp ? build_id : NULL,
        .debug_path = identity->debug_path,
        .debug_id = identity->debug_id,
    };
    return binary->module = hl_builder_add_module(binaries->builder, &module);
}

const char *etl_binaries_translate_path(EtlBinaries *binaries, const char *path)
{
    return etl_paths_translate(binaries->paths, path);
}

bool etl_binaries_lack_ids(const EtlBinaries *binaries)
{
    return !binaries->has_merged_ids && g_hash_table_size(binaries->binaries) > 0;
}
