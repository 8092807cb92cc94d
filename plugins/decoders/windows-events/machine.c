/* The session, the processors and the devices. See tables.h. */
#include "tables.h"

#define MASKS                                                                                      \
    "GroupMask1:x32 GroupMask2:x32 GroupMask3:x32 GroupMask4:x32 GroupMask5:x32 GroupMask6:x32 "   \
    "GroupMask7:x32 GroupMask8:x32 KernelEventVersion:u32"

const HlEventDescription session_events[] = {
    {0, 0, "EventTrace",
     "BufferSize:u32/bytes Version:u32 ProviderVersion:u32 NumberOfProcessors:u32 EndTime:filetime "
     "TimerResolution:u32 MaxFileSize:u32 LogFileMode:x32 BuffersWritten:u32 StartBuffers:u32 "
     "PointerSize:u32 EventsLost:u32 CPUSpeed:u32 _:ptr[2] TimeZoneBias:i32 _:byte[172] "
     "BootTime:filetime PerfFreq:u64 StartTime:filetime ReservedFlags:u32 BuffersLost:u32 "
     "SessionName:wstr LogFileName:wstr"},
    {5, 0, "EventTrace/Extension", MASKS},
    {8, 0, "EventTrace/RundownComplete", ""},
    {32, 0, "EventTrace/EndExtension", MASKS},
    {64, 0, "EventTrace/DbgIdRSDS", "GuidSig:guid Age:u32 PDBFileName:str"},
    {66, 0, "EventTrace/BuildInfo", "BuildString:str"},
    {67, 0, "EventTrace/ProviderBinaryPath",
     "GuidCount:u32 Guids:guid[$GuidCount] BinaryPath:wstr"},
    {80, 0, "EventTrace/PartitionInfoExtension",
     "EventVersion:u16 _:u16 PartitionType:u32 QpcOffsetFromRoot:i64 PartitionID:guid "
     "ParentID:guid"},
    {82, 0, "EventTrace/LastDroppedTimes",
     "TimeStampCount:u32 _:u32 TimeStamps:i64[$TimeStampCount]"},
    {0},
};

#define INTERVAL "SampleSource:u32 NewInterval:u32 OldInterval:u32 SourceName:wstr"
#define DEFERRED_CALL "InitialTime:i64 Routine:ptr"
#define INTERRUPT DEFERRED_CALL " ReturnValue:u8 Vector:u16 _:u8 Message:u32"
#define COUNTER_NAMES "CounterCount:u32 CounterNames:wstr[$CounterCount]"
#define SPIN_LOCK_RATES                                                                            \
    "SpinLockSpinThreshold:u32 SpinLockContentionSampleRate:u32 SpinLockAcquireSampleRate:u32 "    \
    "SpinLockHoldThreshold:u32"

const HlEventDescription perf_events[] = {
    {34, 0, "PerfInfo/Mark", "Value:str"},
    {46, 0, "PerfInfo/Sample", "InstructionPointer:ptr ThreadID:u32 Count:u16 Flags:x8 Rank:u8"},
    {47, 0, "PerfInfo/PMCSample", "InstructionPointer:ptr ThreadID:u32 ProfileSource:u16"},
    {48, 0, "PerfInfo/PMCCounterConfig", COUNTER_NAMES},
    {50, 0, "PerfInfo/MSI", INTERRUPT},
    {51, 0, "PerfInfo/SysClEnter", "SysCallAddress:ptr"},
    {52, 0, "PerfInfo/SysClExit", "SysCallNtStatus:x32"},
    {58, 0, "PerfInfo/DebuggerEnabled", ""},
    {66, 0, "PerfInfo/ThreadedDPC", DEFERRED_CALL},
    {67, 0, "PerfInfo/ISR", INTERRUPT},
    {68, 0, "PerfInfo/DPC", DEFERRED_CALL},
    {69, 0, "PerfInfo/TimerDPC", DEFERRED_CALL},
    {72, 0, "PerfInfo/SetInterval", INTERVAL},
    {73, 0, "PerfInfo/CollectionStart", INTERVAL},
    {74, 0, "PerfInfo/CollectionEnd", INTERVAL},
    {75, 0, "PerfInfo/SpinLockCollectionStart", SPIN_LOCK_RATES},
    {76, 0, "PerfInfo/SpinLockCollectionEnd", SPIN_LOCK_RATES},
    {92, 0, "PerfInfo/UnexpectedInterrupt", "Vector:u16"},
    {96, 0, "PerfInfo/WdfISR", "Routine:ptr"},
    {97, 0, "PerfInfo/WdfPassiveISR", "Routine:ptr"},
    {98, 0, "PerfInfo/WdfDPC", "Routine:ptr"},
    {103, 0, "PerfInfo/WdfWorkItem", "Routine:ptr"},
    {0},
};

