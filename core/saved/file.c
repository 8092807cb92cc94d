/* A .hotloupe file as a whole: its header, the order of its parts, and the plugin for it. */
#include "io/source-private.h"
#include "plugin/plugin-private.h"
#include "saved/modules.h"
#include "saved/pieces.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/cursor.h>
#include <hotloupe/parallel.h>

#define MAGIC "\x89HOTLOUPE\r\n\x1a"

enum {
    MAGIC_BYTES = sizeof MAGIC - 1,
    HEADER_BYTES = MAGIC_BYTES + 4,

    /* Any change to what follows the header needs the next number, and every older one stays
     * readable: tests/saved/ keeps a file of each. */
    VERSION = 2,
};

/* --- Writing --- */

typedef struct {
    const HlSymbols *symbols;
    bool with_code;
    GCancellable *cancellable;
    const GPtrArray *frames; /* for each module, a GArray of HlFrameId */
    HlSavedModule *modules;
    HlStrings **strings;
    int lacks_room; /* atomic */
} Capturing;

static void capture_module(void *data, uint32_t id)
{
    Capturing *self = data;
    self->strings[id] = hl_texts_new();
    if (!hl_saved_module_capture(&self->modules[id], self->symbols, id, self->frames->pdata[id],
                                 self->with_code, self->strings[id], self->cancellable))
        g_atomic_int_set(&self->lacks_room, true);
}

static bool pack_modules(HlPacker *out, const HlSymbols *symbols, bool with_code,
                         GCancellable *cancellable)
{
    const HlProfile *profile = hl_symbols_get_profile(symbols);
    g_autoptr(GPtrArray) frames = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (HlModuleId id = 0; id < hl_profile_count_modules(profile); id++)
        g_ptr_array_add(frames, g_array_new(FALSE, FALSE, sizeof(HlFrameId)));
    for (HlFrameId id = 0; id < hl_profile_count_frames(profile); id++) {
        const HlFrame *frame = hl_profile_get_frame(profile, id);
        if (frame->module != HL_NONE && (frame->flags & HL_FRAME_HAS_ADDRESS))
            g_array_append_val(frames->pdata[frame->module], id);
    }
    g_autofree HlSavedModule *modules = g_new0(HlSavedModule, frames->len);
    g_autofree HlStrings **strings = g_new(HlStrings *, frames->len);
    Capturing capturing = {symbols, with_code, cancellable, frames, modules, strings};
    hl_run_each(frames->len, capture_module, &capturing);
    for (HlModuleId id = 0; id < frames->len; id++) {
        if (!capturing.lacks_room)
            hl_pack_module(out, &modules[id]);
        hl_saved_module_clear(&modules[id]);
        hl_texts_free(strings[id]);
    }
    return !capturing.lacks_room;
}

bool hl_save(HlSnapshot *snapshot, const HlSaveOptions *options, GOutputStream *stream,
             GCancellable *cancellable, GError **error)
{
    static const char header[HEADER_BYTES] = {
        '\x89', 'H', 'O', 'T', 'L', 'O', 'U', 'P', 'E', '\r', '\n', '\x1a', VERSION,
    };
    if (!g_output_stream_write_all(stream, header, sizeof header, NULL, cancellable, error))
        return false;
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    const HlQuery *query = hl_snapshot_get_query(snapshot);
    HlPacker *out = hl_packer_new(stream, cancellable);
    hl_pack_tables(out, profile, !options->no_code);
    hl_pack_events(out, profile);
    bool has_room = pack_modules(out, query->symbols, !options->no_code, cancellable);
    hl_pack_sources(out, options->sources);
    hl_pack_work(out,
                 &(HlSavedWork){query->metric, query->count, query->filter, query->marks,
                                (GPtrArray *)options->spots, options->notes ? options->notes : ""});
    hl_pack_machine(out, &profile->machine);
    hl_pack_transfers(out, profile);
    bool has_log = profile->events && !hl_profile_has_unread_events(profile);
    hl_pack_number(out, has_log);
    if (has_log) {
        if (!hl_packer_finish(out, error))
            return false;
        out = hl_packer_new(stream, cancellable);
        hl_pack_event_log(out, profile->events);
    }
    return hl_packer_finish(out, error) && (has_room || hl_fail_memory(error));
}

const char *hl_save_get_warning(void)
{
    return _("A saved profile holds the whole trace, whatever the filter keeps: the names and "
             "command lines of its processes, the paths of binaries and sources, the names of "
             "functions, the name of the machine, the files and addresses that it used, and the "
             "text of markers and events.");
}

static bool export(HlSnapshot *snapshot, GOutputStream *stream, GCancellable *cancellable,
                   GError **error)
{
    const HlSavedWork *work = hl_profile_get_saved_work(hl_snapshot_get_profile(snapshot));
    g_autoptr(GPtrArray) sources = hl_symbols_list_saved_sources(hl_snapshot_get_symbols(snapshot));
    HlSaveOptions options = {
        .sources = sources, .spots = work ? work->spots : NULL, .notes = work ? work->notes : NULL};
    return hl_save(snapshot, &options, stream, cancellable, error);
}

/* --- Reading --- */

static HlProbeScore probe(const uint8_t *head, size_t length)
{
    return length >= strlen("\x89HOTLOUPE") && memcmp(head, MAGIC, strlen("\x89HOTLOUPE")) == 0
               ? HL_PROBE_CERTAIN
               : HL_PROBE_NO;
}

