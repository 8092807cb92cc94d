/* The events of the Windows kernel, under PerfView's names. */
#include <glib/gi18n-lib.h>
#include <hotloupe/plugin.h>

#define DISK_END                                                                                   \
    "DiskNumber:u32 IrpFlags:x32 TransferSize:u32/bytes _:u32 ByteOffset:u64 FileKey:ptr Irp:ptr"

static const HlEventDescription disk[] = {
    {10, 2, "DiskIO/Read", DISK_END},
    {11, 2, "DiskIO/Write", DISK_END},
    {12, 2, "DiskIO/ReadInit", "Irp:ptr"},
    {13, 2, "DiskIO/WriteInit", "Irp:ptr"},
    {14, 2, "DiskIO/FlushBuffers", "DiskNumber:u32 IrpFlags:x32 _:u64 Irp:ptr"},
    {15, 2, "DiskIO/FlushInit", "Irp:ptr"},
    {0},
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "windows-events",
    .name = N_("Events of the Windows kernel"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .decoders =
        (const HlEventDecoder *const[]){
            &(const HlEventDecoder){sizeof(HlEventDecoder), "kernel-disk", "Windows Kernel",
                                    "3d6fa8d4-fe05-11d0-9dda-00c04fd7ba7c", disk},
            NULL},
};

HL_DEFINE_PLUGIN(plugin)
