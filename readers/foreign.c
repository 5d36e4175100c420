/* One sign of AMDGPU settles it: an instruction of any processor, a directive, or a `wavelint:`
 * comment. Without one, code can hide only behind `.include`, so a file that includes another must
 * also show an instruction of some other architecture. */
#include "readers/foreign.h"

#include <ctype.h>

#include "model/isa.h"
#include "readers/mir.h"
#include "readers/statement.h"

static const char *const own_directives[] = {".amdgcn", ".amdgpu", ".amdhsa", ".amd_", ".hsa_"};
static const char *const own_mir_words[] = {"amdgcn", "$sgpr", "$vgpr", "$agpr", "$exec"};

/* Moves, calls and returns of x86, Arm, RISC-V, MIPS, Power and s390. */
static const char *const foreign_words[] = {
    "mov", "movl", "movq", "ret", "retl", "retq", "jmp",  "syscall", "ldr", "ldp",   "bl",
    "bx",  "addi", "jal",  "jr",  "li",   "blr",  "mflr", "ecall",   "lgr", "brasl",
};

struct signs {
    bool own, foreign, includes;
};

/* Shortens `word`, which may end in encoding suffixes, as in `v_add_f32_e64_dpp`. A name without an
 * underscore, such as `exp`, could be anyone's. */
static bool is_own_mnemonic(char *word)
{
    for (char *last; (last = strrchr(word, '_')); *last = '\0')
        if (isa_find_mnemonic(word, UINT32_MAX))
            return true;
    return false;
}

static void note_statement(struct span code, struct signs *signs)
{
    struct span name = take_name(&code);
    while (name.length && take_char(&code, ':'))
        name = take_name(&code);
    char word[2 * ISA_NAME_SIZE] = {0};
    for (size_t i = 0; i < name.length && i < sizeof word - 1; i++)
        word[i] = (char)tolower((unsigned char)name.data[i]);

    signs->includes |= !strcmp(word, ".include");
    for (size_t i = 0; i < COUNT_OF(foreign_words); i++)
        signs->foreign |= !strcmp(word, foreign_words[i]);
    for (size_t i = 0; i < COUNT_OF(own_directives); i++)
        signs->own |= !strncmp(word, own_directives[i], strlen(own_directives[i]));
    signs->own |= is_own_mnemonic(word);
}

static bool is_own_mir(struct span text)
{
    for (size_t i = 0; i < COUNT_OF(own_mir_words); i++)
        if (memmem(text.data, text.length, own_mir_words[i], strlen(own_mir_words[i])))
            return true;
    return false;
}

bool is_foreign_assembly(const char *name, struct span text)
{
    if (!text.length)
        return true;
    /* UTF-16, for one, cannot be judged. */
    if (memchr(text.data, 0, text.length) || (looks_like_mir(name, text) && is_own_mir(text)))
        return false;
    const char *at = span_without_byte_order_mark(text).data, *end = span_end(text);

    struct arena arena = {0};
    struct statement statement = {0};
    struct signs signs = {0};
    while (at < end && !signs.own) {
        at = statement_scan(&arena, at, end, &statement);
        signs.own = statement.remarks.count;
        note_statement(statement.code, &signs);
    }
    arena_free(&arena);
    return !signs.own && (signs.foreign || !signs.includes);
}
