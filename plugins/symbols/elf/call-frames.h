/* Unwind rules from a module's call frame information: .eh_frame, or else .debug_frame. */
#pragma once

#include "find-files.h"

typedef struct CallFrames CallFrames;

/* `files` must have a binary. What is needed of them is kept. */
CallFrames *call_frames_new(const ModuleFiles *files);
void call_frames_free(CallFrames *frames);

/* Addresses are in the files' terms. What the rule points to lasts until the next call. */
bool call_frames_find(CallFrames *frames, uint64_t address, HlUnwindRule *rule);
