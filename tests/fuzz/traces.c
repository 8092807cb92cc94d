/* Loads an input as a trace, or beside one, and passes what opens to a view and an exporter. */
#include "etl-writer.h"
#include "fuzz.h"
#include "perf-writer.h"

#include <hotloupe-host/table.h>
#include <hotloupe-host/view.h>
#include <hotloupe/cursor.h>
#include <zstd.h>

enum {
    MOST_METRICS = 4,
    DRAWN_ONE_IN = 8,
    CODE_START = 0x100000,
    CODE_BYTES = 0x2000,
    STACK_START = 0x7000000,
};

static const Layout plain_file = {.attribute_size = 128};

/* The choice follows from the profile, so an input does the same each time. */
static const HlComponent *pick(HlComponentKind kind, guint *dice)
{
    const GPtrArray *parts = hl_registry_get_components(test_registry(), kind);
    const HlComponent *part = parts->pdata[*dice % parts->len];
    *dice /= parts->len;
    return part;
}

static void show(HlSnapshot *snapshot, const HlComponent *part, guint dice)
{
    g_autoptr(HlAnalysis) analysis = hl_analysis_new(snapshot);
    uint32_t n_functions = hl_symbols_count_functions(hl_snapshot_get_symbols(snapshot));
    if (n_functions > 0)
        hl_analysis_select_function(analysis, dice % n_functions);
    g_autoptr(HlView) view = hl_view_new(part, analysis, NULL, NULL);
    g_autoptr(HlTable) table = hl_view_make_table_to_depth(view, HL_USUAL_DEPTH);
    g_autoptr(GString) text = g_string_new(NULL);
    if (table)
        hl_table_print(table, dice % (HL_FORMAT_HTML + 1), 50, text);
    g_assert_true(g_utf8_validate(text->str, (gssize)text->len, NULL));
    if (dice % DRAWN_ONE_IN == 0) {
        hl_view_set_size(view, 400, 120, 1);
        hl_view_settle(view);
        hl_picture_free(hl_view_take_picture(view));
        hl_view_settle(view);
    }
}

static void use(HlProfile *profile, bool is_program, bool is_saved, guint dice)
{
    g_autoptr(HlSymbols) symbols = test_symbolize(profile, is_program || is_saved);
    const HlComponent *view = pick(HL_COMPONENT_VIEW, &dice);
    const HlComponent *exporter = pick(HL_COMPONENT_EXPORTER, &dice);
    if (is_program)
        view = hl_registry_find(test_registry(), HL_COMPONENT_VIEW, "assembly");
    uint32_t n_metrics = MIN(hl_profile_count_metrics(profile), MOST_METRICS);
    for (HlMetricId metric = 0; metric < n_metrics; metric++) {
        g_autoptr(HlSnapshot) snapshot =
            hl_snapshot_new(&(HlQuery){symbols, metric}, NULL, NULL, NULL);
        if (!snapshot)
            continue;
        g_ptr_array_unref(hl_snapshot_list_notes(snapshot));
        if (metric != dice % n_metrics)
            continue;
        show(snapshot, view, dice / n_metrics);
        g_autoptr(GOutputStream) stream = g_memory_output_stream_new_resizable();
        exporter->exporter->write(snapshot, stream, NULL, NULL);
    }
}

static void check_events(const HlProfile *profile)
{
    g_autofree char *text = test_spell_events(profile, "");
    g_assert_true(g_utf8_validate(text, -1, NULL));
}

