/* Page faults, virtual memory, heaps and the kernel's pools. See tables.h. */
#include "tables.h"

#define FAULT "VirtualAddress:ptr ProgramCounter:ptr"
#define REGION                                                                                     \
    "BaseAddr:ptr Length:size/bytes ProcessID:u32 "                                                \
    "Flags:u32<|0x1000=MEM_COMMIT,0x2000=MEM_RESERVE,0x4000=MEM_DECOMMIT,0x8000=MEM_RELEASE,"      \
    "0x80000=MEM_RESET,0x100000=MEM_TOP_DOWN,0x200000=MEM_WRITE_WATCH,0x400000=MEM_PHYSICAL,"      \
    "0x1000000=MEM_RESET_UNDO,0x20000000=MEM_LARGE_PAGES>"
#define HEAP_RANGE "HeapHandle:ptr HRAddress:ptr HRSize:size/bytes"
#define SECTION "RangeBase:ptr RangeEnd:ptr CreatingProcessID:u32"

const HlEventDescription memory_events[] = {
    {10, 0, "Memory/TransitionFault", FAULT},
    {11, 0, "Memory/DemandZeroFault", FAULT},
    {12, 0, "Memory/CopyOnWrite", FAULT},
    {13, 0, "Memory/GuardMemory", FAULT},
    {14, 0, "Memory/HardMemory", FAULT},
    {15, 0, "Memory/AccessViolation", FAULT},
    {32, 0, "Memory/HardFault",
     "_:u64 ReadOffset:u64 VirtualAddress:ptr FileKey:ptr _:u32 ByteCount:u32/bytes"},
    {73, 0, "Memory/PFMappedSectionCreate", SECTION},
    {79, 0, "Memory/PFMappedSectionDelete", SECTION},
    {98, 0, "VirtualMem/Alloc", REGION},
    {99, 0, "VirtualMem/Free", REGION},
    {100, 0, "Memory/HeapRangeRundown", "HeapHandle:ptr HRFlags:x32 HRPid:u32 HRRangeCount:u32"},
    {101, 0, "Memory/HeapRangeCreate",
     "HeapHandle:ptr FirstRangeSize:size/bytes HRCreateFlags:x32"},
    {102, 0, "Memory/HeapRangeReserve", HEAP_RANGE},
    {103, 0, "Memory/HeapRangeRelease", HEAP_RANGE},
    {104, 0, "Memory/HeapRangeDestroy", "HeapHandle:ptr"},
    {105, 0, "Memory/ImageLoadBacked", "FileKey:ptr DeviceChar:x32 FileChar:x16 LoadFlags:x16"},
    {112, 0, "Memory/SystemMemInfo",
     "PriorityLevels:u8 ZeroPageCount:size FreePageCount:size ModifiedPageCount:size "
     "ModifiedNoWritePageCount:size BadPageCount:size StandbyPageCounts:size[$PriorityLevels] "
     "RepurposedPageCounts:size[$PriorityLevels]"},
    {127, 0, "Memory/VirtualRotate", "BaseAddr:ptr Length:size/bytes Flags:x32"},
    {128, 0, "Memory/VirtualAllocDCStart", REGION},
    {129, 0, "Memory/VirtualAllocDCStop", REGION},
    {0},
};

#define SOURCE                                                                                     \
    "SourceID:u32<1=Lookaside,2=LowFragmentation,3=MainPath,4=SlowPath,5=Invalid,6=SegmentHeap>"
#define HEAP_SPACE                                                                                 \
    "FreeSpace:size/bytes CommittedSpace:size/bytes ReservedSpace:size/bytes NoOfUCRs:u32"

const HlEventDescription heap_events[] = {
    {32, 0, "Heap/Create", "HeapHandle:ptr HeapFlags:x32"},
    {33, 0, "Heap/Alloc", "HeapHandle:ptr AllocSize:size/bytes AllocAddress:ptr " SOURCE},
    {34, 0, "Heap/ReAlloc",
     "HeapHandle:ptr NewAllocAddress:ptr OldAllocAddress:ptr NewAllocSize:size/bytes "
     "OldAllocSize:size/bytes " SOURCE},
    {35, 0, "Heap/Destroy", "HeapHandle:ptr"},
    {36, 0, "Heap/Free", "HeapHandle:ptr FreeAddress:ptr " SOURCE},
    {37, 0, "Heap/Expand", "HeapHandle:ptr CommittedSize:size/bytes CommitAddress:ptr " HEAP_SPACE},
    {38, 0, "Heap/SnapShot",
     "HeapHandle:ptr FreeSpace:size/bytes CommittedSpace:size/bytes ReservedSpace:size/bytes "
     "HeapFlags:x32 ProcessID:u32"},
    {42, 0, "Heap/Contract",
     "HeapHandle:ptr DeCommitSize:size/bytes DeCommitAddress:ptr " HEAP_SPACE},
    {43, 0, "Heap/Lock", "HeapHandle:ptr"},
    {44, 0, "Heap/Unlock", "HeapHandle:ptr"},
    {45, 0, "Heap/Validate", "HeapHandle:ptr"},
    {46, 0, "Heap/Walk", "HeapHandle:ptr"},
    {0},
};

#define POOL_BLOCK "Type:x32 Tag:char[4] NumberOfBytes:size/bytes Entry:ptr"

const HlEventDescription pool_events[] = {
    {32, 0, "Pool/Allocation", POOL_BLOCK},
    {33, 0, "Pool/SessionAllocation", POOL_BLOCK " SessionID:u32"},
    {34, 0, "Pool/Free", POOL_BLOCK},
    {35, 0, "Pool/SessionFree", POOL_BLOCK " SessionID:u32"},
    {0},
};
