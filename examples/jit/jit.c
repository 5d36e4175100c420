/* A small JIT compiler for gfx942 that has wavelint check its machine words before it would launch
 * them. The kernel multiplies an array of floats by a constant.
 *
 *     cc jit.c $(pkg-config --cflags --libs wavelint) -o jit
 *     ./jit                  passes
 *     ./jit --forget-wait    uses a load too soon
 */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <wavelint.h>

enum {
    S_LOAD_DWORDX2 = 1,
    S_ENDPGM = 1,
    S_WAITCNT = 12,
    V_MUL_F32 = 5,
    V_LSHLREV_B32 = 18,
    GLOBAL_LOAD_DWORD = 20,
    GLOBAL_STORE_DWORD = 28,

    LGKMCNT_0 = 0xc07f,
    VMCNT_0 = 0x0f70,
    INLINE_INTEGER = 128,
    LITERAL = 255,
};

struct kernel {
    uint32_t words[32];
    size_t count;
};

static void emit(struct kernel *kernel, uint32_t word)
{
    kernel->words[kernel->count++] = word;
}

static void emit_sopp(struct kernel *kernel, uint32_t op, uint32_t immediate)
{
    emit(kernel, 0xbf800000 | op << 16 | immediate);
}

static void emit_smem(struct kernel *kernel, uint32_t op, uint32_t data, uint32_t base,
                      uint32_t offset)
{
    emit(kernel, 0xc0020000 | op << 18 | data << 6 | base / 2);
    emit(kernel, offset);
}

static void emit_vop2(struct kernel *kernel, uint32_t op, uint32_t result, uint32_t first,
                      uint32_t second)
{
    emit(kernel, op << 25 | result << 17 | second << 9 | first);
}

static void emit_global(struct kernel *kernel, uint32_t op, uint32_t data, uint32_t offset,
                        uint32_t base)
{
    emit(kernel, 0xdc008000 | op << 18);
    emit(kernel, data << (op == GLOBAL_STORE_DWORD ? 8 : 24) | base << 16 | offset);
}

/* s[0:1] points to the arguments, and v0 is the lane's number. */
static struct kernel compile_scale(float factor, bool forgets_wait)
{
    uint32_t factor_bits;
    memcpy(&factor_bits, &factor, sizeof factor_bits);

    struct kernel kernel = {0};
    emit_smem(&kernel, S_LOAD_DWORDX2, 2, 0, 0);
    emit_vop2(&kernel, V_LSHLREV_B32, 0, INLINE_INTEGER + 2, 0);
    emit_sopp(&kernel, S_WAITCNT, LGKMCNT_0);
    emit_global(&kernel, GLOBAL_LOAD_DWORD, 1, 0, 2);
    if (!forgets_wait)
        emit_sopp(&kernel, S_WAITCNT, VMCNT_0);
    emit_vop2(&kernel, V_MUL_F32, 1, LITERAL, 1);
    emit(&kernel, factor_bits);
    emit_global(&kernel, GLOBAL_STORE_DWORD, 1, 0, 2);
    emit_sopp(&kernel, S_ENDPGM, 0);
    return kernel;
}

static bool is_safe(wavelint_checker *checker, const struct kernel *kernel)
{
    wavelint_result *result =
        wavelint_check(checker, "{\"target\": \"gfx942:xnack-\", \"name\": \"scale\"}",
                       WAVELINT_INPUT_CODE, kernel->words, kernel->count * sizeof *kernel->words);
    fputs(wavelint_result_text(result), stderr);
    for (size_t i = 0; i < wavelint_diagnostic_count(result); i++)
        printf("%s at byte %lld\n", wavelint_diagnostic_string(result, i, "rule"),
               (long long)wavelint_diagnostic_number(result, i, "offset"));
    bool passed = wavelint_result_verdict(result) == WAVELINT_PASSED;
    wavelint_result_free(result);
    return passed;
}

int main(int argc, char **argv)
{
    bool forgets_wait = argc == 2 && !strcmp(argv[1], "--forget-wait");
    if (argc > 1 && !forgets_wait) {
        fputs("usage: jit [--forget-wait]\n", stderr);
        return 2;
    }
    /* A real compiler keeps one checker for all its kernels. */
    wavelint_checker *checker = wavelint_checker_new();
    struct kernel kernel = compile_scale(3.5F, forgets_wait);
    bool safe = is_safe(checker, &kernel);
    wavelint_checker_free(checker);
    puts(safe ? "ready to launch" : "not launched");
    return safe ? 0 : 1;
}
