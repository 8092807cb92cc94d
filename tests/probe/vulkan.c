/* Has a GPU fill a buffer in each of twenty frames, and waits for it within the scope `wait`.
 * With an argument, the device has no calibrated timestamps. */
#include <hotloupe-probe.h>

#include <stdlib.h>
#include <vulkan/vulkan.h>

enum {
    SKIPPED = 77
};

static void check(VkResult result)
{
    if (result != VK_SUCCESS)
        exit(SKIPPED);
}

static VkBuffer make_buffer(VkDevice device)
{
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkMemoryRequirements needs;
    check(
        vkCreateBuffer(device,
                       &(VkBufferCreateInfo){VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = 16 << 20,
                                             .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT},
                       NULL, &buffer));
    vkGetBufferMemoryRequirements(device, buffer, &needs);
    check(vkAllocateMemory(device,
                           &(VkMemoryAllocateInfo){VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL,
                                                   needs.size,
                                                   (uint32_t)__builtin_ctz(needs.memoryTypeBits)},
                           NULL, &memory));
    check(vkBindBufferMemory(device, buffer, memory, 0));
    return buffer;
}

int main(int argc, char **argv)
{
    VkInstance instance;
    VkPhysicalDevice chip;
    VkPhysicalDeviceProperties properties;
    VkQueueFamilyProperties family;
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_2};
    check(vkCreateInstance(&(VkInstanceCreateInfo){VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                                   .pApplicationInfo = &application},
                           NULL, &instance));
    uint32_t count = 1;
    if (vkEnumeratePhysicalDevices(instance, &count, &chip) < 0 || count == 0)
        return SKIPPED;
    vkGetPhysicalDeviceProperties(chip, &properties);
    vkGetPhysicalDeviceQueueFamilyProperties(chip, &count, &family);

    VkDevice device;
    VkQueue queue;
    VkCommandPool pool;
    VkPhysicalDeviceVulkan12Features features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .hostQueryReset = VK_TRUE};
    VkDeviceQueueCreateInfo queues = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                      .pQueuePriorities = &(float){1}};
    check(
        vkCreateDevice(chip,
                       &(VkDeviceCreateInfo){VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features, 0, 1,
                                             &queues, .enabledExtensionCount = argc == 1,
                                             .ppEnabledExtensionNames =
                                                 (const char *[]){"VK_EXT_calibrated_timestamps"}},
                       NULL, &device));
    vkGetDeviceQueue(device, 0, 0, &queue);
    check(vkCreateCommandPool(
        device, &(VkCommandPoolCreateInfo){VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO}, NULL,
        &pool));
    VkBuffer buffer = make_buffer(device);

    HlpGpu *gpu = hlp_gpu_new_vulkan("GPU", device, (HlpFunction)vkGetDeviceProcAddr,
                                     properties.limits.timestampPeriod, family.timestampValidBits);
    for (uint32_t frame = 0; frame < 20; frame++) {
        HLP_SCOPE("render", "wait");
        VkCommandBuffer commands;
        check(vkAllocateCommandBuffers(
            device,
            &(VkCommandBufferAllocateInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                           pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1},
            &commands));
        check(vkBeginCommandBuffer(
            commands, &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
        {
            HLP_GPU_SCOPE(gpu, commands, "render", "fill");
            vkCmdFillBuffer(commands, buffer, 0, VK_WHOLE_SIZE, frame);
        }
        check(vkEndCommandBuffer(commands));
        hlp_gpu_collect(gpu); /* which would hang if it waited */
        check(vkQueueSubmit(queue, 1,
                            &(VkSubmitInfo){VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                                            .pCommandBuffers = &commands},
                            VK_NULL_HANDLE));
        check(vkQueueWaitIdle(queue));
    }
    hlp_gpu_free(gpu);
    return 0;
}
