/* A GInputStream made of one function, which lets decoders be stacked with GIO's own. */
#include "io/source-private.h"

G_DECLARE_FINAL_TYPE(HlCallbackStream, hl_callback_stream, HL, CALLBACK_STREAM, GInputStream)

struct _HlCallbackStream {
    GInputStream parent;
    HlReadFunc read;
    void *data;
    GDestroyNotify destroy;
};

G_DEFINE_FINAL_TYPE(HlCallbackStream, hl_callback_stream, G_TYPE_INPUT_STREAM)

static gssize stream_read(GInputStream *stream, void *buffer, gsize size, GCancellable *cancellable,
                          GError **error)
{
    HlCallbackStream *self = HL_CALLBACK_STREAM(stream);
    return self->read(self->data, buffer, size, error);
}

static void stream_finalize(GObject *object)
{
    HlCallbackStream *self = HL_CALLBACK_STREAM(object);
    self->destroy(self->data);
    G_OBJECT_CLASS(hl_callback_stream_parent_class)->finalize(object);
}

static void hl_callback_stream_class_init(HlCallbackStreamClass *class)
{
    G_OBJECT_CLASS(class)->finalize = stream_finalize;
    G_INPUT_STREAM_CLASS(class)->read_fn = stream_read;
}

static void hl_callback_stream_init(HlCallbackStream *self)
{
}

GInputStream *hl_callback_stream_new(HlReadFunc read, void *data, GDestroyNotify destroy)
{
    HlCallbackStream *self = g_object_new(hl_callback_stream_get_type(), NULL);
    self->read = read;
    self->data = data;
    self->destroy = destroy;
    return G_INPUT_STREAM(self);
}
