/* Processes, threads, images and what passes between them. See tables.h. */
#include "tables.h"

#define PROCESS_IDS "ProcessID:u32 ParentID:u32 SessionID:i32 ExitStatus:i32 "
#define PROCESS_V1 "PageDirectoryBase:ptr " PROCESS_IDS "UserSID:usersid ImageFileName:str"
#define PROCESS_NAMES "UserSID:usersid ImageFileName:str CommandLine:wstr "
#define PROCESS_V2 "UniqueProcessKey:ptr " PROCESS_IDS PROCESS_NAMES
#define PROCESS_V3 "UniqueProcessKey:ptr " PROCESS_IDS "PageDirectoryBase:ptr " PROCESS_NAMES
#define PROCESS_V4                                                                                 \
    "UniqueProcessKey:ptr " PROCESS_IDS "PageDirectoryBase:ptr "                                   \
    "Flags:u32<|0=None,1=PackageFullName,2=Wow64,4=Protected> " PROCESS_NAMES                      \
    "PackageFullName:wstr ApplicationID:wstr ExitTime:filetime"
#define PROCESS(opcode, name)                                                                      \
    {opcode, 1, name, PROCESS_V1}, {opcode, 2, name, PROCESS_V2}, {opcode, 3, name, PROCESS_V3},   \
    {                                                                                              \
        opcode, 4, name, PROCESS_V4                                                                \
    }
#define COUNTERS                                                                                   \
    "ProcessID:u32 MemoryCount:u32 HandleCount:u32 _:u32 PeakVirtualSize:size/bytes "              \
    "PeakWorkingSetSize:size/bytes PeakPagefileUsage:size/bytes "                                  \
    "QuotaPeakPagedPoolUsage:size/bytes QuotaPeakNonPagedPoolUsage:size/bytes "                    \
    "VirtualSize:size/bytes WorkingSetSize:size/bytes PagefileUsage:size/bytes "                   \
    "QuotaPagedPoolUsage:size/bytes QuotaNonPagedPoolUsage:size/bytes PrivatePageCount:size"

const HlEventDescription process_events[] = {
    PROCESS(1, "Process/Start"),
    PROCESS(2, "Process/Stop"),
    PROCESS(3, "Process/DCStart"),
    PROCESS(4, "Process/DCStop"),
    {11, 0, "Process/Terminate", "ProcessID:u32"},
    {32, 0, "Process/PerfCtr", COUNTERS},
    {33, 0, "Process/PerfCtrRundown", COUNTERS},
    {35, 0, "Process/InSwap", "PageDirectoryBase:ptr ProcessID:u32"},
    PROCESS(39, "Process/Defunct"),
    {0},
};

#define THREAD_STACKS                                                                              \
    "ProcessID:u32 ThreadID:u32 StackBase:ptr StackLimit:ptr UserStackBase:ptr "                   \
    "UserStackLimit:ptr "
#define THREAD_V1 THREAD_STACKS "StartAddr:ptr Win32StartAddr:ptr WaitMode:i8"
#define THREAD_V2 THREAD_STACKS "StartAddr:ptr Win32StartAddr:ptr TebBase:ptr SubProcessTag:u32"
/* From version 3 on, the place of "StartAddr" holds the thread's affinity. */
#define THREAD_V3                                                                                  \
    THREAD_STACKS "Affinity:ptr Win32StartAddr:ptr TebBase:ptr SubProcessTag:u32 "                 \
                  "BasePriority:u8 PagePriority:u8 IoPriority:u8 ThreadFlags:u8 ThreadName:wstr"
#define THREAD(opcode, name)                                                                       \
    {opcode, 1, name, THREAD_V1}, {opcode, 2, name, THREAD_V2},                                    \
    {                                                                                              \
        opcode, 3, name, THREAD_V3                                                                 \
    }
