/* The perf recorder may record an event twice: as usual, and with a brief copy of the stack. It
 * switches between the two as it records. To the importer they are one event. */
#pragma once

/* The brief one has the other's name, and then this. */
#define PERF_BRIEF_ENDING ".brief"
