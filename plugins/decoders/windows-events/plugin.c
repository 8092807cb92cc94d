/* Gives each table the GUID of its group. */
#include "tables.h"

#include <glib/gi18n-lib.h>

#define KERNEL "Windows Kernel"
#define MERGE "KernelTraceControl"
#define DECODER(...)                                                                               \
    &(const HlEventDecoder)                                                                        \
    {                                                                                              \
        sizeof(HlEventDecoder), __VA_ARGS__                                                        \
    }

static const HlEventDecoder *const decoders[] = {
    DECODER("kernel-session", KERNEL, "68fdd900-4a3e-11d1-84f4-0000f80464e3", session_events),
    DECODER("kernel-disk", KERNEL, "3d6fa8d4-fe05-11d0-9dda-00c04fd7ba7c", disk_events),
    DECODER("kernel-memory", KERNEL, "3d6fa8d3-fe05-11d0-9dda-00c04fd7ba7c", memory_events),
    DECODER("kernel-process", KERNEL, "3d6fa8d0-fe05-11d0-9dda-00c04fd7ba7c", process_events),
    DECODER("kernel-file", KERNEL, "90cbdc39-4a3e-11d1-84f4-0000f80464e3", file_events),
    DECODER("kernel-thread", KERNEL, "3d6fa8d1-fe05-11d0-9dda-00c04fd7ba7c", thread_events),
    DECODER("kernel-tcp", KERNEL, "9a280ac0-c8e0-11d1-84e2-00c04fb998a2", tcp_events),
    DECODER("kernel-job", KERNEL, "3282fc76-feed-498e-8aa7-e70f459d430e", job_events),
    DECODER("kernel-udp", KERNEL, "bf3a50c5-a9c9-4988-a005-2df0b7c80f80", udp_events),
    DECODER("kernel-registry", KERNEL, "ae53722e-c863-11d2-8659-00c04fa321a1", registry_events),
    DECODER("kernel-config", KERNEL, "01853a65-418f-4f36-aefc-dc0f1d2fd235", config_events),
    DECODER("kernel-pool", KERNEL, "0268a8b6-74fd-4302-9dd0-6e8f1795c0cf", pool_events),
    DECODER("kernel-perf", KERNEL, "ce1dbfb4-137e-4da6-87b0-3f59aa102cbc", perf_events),
    DECODER("kernel-heap", KERNEL, "222962ab-6180-4b88-a825-346b75f2a24a", heap_events),
    DECODER("kernel-object", KERNEL, "89497f50-effe-4440-8cf2-ce6b1cdcaca7", object_events),
    DECODER("kernel-power", KERNEL, "e43445e0-0903-48c3-b878-ff0fccebdd04", power_events),
    DECODER("kernel-image", KERNEL, "2cb15d1d-5fc1-11d2-abe1-00a0c911f518", image_events),
    DECODER("kernel-stack", KERNEL, "def2fe46-7bd6-4b80-bd94-f57fe20d0ce3", stack_events),
    DECODER("kernel-alpc", KERNEL, "45d8cccd-539f-4b72-a8b7-5c683142609a", alpc_events),
    DECODER("kernel-split", KERNEL, "d837ca92-12b9-44a5-ad6a-3a65b3578aa8", split_events),
    DECODER("kernel-system", KERNEL, "9b79ee91-b5fd-41c0-a243-4248e266e9d0", system_events),
    DECODER("merge-images", MERGE, "b3e675d7-2554-4f18-830b-2762732560de", image_id_events),
    DECODER("merge-metadata", MERGE, "bbccf6c1-6cd1-48c4-80ff-839482e37671", metadata_events),
    NULL,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "windows-events",
    .name = N_("Events of the Windows kernel"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .decoders = decoders,
};

HL_DEFINE_PLUGIN(plugin)