#define WAIT_REASONS                                                                               \
    "<0=Executive,1=FreePage,2=PageIn,3=PoolAllocation,4=DelayExecution,5=Suspended,"              \
    "6=UserRequest,7=WrExecutive,8=WrFreePage,9=WrPageIn,10=WrPoolAllocation,"                     \
    "11=WrDelayExecution,12=WrSuspended,13=WrUserRequest,14=WrEventPair,15=WrQueue,"               \
    "16=WrLpcReceive,17=WrLpcReply,18=WrVirtualMemory,19=WrPageOut,20=WrRendezvous,"               \
    "21=WrKeyedEvent,22=WrTerminated,23=WrProcessInSwap,24=WrCpuRateControl,25=WrCalloutStack,"    \
    "26=WrKernel,27=WrResource,28=WrPushLock,29=WrMutex,30=WrQuantumEnd,31=WrDispatchInt,"         \
    "32=WrPreempted,33=WrYieldExecution,34=WrFastMutex,35=WrGuardedMutex,36=WrRundown,"            \
    "37=WrAlertByThreadId,38=WrDeferredPreempt,39=WrPhysicalFault,40=WrIoRing,41=WrMdlCache>"
#define THREAD_STATES                                                                              \
    "<0=Initialized,1=Ready,2=Running,3=Standby,4=Terminated,5=Wait,6=Transition,"                 \
    "7=DeferredReady,8=GateWait,9=WaitingForProcessInSwap>"
#define PRIORITY "ThreadID:u32 OldPriority:u8 NewPriority:u8"

const HlEventDescription thread_events[] = {
    THREAD(1, "Thread/Start"),
    THREAD(2, "Thread/Stop"),
    THREAD(3, "Thread/DCStart"),
    THREAD(4, "Thread/DCStop"),
    {36, 2, "Thread/CSwitch",
     "NewThreadID:u32 OldThreadID:u32 NewThreadPriority:i8 OldThreadPriority:i8 "
     "PreviousCState:u8 _:u8 OldThreadWaitReason:u8" WAIT_REASONS " OldThreadWaitMode:x8 "
     "OldThreadState:u8" THREAD_STATES " OldThreadWaitIdealProcessor:u8 NewThreadWaitTime:u32"},
    {37, 0, "Thread/CompCS",
     "FirstTimeStamp:i64 ThreadIDs:u32[16] BasePriorities:i8[16] Switches:byte[*]"},
    {48, 3, "Thread/SetPriority", PRIORITY},
    {49, 3, "Thread/SetBasePriority", PRIORITY},
    {50, 0, "Dispatcher/ReadyThread",
     "AwakenedThreadID:u32 AdjustReason:u8<0=None,1=Unwait,2=Boost> AdjustIncrement:i8 "
     "Flags:u8<|0=None,1=ReadiedFromDPC,2=KernelStackSwappedOut,4=ProcessSwappedOut>"},
    {51, 3, "Thread/SetPagePriority", PRIORITY},
    {52, 3, "Thread/SetIoPriority", PRIORITY},
    {53, 0, "Thread/Affinity", "Affinity:ptr ThreadID:u32 Group:u16"},
    {57, 0, "Thread/WorkerThread", "ThreadID:u32 StartTime:u64 ThreadRoutine:ptr"},
    {60, 0, "Thread/AntiStarvationBoost", "ThreadID:u32 ProcessorIndex:u16 Priority:u8"},
    {61, 0, "Thread/Migration",
     "ThreadID:u32 SourceProcessorIndex:u16 TargetProcessorIndex:u16 Priority:u8 "
     "IdealProcessorAdjust:bool8 OldIdealProcessorIndex:u16"},
    {62, 0, "Thread/Enqueue", "Entry:ptr ThreadID:u32"},
    {63, 0, "Thread/Dequeue", "ThreadID:u32 EntryCount:u32 Entries:ptr[$EntryCount]"},
    {64, 0, "Thread/WorkerItemStart", "CallbackRoutine:ptr"},
    {65, 0, "Thread/WorkerItemStop", "CallbackRoutine:ptr"},
    {66, 0, "Thread/AutoBoostSetFloor",
     "Lock:ptr ThreadID:u32 NewCpuPriorityFloor:u8 OldCpuPriority:u8 IoPriorities:x8 "
     "BoostFlags:x8"},
    {67, 0, "Thread/AutoBoostClearFloor", "LockAddress:ptr ThreadID:u32 BoostBitmap:x16"},
    {68, 0, "Thread/AutoBoostEntryExhaustion", "LockAddress:ptr ThreadID:u32"},
    {69, 0, "Thread/SubProcessTagChanged", "OldTag:u32 NewTag:u32"},
    {72, 0, "Thread/SetName", "ProcessID:u32 ThreadID:u32 ThreadName:wstr"},
    {0},
};

