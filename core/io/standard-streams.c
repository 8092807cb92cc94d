/* Standard input and output as streams of bytes. */
#include "io/source-private.h"

#ifdef G_OS_WIN32

/* GIO's streams for a handle read and write every piece at offset 0 if the handle is a file. */
#include <windows.h>

static gssize fail(DWORD code, GError **error)
{
    g_autofree char *message = g_win32_error_message((int)code);
    bool has_no_reader =
        code == ERROR_BROKEN_PIPE || code == ERROR_NO_DATA || code == ERROR_PIPE_NOT_CONNECTED;
    g_set_error_literal(
        error, G_IO_ERROR,
        has_no_reader ? G_IO_ERROR_BROKEN_PIPE : g_io_error_from_win32_error((int)code), message);
    return -1;
}

static gssize read_input(void *unused, void *buffer, size_t size, GError **error)
{
    DWORD got = 0;
    if (ReadFile(GetStdHandle(STD_INPUT_HANDLE), buffer, MIN(size, G_MAXINT), &got, NULL))
        return got;
    DWORD code = GetLastError();
    return code == ERROR_BROKEN_PIPE ? 0 : fail(code, error);
}

GInputStream *hl_standard_input_new(void)
{
    return hl_callback_stream_new(read_input, NULL, g_free);
}

typedef GOutputStream HlStandardOutput;
typedef GOutputStreamClass HlStandardOutputClass;
GType hl_standard_output_get_type(void);
G_DEFINE_FINAL_TYPE(HlStandardOutput, hl_standard_output, G_TYPE_OUTPUT_STREAM)

static gssize write_output(GOutputStream *stream, const void *buffer, gsize size,
                           GCancellable *cancellable, GError **error)
{
    DWORD put = 0;
    if (WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), buffer, MIN(size, G_MAXINT), &put, NULL))
        return put;
    return fail(GetLastError(), error);
}

static void hl_standard_output_class_init(HlStandardOutputClass *class)
{
    class->write_fn = write_output;
}

static void hl_standard_output_init(HlStandardOutput *self)
{
}

GOutputStream *hl_standard_output_new(void)
{
    return g_object_new(hl_standard_output_get_type(), NULL);
}

#else

#include <gio/gunixinputstream.h>
#include <gio/gunixoutputstream.h>

GInputStream *hl_standard_input_new(void)
{
    return g_unix_input_stream_new(0, FALSE);
}

GOutputStream *hl_standard_output_new(void)
{
    return g_unix_output_stream_new(1, FALSE);
}

#endif
