/* The back ends for Direct3D 11 and 12. They call only what they are given, so they link nothing.
 */
#include "internal.h"

#ifdef _WIN32
#define COBJMACROS
#include <winsock2.h>

#include <d3d11.h>
#include <d3d12.h>

static uint64_t direct3d_to_ns(uint64_t count, uint64_t frequency)
{
    return count / frequency * 1000000000 +
           (uint64_t)((double)(count % frequency) * 1e9 / (double)frequency);
}

/* --- 11. Only a query around others tells how fast their clock ran, and none tells its time. ---
 */

typedef struct {
    ID3D11DeviceContext *context;
    ID3D11Device *device;
    ID3D11Query *stamps[HLP_GPU_QUERIES];
    ID3D11Query *clocks[HLP_GPU_QUERIES / 2];
    uint32_t clock_of[HLP_GPU_QUERIES / 2]; /* that of the outermost scope */
    uint32_t outermost;
    uint32_t depth;
} Direct3d11;

static ID3D11Asynchronous *d3d11_ensure(const Direct3d11 *self, ID3D11Query **query,
                                        D3D11_QUERY kind)
{
    D3D11_QUERY_DESC description = {kind, 0};
    if (!*query)
        ID3D11Device_CreateQuery(self->device, &description, query);
    return (ID3D11Asynchronous *)*query;
}

static void d3d11_stamp(void *data, void *commands, uint32_t query)
{
    Direct3d11 *self = (Direct3d11 *)data;
    (void)commands;
    bool begins = query % 2 == 0;
    bool is_outermost = begins ? self->depth++ == 0 : --self->depth == 0;
    if (begins && is_outermost)
        self->outermost = query / 2;
    self->clock_of[query / 2] = self->outermost;
    ID3D11Asynchronous *clock =
        d3d11_ensure(self, &self->clocks[self->outermost], D3D11_QUERY_TIMESTAMP_DISJOINT);
    ID3D11Asynchronous *stamp = d3d11_ensure(self, &self->stamps[query], D3D11_QUERY_TIMESTAMP);
    if (clock && is_outermost && begins)
        ID3D11DeviceContext_Begin(self->context, clock);
    if (stamp)
        ID3D11DeviceContext_End(self->context, stamp);
    if (clock && is_outermost && !begins)
        ID3D11DeviceContext_End(self->context, clock);
}

static bool d3d11_get(const Direct3d11 *self, ID3D11Query *query, void *value, UINT size)
{
    return query && ID3D11DeviceContext_GetData(self->context, (ID3D11Asynchronous *)query, value,
                                                size, D3D11_ASYNC_GETDATA_DONOTFLUSH) == S_OK;
}

static bool d3d11_read(void *data, uint32_t first, uint64_t ns[2])
{
    const Direct3d11 *self = (const Direct3d11 *)data;
    D3D11_QUERY_DATA_TIMESTAMP_DISJOINT clock;
    uint32_t own = self->clock_of[first / 2];
    if ((self->depth > 0 && own == self->outermost) ||
        !d3d11_get(self, self->clocks[own], &clock, sizeof clock) ||
        !d3d11_get(self, self->stamps[first], &ns[0], sizeof *ns) ||
        !d3d11_get(self, self->stamps[first + 1], &ns[1], sizeof *ns))
        return false;
    bool is_steady = !clock.Disjoint && clock.Frequency > 0;
    ns[0] = is_steady ? direct3d_to_ns(ns[0], clock.Frequency) : 1;
    ns[1] = is_steady ? direct3d_to_ns(ns[1], clock.Frequency) : 0;
    return true;
}

static void d3d11_destroy(void *data)
{
    Direct3d11 *self = (Direct3d11 *)data;
    for (uint32_t i = 0; i < HLP_GPU_QUERIES; i++) {
        if (self->stamps[i])
            ID3D11Query_Release(self->stamps[i]);
        if (i < HLP_GPU_QUERIES / 2 && self->clocks[i])
            ID3D11Query_Release(self->clocks[i]);
    }
    ID3D11Device_Release(self->device);
    hlp_release(self, sizeof *self);
}

HlpGpu *hlp_gpu_new_d3d11(const char *name, void *context)
{
    Direct3d11 *self = (Direct3d11 *)hlp_allocate(sizeof *self);
    if (!self)
        return NULL;
    self->context = (ID3D11DeviceContext *)context;
    ID3D11DeviceContext_GetDevice(self->context, &self->device);
    return hlp_gpu_new(name, &(HlpGpuBackend){self, d3d11_stamp, d3d11_read, NULL, d3d11_destroy});
}

/* --- 12. The end of a scope copies both times into a buffer, where 0 is one that is to come. ---
 */

typedef struct {
    ID3D12CommandQueue *queue;
    ID3D12QueryHeap *heap;
    ID3D12Resource *buffer;
    volatile uint64_t *values;
    UINT64 frequency;
} Direct3d12;

