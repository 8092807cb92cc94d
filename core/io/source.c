/* Reads files, pipes and decoded data at any offset. See HlSource in source-private.h. */
#include "io/source-private.h"

#include "base/base.h"

#include <glib/gi18n-lib.h>

enum {
    SPOOL_PIECE = 256 << 10
};

static HlSource *source_new(const char *name, GCancellable *cancellable)
{
    HlSource *source = g_atomic_rc_box_new0(HlSource);
    source->name = g_filename_display_basename(name);
    g_set_object(&source->cancellable, cancellable);
    g_mutex_init(&source->lock);
    return source;
}

static void source_clear(void *data)
{
    HlSource *source = data;
    g_clear_pointer(&source->live, hl_live_feed_free);
    g_clear_object(&source->feed);
    g_clear_object(&source->input);
    g_clear_object(&source->spool);
    if (source->spool_file)
        g_file_delete(source->spool_file, NULL, NULL);
    g_clear_object(&source->spool_file);
    g_clear_object(&source->cancellable);
    g_clear_pointer(&source->outer, hl_source_unref);
    g_mutex_clear(&source->lock);
    g_clear_pointer(&source->claimed, g_ptr_array_unref);
    g_free(source->member);
    g_free(source->feed_damage);
    g_free(source->path);
    g_free(source->name);
}

HlSource *hl_source_ref(HlSource *source)
{
    return g_atomic_rc_box_acquire(source);
}

void hl_source_unref(HlSource *source)
{
    g_atomic_rc_box_release_full(source, source_clear);
}

static bool start_spool(HlSource *source, GInputStream *feed, GError **error)
{
    source->feed = g_object_ref(feed);
    source->spool_file = g_file_new_tmp("hotloupe-XXXXXX", &source->spool, error);
    if (!source->spool_file)
        return false;
    source->input = g_object_ref(g_io_stream_get_input_stream(G_IO_STREAM(source->spool)));
    /* Where an open file can lose its name, not even a crash leaves it behind. */
    if (g_file_delete(source->spool_file, NULL, NULL))
        g_clear_object(&source->spool_file);
    return true;
}

/* GIO's messages repeat the path, which the caller adds to every error. */
static void *fail_to_open(GError *cause, GError **error)
{
    const char *reason = g_strrstr(cause->message, ": ");
    if (g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_NOT_FOUND) ||
        g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_NOT_DIRECTORY))
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _("There is no such file."));
    else if (g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED))
        g_set_error_literal(error, G_IO_ERROR, cause->code,
                            _("You have no permission to read it."));
    else
        g_set_error(error, cause->domain, cause->code, _("It cannot be read (%s)."),
                    reason ? reason + 2 : cause->message);
    return NULL;
}

static HlSource *open_path(const char *path, bool may_be_pipe, GCancellable *cancellable,
                           GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GFileInfo) info =
        g_file_query_info(file, "standard::type,standard::size,time::modified",
                          G_FILE_QUERY_INFO_NONE, cancellable, &cause);
    if (!info)
        return fail_to_open(cause, error);

    GFileType type = g_file_info_get_file_type(info);
    if (type == G_FILE_TYPE_DIRECTORY) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_IS_DIRECTORY,
                            _("It is a folder, not a file."));
        return NULL;
    }
    if (type != G_FILE_TYPE_REGULAR && !may_be_pipe) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NOT_REGULAR_FILE,
                            _("It is not a regular file."));
        return NULL;
    }
    g_autoptr(GInputStream) stream = G_INPUT_STREAM(g_file_read(file, cancellable, &cause));
    if (!stream)
        return fail_to_open(cause, error);

    g_autoptr(HlSource) source = source_new(path, cancellable);
    if (type == G_FILE_TYPE_REGULAR) {
        source->path = g_file_get_path(file);
        source->size = (uint64_t)g_file_info_get_size(info);
        source->modified_at =
            (int64_t)g_file_info_get_attribute_uint64(info, G_FILE_ATTRIBUTE_TIME_MODIFIED);
        source->input = g_steal_pointer(&stream);
    } else if (!start_spool(source, stream, error)) {
        return NULL;
    }
    return g_steal_pointer(&source);
}

