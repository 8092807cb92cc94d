/* See events.h. The ids are those of the runtime's ClrEtwAll.man. */
#include "events.h"

static const ClrMeaning runtime_events[] = {
    [1] = {CLR_COLLECTION, CODE_BEGINS},  /* GCStart */
    [2] = {CLR_COLLECTION, CODE_ENDS},    /* GCEnd */
    [3] = {CLR_PAUSE, CODE_ENDS},         /* GCRestartEEEnd */
    [4] = {CLR_HEAP_STATISTICS},          /* GCHeapStats */
    [9] = {CLR_PAUSE, CODE_BEGINS},       /* GCSuspendEEBegin */
    [10] = {CLR_ALLOCATION_TICK},         /* GCAllocationTick */
    [80] = {CLR_EXCEPTION},               /* ExceptionThrown */
    [81] = {CLR_CONTENTION, CODE_BEGINS}, /* ContentionStart */
    [82] = {CLR_STACK},                   /* CLRStackWalk */
    [91] = {CLR_CONTENTION, CODE_ENDS},   /* ContentionStop */
    [143] = {CLR_METHOD, CODE_BEGINS},    /* MethodLoadVerbose */
    [144] = {CLR_METHOD, CODE_ENDS},      /* MethodUnloadVerbose */
    [145] = {CLR_JIT_START},              /* MethodJittingStarted */
    [152] = {CLR_MODULE, CODE_BEGINS},    /* ModuleLoad */
    [153] = {CLR_MODULE, CODE_ENDS},      /* ModuleUnload */
    [190] = {CLR_IL_MAP},                 /* MethodILToNativeMap */
    [204] = {CLR_HEAP_HISTORY},           /* GCPerHeapHistory */
    [303] = {CLR_ALLOCATION_SAMPLE},      /* AllocationSampled */
};

static const ClrMeaning rundown_events[] = {
    [143] = {CLR_METHOD},       /* MethodDCStartVerbose */
    [144] = {CLR_METHOD},       /* MethodDCEndVerbose */
    [149] = {CLR_IL_MAP},       /* MethodDCStartILToNativeMap */
    [150] = {CLR_IL_MAP_AHEAD}, /* MethodDCEndILToNativeMap */
    [153] = {CLR_MODULE},       /* ModuleDCStart */
    [154] = {CLR_MODULE},       /* ModuleDCEnd */
};

ClrProvider clr_find_provider(const char *name)
{
    if (g_ascii_strcasecmp(name, "Microsoft-Windows-DotNETRuntime") == 0)
        return CLR_RUNTIME;
    if (g_ascii_strcasecmp(name, "Microsoft-Windows-DotNETRuntimeRundown") == 0)
        return CLR_RUNDOWN;
    return CLR_OTHER_PROVIDER;
}

ClrMeaning clr_get_meaning(ClrProvider provider, uint32_t id)
{
    if (provider == CLR_RUNTIME && id < G_N_ELEMENTS(runtime_events))
        return runtime_events[id];
    if (provider == CLR_RUNDOWN && id < G_N_ELEMENTS(rundown_events))
        return rundown_events[id];
    return (ClrMeaning){CLR_UNREAD};
}
