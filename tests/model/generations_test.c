/* A table without a row for a processor asks nothing of it, so its faults would pass in silence.
 * These fail for a new generation until the tables have it. */
#include <criterion/criterion.h>

#include "checks/counters/counters.h"
#include "checks/hazard/hazard.h"
#include "checks/memory/requirements.h"
#include "tests/support/checking.h"

#define FOR_EACH_TARGET(each)                                                                      \
    for (struct target each = {.processor = processors}; /* NOLINT(bugprone-macro-parentheses) */  \
         (each).processor < processors + processor_count; (each).processor++)

Test(generations, have_a_named_family)
{
    FOR_EACH_TARGET(target) {
        unsigned families = target.processor->families;
        cr_expect(!(families & ~GFX_ALL) && *families_name(test_arena(), families), "%s",
                  target.processor->name);
    }
}

Test(generations, count_scalar_vector_and_lds_accesses)
{
    static const enum queue queues[] = {QUEUE_SMEM, QUEUE_VMEM, QUEUE_LDS};
    FOR_EACH_TARGET(target) {
        struct counters counters = counters_of(&target);
        for (size_t i = 0; i < COUNT_OF(queues); i++)
            cr_expect(counters.capacity[counters.counter_of[queues[i]]], "%s: %s",
                      target.processor->name, queue_name(queues[i]));
    }
}

Test(generations, report_a_missing_wait_and_read_its_fix)
{
    FOR_EACH_TARGET(target) {
        const char *text = test_printf("; wavelint: target=%s\n"
                                       "s_load_dword s4, s[0:1], 0\ns_mov_b32 s5, s4\n"
                                       "ds_read_b32 v1, v0\nv_mov_b32 v2, v1\ns_endpgm\n",
                                       target.processor->name);
        struct report report;
        check_text(text, NULL, &report);
        const char *failure = why_not_fixed(text, NULL, &report);
        cr_expect(report.complete && report.diagnostics.count == 2 && !failure, "%s%s%s", text,
                  describe_report(&report), failure ? failure : "");
        report_free(&report);
    }
}

Test(generations, have_hazards_that_fit_a_mask)
{
    FOR_EACH_TARGET(target) {
        unsigned count = 0, families = 0;
        const struct hazard *row;
        for (size_t i = 0; (row = hazard_row_at(i)); i++) {
            families = row->rule.id ? row->rule.families : families;
            count += target_in(&target, row->only_on ? row->only_on : families);
        }
        cr_expect(count && count <= MAX_ROWS, "%s has %u rows", target.processor->name, count);
    }
}

Test(generations, invalidate_to_acquire_beyond_the_workgroup)
{
    FOR_EACH_TARGET(target) {
        struct memory_model model = memory_model_of(&target);
        for (enum scope scope = SCOPE_CLUSTER; scope <= SCOPE_SYSTEM; scope++)
            cr_expect(model.at[scope].invalidates, "%s: %s", target.processor->name,
                      scope_names[scope]);
    }
}
