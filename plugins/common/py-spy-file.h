/* What the py-spy recorder and the speedscope importer agree on. */
#pragma once

/* A word in the command line of each process that the recorder runs for its own ends. */
#define PY_SPY_HELPER_WORD "hotloupe:helper"

/* A key that the recorder adds to the file: the command's exit status. */
#define PY_SPY_STATUS_KEY "hotloupeExitStatus"