static bool load(const uint8_t *data, size_t size, bool opens_binaries)
{
    g_autofree char *path = test_write_file("traces/input", data, (gssize)size);
    g_autoptr(GError) error = NULL;
    static const HlReadDepth depths[] = {HL_READ_EVENTS, HL_READ_USUAL, HL_READ_EVENTS,
                                         HL_READ_SAMPLES};
    g_autoptr(GBytes) bytes = g_bytes_new_static(data, size);
    guint dice = g_bytes_hash(bytes);
    HlLoadOptions options = {.no_binaries = !opens_binaries,
                             .depth = depths[dice % G_N_ELEMENTS(depths)]};
    g_autoptr(HlProfile) profile =
        hl_load_profile_with(test_registry(), path, &options, NULL, NULL, &error);
    if (!profile) {
        g_assert_true(g_utf8_validate(error->message, -1, NULL));
        return false;
    }
    check_events(profile);
    const char *format = hl_profile_get_format(profile);
    use(profile, g_str_equal(format, "elf") || g_str_equal(format, "pe"), data[0] == 0x89,
        dice / G_N_ELEMENTS(depths));
    return true;
}

bool fuzz_importer(const char *id, const uint8_t *data, size_t size)
{
    size_t length = MIN(size, HL_PROBE_BYTES);
    g_autofree uint8_t *head = g_malloc0(length + 1);
    if (length == 0)
        return false;
    memcpy(head, data, length);
    const HlComponent *part = hl_registry_find(test_registry(), HL_COMPONENT_IMPORTER, id);
    return part->importer->probe(head, length) > HL_PROBE_NO && load(data, size, false);
}

/* The input is a manifest, or the description that a merge adds. Its last bytes are the event's. */
bool fuzz_description(const char *name, const uint8_t *data, size_t size)
{
    static const char guid[] = "00000001-0000-0000-0000-000000000000";
    int length = (int)MIN(size, 30000);
    int tail = MIN(length, 64);
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){.buffer_size = 32 << 10});
    if (g_str_equal(name, "manifest")) {
        etl_write_event(writer, guid, 65534, 0, "bbbbhhr", 1, 1, 0, 0x5b, 1, 0, length, data);
    } else {
        etl_write_classic(writer, DESCRIPTIONS_GUID, 32, "r", length, data);
        etl_write_classic(writer, DESCRIPTIONS_GUID, 33, "wzr", 1, 12, length - length / 2,
                          data + length / 2);
    }
    etl_write_event(writer, guid, 1, 0, "r", tail, data + length - tail);
    GByteArray *file = etl_flush(writer);
    g_autoptr(HlProfile) profile = test_load_events(file->data, file->len, NULL);
    check_events(profile);
    return hl_event_log_find_kind(hl_profile_get_events(profile), "EventID(1)") == HL_NONE;
}

bool fuzz_containers(const char *name, const uint8_t *data, size_t size)
{
    /* The first bytes of gzip, xz, zstd, bzip2, zip and the byte-order marks. */
    return size > 0 && data[0] && strchr("\x1f\xfd\x28\x42\x50\xef\xff\xfe", data[0]) &&
           load(data, size, false);
}

/* The input is what a .hotloupe file unpacks to, since a checksum would stop every mutation. */
bool fuzz_saved_content(const char *name, const uint8_t *data, size_t size)
{
    char header[] = "\x89HOTLOUPE\r\n\x1a\1\0\0";
    header[strlen("\x89HOTLOUPE\r\n\x1a")] += g_str_equal(name, "saved-content-2");
    static ZSTD_CCtx *packer;
    packer = packer ? packer : ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(packer, ZSTD_c_checksumFlag, 1);
    size_t room = ZSTD_compressBound(size);
    g_autofree uint8_t *file = g_malloc(sizeof header + room);
    memcpy(file, header, sizeof header);
    return load(file,
                sizeof header + ZSTD_compress2(packer, file + sizeof header, room, data, size),
                false);
}

/* The contents of a live recording's two kinds of piece. The first two bytes give the first's size.
 */