#define STACK_OWNER "EventTimeStamp:i64 ProcessID:u32 ThreadID:u32 "
#define STACK_KEY "StackKey:ptr Frames:ptr[*]"

const HlEventDescription stack_events[] = {
    {32, 0, "StackWalk/Stack", STACK_OWNER "Frames:ptr[*]"},
    {34, 0, "StackWalk/KeyCreate", STACK_KEY},
    {35, 0, "StackWalk/KeyDelete", STACK_KEY},
    {36, 0, "StackWalk/KeyRundown", STACK_KEY},
    {37, 0, "StackWalk/StackKeyKernel", STACK_OWNER "StackKey:ptr"},
    {38, 0, "StackWalk/StackKeyUser", STACK_OWNER "StackKey:ptr"},
    {0},
};

const HlEventDescription power_events[] = {
    {51, 0, "Power/PerfStateChange",
     "Type:u32 NewState:u32 OldState:u32 Status:x32 Processors:x64"},
    {53, 0, "Power/IdleStateChange", "NewState:u32 OldState:u32 Processors:x64"},
    {0},
};

#define DEVICE_NAMES "DeviceID:wstr DeviceDescription:wstr FriendlyName:wstr "

const HlEventDescription config_events[] = {
    {10, 2, "SystemConfig/CPU",
     "MHz:u32 NumberOfProcessors:u32 MemSize:u32 PageSize:u32/bytes "
     "AllocationGranularity:u32/bytes "
     "ComputerName:wchar[256] DomainName:wchar[134] HyperThreadingFlag:ptr"},
    {11, 2, "SystemConfig/PhyDisk",
     "DiskNumber:u32 BytesPerSector:u32 SectorsPerTrack:u32 TracksPerCylinder:u32 Cylinders:u64 "
     "SCSIPort:u32 SCSIPath:u32 SCSITarget:u32 SCSILun:u32 Manufacturer:wchar[256] "
     "PartitionCount:u32 WriteCacheEnabled:u8 _:u8 BootDriveLetter:wchar[3]"},
    {12, 2, "SystemConfig/LogDisk",
     "StartOffset:u64 PartitionSize:u64/bytes DiskNumber:u32 Size:u32 DriveType:u32 "
     "DriveLetterString:wchar[4] _:u32 PartitionNumber:u32 SectorsPerCluster:u32 "
     "BytesPerSector:u32 _:u32 NumberOfFreeClusters:i64 TotalNumberOfClusters:i64 "
     "FileSystem:wchar[16] VolumeExt:u32"},
    {13, 2, "SystemConfig/NIC",
     "PhysicalAddr:x64 PhysicalAddrLen:u32 Ipv4Index:u32 Ipv6Index:u32 NICDescription:wstr "
     "IpAddresses:wstr DnsServerAddresses:wstr"},
    {14, 2, "SystemConfig/Video",
     "MemorySize:u32/bytes XResolution:u32 YResolution:u32 BitsPerPixel:u32 VRefresh:u32 "
     "ChipType:wchar[256] DACType:wchar[256] AdapterString:wchar[256] BiosString:wchar[256] "
     "DeviceID:wchar[256] StateFlags:x32"},
    {15, 2, "SystemConfig/Services",
     "ProcessID:u32 ServiceState:u32 SubProcessTag:u32 ServiceName:wstr DisplayName:wstr "
     "ProcessName:wstr LoadOrderGroup:wstr SvchostGroup:wstr"},
    {16, 2, "SystemConfig/Power", "S1:u8 S2:u8 S3:u8 S4:u8 S5:u8"},
    {17, 2, "SystemConfig/Network",
     "TcbTablePartitions:u32 MaxHashTableSize:i32 MaxUserPort:u32 TcpTimedWaitDelay:u32"},
    {18, 2, "SystemConfig/OpticalMedia",
     "DiskNumber:u16 BusType:u16 DeviceType:u16 MediaType:u16 StartingOffset:u64 Size:u64/bytes "
     "NumberOfFreeBlocks:u64 TotalNumberOfBlocks:u64 NextWritableAddress:u64 NumberOfSessions:u32 "
     "NumberOfTracks:u32 BytesPerSector:u32 DiscStatus:u16 LastSessionStatus:u16 "
     "DriveLetter:wstr FileSystemName:wstr DeviceName:wstr ManufacturerName:wstr"},
    {19, 0, "SystemConfig/PhyDiskEx", "DiskNumber:u32 Data:byte[*]"},
    {21, 2, "SystemConfig/IRQ",
     "IRQAffinity:x64 IRQNum:i32 DeviceDescriptionLen:u32 DeviceDescription:wstr"},
    {21, 3, "SystemConfig/IRQ",
     "IRQAffinity:x64 IRQGroup:u16 _:u16 IRQNum:i32 DeviceDescriptionLen:u32 "
     "DeviceDescription:wstr"},
    {22, 2, "SystemConfig/PnP", "_:u32[3] " DEVICE_NAMES "PdoName:wstr"},
    {22, 4, "SystemConfig/PnP",
     "ClassGuid:guid UpperFiltersCount:u32 LowerFiltersCount:u32 " DEVICE_NAMES
     "PdoName:wstr ServiceName:wstr"},
    {22, 5, "SystemConfig/PnP",
     "ClassGuid:guid UpperFiltersCount:u32 LowerFiltersCount:u32 DevStatus:x32 "
     "DevProblem:u32 " DEVICE_NAMES "PdoName:wstr ServiceName:wstr"},
    {23, 2, "SystemConfig/IDEChannel",
     "TargetID:u32 DeviceType:u32 DeviceTimingMode:u32 LocationInformationLen:u32 "
     "LocationInformation:wstr"},
    {24, 2, "SystemConfig/NumaNode", "NodeCount:u32 NodeMap:x64[*]"},
    {25, 2, "SystemConfig/Platform",
     "SystemManufacturer:wstr SystemProductName:wstr BiosDate:wstr BiosVersion:wstr"},
    {26, 2, "SystemConfig/ProcessorGroup", "GroupCount:u32 Affinity:byte[*]"},
    {27, 2, "SystemConfig/ProcessorNumber",
     "ProcessorCount:u32 ProcessorNumbers:{Group:u16 Number:u8 _:u8}[$ProcessorCount]"},
    {28, 2, "SystemConfig/DPI", "MachineDPI:u32 UserDPI:u32"},
    {29, 2, "SystemConfig/CodeIntegrity", "CodeIntegrityInfo:x32"},
    {30, 2, "SystemConfig/TelemetryInfo", "MachineID:guid"},
    {31, 2, "SystemConfig/Defragmentation",
     "AlignmentClusters:u64 AvgFreeSpaceSize:u64 ClustersPerSlab:u64 "
     "FragmentedDirectoryExtents:u64 "
     "FragmentedExtents:u64 FreeSpaceCount:u64 LargestFreeSpaceSize:u64"},
    {33, 2, "SystemConfig/DeviceFamily", DEVICE_FAMILY},
    {34, 2, "SystemConfig/FlightIds", "UpdateID:wstr FlightIdList:wstr"},
    {35, 2, "SystemConfig/Processors",
     "ProcessorIndex:u32 FeatureSet:x32 ProcessorSpeed:u32 ProcessorName:wchar[64] "
     "ProcessorIdentifier:wchar[128] VendorIdentifier:wchar[16]"},
    {36, 2, "SystemConfig/Virtualization",
     "VbsEnabled:bool8 HvciEnabled:bool8 HyperVisorEnabled:bool8"},
    {37, 2, "SystemConfig/Boot",
     "BootFlags:x64 FirmwareType:u32 SecureBootEnabled:bool8 SecureBootCapable:bool8"},
    {0},
};
