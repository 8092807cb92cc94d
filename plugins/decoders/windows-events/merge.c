/* What KernelTraceControl adds to a trace when it merges one. See tables.h. */
#include "tables.h"

#define DEBUG_ID "ImageBase:ptr ProcessID:u32 GuidSig:guid Age:u32 PDBFileName:str"

const HlEventDescription image_id_events[] = {
    {0, 0, "ImageID",
     "ImageBase:ptr ImageSize:size/bytes ProcessID:u32 TimeDateStamp:u32 OriginalFileName:wstr"},
    {32, 0, "ImageID/None", "ImageBase:ptr ProcessID:u32"},
    {34, 0, "ImageID/DbgID_DBG",
     "ImageBase:ptr ProcessID:u32 ImageChecksum:u32 TimeDateStamp:u32 ImageSize:u32/bytes "
     "DBGFileName:wstr"},
    {36, 0, "ImageID/DbgID_RSDS", DEBUG_ID},
    {37, 0, "ImageID/DbgID_ILRSDS", DEBUG_ID},
    {38, 0, "ImageID/DbgPPDB",
     "ImageBase:ptr ProcessID:u32 TimeDateStamp:u32 MajorVersion:u16 MinorVersion:u16"},
    {39, 0, "ImageID/DbgEmbeddedPPDB",
     "ImageBase:ptr ProcessID:u32 MajorVersion:u16 MinorVersion:u16 Data:byte[*]"},
    {40, 0, "ImageID/DbgDeterministic", "ImageBase:ptr ProcessID:u32"},
    {41, 0, "ImageID/Failure", "Message:wstr"},
    {64, 0, "ImageID/FileVersion",
     "ImageSize:u32/bytes TimeDateStamp:u32 OrigFileName:wstr FileDescription:wstr "
     "FileVersion:wstr "
     "BinFileVersion:wstr VerLanguage:wstr ProductName:wstr CompanyName:wstr ProductVersion:wstr "
     "FileId:wstr ProgramId:wstr"},
    {0},
};

const HlEventDescription system_events[] = {
    {32, 0, "SysConfig/BuildInfo", "InstallDate:filetime BuildLab:wstr ProductName:wstr"},
    {33, 0, "SysConfig/SystemPaths", "SystemDirectory:wstr SystemWindowsDirectory:wstr"},
    {34, 0, "SysConfig/UnknownVolume", "Value:wstr"},
    {35, 0, "SysConfig/VolumeMapping", "NtPath:wstr DosPath:wstr"},
    {36, 0, "SysConfig/NetworkInterface",
     "Luid:x64 Index:u32 Guid:guid Alias:wstr Description:wstr"},
    {37, 0, "SysConfig/DeviceFamily", DEVICE_FAMILY},
    {0},
};

const HlEventDescription metadata_events[] = {
    {32, 0, "MetaData/EventInfo",
     "ProviderGuid:guid EventGuid:guid EventID:u16 Version:u8 Channel:u8 Level:u8 Opcode:u8 "
     "Task:u16 Keywords:x64"},
    {33, 0, "MetaData/EventMapInfo", "ProviderGuid:guid _:u32 Flags:x32 EntryCount:u32"},
    {0},
};