/* The version of the format, or 0 with an error. */
static uint32_t read_header(HlSource *source, GError **error)
{
    uint8_t header[HEADER_BYTES] = {0};
    int64_t got = hl_source_read(source, 0, header, sizeof header, error);
    HlCursor cursor = hl_cursor(header + MAGIC_BYTES, sizeof header - MAGIC_BYTES);
    uint32_t version = hl_cursor_u32(&cursor);
    if (got < 0)
        return 0;
    if (got < HEADER_BYTES)
        g_set_error_literal(error, HL_ERROR, HL_ERROR_DAMAGED,
                            _("It is cut short. Copy the file again."));
    else if (memcmp(header, MAGIC, MAGIC_BYTES) != 0 || version == 0)
        g_set_error_literal(error, HL_ERROR, HL_ERROR_DAMAGED,
                            _("Its header is damaged, perhaps because it was copied as text."));
    else if (version > VERSION)
        g_set_error(error, HL_ERROR, HL_ERROR_UNSUPPORTED,
                    _("It was saved by a newer Hotloupe, in version %u of the format. This one "
                      "reads up to version %d."),
                    version, VERSION);
    else
        return version;
    return 0;
}

static void work_free(void *data)
{
    HlSavedWork *work = data;
    g_ptr_array_unref(work->filter);
    g_ptr_array_unref(work->marks);
    g_ptr_array_unref(work->spots);
    g_free(work);
}

static void unpack_later_parts(HlUnpacker *in, HlBuilder *builder)
{
    hl_unpack_machine(in, builder);
    hl_unpack_transfers(in, builder);
    if (!hl_unpack_below(in, 2) || !hl_unpacker_require(in, hl_unpacker_enter_next_frame(in)))
        return;
    if (hl_builder_offer_events(builder))
        hl_unpack_event_log(in, builder);
    else
        hl_unpacker_skip_rest(in);
}

static bool import(HlSource *source, HlBuilder *builder, GError **error)
{
    uint32_t version = read_header(source, error);
    if (version == 0)
        return false;
    HlProfile *profile = builder->profile;
    HlVector *modules = hl_profile_add_saved_symbols(profile);
    HlUnpacker *in = hl_unpacker_new(source, HEADER_BYTES, version, profile->strings);
    HlVector categories = {0};
    hl_unpack_tables(in, builder, &categories);
    hl_unpack_events(in, builder, &categories);
    hl_vector_clear(&categories);
    for (HlModuleId id = 0; id < profile->modules.count; id++) {
        HlSavedModule *module = hl_unpacker_push(in, modules, sizeof *module);
        if (module)
            hl_unpack_module(in, module);
    }
    hl_unpack_sources(in, profile);
    profile->saved_work = (HlAttachment){g_new0(HlSavedWork, 1), work_free};
    hl_unpack_work(in, profile, profile->saved_work.data);
    if (version >= 2)
        unpack_later_parts(in, builder);
    return hl_unpacker_finish(in, error);
}

const HlSavedWork *hl_profile_get_saved_work(const HlProfile *profile)
{
    return profile->saved_work.data;
}

static bool is_same_trace(const HlProfile *a, const HlProfile *b)
{
    const HlMetric *ours = hl_profile_get_metric(a, 0);
    const HlMetric *theirs = hl_profile_get_metric(b, 0);
    return a->duration_ns == b->duration_ns && ours->count == theirs->count &&
           ours->total_weight == theirs->total_weight && a->markers.count == b->markers.count;
}

char *hl_save_merge_notes(const HlRegistry *registry, const char *path, const HlProfile *profile,
                          const char *known, const char *own, bool *has_others)
{
    uint8_t head[HEADER_BYTES] = {0};
    g_autoptr(HlSource) file = hl_source_open(path, NULL, NULL);
    g_autoptr(HlSource) source = file ? hl_source_unwrap(file, NULL) : NULL;
    bool is_saved = source && hl_source_read(source, 0, head, sizeof head, NULL) > 0 &&
                    probe(head, sizeof head) != HL_PROBE_NO;
    g_autoptr(HlProfile) stored =
        is_saved ? hl_load_profile(registry, path, NULL, NULL, NULL) : NULL;
    const HlSavedWork *work = stored ? hl_profile_get_saved_work(stored) : NULL;
    bool is_same = work && is_same_trace(stored, profile);
    if (has_others)
        *has_others = work && !is_same && *work->notes;
    const char *theirs = is_same ? work->notes : known;
    if (g_str_equal(theirs, known) || strstr(own, theirs))
        return g_strdup(own);
    if (strstr(theirs, own))
        return g_strdup(theirs);
    /* What both began with is not repeated. */
    if (g_str_has_prefix(theirs, known) && strstr(own, known))
        theirs += strlen(known);
    return g_strjoin("\n", own, theirs + strspn(theirs, "\n"), NULL);
}

static const char *const patterns[] = {"*" HL_SAVED_ENDING, NULL};

static const HlImporter importer = {sizeof importer, HL_SAVED_FORMAT, N_("Hotloupe Profile"),
                                    patterns,        probe,           import};

static const HlExporter exporter = {sizeof exporter,
                                    HL_SAVED_FORMAT,
                                    N_("Hotloupe Profile"),
                                    patterns,
                                    export,
                                    HL_EXPORTS_ALL_METRICS | HL_EXPORTS_LABELS | HL_EXPORTS_NOTES};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = HL_SAVED_FORMAT,
    .name = N_("Hotloupe Profile"),
    .version = HL_VERSION,
    .importers = (const HlImporter *const[]){&importer, &hl_pieces_importer, NULL},
    .exporters = (const HlExporter *const[]){&exporter, NULL},
};

/* This format's plugin is in every registry, so registries are made here and not in plugin/. */
HlRegistry *hl_registry_new(void)
{
    return hl_registry_new_with(&plugin);
}
