/* The rules for what could not be read or checked. */
#include "checks/checks.h"
#include "checks/rules.h"

#define SYNTAX_SOURCE "LLVM 22, User Guide for AMDGPU Backend, and llvm-mc 22"
#define OWN_SOURCE "wavelint's manual, docs/inputs.md"

static const struct rule problem_rules[PROBLEM_COUNT] = {
    [PROBLEM_UNREADABLE] =
        {
            .id = "input/unreadable",
            .families = GFX_ALL,
            .summary = "The input as a whole cannot be read",
            .explanation =
                "The file is missing, is in an encoding or a format that wavelint does not "
                "read, or is malformed. Nothing in it was checked.",
            .source = OWN_SOURCE,
        },
    [PROBLEM_TARGET] =
        {
            .id = "input/target",
            .families = GFX_ALL,
            .summary = "The target is missing, unknown or inconsistent",
            .explanation =
                "Every rule depends on the processor, so it is never guessed. Name it with "
                "`--target`, a `wavelint: target=` comment, `.amdgcn_target` or `.wavelint.json`. "
                "`wavelint "
                "targets` lists the processors.",
            .source = SYNTAX_SOURCE,
            .example = "+; wavelint: target=gfx942\n"
                       "s_endpgm",
        },
    [PROBLEM_BAD_SETTINGS] =
        {
            .id = "input/bad-settings",
            .families = GFX_ALL,
            .summary = "A `.wavelint.json` file is refused",
            .explanation = "The file cannot be read, is malformed, or has an unknown key, rule or "
                           "target. None of the files that it governs was checked.",
            .source = "wavelint's manual, docs/settings.md",
        },
    [PROBLEM_SYNTAX] =
        {
            .id = "input/syntax",
            .families = GFX_ALL,
            .summary = "A statement is malformed",
            .explanation =
                "The assembler would refuse this statement. Checking goes on with the next "
                "one.",
            .source = SYNTAX_SOURCE,
            .example_target = "gfx942",
            .example = "-.set count, (4 +\n"
                       "+.set count, (4 + 1)\n"
                       "s_endpgm",
        },
    [PROBLEM_UNKNOWN_INSTRUCTION] =
        {
            .id = "input/unknown-instruction",
            .families = GFX_ALL,
            .summary = "The target has no such instruction",
            .explanation =
                "What an unknown instruction does is unknown, so faults that span it are "
                "not reported. Check the spelling and the target.",
            .source = SYNTAX_SOURCE,
            .example_target = "gfx942",
            .example = "-s_wait_loadcnt 0x0\n"
                       "+s_waitcnt vmcnt(0)\n"
                       "s_endpgm",
        },
    [PROBLEM_BAD_OPERAND] =
        {
            .id = "input/bad-operand",
            .families = GFX_ALL,
            .summary = "An operand or modifier does not fit the instruction",
            .explanation =
                "No form of the instruction takes these operands on this target, so faults "
                "that span it are not reported.",
            .source = SYNTAX_SOURCE,
            .example_target = "gfx942",
            .example = "-v_mov_b32 v0\n"
                       "+v_mov_b32 v0, 1\n"
                       "s_endpgm",
        },
    [PROBLEM_BAD_ANNOTATION] =
        {
            .id = "input/bad-annotation",
            .families = GFX_ALL,
            .summary = "A `wavelint:` comment or a `memory` object is malformed",
            .explanation =
                "The annotation has an unknown key, ordering, scope or rule, or does not "
                "fit its instruction. What it asks for was not checked.",
            .source = OWN_SOURCE,
            .example_target = "gfx942",
            .example = "-; wavelint: fence ordering=release scope=device\n"
                       "+; wavelint: fence ordering=release scope=agent\n"
                       "s_endpgm",
        },
    [PROBLEM_UNSUPPORTED] =
        {
            .id = "input/unsupported",
            .families = GFX_ALL,
            .summary = "The input uses something that wavelint does not model",
            .explanation = "The input may be valid, but its effect cannot be followed, so the code "
                           "around it is not verified.",
            .source = OWN_SOURCE,
        },
    [PROBLEM_UNRESOLVED_JUMP] =
        {
            .id = "input/unresolved-jump",
            .families = GFX_ALL,
            .summary = "A jump goes to an unknown place",
            .explanation =
                "The destination cannot be worked out from the code, so what is in flight "
                "at the jump is not followed any further.",
            .source = "wavelint's manual, docs/control-flow.md",
            .example_target = "gfx942",
            .example = "-s_setpc_b64 s[4:5]\n"
                       "+s_branch done\n"
                       "done:\n"
                       "s_endpgm",
        },
    [PROBLEM_UNMATCHED_INTENT] =
        {
            .id = "input/unmatched-intent",
            .families = GFX_ALL,
            .summary = "The MIR given with `--intent` does not match the code",
            .explanation =
                "Some fences or orderings could not be carried over, so the code was not held to "
                "them. Make the file from the same module and with the same options as the code, "
                "adding `-stop-before=si-memory-legalizer`.",
            .source = "wavelint's manual, docs/mir.md",
        },
    [PROBLEM_TAKEN_FOR_DATA] =
        {
            .id = "input/taken-for-data",
            .severity = SEVERITY_NOTE,
            .families = GFX_ALL,
            .summary = "Bare words that nothing leads to are not checked",
            .explanation =
                "No branch leads to these words, and they do not decode up to a branch, a jump or "
                "an `s_endpgm`. If they are code that is entered from elsewhere, check them by "
                "themselves to see what is wrong. If they are data, leave them out.",
            .source = "wavelint's manual, docs/machine-code.md",
        },
    [PROBLEM_LIMIT] =
        {
            .id = "input/limit",
            .families = GFX_ALL,
            .summary = "The input is past a limit",
            .explanation = "Checking stopped at the limit that the message names. The rest of the "
                           "input is not verified.",
            .source = OWN_SOURCE,
        },
};

const struct rule unused_allowance_rule = {
    .id = "input/unused-allow",
    .severity = SEVERITY_NOTE,
    .families = GFX_ALL,
    .summary = "A `wavelint: allow` comment suppresses nothing",
    .explanation = "The rule does not fire here. Remove the comment, so that it cannot hide a "
                   "later fault.",
    .source = OWN_SOURCE,
    .example_target = "gfx942",
    .example = "-v_mov_b32 v0, v1 ; wavelint: allow wait/read-before-load -- v1 is ready\n"
               "+v_mov_b32 v0, v1\n"
               "s_endpgm",
};

const struct rule *rule_of_problem(enum problem problem)
{
    return &problem_rules[problem];
}

const struct rule *input_rule_at(size_t index)
{
    if (index < PROBLEM_COUNT)
        return &problem_rules[index];
    return index == PROBLEM_COUNT ? &unused_allowance_rule : NULL;
}
