/* wavelint's side of tools/check-mnemonics.
 *
 *   read-specimens PROCESSOR < INSTRUCTIONS
 *
 * The first line lists the processor's mnemonics. Then each instruction gets a line: the registers
 * read, a tab and those written; or why it is refused. */
#include <stdio.h>
#include <stdlib.h>

#include "model/isa.h"
#include "readers/syntax/syntax.h"

static void print_mnemonics(const struct processor *processor)
{
    for (unsigned i = 0; i < isa_mnemonic_count; i++) {
        const struct isa_mnemonic *mnemonic = &isa_mnemonics[i];
        uint32_t sets = 0;
        for (unsigned k = 0; k < mnemonic->choice_count; k++)
            sets |= isa_choices[mnemonic->choices + k].sets;
        if (sets & isa_set_of(processor))
            printf("%s ", mnemonic->name);
    }
    putchar('\n');
}

static void print_registers(struct arena *arena, const struct parsed_insn *parsed, bool written)
{
    for (unsigned i = 0; i < parsed->insn.operand_count; i++) {
        struct operand operand = parsed->operands[i];
        if (operand.count && (written ? operand.written : operand.read))
            printf("%s ", reg_name(arena, operand.first, operand.count, operand.halves));
    }
}

static void print_reading(struct arena *arena, struct syntax *syntax, struct span text)
{
    struct parsed_insn parsed;
    struct syntax_error error;
    if (syntax_parse(syntax, text, &parsed, &error)) {
        print_registers(arena, &parsed, false);
        putchar('\t');
        print_registers(arena, &parsed, true);
    } else {
        printf("%s", error.message);
    }
    putchar('\n');
}

int main(int argc, char **argv)
{
    struct arena arena = {0};
    struct target target;
    const char *refusal = argc == 2 ? target_parse(&arena, span_of(argv[1]), &target)
                                    : "usage: read-specimens PROCESSOR < INSTRUCTIONS";
    if (refusal) {
        (void)fprintf(stderr, "%s\n", refusal);
        return EXIT_FAILURE;
    }
    print_mnemonics(target.processor);
    struct syntax *syntax = syntax_new(&arena, target.processor, NULL);
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, stdin) > 0;)
        print_reading(&arena, syntax, (struct span){line, strcspn(line, "\n")});
    free(line);
    arena_free(&arena);
    return EXIT_SUCCESS;
}
