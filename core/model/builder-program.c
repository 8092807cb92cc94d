/* Makes a profile of a program that was opened without a trace. */
#include "model/builder-private.h"

void hl_builder_add_program(HlBuilder *builder, const HlModule *module, const HlExtent *functions,
                            size_t count)
{
    hl_builder_set_timeless(builder);
    HlModuleId id = hl_builder_add_module(builder, module);
    HlProcessId process = hl_builder_add_process(builder, -1, HL_TIME_MIN);
    HlThreadId thread = hl_builder_add_thread(builder, process, -1, HL_TIME_MIN);
    HlMetricId metric = hl_builder_add_metric(builder, "code-size", HL_UNIT_BYTES, false);
    for (size_t i = 0; i < count; i++) {
        HlFrameId frame = hl_builder_add_frame(
            builder, &(HlFrame){sizeof(HlFrame), id, HL_FRAME_HAS_ADDRESS | HL_FRAME_WHOLE_FUNCTION,
                                functions[i].address});
        hl_builder_add_sample(builder, metric, 0, thread, HL_CPU_UNKNOWN,
                              hl_builder_add_stack(builder, HL_NONE, &frame, 1, HL_ROOT_FIRST),
                              (int64_t)MIN(functions[i].length, UINT32_MAX));
    }
}

bool hl_profile_is_program(const HlProfile *profile)
{
    return hl_profile_count_frames(profile) > 0 &&
           (hl_profile_get_frame(profile, 0)->flags & HL_FRAME_WHOLE_FUNCTION);
}
