/* Finds the other files of a recording. */
#pragma once

#include "file.h"

/* The EtlFiles to read so that each event of `opened`'s recording comes once. That leaves out
 * `opened` itself if a merged file holds it. Takes `opened` over. `failures` gets a message for
 * each file that is named like a part, but does not open. */
GPtrArray *etl_list_files(EtlFile *opened, GPtrArray *failures, GError **error);
