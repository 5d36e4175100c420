/* The ways in which an input can fail to be read or analysed. Each has an `input/` rule. */
#ifndef WAVELINT_MODEL_PROBLEM_H
#define WAVELINT_MODEL_PROBLEM_H

/* How the message starts when a PROBLEM_TARGET is that there is none. */
#define NO_TARGET_GIVEN "no target is given"

enum problem {
    PROBLEM_UNREADABLE, /* The input as a whole: no such file, malformed JSON, wrong encoding. */
    PROBLEM_TARGET,     /* None given, unknown, or at odds with the wave size or a mode. */
    PROBLEM_BAD_SETTINGS,
    PROBLEM_SYNTAX,
    PROBLEM_UNKNOWN_INSTRUCTION,
    PROBLEM_BAD_OPERAND,
    PROBLEM_BAD_ANNOTATION, /* A `wavelint:` comment or a `memory` object. */
    PROBLEM_UNSUPPORTED,    /* Valid input that wavelint does not model. */
    PROBLEM_UNRESOLVED_JUMP,
    PROBLEM_UNMATCHED_INTENT,
    PROBLEM_TAKEN_FOR_DATA, /* A note: the check is complete all the same. */
    PROBLEM_LIMIT,
    PROBLEM_COUNT,
};

#endif
