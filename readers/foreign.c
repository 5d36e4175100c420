/* One sign of AMDGPU settles it: an instruction of any processor, a directive, or a `wavelint:`
 * comment. Without one, a file in which code can hide must show a sign of some other architecture.
 * Code can hide behind `.include` and, where it is expected, in data and in the calls of macros. */
#include "readers/foreign.h"

#include <ctype.h>

#include "model/isa.h"
#include "readers/listing/radv/radv.h"
#include "readers/mir/mir.h"
#include "readers/text/statement.h"

static const char *const own_directives[] = {".amdgcn", ".amdgpu", ".amdhsa", ".amd_", ".hsa_"};
static const char *const own_mir_words[] = {"amdgcn", "$sgpr", "$vgpr", "$agpr", "$exec"};

/* Moves, calls and returns of x86, Arm, RISC-V, MIPS, Power and s390, and what only their
 * assemblers take. None is a likely name for a macro. */
static const char *const foreign_words[] = {
    "mov",         "movl",    "movq",    "ret",     "retl",    "retq",     "jmp",
    "syscall",     "ldr",     "ldp",     "bl",      "bx",      "addi",     "jal",
    "jr",          "li",      "blr",     "mflr",    "ecall",   "lgr",      "brasl",
    "rts",         "jirl",    "svc",     "cpuid",   "section", "segment",  "global",
    "extern",      "bits",    "db",      "dw",      "dd",      "dq",       ".arch",
    ".arm",        ".thumb",  ".syntax", ".cpu",    ".fpu",    ".inst",    ".intel_syntax",
    ".att_syntax", ".code16", ".code32", ".code64", ".option", ".machine", ".abiversion",
};

/* `#` stands for a number. */
static const char *const foreign_registers[] = {
    "rax", "rbx", "rcx", "rdx", "rsi", "rdi", "rsp",  "rbp",  "eax",  "ebx",
    "ecx", "edx", "esi", "edi", "esp", "ebp", "xmm#", "ymm#", "zmm#", "sp",
    "lr",  "ra",  "r#",  "x#",  "w#",  "$#",  "$sp",  "$ra",
};

static const char *const data_directives[] = {
    ".byte",  ".short", ".hword", ".word",   ".long",  ".int", ".quad", ".octa", ".2byte",
    ".4byte", ".8byte", ".fill",  ".incbin", ".value", ".dc",  ".dc.b", ".dc.w", ".dc.l",
};

struct signs {
    bool own, foreign, includes;
    bool hidden_code;        /* Data among code, or a statement that may call a macro. */
    bool in_data, in_object; /* By the section, and by its last label. */
    struct span object;      /* The last name that `.type` declared to be one. */
};

static bool is_among(const char *word, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!strcmp(word, words[i]))
            return true;
    return false;
}

#define IS_AMONG(word, words) is_among(word, words, COUNT_OF(words))

static bool contains(struct span text, const char *word)
{
    return text.length && memmem(text.data, text.length, word, strlen(word));
}

/* Shortens `word`, which may end in encoding suffixes, as in `v_add_f32_e64_dpp`. A name without an
 * underscore, such as `exp`, could be anyone's. */
static bool is_own_mnemonic(char *word)
{
    for (char *last; (last = strrchr(word, '_')); *last = '\0')
        if (isa_find_mnemonic(word, UINT32_MAX))
            return true;
    return false;
}

static bool names_foreign_register(struct span operands)
{
    char word[8];
    size_t length = 0;
    for (size_t i = 0; i <= operands.length; i++) {
        int c = i < operands.length ? (unsigned char)ascii_lower(operands.data[i]) : ' ';
        if (!ascii_is_alphanumeric((char)c) && c != '_' && c != '$') {
            word[length] = '\0';
            if (IS_AMONG(word, foreign_registers))
                return true;
            length = 0;
        } else if (length < sizeof word - 1 && !(isdigit(c) && length && word[length - 1] == '#')) {
            word[length++] = (char)(isdigit(c) ? '#' : c);
        }
    }
    return false;
}

