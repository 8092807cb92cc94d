/* Hotloupe's probe times the parts of a program from within. It is for C99 and C++11, on Linux and
 * Windows. It does nothing until a call below or the environment asks; see probe.md in the manual.
 *
 * Define HLP_DISABLE to compile all of it away. */
#ifndef HOTLOUPE_PROBE_H
#define HOTLOUPE_PROBE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifndef HLP_API
#define HLP_API /* define it to export the functions from a library of your own */
#endif

#ifdef __GNUC__
#define HLP_PRINTF __attribute__((format(printf, 1, 2)))
#define HLP_IS_CAPTURING() __builtin_expect(__atomic_load_n(&hlp_capturing, __ATOMIC_RELAXED), 0)
#else
#define HLP_PRINTF
#define HLP_IS_CAPTURING() (*(volatile uint32_t *)&hlp_capturing)
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* A group and a name, as a number. 0 is none. */
typedef uint32_t HlpName;

/* Where a macro keeps its name. */
typedef struct {
    const char *group;
    const char *name;
    uint32_t color;
    HlpName id;
} HlpSite;

/* Something that has begun. It is plain data, and all zeroes if it is not recorded. */
typedef struct {
    uint64_t start;
    HlpName id;
} HlpSpan;

/* One queue of a GPU. */
typedef struct HlpGpu HlpGpu;

enum {
    HLP_GPU_QUERIES = 4096
};

/* What the probe needs of a graphics API. None of these may wait for the GPU. */
typedef struct {
    void *data;

    /* Has the GPU write its time into a query, which is below HLP_GPU_QUERIES. */
    void (*stamp)(void *data, void *commands, uint32_t query);

    /* Gives the nanoseconds of two queries, `first` and the next, and makes them ready for another
     * use. Returns false if the GPU has not yet written both. */
    bool (*read)(void *data, uint32_t first, uint64_t ns[2]);

    /* Gives the GPU's time now. If it is NULL or fails, the probe places the GPU's scopes as early
     * as it can without putting one before its commands were given. */
    bool (*now)(void *data, uint64_t *ns);

    void (*destroy)(void *data); /* may be NULL */
} HlpGpuBackend;

/* How the overlay draws. Places are in the renderer's own units, with y growing downwards, and
 * colours are 0xRRGGBBAA. */
typedef struct {
    void *data;
    void (*box)(void *data, float x, float y, float width, float height, uint32_t color);
    void (*line)(void *data, float x1, float y1, float x2, float y2, uint32_t color); /* or NULL */
    void (*text)(void *data, float left, float top, const char *text, uint32_t color);
    float char_width; /* of a font in which all are equally wide */
    float line_height;
    float budget_ms; /* of a frame; 0 is a sixtieth of a second */
} HlpCanvas;

typedef void (*HlpFunction)(void);

#ifndef HLP_DISABLE
#define HLP_DECLARE(declaration, stub) HLP_API declaration;
#elif defined __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#define HLP_DECLARE(declaration, stub)                                                             \
    static inline declaration                                                                      \
    {                                                                                              \
        stub                                                                                       \
    }
#else
#define HLP_DECLARE(declaration, stub)                                                             \
    static inline declaration                                                                      \
    {                                                                                              \
        stub                                                                                       \
    }
#endif

/* --- Asking for data. The first five may take some milliseconds. --- */

/* Writes everything to a file from now on. If another probe is writing that file, this one adds its
 * process id to the name. */
HLP_DECLARE(bool hlp_start(const char *path), return false;)

/* Keeps the last frames in memory, in at most 64 MB. If `prefix` is not NULL, a frame that takes
 * longer than `budget_ms` has them written to PREFIX-NUMBER.hlprobe. That happens at most once in
 * `count` frames, and 100 times in all. */
HLP_DECLARE(bool hlp_keep_frames(uint32_t count, double budget_ms, const char *prefix),
            return false;)

/* Lets programs of the same user attach. Nothing is captured until one does. */
HLP_DECLARE(bool hlp_listen(void), return false;)

/* Lets whoever has the token attach at a port of 127.0.0.1. A token has 16 to 127 bytes. Returns
 * the port, which the system picks if it is 0 here; or 0 if it fails. */
HLP_DECLARE(int hlp_listen_on_port(int port, const char *token), return 0;)

/* Finishes what is being written, and ends all of the above. The program's exit does this too. */
HLP_DECLARE(void hlp_stop(void), ;)

