/* Text that is not for llvm-mc: other assemblers' languages, and the C preprocessor's. */
#include "readers/assembly/reader.h"

/* Words that start a statement there and mean nothing to llvm-mc. */
static const struct {
    const char *word, *dialect;
} signs[] = {
    {"shader", "SP3"},   {"asic", "SP3"},      {"var", "SP3"},    {".amd", "CLRX"},
    {".amdcl2", "CLRX"}, {".gallium", "CLRX"}, {".rocm", "CLRX"}, {".rawcode", "CLRX"},
    {".gpu", "CLRX"},    {".kernel", "CLRX"},
};

bool refuse_dialect(struct reader *reader, struct span word)
{
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (!span_is_word(word, signs[i].word))
            continue;
        reader->reading->problems.count = 0;
        reader_report(reader, PROBLEM_UNSUPPORTED, word,
                      "this is %s's assembly language, and only LLVM's is read; assemble it and "
                      "check the code object",
                      signs[i].dialect);
        reader->foreign = true;
        read_end(reader, word);
        return true;
    }
    return false;
}

/* The assembler takes these lines for comments, but their author did not mean them so. */
void refuse_preprocessor(struct reader *reader, const char *hash)
{
    static const char *const directives[] = {"include", "define", "if", "ifdef", "ifndef"};
    struct span rest = span_between(hash + 1, reader->statement.end), name = take_name(&rest);
    for (size_t i = 0; i < COUNT_OF(directives); i++)
        if (span_is(name, directives[i]))
            reader_report(reader, PROBLEM_UNSUPPORTED, span_between(hash, span_end(name)),
                          "`#%s` needs the C preprocessor; check the output of `clang -E`",
                          directives[i]);
}
