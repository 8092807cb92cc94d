/* Names for JIT code from perf-PID.map: lines of "START SIZE NAME", with the numbers in hex.
 *
 * The lines are in no order and have no times. Where a runtime has reused an address, the later
 * line wins. */
#include "this-machine.h"

#include <hotloupe/hotloupe.h>

#include <glib/gi18n-lib.h>

typedef struct {
    uint64_t start;
    uint64_t end;
    const char *name;
} Entry;

typedef struct {
    GArray *entries; /* Entry, in the file's order */
    GStringChunk *names;
} Map;

static void map_free(void *state)
{
    Map *map = state;
    g_array_unref(map->entries);
    g_string_chunk_free(map->names);
    g_free(map);
}

static void add_line(Map *map, char *line)
{
    Entry entry;
    uint64_t size = 0;
    const char *name = perf_map_parse_line(line, &entry.start, &size);
    if (!name || !g_uint64_checked_add(&entry.end, entry.start, size))
        return;
    entry.name = g_string_chunk_insert(map->names, name);
    g_array_append_val(map->entries, entry);
}

static Map *try_place(HlSymbolSearch *search, const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(HlSource) source =
        hl_source_open(path, hl_symbol_search_get_cancellable(search), &error);
    if (!source) {
        bool absent = g_error_matches(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND);
        hl_symbol_search_report(search, path, absent ? HL_PLACE_ABSENT : HL_PLACE_UNUSABLE,
                                absent ? NULL : error->message);
        return NULL;
    }
    Map *map = g_new(Map, 1);
    *map = (Map){g_array_new(FALSE, FALSE, sizeof(Entry)), g_string_chunk_new(64 << 10)};
    g_autoptr(HlLineReader) reader = hl_line_reader_new(source);
    for (char *line; (line = hl_line_reader_next(reader, NULL, &error));)
        add_line(map, line);
    if (error || map->entries->len == 0) {
        hl_symbol_search_report(search, path, HL_PLACE_UNUSABLE,
                                error ? error->message : _("It lists no functions."));
        map_free(map);
        return NULL;
    }
    hl_symbol_search_report(search, path, HL_PLACE_USED, NULL);
    return map;
}

/* For the place where the runtime wrote it. A copy elsewhere has the time of its copying. */
static Map *try_original(HlSymbolSearch *search, const char *path)
{
    const HlModule *module = hl_symbol_search_get_module(search);
    int64_t pid = g_ascii_strtoll(strrchr(module->path, '-') + 1, NULL, 10);
    if (!side_file_is_stale(path, pid, module->recorded_at))
        return try_place(search, path);
    hl_symbol_search_report(
        search, path, HL_PLACE_MISMATCH,
        _("It was written long after the recording, perhaps by another process. "
          "If it is the right file, copy it and the trace into another folder."));
    return NULL;
}

static void *map_open(HlSymbolSearch *search)
{
    const HlModule *module = hl_symbol_search_get_module(search);
    /* The pattern also keeps out paths that Windows would look for on the network. */
    if (module->kind != HL_MODULE_JIT || module->address_kind != HL_ADDRESS_ABSOLUTE ||
        !g_regex_match_simple("^(/[\\w.-]+)*/perf-[0-9]+\\.map\\z", module->path, 0, 0))
        return NULL;

    /* The recorded path comes last: another process with that number may have written it since. */
    for (const char *const *folder = hl_symbol_search_get_folders(search); *folder; folder++) {
        g_autofree char *path = g_build_filename(*folder, strrchr(module->path, '/') + 1, NULL);
        g_autofree char *rooted = hl_path_dup_under_root(*folder, module->path);
        Map *map = g_file_test(rooted, G_FILE_TEST_EXISTS) ? try_original(search, rooted) : NULL;
        if (!map && !paths_are_one_file(path, module->path))
            map = try_place(search, path);
        if (map)
            return map;
    }
    return try_original(search, module->path);
}

static uint32_t find_first_from(const uint64_t *addresses, uint32_t count, uint64_t address)
{
    uint32_t low = 0;
    while (low < count) {
        uint32_t middle = low + (count - low) / 2;
        if (addresses[middle] < address)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* `skips[i]` addresses from i on are known to have names. Shortens the way for later calls. */
static uint32_t skip_named(uint32_t *skips, uint32_t index)
{
    while (skips[index]) {
        skips[index] += skips[index + skips[index]];
        index += skips[index];
    }
    return index;
}

static void map_resolve(void *state, HlLookup *lookup, GCancellable *cancellable)
{
    const Map *map = state;
    uint32_t count = 0;
    const uint64_t *addresses = hl_lookup_get_addresses(lookup, &count);
    g_autofree uint32_t *skips = g_new0(uint32_t, (size_t)count + 1);
    for (guint line = map->entries->len; line-- > 0;) {
        const Entry *entry = &g_array_index(map->entries, Entry, line);
        uint32_t i = find_first_from(addresses, count, entry->start);
        while ((i = skip_named(skips, i)) < count && addresses[i] < entry->end) {
            hl_lookup_add(lookup, i, &(HlSymbol){sizeof(HlSymbol), entry->name});
            skips[i] = 1;
        }
    }
}

static const HlSymbolReader reader = {
    .size = sizeof reader,
    .id = "perf-map",
    .open = map_open,
    .resolve = map_resolve,
    .close = map_free,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "perf-map",
    .name = N_("JIT symbols from perf map files"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .symbol_readers = (const HlSymbolReader *const[]){&reader, NULL},
};

HL_DEFINE_PLUGIN(plugin)