static void note_directive(const char *word, struct span operands, struct signs *signs)
{
    signs->includes |= !strcmp(word, ".include");
    signs->hidden_code |= !signs->in_data && !signs->in_object && IS_AMONG(word, data_directives);
    if (!strcmp(word, ".type")) {
        struct span name = take_name(&operands);
        signs->object = contains(operands, "object") ? name : (struct span){0};
    }
    if (!strcmp(word, ".section") || !strcmp(word, ".pushsection"))
        signs->in_data = !contains(operands, "text") && !contains(operands, "x\"") &&
                         !contains(operands, "\"x") && !contains(operands, "execinstr");
    else if (!strcmp(word, ".data") || !strcmp(word, ".rodata") || !strcmp(word, ".bss"))
        signs->in_data = true;
    else if (!strcmp(word, ".text") || !strcmp(word, ".popsection") || !strcmp(word, ".previous"))
        signs->in_data = false;
    else
        return;
    signs->in_object = false;
}

static void note_statement(struct span code, bool expected, struct signs *signs)
{
    struct span name = take_name(&code);
    for (; name.length && take_char(&code, ':'); name = take_name(&code))
        signs->in_object = span_equals(name, signs->object);
    if (!name.length || take_char(&code, '='))
        return;
    char word[2 * ISA_NAME_SIZE] = {0};
    for (size_t i = 0; i < name.length && i < sizeof word - 1; i++)
        word[i] = ascii_lower(name.data[i]);

    signs->foreign |= IS_AMONG(word, foreign_words);
    if (*word == '.') {
        note_directive(word, code, signs);
    } else if (expected && !signs->foreign) {
        signs->hidden_code = true;
        /* A macro's arguments may be named anything; no other maker's mnemonic has an underscore.
         */
        signs->foreign = !signs->includes && !strchr(word, '_') && names_foreign_register(code);
    }
    for (size_t i = 0; i < COUNT_OF(own_directives); i++)
        signs->own |= !strncmp(word, own_directives[i], strlen(own_directives[i]));
    signs->own |= is_own_mnemonic(word);
}

static bool is_own_mir(struct span text)
{
    for (size_t i = 0; i < COUNT_OF(own_mir_words); i++)
        if (contains(text, own_mir_words[i]))
            return true;
    return false;
}

struct survey {
    struct arena arena;
    struct span text;
    bool expected;
    struct signs signs;
};

static void gather_signs(void *data)
{
    struct survey *survey = data;
    struct source_statement statement = {0};
    const char *at = survey->text.data, *end = span_end(survey->text);
    while (at < end && !survey->signs.own) {
        at = statement_scan(&survey->arena, at, end, &statement);
        survey->signs.own = statement.remarks.count;
        note_statement(statement.code, survey->expected, &survey->signs);
    }
}

static bool is_foreign(const char *name, struct span text, bool expected)
{
    if (!text.length)
        return true;
    /* UTF-16, for one, cannot be judged. */
    if (memchr(text.data, 0, text.length))
        return false;
    if (looks_like_radv_dump(text))
        return false;
    bool is_mir = looks_like_mir(name, text);
    if (is_mir && is_own_mir(text))
        return false;

    struct guard guard = {0};
    struct survey survey = {
        .arena.guard = &guard, .text = span_without_byte_order_mark(text), .expected = expected};
    enum stop stop = guard_run(&guard, gather_signs, &survey);
    arena_free(&survey.arena);
    struct signs signs = survey.signs;
    bool may_hide = signs.includes || (expected && !is_mir && signs.hidden_code);
    /* A text that could not be judged is checked, not passed over. */
    return !stop && !signs.own && (signs.foreign || !may_hide);
}

bool is_foreign_assembly(const char *name, struct span text)
{
    return is_foreign(name, text, false);
}

bool is_foreign_despite_target(const char *name, struct span text)
{
    return is_foreign(name, text, true);
}
