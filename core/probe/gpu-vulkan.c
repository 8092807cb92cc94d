/* The back end for Vulkan's timestamp queries. It needs none of Vulkan's headers. */
#include "internal.h"

#ifdef _WIN32
#define HLP_VK_CALL __stdcall
#else
#define HLP_VK_CALL
#endif

enum {
    VULKAN_QUERY_POOL_CREATE_INFO = 11,
    VULKAN_CALIBRATED_TIMESTAMP_INFO = 1000184000,
    VULKAN_QUERY_TYPE_TIMESTAMP = 2,
    VULKAN_STAGE_BOTTOM_OF_PIPE = 0x2000,
    VULKAN_RESULT_64_BIT = 1,
    VULKAN_TIME_DOMAIN_DEVICE = 0,
};

typedef struct {
    uint32_t type;
    const void *next;
    uint32_t flags;
    uint32_t query_type;
    uint32_t count;
    uint32_t statistics;
} VulkanPoolInfo;

typedef struct {
    uint32_t type;
    const void *next;
    uint32_t domain;
} VulkanClockInfo;

typedef HlpFunction(HLP_VK_CALL *VulkanFind)(void *device, const char *name);
typedef int(HLP_VK_CALL *VulkanCreate)(void *device, const VulkanPoolInfo *info,
                                       const void *allocator, uint64_t *pool);
typedef void(HLP_VK_CALL *VulkanDestroy)(void *device, uint64_t pool, const void *allocator);
typedef void(HLP_VK_CALL *VulkanReset)(void *device, uint64_t pool, uint32_t first, uint32_t count);
typedef void(HLP_VK_CALL *VulkanStamp)(void *commands, uint32_t stage, uint64_t pool,
                                       uint32_t query);
typedef int(HLP_VK_CALL *VulkanRead)(void *device, uint64_t pool, uint32_t first, uint32_t count,
                                     size_t size, void *values, uint64_t stride, uint32_t flags);
typedef int(HLP_VK_CALL *VulkanNow)(void *device, uint32_t count, const VulkanClockInfo *clocks,
                                    uint64_t *values, uint64_t *deviation);

typedef struct {
    void *device;
    uint64_t pool;
    double period;
    uint64_t mask;
    uint64_t last;    /* value of the GPU's counter */
    uint64_t elapsed; /* until then, from some moment long before the first */
    bool has_last;
    VulkanDestroy destroy;
    VulkanReset reset;
    VulkanStamp stamp;
    VulkanRead read;
    VulkanNow now; /* or NULL */
} Vulkan;

/* A counter of 36 bits wraps within minutes. So only its steps are used. */
static uint64_t vulkan_to_ns(Vulkan *self, uint64_t value)
{
    uint64_t step = self->has_last ? (value - self->last) & self->mask : 0;
    self->last = value;
    self->has_last = true;
    self->elapsed += step > self->mask / 2 ? step - self->mask - 1 : step;
    return (uint64_t)((double)self->elapsed * self->period);
}

static void vulkan_stamp(void *data, void *commands, uint32_t query)
{
    const Vulkan *self = (const Vulkan *)data;
    self->stamp(commands, VULKAN_STAGE_BOTTOM_OF_PIPE, self->pool, query);
}

static bool vulkan_read(void *data, uint32_t first, uint64_t ns[2])
{
    Vulkan *self = (Vulkan *)data;
    if (self->read(self->device, self->pool, first, 2, 2 * sizeof *ns, ns, sizeof *ns,
                   VULKAN_RESULT_64_BIT) != 0)
        return false;
    self->reset(self->device, self->pool, first, 2);
    ns[0] = vulkan_to_ns(self, ns[0]);
    ns[1] = vulkan_to_ns(self, ns[1]);
    return true;
}

static bool vulkan_now(void *data, uint64_t *ns)
{
    Vulkan *self = (Vulkan *)data;
    VulkanClockInfo clock = {VULKAN_CALIBRATED_TIMESTAMP_INFO, NULL, VULKAN_TIME_DOMAIN_DEVICE};
    uint64_t deviation = 0;
    if (!self->now || self->now(self->device, 1, &clock, ns, &deviation) != 0)
        return false;
    *ns = vulkan_to_ns(self, *ns);
    return true;
}

static void vulkan_destroy(void *data)
{
    Vulkan *self = (Vulkan *)data;
    if (self->pool)
        self->destroy(self->device, self->pool, NULL);
    hlp_release(self, sizeof *self);
}

HlpGpu *hlp_gpu_new_vulkan(const char *name, void *device, HlpFunction find, float period,
                           uint32_t valid_bits)
{
    Vulkan *self = valid_bits > 0 && period > 0 ? (Vulkan *)hlp_allocate(sizeof *self) : NULL;
    if (!self)
        return NULL;
    VulkanFind get = (VulkanFind)find;
    VulkanCreate create = (VulkanCreate)get(device, "vkCreateQueryPool");
    self->device = device;
    self->period = period;
    self->mask = valid_bits < 64 ? (UINT64_C(1) << valid_bits) - 1 : UINT64_MAX;
    self->elapsed = UINT64_C(1) << 40;
    self->destroy = (VulkanDestroy)get(device, "vkDestroyQueryPool");
    self->stamp = (VulkanStamp)get(device, "vkCmdWriteTimestamp");
    self->read = (VulkanRead)get(device, "vkGetQueryPoolResults");
    self->reset = (VulkanReset)get(device, "vkResetQueryPool");
    self->reset = self->reset ? self->reset : (VulkanReset)get(device, "vkResetQueryPoolEXT");
    self->now = (VulkanNow)get(device, "vkGetCalibratedTimestampsKHR");
    self->now = self->now ? self->now : (VulkanNow)get(device, "vkGetCalibratedTimestampsEXT");
    VulkanPoolInfo info = {
        VULKAN_QUERY_POOL_CREATE_INFO, NULL, 0, VULKAN_QUERY_TYPE_TIMESTAMP, HLP_GPU_QUERIES, 0};
    uint64_t pool = 0;
    if (!self->reset || create(device, &info, NULL, &pool) != 0) {
        vulkan_destroy(self);
        return NULL;
    }
    self->pool = pool;
    self->reset(device, pool, 0, HLP_GPU_QUERIES);
    return hlp_gpu_new(
        name, &(HlpGpuBackend){self, vulkan_stamp, vulkan_read, vulkan_now, vulkan_destroy});
}
