/* The back end for OpenGL's timer queries. It needs none of OpenGL's headers. */
#include "internal.h"

#ifdef _WIN32
#define HLP_GL_CALL __stdcall
#else
#define HLP_GL_CALL
#endif

enum {
    OPENGL_QUERY_RESULT = 0x8866,
    OPENGL_QUERY_RESULT_AVAILABLE = 0x8867,
    OPENGL_TIMESTAMP = 0x8e28,
};

typedef void(HLP_GL_CALL *OpenglListCall)(int count, unsigned *queries);
typedef void(HLP_GL_CALL *OpenglStampCall)(unsigned query, unsigned target);
typedef void(HLP_GL_CALL *OpenglReadCall)(unsigned query, unsigned what, uint64_t *value);
typedef void(HLP_GL_CALL *OpenglGetCall)(unsigned what, uint64_t *value);

typedef struct {
    OpenglListCall make;
    OpenglListCall destroy;
    OpenglStampCall stamp;
    OpenglReadCall read;
    OpenglGetCall get;
    bool has_queries;
    unsigned queries[HLP_GPU_QUERIES];
} Opengl;

static void opengl_stamp(void *data, void *commands, uint32_t query)
{
    Opengl *self = (Opengl *)data;
    (void)commands;
    if (!self->has_queries)
        self->make(HLP_GPU_QUERIES, self->queries);
    self->has_queries = true;
    self->stamp(self->queries[query], OPENGL_TIMESTAMP);
}

/* Queries of one kind finish in their order. */
static bool opengl_read(void *data, uint32_t first, uint64_t ns[2])
{
    const Opengl *self = (const Opengl *)data;
    uint64_t is_ready = 0;
    self->read(self->queries[first + 1], OPENGL_QUERY_RESULT_AVAILABLE, &is_ready);
    for (uint32_t i = 0; is_ready && i < 2; i++)
        self->read(self->queries[first + i], OPENGL_QUERY_RESULT, &ns[i]);
    return is_ready != 0;
}

static bool opengl_now(void *data, uint64_t *ns)
{
    *ns = 0;
    ((const Opengl *)data)->get(OPENGL_TIMESTAMP, ns);
    return *ns != 0;
}

static void opengl_destroy(void *data)
{
    Opengl *self = (Opengl *)data;
    if (self->has_queries)
        self->destroy(HLP_GPU_QUERIES, self->queries);
    hlp_release(self, sizeof *self);
}

HlpGpu *hlp_gpu_new_opengl(const char *name, HlpFunction (*find)(const char *name))
{
    Opengl *self = (Opengl *)hlp_allocate(sizeof *self);
    if (!self)
        return NULL;
    self->make = (OpenglListCall)find("glGenQueries");
    self->destroy = (OpenglListCall)find("glDeleteQueries");
    self->stamp = (OpenglStampCall)find("glQueryCounter");
    self->read = (OpenglReadCall)find("glGetQueryObjectui64v");
    self->get = (OpenglGetCall)find("glGetInteger64v");
    uint64_t ns = 0;
    if (self->make && self->destroy && self->stamp && self->read && self->get &&
        opengl_now(self, &ns))
        return hlp_gpu_new(
            name, &(HlpGpuBackend){self, opengl_stamp, opengl_read, opengl_now, opengl_destroy});
    hlp_release(self, sizeof *self);
    return NULL;
}
