/* An ETL file knows a provider by its GUID, and a .nettrace file by its name. */
#include "tables.h"

#include <glib/gi18n-lib.h>

static const HlEventDecoder *const decoders[] = {
    &(const HlEventDecoder){sizeof(HlEventDecoder), "dotnet-runtime",
                            "Microsoft-Windows-DotNETRuntime",
                            "e13c0d23-ccbc-4e12-931b-d9cc2eee27e4", runtime_events},
    &(const HlEventDecoder){sizeof(HlEventDecoder), "dotnet-rundown",
                            "Microsoft-Windows-DotNETRuntimeRundown",
                            "a669021c-c450-4609-a035-5af59af4df18", rundown_events},
    &(const HlEventDecoder){sizeof(HlEventDecoder), "dotnet-private",
                            "Microsoft-Windows-DotNETRuntimePrivate",
                            "763fd754-7086-4dfe-95eb-c01a46faf4ca", private_events},
    &(const HlEventDecoder){sizeof(HlEventDecoder), "dotnet-sampler",
                            "Microsoft-DotNETCore-SampleProfiler",
                            "3c530d44-97ae-513a-1e6d-783e8f8e03a9", sampler_events},
    NULL,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "dotnet-events",
    .name = N_("Events of the .NET runtime"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .decoders = decoders,
};

HL_DEFINE_PLUGIN(plugin)
