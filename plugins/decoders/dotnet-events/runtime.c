/* The runtime's public provider. See tables.h. */
#include "tables.h"

#define COMPACTIONS                                                                                \
    "<0=not_specified,0x80000001=compact_low_ephemeral,"                                           \
    "0x80000002=compact_high_frag,"                                                                \
    "0x80000004=compact_no_gaps,"                                                                  \
    "0x80000008=compact_loh_forced,"                                                               \
    "0x80000010=compact_last_gc,"                                                                  \
    "0x80000020=compact_induced_compacting,"                                                       \
    "0x80000040=compact_fragmented_gen0,"                                                          \
    "0x80000080=compact_high_mem_load,"                                                            \
    "0x80000100=compact_high_mem_frag,"                                                            \
    "0x80000200=compact_vhigh_mem_frag,"                                                           \
    "0x80000400=compact_no_gc_mode> "
#define EXPANSIONS                                                                                 \
    "<0=not_specified,0x80000001=expand_reuse_normal,"                                             \
    "0x80000002=expand_reuse_bestfit,"                                                             \
    "0x80000004=expand_new_seg_ep,"                                                                \
    "0x80000008=expand_new_seg,"                                                                   \
    "0x80000010=expand_no_memory,"                                                                 \
    "0x80000020=expand_next_full_gc> "
#define GC_TYPE "Type:u32<0=NonConcurrentGC,1=BackgroundGC,2=ForegroundGC> "
#define GENERATION(n) "GenerationSize" #n ":u64/bytes TotalPromotedSize" #n ":u64/bytes "
#define SUSPENSION                                                                                 \
    "<0=SuspendOther,1=SuspendForGC,2=SuspendForAppDomainShutdown,3=SuspendForCodePitching,"       \
    "4=SuspendForShutdown,5=SuspendForDebugger,6=SuspendForGCPrep,7=SuspendForDebuggerSweep> "
#define ALLOCATION_KIND "AllocationKind:u32<0=Small,1=Large,2=Pinned> "
#define BULK(fields) "Index:u32 Count:u32 " INSTANCE "Values:{" fields "}[$Count]"
#define SAMPLED_OBJECT                                                                             \
    "Address:ptr TypeID:ptr ObjectCountForTypeSample:u32 "                                         \
    "TotalSizeForTypeSample:u64/bytes " INSTANCE
#define IO_THREADS "IOThreadCount:u32 RetiredIOThreadCount:u32 " INSTANCE
#define WORKERS "ActiveWorkerThreadCount:u32 RetiredWorkerThreadCount:u32 " INSTANCE
#define OVERLAPPED "NativeOverlapped:ptr Overlapped:ptr "
#define CONTENTION "ContentionFlags:u8<0=Managed,1=Native> " INSTANCE
#define HANDLER "EntryEIP:x64 MethodID:x64 MethodName:wstr " INSTANCE
#define METHOD_AS(role) role "Namespace:wstr " role "Name:wstr " role "NameSignature:wstr "
#define INLINING METHOD_AS("MethodBeingCompiled") METHOD_AS("Inliner") METHOD_AS("Inlinee")
#define TAIL_CALL                                                                                  \
    METHOD_AS("MethodBeingCompiled") METHOD_AS("Caller") METHOD_AS("Callee") "TailPrefix:bool32 "
#define VERIFICATION "VerificationFlags:x32 ErrorCode:x32 FullyQualifiedAssemblyName:wstr " INSTANCE
#define LOAD_REQUEST                                                                               \
    INSTANCE                                                                                       \
    "AssemblyName:wstr AssemblyPath:wstr RequestingAssembly:wstr AssemblyLoadContext:wstr "        \
    "RequestingAssemblyLoadContext:wstr "
#define LOAD_RESULT "ResultAssemblyName:wstr ResultAssemblyPath:wstr "