static HlSource *open_standard_input(GCancellable *cancellable, GError **error)
{
    g_autoptr(GInputStream) stream = hl_standard_input_new();
    g_autoptr(HlSource) source = source_new("-", cancellable);
    return start_spool(source, stream, error) ? g_steal_pointer(&source) : NULL;
}

HlSource *hl_source_open(const char *path, GCancellable *cancellable, GError **error)
{
    return open_path(path, false, cancellable, error);
}

HlSource *hl_source_open_trace(const char *path, HlProgress *progress, GCancellable *cancellable,
                               GError **error)
{
    HlSource *source = g_str_equal(path, "-") ? open_standard_input(cancellable, error)
                                              : open_path(path, true, cancellable, error);
    if (source)
        source->progress = progress;
    return source;
}

HlSource *hl_source_new_decoded(HlSource *outer, const char *name, GInputStream *feed,
                                GError **error)
{
    g_autoptr(HlSource) source = source_new(name, outer->cancellable);
    source->outer = hl_source_ref(outer);
    return start_spool(source, feed, error) ? g_steal_pointer(&source) : NULL;
}

HlSource *hl_source_new_live(const char *name, HlLiveFeed *feed)
{
    HlSource *source = source_new(name, NULL);
    source->live = feed;
    return source;
}

HlSource *hl_source_new_for_bytes(const char *name, GBytes *bytes, GCancellable *cancellable)
{
    HlSource *source = source_new(name, cancellable);
    source->input = g_memory_input_stream_new_from_bytes(bytes);
    source->size = g_bytes_get_size(bytes);
    return source;
}

bool hl_source_is_live(HlSource *source)
{
    return source->live != NULL;
}

bool hl_source_wait(HlSource *source, uint64_t size, int64_t timeout_us)
{
    return !source->live || hl_live_feed_wait(source->live, size, timeout_us);
}

static HlSource *get_outermost(HlSource *source)
{
    while (source->outer)
        source = source->outer;
    return source;
}

/* Whether it has grown beyond the limit for as much of the file as has been read. */
static bool expands_too_much(HlSource *source)
{
    HlSource *packed = get_outermost(source);
    if (packed == source)
        return false;
    HL_LOCK(&packed->lock);
    return source->size / HL_MAX_EXPANSION > MIN(packed->n_read, packed->size);
}

/* Copies the feed into the spool until that holds `wanted` bytes or the feed ends. It goes on while
 * the data expands too much, so that it is refused before an importer has worked through it. */
static bool fill_spool(HlSource *source, uint64_t wanted, GError **error)
{
    if (!source->feed || (source->size >= wanted && !expands_too_much(source)))
        return true;
    g_autofree uint8_t *piece = g_malloc(SPOOL_PIECE);
    GOutputStream *output = g_io_stream_get_output_stream(G_IO_STREAM(source->spool));
    if (!g_seekable_seek(G_SEEKABLE(source->spool), 0, G_SEEK_END, NULL, error))
        return false;

    while (source->feed && (source->size < wanted || expands_too_much(source))) {
        if (source->size >= HL_EXPANSION_ALLOWANCE && expands_too_much(source)) {
            g_set_error(error, HL_ERROR, HL_ERROR_LIMIT,
                        _("It unpacks to more than %d times its size, which is the limit."),
                        HL_MAX_EXPANSION);
            return false;
        }
        g_autoptr(GError) cause = NULL;
        gssize got =
            g_input_stream_read(source->feed, piece, SPOOL_PIECE, source->cancellable, &cause);
        if (g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_INVALID_DATA) ||
            g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT)) {
            source->feed_damage = g_strdup(cause->message);
        } else if (cause) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return false;
        }
        if (got <= 0) {
            g_clear_object(&source->feed);
            break;
        }
        if (!g_output_stream_write_all(output, piece, (gsize)got, NULL, NULL, error))
            return false;
        source->size += (uint64_t)got;
    }
    return true;
}

