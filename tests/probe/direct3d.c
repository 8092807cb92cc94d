/* As vulkan.c, for Direct3D 11, or with an argument 12. */
#ifdef _WIN32
#define COBJMACROS
#define INITGUID
#include <hotloupe-probe.h>

#include <d3d11.h>
#include <d3d12.h>
#include <stdlib.h>

enum {
    SKIPPED = 77,
    BUFFER_BYTES = 16 << 20,
};

static void check(HRESULT result)
{
    if (FAILED(result))
        exit(SKIPPED);
}

static void use_11(void)
{
    ID3D11Device *device;
    ID3D11DeviceContext *context;
    ID3D11Buffer *buffers[2];
    ID3D11Query *done;
    check(D3D11CreateDevice(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, 0, NULL, 0, D3D11_SDK_VERSION,
                            &device, NULL, &context));
    D3D11_BUFFER_DESC size = {BUFFER_BYTES, D3D11_USAGE_DEFAULT, D3D11_BIND_VERTEX_BUFFER};
    D3D11_QUERY_DESC event = {D3D11_QUERY_EVENT};
    for (int i = 0; i < 2; i++)
        check(ID3D11Device_CreateBuffer(device, &size, NULL, &buffers[i]));
    check(ID3D11Device_CreateQuery(device, &event, &done));
    HlpGpu *gpu = hlp_gpu_new_d3d11("GPU", context);
    for (int frame = 0; frame < 20; frame++) {
        HLP_SCOPE("render", "wait");
        {
            HLP_GPU_SCOPE(gpu, NULL, "render", "fill");
            ID3D11DeviceContext_CopyResource(context, (ID3D11Resource *)buffers[0],
                                             (ID3D11Resource *)buffers[1]);
        }
        hlp_gpu_collect(gpu);
        ID3D11DeviceContext_End(context, (ID3D11Asynchronous *)done);
        while (ID3D11DeviceContext_GetData(context, (ID3D11Asynchronous *)done, NULL, 0, 0) ==
               S_FALSE)
            Sleep(1);
    }
    Sleep(200);
    hlp_gpu_free(gpu);
}

static void use_12(void)
{
    ID3D12Device *device;
    ID3D12CommandQueue *queue;
    ID3D12CommandAllocator *allocator;
    ID3D12Fence *fence;
    ID3D12Resource *buffers[2];
    D3D12_COMMAND_QUEUE_DESC direct = {D3D12_COMMAND_LIST_TYPE_DIRECT};
    D3D12_HEAP_PROPERTIES memory = {D3D12_HEAP_TYPE_DEFAULT};
    D3D12_RESOURCE_DESC size = {
        D3D12_RESOURCE_DIMENSION_BUFFER, 0, BUFFER_BYTES, 1, 1, 1, DXGI_FORMAT_UNKNOWN, {1, 0},
        D3D12_TEXTURE_LAYOUT_ROW_MAJOR};
    check(D3D12CreateDevice(NULL, D3D_FEATURE_LEVEL_11_0, &IID_ID3D12Device, (void **)&device));
    check(
        ID3D12Device_CreateCommandQueue(device, &direct, &IID_ID3D12CommandQueue, (void **)&queue));
    check(ID3D12Device_CreateCommandAllocator(device, direct.Type, &IID_ID3D12CommandAllocator,
                                              (void **)&allocator));
    check(ID3D12Device_CreateFence(device, 0, D3D12_FENCE_FLAG_NONE, &IID_ID3D12Fence,
                                   (void **)&fence));
    for (int i = 0; i < 2; i++)
        check(ID3D12Device_CreateCommittedResource(device, &memory, D3D12_HEAP_FLAG_NONE, &size,
                                                   D3D12_RESOURCE_STATE_COMMON, NULL,
                                                   &IID_ID3D12Resource, (void **)&buffers[i]));
    HlpGpu *gpu = hlp_gpu_new_d3d12("GPU", queue);
    for (UINT64 frame = 1; frame <= 20; frame++) {
        HLP_SCOPE("render", "wait");
        ID3D12GraphicsCommandList *list;
        check(ID3D12Device_CreateCommandList(device, 0, direct.Type, allocator, NULL,
                                             &IID_ID3D12GraphicsCommandList, (void **)&list));
        {
            HLP_GPU_SCOPE(gpu, list, "render", "fill");
            ID3D12GraphicsCommandList_CopyBufferRegion(list, buffers[0], 0, buffers[1], 0,
                                                       BUFFER_BYTES);
        }
        check(ID3D12GraphicsCommandList_Close(list));
        hlp_gpu_collect(gpu);
        ID3D12CommandQueue_ExecuteCommandLists(queue, 1, (ID3D12CommandList **)&list);
        check(ID3D12CommandQueue_Signal(queue, fence, frame));
        while (ID3D12Fence_GetCompletedValue(fence) < frame)
            Sleep(1);
    }
    hlp_gpu_free(gpu);
}

int main(int argc, char **argv)
{
    (argc > 1 ? use_12 : use_11)();
    return 0;
}
#endif
