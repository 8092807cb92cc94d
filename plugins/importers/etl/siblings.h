/* Finds the other files of a recording. */
#pragma once

#include "file.h"

/* The EtlFiles to read so that each event of `opened`'s recording comes once. That leaves out
 * `opened` itself if a merged file holds it. Takes `opened` over. */
GPtrArray *etl_list_files(EtlFile *opened, GError **error);