const HlEventDescription runtime_events[] = {
    {1, 0, "GC/Start", "Count:u32 " GC_REASON},
    {1, 1, "GC/Start",
     "Count:u32 Depth:u32 " GC_REASON GC_TYPE INSTANCE "ClientSequenceNumber:u64"},
    {2, 0, "GC/Stop", "Count:u32 Depth:u16"},
    {2, 1, "GC/Stop", "Count:u32 Depth:u32 " INSTANCE},
    {3, 0, "GC/RestartEEStop", INSTANCE},
    {4, 0, "GC/HeapStats",
     GENERATION(0) GENERATION(1) GENERATION(2)
         GENERATION(3) "FinalizationPromotedSize:u64/bytes FinalizationPromotedCount:u64 "
                       "PinnedObjectCount:u32 "
                       "SinkBlockCount:u32 GCHandleCount:u32 " INSTANCE GENERATION(4)},
    {5, 0, "GC/CreateSegment",
     "Address:x64 Size:u64/bytes "
     "Type:u32<0=SmallObjectHeap,1=LargeObjectHeap,2=ReadOnlyHeap,3=PinnedObjectHeap> " INSTANCE},
    {6, 0, "GC/FreeSegment", "Address:x64 " INSTANCE},
    {7, 0, "GC/RestartEEStart", INSTANCE},
    {8, 0, "GC/SuspendEEStop", INSTANCE},
    {9, 0, "GC/SuspendEEStart", "Reason:u16" SUSPENSION},
    {9, 1, "GC/SuspendEEStart", "Reason:u32" SUSPENSION "Count:i32 " INSTANCE},
    {10, 0, "GC/AllocationTick",
     "AllocationAmount:u32/bytes " ALLOCATION_KIND INSTANCE
     "AllocationAmount64:u64/bytes TypeID:ptr TypeName:wstr HeapIndex:u32 Address:ptr "
     "ObjectSize:u64/bytes"},
    {11, 0, "GC/CreateConcurrentThread", INSTANCE},
    {12, 0, "GC/TerminateConcurrentThread", INSTANCE},
    {13, 0, "GC/FinalizersStop", "Count:u32 " INSTANCE},
    {14, 0, "GC/FinalizersStart", INSTANCE},
    {15, 0, "Type/BulkType",
     "Count:u32 " INSTANCE
     "Values:{TypeID:x64 ModuleID:x64 TypeNameID:x32 Flags:x32 CorElementType:u8 "
     "TypeName:wstr TypeParameterCount:u32 TypeParameters:x64[$TypeParameterCount]}[$Count]"},
    {16, 0, "GC/BulkRootEdge",
     BULK("RootedNodeAddress:ptr GCRootKind:u8 GCRootFlag:x32 GCRootID:ptr")},
    {17, 0, "GC/BulkRootConditionalWeakTableElementEdge",
     BULK("GCKeyNodeID:ptr GCValueNodeID:ptr GCRootID:ptr")},
    {18, 0, "GC/BulkNode", BULK("Address:ptr Size:u64 TypeID:x64 EdgeCount:u64")},
    {19, 0, "GC/BulkEdge", BULK("Target:ptr ReferencingFieldID:u32")},
    {20, 0, "GC/SampledObjectAllocation", SAMPLED_OBJECT},
    {21, 0, "GC/BulkSurvivingObjectRanges", BULK("RangeBase:ptr RangeLength:u64")},
    {22, 0, "GC/BulkMovedObjectRanges", BULK("OldRangeBase:ptr NewRangeBase:ptr RangeLength:u64")},
    {23, 0, "GC/GenerationRange",
     "Generation:u8 RangeStart:ptr RangeUsedLength:u64/bytes "
     "RangeReservedLength:u64/bytes " INSTANCE},
    {25, 0, "GC/MarkStackRoots", MARK},
    {26, 0, "GC/MarkFinalizeQueueRoots", MARK},
    {27, 0, "GC/MarkHandles", MARK},
    {28, 0, "GC/MarkCards", MARK},
    {29, 0, "GC/FinalizeObject", "TypeID:ptr ObjectID:ptr " INSTANCE},
    {30, 0, "GC/SetGCHandle", NEW_HANDLE},
    {31, 0, "GC/DestroyGCHandle", "HandleID:ptr " INSTANCE},
    {32, 0, "GC/SampledObjectAllocation", SAMPLED_OBJECT},
    {33, 0, "GC/PinObjectAtGCTime",
     "HandleID:ptr ObjectID:ptr ObjectSize:u64/bytes TypeName:wstr " INSTANCE},
    {35, 0, "GC/Triggered", GC_REASON INSTANCE},
    {36, 0, "GC/BulkRootCCW", "Count:u32 " INSTANCE},
    {37, 0, "GC/BulkRCW", "Count:u32 " INSTANCE},
    {38, 0, "GC/BulkRootStaticVar",
     "Count:u32 AppDomainID:x64 " INSTANCE
     "Values:{GCRootID:x64 ObjectID:x64 TypeID:x64 Flags:x32 FieldName:wstr}[$Count]"},
    {39, 0, "GC/DynamicEvent", "Name:wstr DataSize:u32/bytes Data:byte[$DataSize] " INSTANCE},
    {44, 1, "IOThreadCreation/Start", IO_THREADS},
    {45, 1, "IOThreadCreation/Stop", IO_THREADS},
    {46, 1, "IOThreadRetirement/Start", IO_THREADS},
    {47, 1, "IOThreadRetirement/Stop", IO_THREADS},
    {50, 0, "ThreadPoolWorkerThread/Start", WORKERS},
    {51, 0, "ThreadPoolWorkerThread/Stop", WORKERS},
    {52, 0, "ThreadPoolWorkerThreadRetirement/Start", WORKERS},
    {53, 0, "ThreadPoolWorkerThreadRetirement/Stop", WORKERS},
    {54, 0, "ThreadPoolWorkerThreadAdjustment/Sample", "Throughput:f64 " INSTANCE},
    {55, 0, "ThreadPoolWorkerThreadAdjustment/Adjustment",
     "AverageThroughput:f64 NewWorkerThreadCount:u32 Reason:u32<0=Warmup,1=Initializing,"
     "2=RandomMove,3=ClimbingMove,4=ChangePoint,5=Stabilizing,6=Starvation,7=ThreadTimedOut,8="
     "CooperativeBlocking> " INSTANCE},
    {56, 0, "ThreadPoolWorkerThreadAdjustment/Stats",
     "Duration:f64 Throughput:f64 ThreadWave:f64 ThroughputWave:f64 ThroughputErrorEstimate:f64 "
     "AverageThroughputErrorEstimate:f64 ThroughputRatio:f64 Confidence:f64 NewControlSetting:f64 "
     "NewThreadWaveMagnitude:u16 " INSTANCE},
    {57, 0, "ThreadPoolWorkerThread/Wait", WORKERS},
    {58, 0, "YieldProcessorMeasurement", INSTANCE "NsPerYield:f64 EstablishedNsPerYield:f64"},
    {59, 0, "ThreadPoolMinMaxThreads",
     "MinWorkerThreads:u16 MaxWorkerThreads:u16 MinIOCompletionThreads:u16 "
     "MaxIOCompletionThreads:u16 " INSTANCE},
    {60, 0, "ThreadPoolWorkingThreadCount/Start", "Count:u32 " INSTANCE},
    {61, 0, "ThreadPool/Enqueue", "WorkID:ptr " INSTANCE},
    {62, 0, "ThreadPool/Dequeue", "WorkID:ptr " INSTANCE},
    {63, 0, "ThreadPool/IOEnqueue", OVERLAPPED "MultiDequeues:bool32 " INSTANCE},
    {64, 0, "ThreadPool/IODequeue", OVERLAPPED INSTANCE},
    {65, 0, "ThreadPool/IOPack", OVERLAPPED INSTANCE},
    {70, 0, "Thread/Creating", "ID:ptr " INSTANCE},
    {71, 0, "Thread/Running", "ID:ptr " INSTANCE},
    {72, 0, "Method/MethodDetails",
     "MethodID:x64 TypeID:x64 MethodToken:x32 TypeParameterCount:u32 LoaderModuleID:x64 "
     "TypeParameters:x64[$TypeParameterCount]"},
    {73, 0, "TypeLoad/Start", "TypeLoadStartID:u32 " INSTANCE},
    {74, 0, "TypeLoad/Stop",
     "TypeLoadStartID:u32 " INSTANCE "LoadLevel:u16 TypeID:x64 TypeName:wstr"},
    {80, 0, "Exception/Start",
     "ExceptionType:wstr ExceptionMessage:wstr ExceptionEIP:ptr ExceptionHRESULT:x32 "
     "ExceptionFlags:u16<|0=None,1=HasInnerException,2=Nested,4=ReThrown,8=CorruptedState,0x10="
     "CLSCompliant> " INSTANCE},
    {81, 0, "Contention/Start",
     CONTENTION "LockID:ptr AssociatedObjectID:ptr LockOwnerThreadID:u64"},
    {82, 0, "ClrStack/Walk", STACK},
    {83, 0, "AppDomainResourceManagement/MemAllocated",
     "AppDomainID:x64 Allocated:u64/bytes " INSTANCE},
    {84, 0, "AppDomainResourceManagement/MemSurvived",
     "AppDomainID:x64 Survived:u64/bytes ProcessSurvived:u64/bytes " INSTANCE},
    {85, 0, "AppDomainResourceManagement/ThreadCreated", MANAGED_THREAD},
    {86, 0, "AppDomainResourceManagement/ThreadTerminated",
     "ManagedThreadID:x64 AppDomainID:x64 " INSTANCE},
    {87, 0, "AppDomainResourceManagement/DomainEnter",
     "ManagedThreadID:x64 AppDomainID:x64 " INSTANCE},
    {88, 0, "ILStub/StubGenerated",
     INSTANCE "ModuleID:x64 StubMethodID:x64 StubFlags:x32 ManagedInteropMethodToken:x32 "
              "ManagedInteropMethodNamespace:wstr ManagedInteropMethodName:wstr "
              "ManagedInteropMethodSignature:wstr "
              "NativeMethodSignature:wstr StubMethodSignature:wstr StubMethodILCode:wstr"},
    {89, 0, "ILStub/StubCacheHit",
     INSTANCE "ModuleID:x64 StubMethodID:x64 ManagedInteropMethodToken:x32 "
              "ManagedInteropMethodNamespace:wstr ManagedInteropMethodName:wstr "
              "ManagedInteropMethodSignature:wstr"},
    {90, 0, "Contention/LockCreated", "LockID:ptr AssociatedObjectID:ptr " INSTANCE},
    {91, 0, "Contention/Stop", CONTENTION "DurationNs:f64/ns"},
    {135, 0, "Method/DCStartCompleteV2", ""},
    {136, 0, "Method/DCStopCompleteV2", ""},
    {137, 0, "Method/DCStartV2", METHOD},
    {138, 0, "Method/DCStopV2", METHOD},
    {139, 0, "Method/DCStartVerboseV2", NAMED_METHOD},
    {140, 0, "Method/DCStopVerboseV2", NAMED_METHOD},
    {141, 0, "Method/Load", METHOD},
    {142, 0, "Method/Unload", METHOD},
    {143, 0, "Method/LoadVerbose", NAMED_METHOD},
    {144, 0, "Method/UnloadVerbose", NAMED_METHOD},
    {145, 0, "Method/JittingStarted",
     "MethodID:x64 ModuleID:x64 MethodToken:x32 MethodILSize:u32/bytes " METHOD_NAMES INSTANCE},
    {146, 0, "Method/MemoryAllocatedForJitCode",
     "MethodID:x64 ModuleID:x64 JitHotCodeRequestSize:u64/bytes JitRODataRequestSize:u64/bytes "
     "AllocatedSizeForJitCode:u64/bytes JitAllocFlag:x32 " INSTANCE},
    {149, 0, "Loader/ModuleDCStartV2", MODULE},
    {150, 0, "Loader/ModuleDCStopV2", MODULE},
    {151, 0, "Loader/DomainModuleLoad", DOMAIN_MODULE},
    {152, 0, "Loader/ModuleLoad", MODULE},
    {153, 0, "Loader/ModuleUnload", MODULE},
    ASSEMBLY(154, "Loader/AssemblyLoad"),
    ASSEMBLY(155, "Loader/AssemblyUnload"),
    {156, 0, "Loader/AppDomainLoad", APP_DOMAIN},
    {157, 0, "Loader/AppDomainUnload", APP_DOMAIN},
    {158, 0, "ClrPerfTrack/ModuleRangeLoad", MODULE_RANGE},
    {159, 0, "Method/R2RGetEntryPoint", "MethodID:x64 " METHOD_NAMES "EntryPoint:x64 " INSTANCE},
    {160, 0, "Method/R2RGetEntryPointStart", "MethodID:x64 " INSTANCE},
    {181, 0, "StrongNameVerification/Start", VERIFICATION},
    {182, 0, "StrongNameVerification/Stop", VERIFICATION},
    {183, 0, "AuthenticodeVerification/Start", VERIFICATION},
    {184, 0, "AuthenticodeVerification/Stop", VERIFICATION},
    {185, 0, "Method/InliningSucceeded", INLINING INSTANCE},
    {186, 0, "Method/InliningFailedAnsi", INLINING "FailAlways:bool32 FailReason:str " INSTANCE},
    {187, 0, "Runtime/Start", RUNTIME},
    {188, 0, "Method/TailCallSucceeded",
     TAIL_CALL
     "TailCallType:u32<0=OptimizedTailCall,1=RecursiveLoop,2=HelperAssistedTailCall> " INSTANCE},
    {189, 0, "Method/TailCallFailedAnsi", TAIL_CALL "FailReason:str " INSTANCE},
    {190, 0, "Method/ILToNativeMap", IL_MAP},
    {191, 0, "Method/TailCallFailed", TAIL_CALL "FailReason:wstr " INSTANCE},
    {192, 0, "Method/InliningFailed", INLINING "FailAlways:bool32 FailReason:wstr " INSTANCE},
    {200, 0, "GarbageCollection/IncreaseMemoryPressure", "BytesAllocated:u64/bytes " INSTANCE},
    {201, 0, "GarbageCollection/DecreaseMemoryPressure", "BytesFreed:u64/bytes " INSTANCE},
    {202, 0, "GC/MarkWithType", MARK "Type:u32 Promoted:u64/bytes"},
    {203, 0, "GC/Join", JOIN},
    {204, 3, "GC/PerHeapHistory",
     INSTANCE
     "FreeListAllocated:size/bytes FreeListRejected:size/bytes EndOfSegAllocated:size/bytes "
     "CondemnedAllocated:size/bytes PinnedAllocated:size/bytes PinnedAllocatedAdvance:size/bytes "
     "RunningFreeListEfficiency:u32 CondemnReasons0:u32 CondemnReasons1:u32 "
     "CompactMechanisms:u32" COMPACTIONS "ExpandMechanisms:u32" EXPANSIONS
     "HeapIndex:u32 ExtraGen0Commit:size/bytes Count:u32 "
     "Generations:{SizeBefore:size FreeListSpaceBefore:size FreeObjSpaceBefore:size SizeAfter:size "
     "FreeListSpaceAfter:size FreeObjSpaceAfter:size In:size PinnedSurv:size NonePinnedSurv:size "
     "Budget:size}[$Count]"},
    {205, 0, "GC/GlobalHeapHistory", GLOBAL_HISTORY},
    {206, 0, "GC/GenAwareBegin", "Count:u32 " INSTANCE},
    {207, 0, "GC/GenAwareEnd", "Count:u32 " INSTANCE},
    {208, 0, "GC/LOHCompact",
     INSTANCE "Count:u16 Values:{TimePlan:u32 TimeCompact:u32 TimeRelocate:u32 TotalRefs:size "
              "ZeroRefs:size}[$Count]"},
    {209, 0, "GC/FitBucketInfo",
     INSTANCE
     "BucketKind:u16<0=LargestFreeListItems,1=PlugsInCondemned> TotalSize:u64/bytes Count:u16 "
     "Values:{Index:u16 Items:u32 Size:size}[$Count]"},
    {240, 0, "DebugIPCEvent/Start", ""},
    {241, 0, "DebugIPCEvent/Stop", ""},
    {242, 0, "DebugExceptionProcessing/Start", ""},
    {243, 0, "DebugExceptionProcessing/Stop", ""},
    {250, 0, "ExceptionCatch/Start", HANDLER},
    {251, 0, "ExceptionCatch/Stop", ""},
    {252, 0, "ExceptionFinally/Start", HANDLER},
    {253, 0, "ExceptionFinally/Stop", ""},
    {254, 0, "ExceptionFilter/Start", HANDLER},
    {255, 0, "ExceptionFilter/Stop", ""},
    {256, 0, "Exception/Stop", ""},
    {260, 0, "CodeSymbols/Start",
     "ModuleId:x64 TotalChunks:u16 ChunkNumber:u16 ChunkLength:u32/bytes "
     "_:byte[$ChunkLength] " INSTANCE},
    {270, 0, "EventSource", "EventID:i32 EventName:wstr EventSourceName:wstr Payload:wstr"},
    {280, 0, "TieredCompilation/Settings", TIERING},
    {281, 0, "TieredCompilation/Pause", INSTANCE},
    {282, 0, "TieredCompilation/Resume", INSTANCE "NewMethodCount:u32"},
    {283, 0, "TieredCompilation/BackgroundJitStart", INSTANCE "PendingMethodCount:u32"},
    {284, 0, "TieredCompilation/BackgroundJitStop",
     INSTANCE "PendingMethodCount:u32 JittedMethodCount:u32"},
    {290, 0, "AssemblyLoader/Start", LOAD_REQUEST},
    {291, 0, "AssemblyLoader/Stop", LOAD_REQUEST "Success:bool32 " LOAD_RESULT "Cached:bool32"},
    {292, 0, "AssemblyLoader/ResolutionAttempted",
     INSTANCE
     "AssemblyName:wstr Stage:u16<0=FindInLoadContext,1=AssemblyLoadContextLoad,"
     "2=ApplicationAssemblies,3=DefaultAssemblyLoadContextFallback,4=ResolveSatelliteAssembly,"
     "5=AssemblyLoadContextResolvingEvent,6=AppDomainAssemblyResolveEvent> "
     "AssemblyLoadContext:wstr "
     "Result:u16<0=Success,1=AssemblyNotFound,2=IncompatibleVersion,3=MismatchedAssemblyName,4="
     "Failure,5=Exception> " LOAD_RESULT "ErrorMessage:wstr"},
    {293, 0, "AssemblyLoader/AssemblyLoadContextResolvingHandlerInvoked",
     INSTANCE "AssemblyName:wstr HandlerName:wstr AssemblyLoadContext:wstr " LOAD_RESULT},
    {294, 0, "AssemblyLoader/AppDomainAssemblyResolveHandlerInvoked",
     INSTANCE "AssemblyName:wstr HandlerName:wstr " LOAD_RESULT},
    {295, 0, "AssemblyLoader/AssemblyLoadFromResolveHandlerInvoked",
     INSTANCE "AssemblyName:wstr IsTrackedLoad:bool32 RequestingAssemblyPath:wstr "
              "ComputedRequestedAssemblyPath:wstr"},
    {296, 0, "AssemblyLoader/KnownPathProbed",
     INSTANCE "FilePath:wstr Source:u16<0=ApplicationAssemblies,1=AppNativeImagePaths,2=AppPaths,"
              "3=PlatformResourceRoots,4=SatelliteSubdirectory> Result:x32"},
    {297, 0, "JitInstrumentationData/InstrumentationData",
     INSTANCE "MethodFlags:x32 DataSize:u32/bytes MethodID:x64"},
    {298, 0, "JitInstrumentationData/InstrumentationDataVerbose",
     INSTANCE
     "MethodFlags:x32 DataSize:u32/bytes MethodID:x64 ModuleID:x64 MethodToken:x32 " METHOD_NAMES},
    {299, 0, "Profiler/ProfilerMessage", INSTANCE "Message:wstr"},
    {300, 0, "ExecutionCheckpoint/ExecutionCheckpoint", CHECKPOINT},
    {301, 0, "WaitHandleWait/Start",
     "WaitSource:u8<0=Unknown,1=MonitorWait> AssociatedObjectID:ptr " INSTANCE},
    {302, 0, "WaitHandleWait/Stop", INSTANCE},
    {303, 0, "GC/AllocationSampled",
     ALLOCATION_KIND INSTANCE
     "TypeID:ptr TypeName:wstr Address:ptr ObjectSize:u64/bytes SampledByteOffset:u64"},
    {0},
};
