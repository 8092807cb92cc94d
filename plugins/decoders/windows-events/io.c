/* Disks, files, the network and the registry. See tables.h. */
#include "tables.h"

/* Bits 17 to 19 are the priority. */
#define DISK                                                                                       \
    "DiskNumber:u32 IrpFlags:u32<|0=None,1=Nocache,2=PagingIo,4=SynchronousApi,8=AssociatedIrp,"   \
    "0x10=BufferedIO,0x20=DeallocateBuffer,0x40=SynchronousPagingIO,0x80=Create,0x100=Read,0x200=" \
    "Write,0x400=Close,0x800=DeferIOCompletion> "
#define DISK_END DISK "TransferSize:u32/bytes _:u32 ByteOffset:u64 FileKey:ptr Irp:ptr"

const HlEventDescription disk_events[] = {
    {10, 2, "DiskIO/Read", DISK_END},
    {11, 2, "DiskIO/Write", DISK_END},
    {12, 2, "DiskIO/ReadInit", "Irp:ptr"},
    {13, 2, "DiskIO/WriteInit", "Irp:ptr"},
    {14, 2, "DiskIO/FlushBuffers", DISK "_:u64 Irp:ptr"},
    {15, 2, "DiskIO/FlushInit", "Irp:ptr"},
    {34, 0, "DiskIO/DriverMajorFunctionCall",
     "MajorFunction:u32 MinorFunction:u32 RoutineAddr:ptr FileKey:ptr Irp:ptr UniqMatchID:u32"},
    {35, 0, "DiskIO/DriverMajorFunctionReturn", "Irp:ptr UniqMatchID:u32"},
    {37, 0, "DiskIO/DriverCompletionRoutine", "Routine:ptr IrpPtr:ptr UniqMatchID:u32"},
    {52, 0, "DiskIO/DriverCompleteRequest", "RoutineAddr:ptr Irp:ptr UniqMatchID:u32"},
    {53, 0, "DiskIO/DriverCompleteRequestReturn", "Irp:ptr UniqMatchID:u32"},
    {55, 2, "DiskIO/OpticalRead", DISK_END},
    {56, 2, "DiskIO/OpticalWrite", DISK_END},
    {58, 2, "DiskIO/OpticalReadInit", "Irp:ptr"},
    {59, 2, "DiskIO/OpticalWriteInit", "Irp:ptr"},
    {0},
};

const HlEventDescription split_events[] = {
    {32, 0, "SplitIo/VolMgr", "ParentIrp:ptr ChildIrp:ptr"},
    {0},
};

#define FILE_NAME "FileKey:ptr FileName:wstr"
#define FILE_VIEW                                                                                  \
    "ViewBase:ptr FileKey:ptr MiscInfo:x64 ViewSize:size/bytes ByteOffset:u64 ProcessID:u32"
#define FILE_VIEWS(opcode, name)                                                                   \
    {opcode, 2, name, "ViewBase:ptr FileKey:ptr MiscInfo:x64 ViewSize:size/bytes ProcessID:u32"},  \
    {                                                                                              \
        opcode, 3, name, FILE_VIEW                                                                 \
    }
#define CREATION                                                                                   \
    "CreateOptions:x32 FileAttributes:x32 ShareAccess:u32<|0=None,1=Read,2=Write,4=Delete> "       \
    "OpenPath:wstr"

/* The thread's id follows the IRP in version 2, and the other pointers in version 3. */
#define OPERATION(opcode, name, first, pointers, last)                                             \
    {opcode, 2, name, first "IrpPtr:ptr _:ptr " pointers last},                                    \
    {                                                                                              \
        opcode, 3, name, first "IrpPtr:ptr " pointers "_:u32 " last                                \
    }
#define FILE_POINTERS "FileObject:ptr FileKey:ptr "
#define SIMPLE(opcode, name) OPERATION(opcode, name, "", FILE_POINTERS, "")
#define TRANSFER(opcode, name)                                                                     \
    OPERATION(opcode, name, "Offset:u64 ", FILE_POINTERS, "IoSize:u32/bytes IoFlags:x32")
#define INFO(opcode, name)                                                                         \
    OPERATION(opcode, name, "", FILE_POINTERS "ExtraInfo:ptr ", "InfoClass:u32")
#define PATH(opcode, name)                                                                         \
    OPERATION(opcode, name, "", FILE_POINTERS "ExtraInfo:ptr ", "InfoClass:u32 Path:wstr")
#define FOLDER(opcode, name)                                                                       \
    OPERATION(opcode, name, "", FILE_POINTERS,                                                     \
              "Length:u32/bytes InfoClass:u32 FileIndex:u32 Pattern:wstr")