#define IMAGE_PLACE "ImageBase:ptr ImageSize:size/bytes ProcessID:u32 "
#define IMAGE_V2                                                                                   \
    IMAGE_PLACE "ImageChecksum:u32 TimeDateStamp:u32 _:u32 DefaultBase:ptr _:u32[4] FileName:wstr"
#define IMAGE(opcode, name)                                                                        \
    {opcode, 0, name, "ImageBase:ptr ImageSize:u32/bytes FileName:wstr"},                          \
        {opcode, 1, name, IMAGE_PLACE "FileName:wstr"},                                            \
    {                                                                                              \
        opcode, 2, name, IMAGE_V2                                                                  \
    }

const HlEventDescription image_events[] = {
    IMAGE(2, "Image/Unload"),
    IMAGE(3, "Image/DCStart"),
    IMAGE(4, "Image/DCStop"),
    IMAGE(10, "Image/Load"),
    {33, 0, "Image/KernelBase", "ImageBase:ptr"},
    {34, 0, "Image/HypercallPage", "HypercallPageVa:ptr"},
    {0},
};

#define JOB "JobGuid:guid JobID:u32 SessionID:u32 Flags:x32 Status:x32"
#define JOB_PROCESS "JobGuid:guid JobID:u32 ProcessID:u32 Status:x32"

const HlEventDescription job_events[] = {
    {32, 0, "Job/Create", JOB},
    {33, 0, "Job/Terminate", JOB},
    {34, 0, "Job/Open", JOB},
    {35, 0, "Job/AssignProcess", JOB_PROCESS},
    {36, 0, "Job/RemoveProcess",
     "JobGuid:guid JobID:u32 ProcessID:u32 RemovalFlags:x32 ExitStatus:x32"},
    {0},
};

const HlEventDescription alpc_events[] = {
    {33, 0, "ALPC/SendMessage", "MessageID:u32"},
    {34, 0, "ALPC/ReceiveMessage", "MessageID:u32"},
    {35, 0, "ALPC/WaitForReply", "MessageID:u32"},
    {36, 0, "ALPC/WaitForNewMessage", "IsServerPort:u32 PortName:wstr"},
    {37, 0, "ALPC/Unwait", "Status:x32"},
    {0},
};

#define HANDLE "Object:ptr Handle:x32 ObjectType:u16 ObjectName:wstr"
#define HANDLE_RUNDOWN "Object:ptr ProcessID:u32 Handle:x32 ObjectType:u16 ObjectName:wstr"
#define OBJECT_TYPE "ObjectType:u16 _:u16 ObjectTypeName:wstr"

const HlEventDescription object_events[] = {
    {32, 0, "Object/CreateHandle", HANDLE},
    {33, 0, "Object/CloseHandle", HANDLE},
    {34, 0, "Object/DuplicateHandle",
     "Object:ptr SourceHandle:x32 TargetHandle:x32 TargetProcessID:u32 ObjectType:u16 "
     "SourceProcessID:u32"},
    {36, 0, "Object/TypeDCStart", OBJECT_TYPE},
    {37, 0, "Object/TypeDCEnd", OBJECT_TYPE},
    {38, 0, "Object/HandleDCStart", HANDLE_RUNDOWN},
    {39, 0, "Object/HandleDCEnd", HANDLE_RUNDOWN},
    {48, 0, "Object/CreateObject", "Object:ptr ObjectType:u16"},
    {49, 0, "Object/DeleteObject", "Object:ptr ObjectType:u16"},
    {50, 0, "Object/ReferenceObject", "Object:ptr Tag:x32 Count:u32"},
    {51, 0, "Object/DereferenceObject", "Object:ptr Tag:x32 Count:u32"},
    {0},
};