static void d3d12_stamp(void *data, void *commands, uint32_t query)
{
    const Direct3d12 *self = (const Direct3d12 *)data;
    ID3D12GraphicsCommandList *list = (ID3D12GraphicsCommandList *)commands;
    ID3D12GraphicsCommandList_EndQuery(list, self->heap, D3D12_QUERY_TYPE_TIMESTAMP, query);
    if (query % 2)
        ID3D12GraphicsCommandList_ResolveQueryData(list, self->heap, D3D12_QUERY_TYPE_TIMESTAMP,
                                                   query - 1, 2, self->buffer,
                                                   (query - 1) * sizeof(uint64_t));
}

static bool d3d12_read(void *data, uint32_t first, uint64_t ns[2])
{
    const Direct3d12 *self = (const Direct3d12 *)data;
    if (!self->values[first] || !self->values[first + 1])
        return false;
    for (uint32_t i = 0; i < 2; i++) {
        ns[i] = direct3d_to_ns(self->values[first + i], self->frequency);
        self->values[first + i] = 0;
    }
    return true;
}

static bool d3d12_now(void *data, uint64_t *ns)
{
    const Direct3d12 *self = (const Direct3d12 *)data;
    UINT64 gpu = 0;
    UINT64 cpu = 0;
    bool is_known = SUCCEEDED(ID3D12CommandQueue_GetClockCalibration(self->queue, &gpu, &cpu));
    *ns = direct3d_to_ns(gpu, self->frequency);
    return is_known && gpu != 0;
}

static void d3d12_destroy(void *data)
{
    Direct3d12 *self = (Direct3d12 *)data;
    if (self->heap)
        ID3D12QueryHeap_Release(self->heap);
    if (self->buffer)
        ID3D12Resource_Release(self->buffer);
    hlp_release(self, sizeof *self);
}

static bool d3d12_prepare(Direct3d12 *self, ID3D12Device *device)
{
    static const GUID heap_id = {
        0x0d9658ae, 0xed45, 0x469e, {0xa6, 0x1d, 0x97, 0x0e, 0xc5, 0x83, 0xca, 0xb4}};
    static const GUID resource_id = {
        0x696442be, 0xa72e, 0x4059, {0xbc, 0x79, 0x5b, 0x5c, 0x98, 0x04, 0x0f, 0xad}};
    D3D12_QUERY_HEAP_DESC heap = {D3D12_QUERY_HEAP_TYPE_TIMESTAMP, HLP_GPU_QUERIES, 0};
    D3D12_HEAP_PROPERTIES memory = {.Type = D3D12_HEAP_TYPE_READBACK};
    D3D12_RESOURCE_DESC buffer = {.Dimension = D3D12_RESOURCE_DIMENSION_BUFFER,
                                  .Width = HLP_GPU_QUERIES * sizeof(uint64_t),
                                  .Height = 1,
                                  .DepthOrArraySize = 1,
                                  .MipLevels = 1,
                                  .SampleDesc = {1, 0},
                                  .Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR};
    void *values = NULL;
    if (FAILED(ID3D12CommandQueue_GetTimestampFrequency(self->queue, &self->frequency)) ||
        !self->frequency ||
        FAILED(ID3D12Device_CreateQueryHeap(device, &heap, &heap_id, (void **)&self->heap)) ||
        FAILED(ID3D12Device_CreateCommittedResource(device, &memory, D3D12_HEAP_FLAG_NONE, &buffer,
                                                    D3D12_RESOURCE_STATE_COPY_DEST, NULL,
                                                    &resource_id, (void **)&self->buffer)) ||
        FAILED(ID3D12Resource_Map(self->buffer, 0, NULL, &values)))
        return false;
    self->values = (uint64_t *)memset(values, 0, (size_t)buffer.Width);
    return true;
}

HlpGpu *hlp_gpu_new_d3d12(const char *name, void *queue)
{
    static const GUID device_id = {
        0x189819f1, 0x1db6, 0x4b57, {0xbe, 0x54, 0x18, 0x21, 0x33, 0x9b, 0x85, 0xf7}};
    Direct3d12 *self = (Direct3d12 *)hlp_allocate(sizeof *self);
    if (!self)
        return NULL;
    self->queue = (ID3D12CommandQueue *)queue;
    ID3D12Device *device = NULL;
    bool is_ready =
        SUCCEEDED(ID3D12CommandQueue_GetDevice(self->queue, &device_id, (void **)&device)) &&
        d3d12_prepare(self, device);
    if (device)
        ID3D12Device_Release(device);
    if (is_ready)
        return hlp_gpu_new(
            name, &(HlpGpuBackend){self, d3d12_stamp, d3d12_read, d3d12_now, d3d12_destroy});
    d3d12_destroy(self);
    return NULL;
}

#endif