const HlEventDescription file_events[] = {
    {0, 0, "FileIO/Name", FILE_NAME},
    {32, 0, "FileIO/FileCreate", FILE_NAME},
    {35, 0, "FileIO/FileDelete", FILE_NAME},
    {36, 0, "FileIO/FileRundown", FILE_NAME},
    FILE_VIEWS(37, "FileIO/MapFile"),
    FILE_VIEWS(38, "FileIO/UnmapFile"),
    FILE_VIEWS(39, "FileIO/MapFileDCStart"),
    FILE_VIEWS(40, "FileIO/MapFileDCStop"),
    OPERATION(64, "FileIO/Create", "", "FileObject:ptr ", CREATION),
    SIMPLE(65, "FileIO/Cleanup"),
    SIMPLE(66, "FileIO/Close"),
    TRANSFER(67, "FileIO/Read"),
    TRANSFER(68, "FileIO/Write"),
    INFO(69, "FileIO/SetInfo"),
    INFO(70, "FileIO/Delete"),
    INFO(71, "FileIO/Rename"),
    FOLDER(72, "FileIO/DirEnum"),
    SIMPLE(73, "FileIO/Flush"),
    INFO(74, "FileIO/QueryInfo"),
    INFO(75, "FileIO/FSControl"),
    {76, 0, "FileIO/OperationEnd", "IrpPtr:ptr ExtraInfo:size NtStatus:x32"},
    FOLDER(77, "FileIO/DirNotify"),
    PATH(79, "FileIO/DeletePath"),
    PATH(80, "FileIO/RenamePath"),
    PATH(81, "FileIO/SetLinkPath"),
    {0},
};

#define ENDS(address)                                                                              \
    "ProcessID:u32 size:u32/bytes daddr:" address " saddr:" address " dport:port sport:port "
#define PACKET(address) ENDS(address) "seqnum:u32 connid:ptr"
#define SENDING(address) ENDS(address) "startime:u32 endtime:u32 seqnum:u32 connid:ptr"
#define HANDSHAKE(address)                                                                         \
    ENDS(address)                                                                                  \
    "mss:u16 sackopt:u16 tsopt:u16 wsopt:u16 rcvwin:u32 rcvwinscale:i16 "                          \
    "sndwinscale:i16 seqnum:u32 connid:ptr"
#define FAILURE "Proto:u16 FailureCode:u16"

const HlEventDescription tcp_events[] = {
    {10, 2, "TcpIp/Send", SENDING("ipv4")},
    {11, 2, "TcpIp/Recv", PACKET("ipv4")},
    {12, 2, "TcpIp/Connect", HANDSHAKE("ipv4")},
    {13, 2, "TcpIp/Disconnect", PACKET("ipv4")},
    {14, 2, "TcpIp/Retransmit", PACKET("ipv4")},
    {15, 2, "TcpIp/Accept", HANDSHAKE("ipv4")},
    {16, 2, "TcpIp/Reconnect", PACKET("ipv4")},
    {17, 2, "TcpIp/Fail", FAILURE},
    {18, 2, "TcpIp/TCPCopy", PACKET("ipv4")},
    {19, 2, "TcpIp/ARPCopy", PACKET("ipv4")},
    {20, 2, "TcpIp/FullACK", PACKET("ipv4")},
    {21, 2, "TcpIp/PartACK", PACKET("ipv4")},
    {22, 2, "TcpIp/DupACK", PACKET("ipv4")},
    {26, 2, "TcpIp/SendIPV6", SENDING("ipv6")},
    {27, 2, "TcpIp/RecvIPV6", PACKET("ipv6")},
    {28, 2, "TcpIp/ConnectIPV6", HANDSHAKE("ipv6")},
    {29, 2, "TcpIp/DisconnectIPV6", PACKET("ipv6")},
    {30, 2, "TcpIp/RetransmitIPV6", PACKET("ipv6")},
    {31, 2, "TcpIp/AcceptIPV6", HANDSHAKE("ipv6")},
    {32, 2, "TcpIp/ReconnectIPV6", PACKET("ipv6")},
    {34, 2, "TcpIp/TCPCopyIPV6", PACKET("ipv6")},
    {0},
};

const HlEventDescription udp_events[] = {
    {10, 2, "UdpIp/Send", PACKET("ipv4")},
    {11, 2, "UdpIp/Recv", PACKET("ipv4")},
    {17, 2, "UdpIp/Fail", FAILURE},
    {26, 2, "UdpIp/SendIPV6", PACKET("ipv6")},
    {27, 2, "UdpIp/RecvIPV6", PACKET("ipv6")},
    {0},
};

#define KEY "InitialTime:i64 Status:x32 Index:u32 KeyHandle:ptr KeyName:wstr"

const HlEventDescription registry_events[] = {
    {10, 2, "Registry/Create", KEY},
    {11, 2, "Registry/Open", KEY},
    {12, 2, "Registry/Delete", KEY},
    {13, 2, "Registry/Query", KEY},
    {14, 2, "Registry/SetValue", KEY},
    {15, 2, "Registry/DeleteValue", KEY},
    {16, 2, "Registry/QueryValue", KEY},
    {17, 2, "Registry/EnumerateKey", KEY},
    {18, 2, "Registry/EnumerateValueKey", KEY},
    {19, 2, "Registry/QueryMultipleValue", KEY},
    {20, 2, "Registry/SetInformation", KEY},
    {21, 2, "Registry/Flush", KEY},
    {22, 2, "Registry/KCBCreate", KEY},
    {23, 2, "Registry/KCBDelete", KEY},
    {24, 2, "Registry/KCBRundownBegin", KEY},
    {25, 2, "Registry/KCBRundownEnd", KEY},
    {26, 2, "Registry/Virtualize", KEY},
    {27, 2, "Registry/Close", KEY},
    {28, 2, "Registry/SetSecurity", KEY},
    {29, 2, "Registry/QuerySecurity", KEY},
    {0},
};
