/* See hotloupe-host/files.h. */
#include <hotloupe-host/files.h>

#include "io/source-private.h"

#include <glib/gi18n-lib.h>

/* What tells a file from all others, under any of its names; NULL if it does not exist. */
static char *identify(const char *path)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GFileInfo) info = g_file_query_info(file, G_FILE_ATTRIBUTE_ID_FILE, 0, NULL, NULL);
    return info ? g_file_info_get_attribute_as_string(info, G_FILE_ATTRIBUTE_ID_FILE) : NULL;
}

static bool write_stream(GOutputStream *target, bool compress, HlWriteFunc write, void *data,
                         GError **error)
{
    g_autoptr(GOutputStream) stream = g_buffered_output_stream_new_sized(target, 64 << 10);
    g_filter_output_stream_set_close_base_stream(G_FILTER_OUTPUT_STREAM(stream), FALSE);
    if (compress) {
        g_autoptr(GOutputStream) buffered = g_steal_pointer(&stream);
        g_autoptr(GZlibCompressor) gzip = g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP, -1);
        stream = g_converter_output_stream_new(buffered, G_CONVERTER(gzip));
    }
    return write(stream, data, error) && g_output_stream_close(stream, NULL, error);
}

/* GIO empties a file that has links and writes over it, so a failure would lose it. This replaces
 * the file that a symbolic link leads to, and parts a hard link from its twins. */
static GFileOutputStream *replace(GFile *named, GError **error)
{
    enum {
        MOST_LINKS = 40
    };
    g_autoptr(GFile) file = g_object_ref(named);
    GFileCreateFlags flags = G_FILE_CREATE_NONE;
    for (int i = 0; i < MOST_LINKS; i++) {
        g_autoptr(GFileInfo) info = g_file_query_info(
            file, G_FILE_ATTRIBUTE_STANDARD_SYMLINK_TARGET "," G_FILE_ATTRIBUTE_UNIX_NLINK,
            G_FILE_QUERY_INFO_NOFOLLOW_SYMLINKS, NULL, NULL);
        if (!info)
            break;
        const char *target =
            g_file_info_get_attribute_byte_string(info, G_FILE_ATTRIBUTE_STANDARD_SYMLINK_TARGET);
        if (!target) {
            if (g_file_info_get_attribute_uint32(info, G_FILE_ATTRIBUTE_UNIX_NLINK) > 1)
                flags = G_FILE_CREATE_REPLACE_DESTINATION;
            break;
        }
        g_autoptr(GFile) folder = g_file_get_parent(file);
        g_object_unref(file);
        file = g_file_resolve_relative_path(folder, target);
    }

    /* A link need not lead where its text says: one to an open descriptor, for example. */
    g_autofree char *wanted = identify(g_file_peek_path(named));
    g_autofree char *found = identify(g_file_peek_path(file));
    return wanted && g_strcmp0(wanted, found) == 0
               ? g_file_replace(file, NULL, FALSE, flags, NULL, error)
               : g_file_replace(named, NULL, FALSE, G_FILE_CREATE_NONE, NULL, error);
}

static bool write_path(const char *path, const char *const *inputs, HlWriteFunc write, void *data,
                       GError **error)
{
    if (g_str_equal(path, "-")) {
        g_autoptr(GOutputStream) output = hl_standard_output_new();
        return write_stream(output, false, write, data, error);
    }
    g_autofree char *identity = identify(path);
    for (; identity && inputs && *inputs; inputs++) {
        g_autofree char *input = identify(g_str_equal(*inputs, "-") ? "/dev/stdin" : *inputs);
        if (g_strcmp0(identity, input) == 0 && g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_EXISTS,
                                _("It is the trace being read."));
            return false;
        }
    }

    g_autoptr(GFile) file = g_file_new_for_path(path);
    bool is_device = identity && !g_file_test(path, G_FILE_TEST_IS_REGULAR);
    g_autoptr(GOutputStream) output =
        G_OUTPUT_STREAM(is_device ? g_file_append_to(file, 0, NULL, error) : replace(file, error));
    if (!output)
        return false;
    if (write_stream(output, g_str_has_suffix(path, ".gz"), write, data, error))
        return g_output_stream_close(output, NULL, error);

    /* A cancelled close is how GIO drops a replacement and keeps the old file. */
    g_autoptr(GCancellable) cancelled = g_cancellable_new();
    g_cancellable_cancel(cancelled);
    g_output_stream_close(output, cancelled, NULL);
    if (!identity)
        g_file_delete(file, NULL, NULL);
    return false;
}

/* GIO words a failure to open as “Error opening file “PATH”: CAUSE”. */
static const char *find_cause(const char *message, const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *name = g_filename_display_name(absolute);
    const char *named = strstr(message, name);
    const char *colon = named ? g_strrstr(named + strlen(name), ": ") : NULL;
    return colon ? colon + strlen(": ") : message;
}

bool hl_write_file(const char *path, const char *const *inputs, HlWriteFunc write, void *data,
                   GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (write_path(path, inputs, write, data, &failure))
        return true;
    g_autofree char *name = g_filename_display_name(path);
    if (failure)
        g_set_error(error, failure->domain, failure->code, _("Cannot write “%s”: %s"), name,
                    find_cause(failure->message, path));
    return false;
}