bool fuzz_pieces(const char *name, const uint8_t *data, size_t size)
{
    static const char header[] = "\x89HOTLIVE\0\r\n\x1a\2\0\0";
    static ZSTD_CCtx *packer;
    packer = packer ? packer : ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(packer, ZSTD_c_checksumFlag, 1);
    HlCursor rest = hl_cursor(data, size);
    uint16_t first_size = hl_cursor_u16(&rest);
    HlCursor first = hl_cursor_slice(&rest, MIN(first_size, rest.left));
    size_t room = sizeof header + 2 * ZSTD_compressBound(size);
    g_autofree uint8_t *file = memcpy(g_malloc(room), header, sizeof header);
    size_t used = sizeof header;
    used += ZSTD_compress2(packer, file + used, room - used, first.at, first.left);
    used += ZSTD_compress2(packer, file + used, room - used, rest.at, rest.left);
    return load(file, used, false);
}

static HlProfile *load_beside(Writer *writer, const char *name, const uint8_t *data, size_t size)
{
    g_autofree char *place = g_strconcat("root/absent/", name, NULL);
    g_free(test_write_file(place, data, (gssize)size));
    g_autoptr(GByteArray) file = writer_finish(writer, NULL);
    g_autofree char *trace = test_write_file("traces/perf.data", file->data, file->len);
    g_autofree char *root = g_build_filename(g_get_user_cache_dir(), "root", NULL);
    HlLoadOptions options = {.folders = (const char *const[]){root, NULL}};
    HlProfile *profile = hl_load_profile_with(test_registry(), trace, &options, NULL, NULL, NULL);
    g_assert_nonnull(profile);
    return profile;
}

bool fuzz_jitdump(const char *name, const uint8_t *data, size_t size)
{
    g_autoptr(Writer) writer = writer_new(&plain_file);
    writer_event(writer, (Event){1, 0, 1, USUAL_FIELDS, .flags = HAS_TRAILERS | IS_MONOTONIC});
    writer_start_app(writer);
    writer_map(writer, (Mapping){7, 1, 0x10000, 0x1000, 0, "/absent/jit-7.dump"});
    writer_map(writer, (Mapping){7, 2, 0x20000, 0x1000, 0, "//anon"});
    for (uint64_t time = 5; time < 40; time += 5)
        writer_sample(writer, (Sample){0, 7, .time = time, .ip = 0x20008 + time % 2 * 0x100});
    g_autoptr(HlProfile) profile = load_beside(writer, "jit-7.dump", data, size);
    return !test_find_note(profile, "jitdump");
}

/* The input is the program of samples that lie all over it, on stacks that lead back into it. */
bool fuzz_unwind(const char *name, const uint8_t *data, size_t size)
{
    enum {
        MACHINE_OFFSET = 18,
        MACHINE_ARM64 = 183,
        X86_FP = 6,
        ARM64_FP = 29,
    };
    if (size <= MACHINE_OFFSET || memcmp(data, "\177ELF", 4) != 0)
        return false;
    bool is_arm64 = data[MACHINE_OFFSET] == MACHINE_ARM64;
    g_autoptr(Writer) writer = writer_new(&plain_file);
    writer_architecture(writer, is_arm64 ? "aarch64" : "x86_64");
    writer_event(writer, (Event){1, 0, 1, USUAL_FIELDS | HAS_REGISTERS | HAS_STACK_COPY,
                                 .flags = HAS_TRAILERS,
                                 .registers = is_arm64 ? UINT64_C(15) << ARM64_FP : 7 << X86_FP});
    writer_map(writer, (Mapping){7, 0, CODE_START, CODE_BYTES, 0, "/absent/program"});
    for (uint64_t offset = 0x200; offset < MIN(size, CODE_BYTES); offset += 0x1c) {
        uint64_t ip = CODE_START + offset;
        uint64_t fp = STACK_START + 16;
        writer_sample(writer, (Sample){0, 7, .time = offset, .ip = ip,
                                       .registers = is_arm64 ? WORDS(fp, ip + 8, STACK_START, ip)
                                                             : WORDS(fp, STACK_START, ip),
                                       .stack = WORDS(ip + 4, ip - 8, fp + 16, ip + 64, 0, ip)});
    }
    g_autoptr(HlProfile) profile = load_beside(writer, "program", data, size);
    return !hl_profile_missed_binary(profile, 0);
}
