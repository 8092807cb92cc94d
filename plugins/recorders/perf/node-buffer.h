/* Node writes its jitdump through the C library's buffer, which is lost if a signal ends it. The
 * end of the file is then missing, and with it the functions that were optimized last. */
#pragma once

/* Copies that buffer from the process's memory to the end of its jitdump, if it has one. The
 * process notices nothing, and would later write the same bytes to the same place. */
void node_buffer_rescue(int pid);
