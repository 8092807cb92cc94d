/* The user's part of a saved profile: the metric, the filter, marks and notes. */
#include "query/filter.h"
#include "query/spots.h"
#include "saved/sections.h"

enum {
    MAX_STEPS = 10000,
    MAX_SPOTS = 1000000,
};

enum {
    HIDES = 1 << 0,
    DISABLED = 1 << 1,
};

static void pack_steps(HlPacker *out, const GPtrArray *steps)
{
    hl_pack_number(out, steps->len);
    for (guint i = 0; i < steps->len; i++) {
        const HlStep *step = steps->pdata[i];
        hl_pack_number(out, step->kind);
        hl_pack_number(out, (step->hides ? HIDES : 0) | (step->disabled ? DISABLED : 0));
        hl_pack_signed(out, step->range.start_ns);
        hl_pack_signed(out, step->range.end_ns);
        hl_pack_text(out, step->pattern);
        hl_pack_real(out, step->number);
        hl_pack_text(out, step->label);
        hl_pack_number(out, step->n_ids);
        for (uint32_t k = 0; k < step->n_ids; k++)
            hl_pack_number(out, step->ids[k]);
    }
}

void hl_pack_work(HlPacker *out, const HlSavedWork *work)
{
    hl_pack_number(out, work->metric);
    hl_pack_number(out, work->count);
    pack_steps(out, work->filter);
    pack_steps(out, work->marks);
    hl_pack_number(out, work->spots ? work->spots->len : 0);
    for (guint i = 0; work->spots && i < work->spots->len; i++) {
        const HlSpot *spot = work->spots->pdata[i];
        hl_pack_text(out, spot->file);
        hl_pack_number(out, spot->line);
        hl_pack_id(out, spot->module);
        hl_pack_number(out, spot->start);
        hl_pack_number(out, spot->end);
    }
    hl_pack_text(out, work->notes);
}

/* A pattern that this machine's regular expressions refuse must not keep the file from opening. So
 * its step is switched off, and its mark dropped. */
static GPtrArray *unpack_steps(HlUnpacker *in, bool are_marks)
{
    GPtrArray *steps = hl_filter_new();
    HlVector ids = {0};
    HL_UNPACK_EACH (in, i) {
        HlStep step = {sizeof step, hl_unpack_below(in, HL_LAST_STEP_KIND + 1)};
        uint32_t flags = hl_unpack_below(in, DISABLED << 1);
        step.range.start_ns = hl_unpack_signed(in);
        step.range.end_ns = hl_unpack_signed(in);
        step.pattern = hl_unpack_name(in);
        step.number = hl_unpack_real(in);
        step.label = hl_unpack_text(in);
        ids.count = 0;
        HL_UNPACK_EACH (in, k) {
            uint32_t id = hl_unpack_below(in, UINT64_C(1) << 32);
            HL_UNPACKER_APPEND(in, &ids, id);
        }
        step.n_ids = ids.count;
        step.ids = ids.data;
        bool is_in_range =
            are_marks ? step.number >= HL_CATEGORY_FIRST_MARK && step.number < HL_CATEGORY_FIRST_OWN
                      : step.number >= 0 && step.number <= 100;
        if (!hl_unpacker_require(in, i < MAX_STEPS && is_in_range && step.range.start_ns >= 0 &&
                                         step.range.end_ns >= 0))
            break;
        HlStep mark = {sizeof mark, HL_STEP_INCLUDE, .pattern = step.pattern};
        bool is_valid = hl_step_check(are_marks ? &mark : &step, NULL);
        step.hides = flags & HIDES;
        step.disabled = (flags & DISABLED) || !is_valid;
        if (is_valid || !are_marks)
            g_ptr_array_add(steps, hl_step_copy(&step));
    }
    hl_vector_clear(&ids);
    return steps;
}

void hl_unpack_work(HlUnpacker *in, const HlProfile *profile, HlSavedWork *work)
{
    work->metric = hl_unpack_below(in, hl_profile_count_metrics(profile));
    work->count = hl_unpack_below(in, 2);
    work->filter = unpack_steps(in, false);
    work->marks = unpack_steps(in, true);
    work->spots = g_ptr_array_new_with_free_func((GDestroyNotify)hl_spot_free);
    HL_UNPACK_EACH (in, i) {
        HlSpot spot = {hl_unpack_text(in)};
        spot.line = hl_unpack_below(in, UINT64_C(1) << 32);
        spot.module = hl_unpack_below(in, (uint64_t)HL_MAX_ROWS + 1) - 1;
        spot.start = hl_unpack_number(in);
        spot.end = hl_unpack_number(in);
        if (hl_unpacker_require(in, i < MAX_SPOTS))
            g_ptr_array_add(work->spots, hl_spot_copy(&spot));
    }
    work->notes = hl_unpack_name(in);
}
