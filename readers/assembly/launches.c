/* A comment's launch holds for the function of the next instruction and those after it, in the
 * order of the text. Inside `.amdhsa_kernel` it holds for that kernel alone. */
#include "readers/assembly/reader.h"

static void mark(struct reader *reader, uint32_t insn)
{
    struct section *section = reader->last_code_section;
    frames_keep(reader, sizeof(struct launch_mark));
    *VECTOR_PUSH(reader->arena, &section->launches) = (struct launch_mark){
        insn == NO_INSN ? section->code.insns.count : insn, reader->settings.launch};
}

void launches_add_comment(struct reader *reader, struct launch launch, uint32_t insn)
{
    if (reader->descriptor) {
        reader->descriptor->launch = launch_or(launch, reader->descriptor->launch);
    } else if (launch_is_stated(launch)) {
        reader->settings.launch = launch_or(launch, reader->settings.launch);
        mark(reader, insn);
    }
}

void launches_enter_section(struct reader *reader)
{
    if (launch_is_stated(reader->settings.launch))
        mark(reader, NO_INSN);
}

void launches_publish(struct reader *reader, const struct placement *placements)
{
    struct program *program = &reader->reading->program;
    uint32_t at = 0;
    for (uint32_t i = 0; i < reader->code_sections.count; i++) {
        const struct section *section = reader->code_sections.items[i];
        for (uint32_t passed = 0; at < program->functions.count &&
                                  program->functions.items[at].first < placements[i].end;
             at++) {
            struct function *function = &program->functions.items[at];
            while (passed < section->launches.count &&
                   placements[i].first + section->launches.items[passed].insn < function->end)
                passed++;
            if (passed)
                function->launch = section->launches.items[passed - 1].launch;
        }
    }
    /* Even a comment below the code can mean no other. */
    if (program->functions.count == 1)
        program->functions.items[0].launch = reader->settings.launch;
}