/* Has the kept frames written in the background. False if none are kept, or an earlier call is
 * still being served. */
HLP_DECLARE(bool hlp_write_frames(const char *path), return false;)

/* Draws the last frames, a table of timers, and their graphs. The first call starts capturing.
 * Call it from one thread. */
HLP_DECLARE(void hlp_draw(const HlpCanvas *canvas, float x, float y, float width, float height), ;)

/* --- Marking the program. These never wait. The macros below are the cheaper way. --- */

/* The text is copied. `color` is 0xRRGGBB, or 0 for one that follows from the name. */
HLP_DECLARE(HlpName hlp_name(const char *group, const char *name, uint32_t color), return 0;)

HLP_DECLARE(void hlp_enable_group(const char *group, bool is_enabled), ;)
HLP_DECLARE(void hlp_name_thread(const char *name), ;)
HLP_DECLARE(void hlp_begin(HlpName name), ;)
HLP_DECLARE(void hlp_end(void), ;) /* one that has no hlp_begin() on this thread does nothing */
HLP_DECLARE(HLP_PRINTF void hlp_label(const char *format, ...), ;)
HLP_DECLARE(void hlp_count(HlpName name, double value), ;)
HLP_DECLARE(void hlp_frame(void), ;)

/* A span need not nest, and any thread may end it. */
HLP_DECLARE(HlpSpan hlp_span_begin(HlpName name), static HlpSpan none; return none;)
HLP_DECLARE(void hlp_span_end(HlpSpan span), ;)

/* How many scopes and values were dropped for lack of room. */
HLP_DECLARE(uint64_t hlp_count_dropped(void), return 0;)

/* --- GPUs. Those that make one return NULL if they cannot, and the others accept NULL. --- */

HLP_DECLARE(HlpGpu *hlp_gpu_new(const char *name, const HlpGpuBackend *backend), return NULL;)

/* For the current context, which needs OpenGL 3.3. `find` is such as glXGetProcAddress. All later
 * calls need that context too. */
HLP_DECLARE(HlpGpu *hlp_gpu_new_opengl(const char *name, HlpFunction (*find)(const char *name)),
            return NULL;)

/* `device` is a VkDevice with the feature hostQueryReset, and best with the extension
 * calibrated_timestamps. `find` is vkGetDeviceProcAddr. The numbers are the device's
 * timestampPeriod and the queue's timestampValidBits. Submit each command buffer once. */
HLP_DECLARE(HlpGpu *hlp_gpu_new_vulkan(const char *name, void *device, HlpFunction find,
                                       float period, uint32_t valid_bits),
            return NULL;)

/* `context` is an immediate ID3D11DeviceContext, and `queue` an ID3D12CommandQueue. On Windows
 * only.
 */
HLP_DECLARE(HlpGpu *hlp_gpu_new_d3d11(const char *name, void *context), return NULL;)
HLP_DECLARE(HlpGpu *hlp_gpu_new_d3d12(const char *name, void *queue), return NULL;)

/* `commands` is a VkCommandBuffer or an ID3D12GraphicsCommandList, and else NULL. Give the result
 * to hlp_gpu_end(). */
HLP_DECLARE(uint32_t hlp_gpu_begin(HlpGpu *gpu, void *commands, HlpName name), return 0;)
HLP_DECLARE(void hlp_gpu_end(HlpGpu *gpu, void *commands, uint32_t scope), ;)

/* Takes the times that the GPU has finished. Call it once a frame, on one thread. */
HLP_DECLARE(void hlp_gpu_collect(HlpGpu *gpu), ;)

/* The GPU must be done with its commands. */
HLP_DECLARE(void hlp_gpu_free(HlpGpu *gpu), ;)

/* --- The macros. A group and a name must be constants. --- */

#define HLP_SCOPE(group, name) HLP_SCOPE_COLOR(group, name, 0)
#define HLP_BEGIN(group, name) HLP_BEGIN_COLOR(group, name, 0)

#ifdef HLP_DISABLE

#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif
#define HLP_SCOPE_COLOR(group, name, color) ((void)0)
#define HLP_GPU_SCOPE(gpu, commands, group, name) ((void)(0 ? hlp_gpu_begin(gpu, commands, 0) : 0))
#define HLP_BEGIN_COLOR(group, name, color) ((void)0)
#define HLP_END() ((void)0)
#define HLP_FRAME() ((void)0)
#define HLP_LABEL(...) (0 ? hlp_label(__VA_ARGS__) : (void)0)
#define HLP_COUNTER(name, value) ((void)sizeof(value))

