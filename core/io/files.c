/* See hotloupe-host/files.h. */
#include <hotloupe-host/files.h>

#include "io/replacement.h"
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

/* The file that a symbolic link leads to, which need not exist. NULL if a link does not lead where
 * its text says, as one to an open descriptor may not. */
static char *follow_links(const char *path)
{
    enum {
        MOST_LINKS = 40
    };
    g_autofree char *file = g_strdup(path);
    for (int i = 0; i < MOST_LINKS && g_file_test(file, G_FILE_TEST_IS_SYMLINK); i++) {
        g_autofree char *target = g_file_read_link(file, NULL);
        g_autofree char *folder = g_path_get_dirname(file);
        g_free(file);
        file = !target || g_path_is_absolute(target) ? g_strdup(target ? target : path)
                                                     : g_build_filename(folder, target, NULL);
    }
    g_autofree char *wanted = identify(path);
    g_autofree char *found = identify(file);
    return g_strcmp0(wanted, found) == 0 ? g_steal_pointer(&file) : NULL;
}

static bool is_among(const char *path, const char *const *inputs)
{
    g_autofree char *identity = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? identify(path) : NULL;
    for (; identity && inputs && *inputs; inputs++) {
        g_autofree char *input = identify(g_str_equal(*inputs, "-") ? "/dev/stdin" : *inputs);
        if (g_strcmp0(identity, input) == 0)
            return true;
    }
    return false;
}

static bool write_path(const char *path, const char *const *inputs, HlWriteFunc write, void *data,
                       GError **error)
{
    if (g_str_equal(path, "-")) {
        g_autoptr(GOutputStream) output = hl_standard_output_new();
        return write_stream(output, false, write, data, error);
    }
    bool compress = g_str_has_suffix(path, ".gz");
    g_autofree char *target = follow_links(path);
    if (!target || (g_file_test(path, G_FILE_TEST_EXISTS) &&
                    !g_file_test(path, G_FILE_TEST_IS_REGULAR))) { /* a device or a pipe */
        g_autoptr(GFile) file = g_file_new_for_path(path);
        g_autoptr(GOutputStream) output = G_OUTPUT_STREAM(g_file_append_to(file, 0, NULL, error));
        return output && write_stream(output, compress, write, data, error) &&
               g_output_stream_close(output, NULL, error);
    }
    g_autoptr(HlReplacement) replacement = hl_replacement_new(target, inputs, error);
    return replacement &&
           write_stream(hl_replacement_get_stream(replacement), compress, write, data, error) &&
           hl_replacement_commit(replacement, error);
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

static bool write_unless_protected(const char *path, const char *const *inputs,
                                   const char *const *protected, HlWriteFunc write, void *data,
                                   GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (!g_str_equal(path, "-") && is_among(path, protected))
        failure =
            g_error_new_literal(G_IO_ERROR, G_IO_ERROR_EXISTS, _("It is the trace being read."));
    else if (write_path(path, inputs, write, data, &failure))
        return true;
    g_autofree char *name = g_filename_display_name(path);
    if (failure)
        g_set_error(error, failure->domain, failure->code, _("Cannot write “%s”: %s"), name,
                    find_cause(failure->message, path));
    return false;
}

bool hl_write_file(const char *path, const char *const *inputs, HlWriteFunc write, void *data,
                   GError **error)
{
    return write_unless_protected(path, inputs, inputs, write, data, error);
}

bool hl_rewrite_file(const char *path, const char *const *inputs, HlWriteFunc write, void *data,
                     GError **error)
{
    return write_unless_protected(path, inputs, inputs + 1, write, data, error);
}
