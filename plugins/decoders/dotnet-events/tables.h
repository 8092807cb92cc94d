/* The events of the .NET runtime under PerfView's names, and the layouts that its providers share.
 */
#pragma once

#include <hotloupe/plugin.h>

extern const HlEventDescription runtime_events[], rundown_events[], private_events[],
    sampler_events[];

#define INSTANCE "ClrInstanceID:u16 "
#define STACK INSTANCE "_:u16 FrameCount:u32 Frames:ptr[*]"

/* --- Code --- */

/* Bits 7 to 9 of the flags are the tier. */
#define METHOD_CODE                                                                                \
    "MethodID:x64 ModuleID:x64 MethodStartAddress:x64 MethodSize:u32/bytes MethodToken:x32 "       \
    "MethodFlags:u32<|0=None,1=Dynamic,2=Generic,4=HasSharedGenericCode,8=Jitted,0x10=JitHelper,"  \
    "0x20=ProfilerRejectedPrecompiledCode,0x40=ReadyToRunRejectedPrecompiledCode> "
#define METHOD_NAMES "MethodNamespace:wstr MethodName:wstr MethodSignature:wstr "
#define METHOD METHOD_CODE INSTANCE "ReJITID:u64"
#define NAMED_METHOD METHOD_CODE METHOD_NAMES INSTANCE "ReJITID:u64"
#define IL_MAP                                                                                     \
    "MethodID:x64 ReJITID:u64 MethodExtent:u8 CountOfMapEntries:u16 "                              \
    "ILOffsets:i32[$CountOfMapEntries] NativeOffsets:u32[$CountOfMapEntries] " INSTANCE            \
    "ILVersionID:u64"
#define TIERING INSTANCE "Flags:u32<|0=None,1=QuickJit,2=QuickJitForLoops,4=TieredPGO,8=ReadyToRun>"
#define CHECKPOINT INSTANCE "Name:wstr Timestamp:i64"

/* --- The loader --- */

#define MODULE_PATHS                                                                               \
    "ModuleFlags:u32<|0=None,1=DomainNeutral,2=Native,4=Dynamic,8=Manifest,0x10=IbcOptimized,"     \
    "0x20=ReadyToRunModule,0x40=PartialReadyToRunModule> _:u32 ModuleILPath:wstr "                 \
    "ModuleNativePath:wstr " INSTANCE
#define MODULE                                                                                     \
    "ModuleID:x64 AssemblyID:x64 " MODULE_PATHS "ManagedPdbSignature:guid ManagedPdbAge:u32 "      \
    "ManagedPdbBuildPath:wstr NativePdbSignature:guid NativePdbAge:u32 NativePdbBuildPath:wstr "   \
    "NativeBuildID:wstr"
#define DOMAIN_MODULE "ModuleID:x64 AssemblyID:x64 AppDomainID:x64 " MODULE_PATHS
#define MODULE_RANGE INSTANCE "ModuleID:x64 RangeBegin:x32 RangeSize:u32/bytes RangeType:u8"
#define ASSEMBLY_NAME                                                                              \
    "AssemblyFlags:u32<|0=None,1=DomainNeutral,2=Dynamic,4=Native,8=Collectible,0x10=ReadyToRun> " \
    "FullyQualifiedAssemblyName:wstr "
#define ASSEMBLY(id, name)                                                                         \
    {id, 0, name, "AssemblyID:x64 AppDomainID:x64 " ASSEMBLY_NAME},                                \
    {                                                                                              \
        id, 1, name, "AssemblyID:x64 AppDomainID:x64 BindingID:x64 " ASSEMBLY_NAME INSTANCE        \
    }
#define APP_DOMAIN                                                                                 \
    "AppDomainID:x64 AppDomainFlags:u32<|0=None,1=Default,2=Executable,4=Shared> "                 \
    "AppDomainName:wstr "                                                                          \
    "AppDomainIndex:u32 " INSTANCE
#define MANAGED_THREAD                                                                             \
    "ManagedThreadID:x64 AppDomainID:x64 "                                                         \
    "Flags:u32<|0=None,1=GCSpecial,2=Finalizer,4=ThreadPoolWorker> "                               \
    "ManagedThreadIndex:u32 OSThreadID:u32 " INSTANCE
#define RUNTIME                                                                                    \
    INSTANCE                                                                                       \
    "Sku:u16<|1=DesktopClr,2=CoreClr,4=Mono> BclMajorVersion:u16 BclMinorVersion:u16 "             \
    "BclBuildNumber:u16 BclQfeNumber:u16 VMMajorVersion:u16 VMMinorVersion:u16 "                   \
    "VMBuildNumber:u16 "                                                                           \
    "VMQfeNumber:u16 "                                                                             \
    "StartupFlags:u32<|0=None,1=CONCURRENT_GC,2=LOADER_OPTIMIZATION_SINGLE_DOMAIN,"                \
    "4=LOADER_OPTIMIZATION_MULTI_DOMAIN,0x10=LOADER_SAFEMODE,0x100=LOADER_SETPREFERENCE,"          \
    "0x1000=SERVER_GC,0x2000=HOARD_GC_VM,0x4000=SINGLE_VERSION_HOSTING_INTERFACE,"                 \
    "0x10000=LEGACY_IMPERSONATION,0x20000=DISABLE_COMMITTHREADSTACK,"                              \
    "0x40000=ALWAYSFLOW_IMPERSONATION,0x80000=TRIM_GC_COMMIT,0x100000=ETW,0x200000=SERVER_"        \
    "BUILD,"                                                                                       \
    "0x400000=ARM> "                                                                               \
    "StartupMode:u8<|0=None,1=ManagedExe,2=HostedClr,4=IjwDll,8=ComActivated,0x10=Other> "         \
    "CommandLine:wstr ComObjectGuid:guid RuntimeDllPath:wstr"

/* --- The collector --- */

#define GC_REASON                                                                                  \
    "Reason:u32<0=AllocSmall,1=Induced,2=LowMemory,3=Empty,4=AllocLarge,5=OutOfSpaceSOH,"          \
    "6=OutOfSpaceLOH,7=InducedNotForced,8=Internal,9=InducedLowMemory,10=InducedCompacting,"       \
    "11=LowMemoryHost,12=PMFullGC,13=LowMemoryHostBlocking> "
#define MARK "HeapNum:u32 " INSTANCE
#define JOIN                                                                                       \
    "Heap:u32 JoinTime:u32<0=Start,1=End> "                                                        \
    "JoinType:u32<0=LastJoin,1=Join,2=Restart,3=FirstJoin> " INSTANCE "GCID:i32"
#define GLOBAL_HISTORY                                                                             \
    "FinalYoungestDesired:u64/bytes NumHeaps:i32 CondemnedGeneration:u32 "                         \
    "Gen0ReductionCount:u32 " GC_REASON "GlobalMechanisms:u32<|0=None,1=Concurrent,2=Compaction,"  \
    "4=Promotion,8=Demotion,0x10=CardBundles> " INSTANCE                                           \
    "PauseMode:u32<0=Batch,1=Interactive,2=LowLatency,3=SustainedLowLatency,4=NoGC> "              \
    "MemoryPressure:u32 CondemnReasons0:u32 CondemnReasons1:u32 Count:u32 Times:u32[$Count]"
#define NEW_HANDLE                                                                                 \
    "HandleID:ptr ObjectID:ptr Kind:u32<0=WeakShort,1=WeakLong,2=Strong,3=Pinned,4=Variable,"      \
    "5=RefCounted,6=Dependent,7=AsyncPinned,8=SizedRef> Generation:u32 AppDomainID:x64 " INSTANCE