#else

/* What follows serves the macros. */
extern HLP_API uint32_t hlp_capturing;
HLP_API HlpName hlp_site_name(HlpSite *site);
HLP_API HlpSpan hlp_scope_enter(HlpSite *site);
HLP_API void hlp_scope_leave(uint64_t start, HlpName id);

static inline HlpSpan hlp_scope_open(HlpSite *site)
{
    HlpSpan none = {0, 0};
    return HLP_IS_CAPTURING() ? hlp_scope_enter(site) : none;
}

static inline void hlp_scope_close(const HlpSpan *scope)
{
    if (scope->id)
        hlp_scope_leave(scope->start, scope->id);
}

typedef struct {
    HlpGpu *gpu;
    void *commands;
    uint32_t scope;
} HlpGpuScope;

static inline HlpGpuScope hlp_gpu_open(HlpGpu *gpu, void *commands, HlpSite *site)
{
    HlpGpuScope scope = {gpu, commands, 0};
    if (HLP_IS_CAPTURING())
        scope.scope = hlp_gpu_begin(gpu, commands, hlp_site_name(site));
    return scope;
}

static inline void hlp_gpu_close(const HlpGpuScope *scope)
{
    if (scope->scope)
        hlp_gpu_end(scope->gpu, scope->commands, scope->scope);
}

#define HLP_PASTE(a, b) a##b
#define HLP_OWN(name, number) HLP_PASTE(hlp_##name##_, number)

#ifdef __cplusplus
#define HLP_GUARD(type, close, variable, value)                                                    \
    const HlpGuard<type, close> variable                                                           \
    {                                                                                              \
        value                                                                                      \
    }
#else /* MSVC's C has no such thing. Use HLP_BEGIN and HLP_END there. */
#define HLP_GUARD(type, close, variable, value)                                                    \
    __attribute__((cleanup(close), unused)) const type variable = value
#endif

#define HLP_SCOPE_AT(number, group, name, color)                                                   \
    static HlpSite HLP_OWN(site, number) = {group, name, color, 0};                                \
    HLP_GUARD(HlpSpan, hlp_scope_close, HLP_OWN(scope, number),                                    \
              hlp_scope_open(&HLP_OWN(site, number)))

#define HLP_GPU_SCOPE_AT(number, gpu, commands, group, name)                                       \
    static HlpSite HLP_OWN(site, number) = {group, name, 0, 0};                                    \
    HLP_GUARD(HlpGpuScope, hlp_gpu_close, HLP_OWN(scope, number),                                  \
              hlp_gpu_open(gpu, commands, &HLP_OWN(site, number)))

#define HLP_WITH_SITE(group, name, color, call)                                                    \
    do {                                                                                           \
        static HlpSite hlp_site = {group, name, color, 0};                                         \
        if (HLP_IS_CAPTURING())                                                                    \
            (call);                                                                                \
    } while (0)

#define HLP_SCOPE_COLOR(group, name, color) HLP_SCOPE_AT(__COUNTER__, group, name, color)
#define HLP_GPU_SCOPE(gpu, commands, group, name)                                                  \
    HLP_GPU_SCOPE_AT(__COUNTER__, gpu, commands, group, name)
#define HLP_BEGIN_COLOR(group, name, color)                                                        \
    HLP_WITH_SITE(group, name, color, hlp_begin(hlp_site_name(&hlp_site)))
#define HLP_END() (HLP_IS_CAPTURING() ? hlp_end() : (void)0)
#define HLP_FRAME() (HLP_IS_CAPTURING() ? hlp_frame() : (void)0)
#define HLP_LABEL(...) (HLP_IS_CAPTURING() ? hlp_label(__VA_ARGS__) : (void)0)
#define HLP_COUNTER(name, value)                                                                   \
    HLP_WITH_SITE("counters", name, 0, hlp_count(hlp_site_name(&hlp_site), (double)(value)))

#endif

#ifdef __cplusplus
}

template <typename Scope, void (*close)(const Scope *)>
class HlpGuard
{
  public:
    explicit HlpGuard(Scope opened) : scope(opened)
    {
    }
    HlpGuard(const HlpGuard &) = delete;
    HlpGuard &operator=(const HlpGuard &) = delete;
    ~HlpGuard()
    {
        close(&scope);
    }

  private:
    Scope scope;
};
#endif

#endif
