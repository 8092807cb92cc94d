/* Collects the frame lines of one sample and turns them into a stack. Few of a file's lines are
 * distinct, so each is parsed once and then found by its text. */
#pragma once

#include "syntax.h"

#include <hotloupe/builder.h>

typedef struct ScriptFrames ScriptFrames;

ScriptFrames *script_frames_new(HlBuilder *builder);
void script_frames_free(ScriptFrames *frames);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ScriptFrames, script_frames_free)

/* Adds the caller of the frames so far. False if the line is no frame. */
bool script_frames_push(ScriptFrames *frames, Text line);

/* Adds to the last frame. False if there is none. */
bool script_frames_set_source(ScriptFrames *frames, const ScriptSource *source);

size_t script_frames_count(const ScriptFrames *frames);

/* Whether an earlier stack had the last frame at its root. */
bool script_frames_end_at_known_root(const ScriptFrames *frames);

/* Whether they are as many as perf prints by default, while no stack has had more. */
bool script_frames_are_at_limit(ScriptFrames *frames);

/* Both leave no frames. */
void script_frames_drop(ScriptFrames *frames);
HlStackHandle script_frames_take_stack(ScriptFrames *frames, const ScriptHeader *header,
                                       bool is_cut);
