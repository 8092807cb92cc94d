/* The events of Windows' classic providers, under PerfView's names. An event's id is its opcode.
 *
 * The importer puts "FileName" and "ElapsedTime" before the fields of an operation on a disk or a
 * file, so those layouts skip their own path and their own count of ticks. */
#pragma once

#include <hotloupe/plugin.h>

#define DEVICE_FAMILY "UAPInfo:x64 DeviceFamily:u32 DeviceForm:u32"

extern const HlEventDescription process_events[], thread_events[], image_events[], job_events[],
    alpc_events[], object_events[];
extern const HlEventDescription disk_events[], split_events[], file_events[], tcp_events[],
    udp_events[], registry_events[];
extern const HlEventDescription memory_events[], heap_events[], pool_events[];
extern const HlEventDescription session_events[], perf_events[], stack_events[], power_events[],
    config_events[];
extern const HlEventDescription image_id_events[], system_events[], metadata_events[];
