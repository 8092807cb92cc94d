/* GPU scopes. Each takes a pair of queries, which are read once the GPU has got that far, and put
 * on the CPU's clock. */
#include "internal.h"

enum {
    N_GPU_SCOPES = HLP_GPU_QUERIES / 2,
    N_CALIBRATIONS = 16,
    CALIBRATION_NS = 250000000,
    N_TRIES = 8, /* to find a free pair */
};

enum {
    PAIR_FREE,
    PAIR_OPEN,
    PAIR_ENDED,
};

typedef struct {
    uint32_t state; /* atomic */
    HlpName name;
    uint32_t calibration; /* that of its frame, so that scopes still nest */
    uint64_t ticks;       /* when its commands began */
} Pair;

typedef struct {
    uint64_t ticks;
    uint64_t gpu_ns;
    double tick_ns; /* 0 until it is known */
    bool is_guess;
} Calibration;

struct HlpGpu {
    HlpGpuBackend backend;
    HlpName name;
    uint32_t n_begun; /* atomic, as are the next two */
    uint32_t n_pending;
    uint32_t calibration;
    uint64_t next_calibration_ns;
    Calibration calibrations[N_CALIBRATIONS];
    Pair pairs[N_GPU_SCOPES];
};

HlpGpu *hlp_gpu_new(const char *name, const HlpGpuBackend *backend)
{
    HlpName id = hlp_name("GPU", name, 0);
    HlpGpu *gpu = id < HLP_MAX_NAMES ? (HlpGpu *)hlp_allocate(sizeof *gpu) : NULL;
    if (gpu) {
        gpu->backend = *backend;
        gpu->name = id;
    } else if (backend->destroy) {
        backend->destroy(backend->data);
    }
    return gpu;
}

void hlp_gpu_free(HlpGpu *gpu)
{
    if (!gpu)
        return;
    hlp_gpu_collect(gpu);
    if (gpu->backend.destroy)
        gpu->backend.destroy(gpu->backend.data);
    hlp_release(gpu, sizeof *gpu);
}

uint32_t hlp_gpu_begin(HlpGpu *gpu, void *commands, HlpName name)
{
    HlpSpan span = hlp_span_begin(gpu ? name : 0);
    for (int i = 0; gpu && span.id && i < N_TRIES; i++) {
        uint32_t index = HLP_ADD(&gpu->n_begun, 1) % N_GPU_SCOPES;
        Pair *pair = &gpu->pairs[index];
        if (!HLP_SWAP_IF(&pair->state, PAIR_FREE, PAIR_OPEN))
            continue;
        pair->name = name;
        pair->calibration = HLP_LOAD(&gpu->calibration);
        pair->ticks = span.start;
        HLP_ADD(&gpu->n_pending, 1);
        gpu->backend.stamp(gpu->backend.data, commands, 2 * index);
        return index + 1;
    }
    if (span.id)
        hlp_drop();
    return 0;
}

void hlp_gpu_end(HlpGpu *gpu, void *commands, uint32_t scope)
{
    if (!gpu || scope - 1 >= N_GPU_SCOPES || HLP_LOAD(&gpu->pairs[scope - 1].state) != PAIR_OPEN)
        return;
    gpu->backend.stamp(gpu->backend.data, commands, 2 * scope - 1);
    HLP_STORE(&gpu->pairs[scope - 1].state, PAIR_ENDED);
}

/* --- Collecting --- */

static void calibrate(HlpGpu *gpu, Calibration *calibration)
{
    uint64_t before = hlp_read_ticks();
    calibration->is_guess =
        !gpu->backend.now || !gpu->backend.now(gpu->backend.data, &calibration->gpu_ns);
    calibration->ticks = calibration->is_guess ? 0 : before + (hlp_read_ticks() - before) / 2;
    calibration->tick_ns = hlp_measure_tick();
}

static uint64_t to_ticks(const Calibration *calibration, uint64_t gpu_ns)
{
    double ticks = (double)(int64_t)(gpu_ns - calibration->gpu_ns) / calibration->tick_ns;
    return calibration->ticks + (ticks > -9e18 && ticks < 9e18 ? (uint64_t)(int64_t)ticks : 0);
}

static void take_pair(HlpGpu *gpu, const Pair *pair, const uint64_t ns[2])
{
    Calibration *calibration = &gpu->calibrations[pair->calibration % N_CALIBRATIONS];
    if (calibration->tick_ns == 0)
        calibrate(gpu, calibration);
    if (calibration->is_guess &&
        (!calibration->ticks || to_ticks(calibration, ns[0]) < pair->ticks)) {
        calibration->ticks = pair->ticks;
        calibration->gpu_ns = ns[0];
    }
    if (ns[1] < ns[0]) /* its counter has wrapped, or was reset */
        hlp_drop();
    else
        hlp_put(HLP_KIND_GPU_SCOPE, pair->name, to_ticks(calibration, ns[0]),
                to_ticks(calibration, ns[1]), gpu->name);
}

void hlp_gpu_collect(HlpGpu *gpu)
{
    if (!gpu || HLP_LOAD(&gpu->n_pending) == 0)
        return;
    uint32_t oldest = HLP_LOAD(&gpu->n_begun);
    for (uint32_t i = 0; i < N_GPU_SCOPES; i++) {
        uint32_t index = (oldest + i) % N_GPU_SCOPES;
        Pair *pair = &gpu->pairs[index];
        uint64_t ns[2] = {0, 0};
        if (HLP_LOAD(&pair->state) != PAIR_ENDED ||
            !gpu->backend.read(gpu->backend.data, 2 * index, ns))
            continue;
        if (HLP_IS_CAPTURING())
            take_pair(gpu, pair, ns);
        HLP_STORE(&pair->state, PAIR_FREE);
        HLP_ADD(&gpu->n_pending, (uint32_t)-1);
    }
    uint64_t now_ns = hlp_read_clock();
    if (now_ns < gpu->next_calibration_ns)
        return;
    gpu->next_calibration_ns = now_ns + CALIBRATION_NS;
    uint32_t next = gpu->calibration + 1;
    gpu->calibrations[next % N_CALIBRATIONS].tick_ns = 0;
    HLP_STORE(&gpu->calibration, next);
}
