/* What a runtime lists when a recording starts or stops, and its own sampler. See tables.h. */
#include "tables.h"

const HlEventDescription rundown_events[] = {
    {0, 0, "ClrStack/Walk", STACK},
    {10, 0, "GC/SettingsRundown",
     "HardLimit:u64/bytes LOHThreshold:u64/bytes PhysicalMemoryConfig:u64/bytes "
     "Gen0MinBudgetConfig:u64/bytes Gen0MaxBudgetConfig:u64/bytes HighMemPercentConfig:u32 "
     "BitSettings:x32 " INSTANCE},
    {141, 0, "Method/DCStart", METHOD},
    {142, 0, "Method/DCStop", METHOD},
    {143, 0, "Method/DCStartVerbose", NAMED_METHOD},
    {144, 0, "Method/DCStopVerbose", NAMED_METHOD},
    {145, 0, "Method/DCStartComplete", INSTANCE},
    {146, 0, "Method/DCStopComplete", INSTANCE},
    {147, 0, "Method/DCStartInit", INSTANCE},
    {148, 0, "Method/DCStopInit", INSTANCE},
    {149, 0, "Method/ILToNativeMapDCStart", IL_MAP},
    {150, 0, "Method/ILToNativeMapDCStop", IL_MAP},
    {151, 0, "Loader/DomainModuleDCStart", DOMAIN_MODULE},
    {152, 0, "Loader/DomainModuleDCStop", DOMAIN_MODULE},
    {153, 0, "Loader/ModuleDCStart", MODULE},
    {154, 0, "Loader/ModuleDCStop", MODULE},
    ASSEMBLY(155, "Loader/AssemblyDCStart"),
    ASSEMBLY(156, "Loader/AssemblyDCStop"),
    {157, 0, "Loader/AppDomainDCStart", APP_DOMAIN},
    {158, 0, "Loader/AppDomainDCStop", APP_DOMAIN},
    {159, 0, "Loader/ThreadDCStop", MANAGED_THREAD},
    {160, 0, "ClrPerfTrack/ModuleRangeDCStart", MODULE_RANGE},
    {161, 0, "ClrPerfTrack/ModuleRangeDCStop", MODULE_RANGE},
    {187, 0, "Runtime/Start", RUNTIME},
    {280, 0, "TieredCompilation/SettingsDCStart", TIERING},
    {300, 0, "ExecutionCheckpoint/DCStop", CHECKPOINT},
    {0},
};

const HlEventDescription sampler_events[] = {
    {0, 0, "Thread/Sample", "Type:u32<0=Error,1=External,2=Managed>"},
    {0},
};