int64_t hl_source_measure(HlSource *source, GError **error)
{
    if (source->live)
        return (int64_t)hl_live_feed_measure(source->live);
    HL_LOCK(&source->lock);
    return fill_spool(source, UINT64_MAX, error) ? (int64_t)source->size : -1;
}

int64_t hl_source_read(HlSource *source, uint64_t offset, void *buffer, size_t size, GError **error)
{
    if (source->live)
        return hl_live_feed_read(source->live, offset, buffer, size, error);
    HL_LOCK(&source->lock);
    uint64_t end = offset > UINT64_MAX - size ? UINT64_MAX : offset + size;
    if (g_cancellable_set_error_if_cancelled(source->cancellable, error) ||
        !fill_spool(source, end, error))
        return -1;
    end = MIN(end, source->size);
    if (offset >= end)
        return 0;

    gsize got = 0;
    GSeekable *seekable = source->spool ? G_SEEKABLE(source->spool) : G_SEEKABLE(source->input);
    if (!g_seekable_seek(seekable, (goffset)offset, G_SEEK_SET, NULL, error) ||
        !g_input_stream_read_all(source->input, buffer, end - offset, &got, NULL, error))
        return -1;
    if (got < end - offset) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED,
                            _("The file shrank while it was being read."));
        return -1;
    }
    source->n_read += got;
    if (source->progress && source->path && !g_atomic_int_get(&source->states_progress))
        g_atomic_int_set(&source->progress->permille, (int)(1000.0 * end / source->size));
    return (int64_t)got;
}

void hl_source_set_progress(HlSource *source, double fraction)
{
    source = get_outermost(source);
    g_atomic_int_set(&source->states_progress, true);
    if (source->progress)
        g_atomic_int_set(&source->progress->permille,
                         fraction > 0 ? (int)(1000 * MIN(fraction, 1)) : 0);
}

double hl_progress_get(HlProgress *progress)
{
    return g_atomic_int_get(&progress->permille) / 1000.0;
}

const char *hl_source_get_name(HlSource *source)
{
    return source->name;
}

const char *hl_source_get_path(HlSource *source)
{
    return source->path;
}

const char *hl_source_get_damage(HlSource *source)
{
    while (source->outer && !source->feed_damage)
        source = source->outer;
    return source->feed_damage;
}

/* The layer that has neighbours: a member of an archive, or the file itself. */
static HlSource *get_placed_layer(HlSource *source)
{
    while (source->outer && !source->member)
        source = source->outer;
    return source;
}

bool hl_source_is_in_archive(HlSource *source)
{
    return get_placed_layer(source)->member != NULL;
}

GStrv hl_source_list_siblings(HlSource *source)
{
    source = get_placed_layer(source);
    GStrv members = source->member ? hl_container_list(source->outer, NULL) : NULL;
    if (members)
        return members;

    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_autofree char *folder = source->path ? g_path_get_dirname(source->path) : NULL;
    g_autoptr(GDir) listing = folder ? g_dir_open(folder, 0, NULL) : NULL;
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        g_strv_builder_add(names, name);
    return g_strv_builder_end(names);
}

HlSource *hl_source_open_sibling(HlSource *source, const char *name, GError **error)
{
    source = get_placed_layer(source);
    if (source->member)
        return hl_container_open(source->outer, name, error);

    g_auto(GStrv) siblings = hl_source_list_siblings(source);
    if (!g_strv_contains((const char *const *)siblings, name)) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _("There is no such file."));
        return NULL;
    }
    g_autofree char *folder = g_path_get_dirname(source->path);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return hl_source_open(path, source->cancellable, error);
}

void hl_source_claim(HlSource *sibling)
{
    sibling = get_placed_layer(sibling);
    if (!sibling->member)
        return;
    HlSource *archive = sibling->outer;
    HL_LOCK(&archive->lock);
    if (!archive->claimed)
        archive->claimed = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(archive->claimed, g_strdup(sibling->member));
}
