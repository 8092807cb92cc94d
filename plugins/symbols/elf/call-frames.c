/* See call-frames.h. */
#include "call-frames.h"

#include "frame-rule.h"
#include "go.h"
#include "unstated-rules.h"

struct CallFrames {
    ElfFile *binary;
    ElfFile *debug_file;  /* the one with .debug_frame, or NULL */
    FrameTable *eh_frame; /* this and the next are read when first needed */
    FrameTable *debug_frame;
    GArray *roots; /* of Go's stacks; read with .debug_frame */
    RuleRoom room; /* of the rule last found */
};

static bool has_debug_frame(const ElfFile *file)
{
    return file && (elf_find_section(file->elf, ".debug_frame", NULL) ||
                    elf_find_section(file->elf, ".zdebug_frame", NULL));
}

CallFrames *call_frames_new(const ModuleFiles *files)
{
    CallFrames *frames = g_new0(CallFrames, 1);
    frames->binary = elf_file_ref(files->binary);
    if (has_debug_frame(files->binary))
        frames->debug_file = elf_file_ref(files->binary);
    else if (has_debug_frame(files->dwarf))
        frames->debug_file = elf_file_ref(files->dwarf);
    return frames;
}

void call_frames_free(CallFrames *frames)
{
    g_clear_pointer(&frames->roots, g_array_unref);
    g_clear_pointer(&frames->debug_frame, frame_table_free);
    g_clear_pointer(&frames->eh_frame, frame_table_free);
    g_clear_pointer(&frames->debug_file, elf_file_unref);
    elf_file_unref(frames->binary);
    g_free(frames);
}

static bool find_debug_rule(CallFrames *frames, const FrameEntry *entry, uint64_t address,
                            HlUnwindRule *rule)
{
    bool is_found = frame_rule_find(entry, address, &frames->room, rule);
    for (guint i = 0; i < frames->roots->len; i++) {
        if (g_array_index(frames->roots, uint64_t, i) == entry->start)
            rule->return_address = (HlUnwindValue){HL_UNWIND_UNDEFINED};
    }
    return is_found;
}

bool call_frames_find(CallFrames *frames, uint64_t address, HlUnwindRule *rule)
{
    FrameEntry entry;
    if (!frames->eh_frame)
        frames->eh_frame = frame_table_new_for_eh_frame(frames->binary);
    if (frame_table_find(frames->eh_frame, address, &entry))
        return frame_rule_find(&entry, address, &frames->room, rule);
    if (frames->debug_file && !frames->debug_frame) {
        frames->debug_frame = frame_table_new_for_debug_frame(frames->debug_file);
        frames->roots = go_list_stack_roots(frames->debug_file);
    }
    if (frames->debug_frame && frame_table_find(frames->debug_frame, address, &entry))
        return find_debug_rule(frames, &entry, address, rule);
    rule->start = address;
    rule->end = address + 1;
    return unstated_rule_find(frames->binary, address, rule);
}
