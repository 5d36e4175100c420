/* wavelint-decode: LLVM's disassembler in a process of its own, which may crash without taking
 * wavelint along. readers/decoder/wire.h has the protocol. */
#include <llvm-c/Disassembler.h>
#include <llvm-c/Target.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "readers/decoder/wire.h"

enum {
    ORPHAN_SECONDS = 60, /* wavelint ends a hung helper sooner, unless it was killed itself. */
    RECENT_SLOTS = 1021, /* A prime, so that every bit of a word counts. */
    PREFIX_SIZE = 8,
};

struct decode_server {
    LLVMDisasmContextRef targets[WIRE_MAX_TARGETS];
    struct wire_request request;
    char code[WIRE_MAX_RUN + MAX_ENCODING];
    uint8_t known_sizes[WIRE_MAX_RUN / 4];
    struct wire_record recent[RECENT_SLOTS]; /* Of this reply, by their first word. */
    char output[64 * 1024];
};

static void send_record(struct wire_record record, const char *text)
{
    if (fwrite(&record, sizeof record, 1, stdout) != 1 ||
        fwrite(text, 1, record.text_length, stdout) != record.text_length)
        _exit(EXIT_FAILURE);
}

static void flush(void)
{
    if (fflush(stdout))
        _exit(EXIT_FAILURE);
}

/* With a matrix instruction after it, a scale load is the first half of one instruction. */
static bool may_be_prefix(const char *text)
{
    return strstr(text, "_ld_scale");
}

/* Fields that an instruction does not use, in which LLVM decodes only the value that it writes
 * itself. Bits are numbered through the first two words, as in the manuals. */
static const struct unused_fields {
    const char *mnemonic; /* How it starts; other processors give the opcode another meaning. */
    uint32_t opcode_mask, opcode;
    uint64_t fields, llvm_value;
} unused_fields[] = {
    /* From gfx10 on, VDST: the result goes to EXEC. LLVM up to 15 left it 0. */
    {"v_cmpx_", 0xff000000, 0xd4000000, 0xff, 0x7e},
    /* All but the opcode, the cache policy and VADDR0 to VADDR3: the CDNA5 manual, Table 61. */
    {"tensor_", 0xfc3f8000, 0xd0310000, 0xff83feff03c00077, 0x7c00000000400001},
    /* The third source of a scale load, which has two. The CDNA5 manual (Table 97) and LLVM 22
     * have 0x100 there, LLVM 24 has 0x80, and aiter's kernels 0. */
    {"v_wmma_", 0xffff0000, 0xcc350000, 0x07fc000000000000, 0x0400000000000000},
    {"v_wmma_", 0xffff0000, 0xcc3a0000, 0x07fc000000000000, 0x0400000000000000},
    /* OPSEL and OPSEL_HI, which hold the types of A and B (7.12): this opcode has only one. */
    {"v_wmma_f32_32x16x128_f4", 0xffff0000, 0xcc880000, 0x1800000000007800, 0x1800000000004000},
};

/* Gives them LLVM's value. NULL if the instruction has none. */
static const struct unused_fields *fill_unused_fields(uint8_t *code)
{
    uint64_t bits;
    memcpy(&bits, code, sizeof bits);
    for (size_t i = 0; i < sizeof unused_fields / sizeof *unused_fields; i++) {
        const struct unused_fields *row = &unused_fields[i];
        if ((bits & row->opcode_mask) == row->opcode) {
            bits = (bits & ~row->fields) | row->llvm_value;
            memcpy(code, &bits, sizeof bits);
            return row;
        }
    }
    return NULL;
}

static size_t disassemble(LLVMDisasmContextRef llvm, const char *code, size_t length, char *text)
{
    /* LLVM crashes on some instructions that are cut short, so it always gets enough bytes. */
    uint8_t padded[MAX_ENCODING] = {0};
    memcpy(padded, code, length < sizeof padded ? length : sizeof padded);
    size_t size = LLVMDisasmInstruction(llvm, padded, sizeof padded, 0, text, WIRE_MAX_TEXT);
    const struct unused_fields *row = size ? NULL : fill_unused_fields(padded);
    if (row) {
        size = LLVMDisasmInstruction(llvm, padded, sizeof padded, 0, text, WIRE_MAX_TEXT);
        if (size && !strstr(text, row->mnemonic))
            return 0;
    }
    if (size == PREFIX_SIZE && may_be_prefix(text) && fill_unused_fields(padded + PREFIX_SIZE))
        size = LLVMDisasmInstruction(llvm, padded, sizeof padded, 0, text, WIRE_MAX_TEXT);
    return size <= length ? size : 0;
}

static struct wire_record describe(struct decode_server *server, LLVMDisasmContextRef llvm,
                                   uint32_t offset)
{
    char buffer[WIRE_MAX_TEXT];
    char *code = server->code + offset;
    size_t size = disassemble(llvm, code, server->request.length - offset, buffer);
    struct wire_record record = {.offset = offset, .kind = WIRE_INVALID};
    const char *text = "";
    /* LLVM prints a comment in place of an operand that cannot be, or beside it. */
    if (size && size <= MAX_ENCODING && size % 4 == 0 && !strstr(buffer, "/*")) {
        text = buffer + strspn(buffer, " \t");
        size_t length = strcspn(text, ";\n");
        while (length && text[length - 1] == ' ')
            length--;
        record.kind = may_be_prefix(text) ? WIRE_AMBIGUOUS : WIRE_ENCODING;
        record.size = (uint8_t)size;
        record.text_length = (uint16_t)length;
    }
    send_record(record, text);
    return record;
}

static LLVMDisasmContextRef disassembler_for(struct decode_server *server)
{
    const struct wire_request *request = &server->request;
    LLVMDisasmContextRef *llvm = &server->targets[request->target];
    if (!*llvm)
        *llvm = LLVMCreateDisasmCPUFeatures("amdgcn-amd-amdhsa", request->processor,
                                            request->flags & WIRE_WAVE64 ? "+wavefrontsize64"
                                                                         : "+wavefrontsize32",
                                            NULL, 0, NULL, NULL);
    if (!*llvm)
        _exit(EXIT_FAILURE);
    return *llvm;
}

/* The record of the instruction at `offset`, which is sent unless it repeats a recent one. */
static struct wire_record describe_once(struct decode_server *server, LLVMDisasmContextRef llvm,
                                        uint32_t offset)
{
    uint32_t word;
    memcpy(&word, server->code + offset, sizeof word);
    struct wire_record *recent = &server->recent[word % RECENT_SLOTS];
    if (!recent->size || recent->size > server->request.length - offset ||
        memcmp(server->code + recent->offset, server->code + offset, recent->size) != 0)
        *recent = describe(server, llvm, offset);
    return *recent;
}

static void answer(struct decode_server *server)
{
    const struct wire_request *request = &server->request;
    LLVMDisasmContextRef llvm = disassembler_for(server);
    memset(server->recent, 0, sizeof server->recent);
    uint32_t offset = 0;
    for (uint32_t word;
         (word = offset / 4) < request->words && word < sizeof server->known_sizes;) {
        uint32_t size = server->known_sizes[word];
        if (!size) {
            struct wire_record record = describe_once(server, llvm, offset);
            if (record.kind != WIRE_ENCODING)
                return;
            if (request->flags & WIRE_STEPWISE)
                flush();
            size = record.size;
        }
        offset += size;
    }
    send_record((struct wire_record){.offset = offset, .kind = WIRE_END}, "");
}

static bool receive(struct decode_server *server)
{
    struct wire_request *request = &server->request;
    return fread(request, sizeof *request, 1, stdin) == 1 && request->target < WIRE_MAX_TARGETS &&
           request->length <= sizeof server->code && request->words <= request->length / 4 &&
           request->words <= sizeof server->known_sizes &&
           memchr(request->processor, '\0', sizeof request->processor) &&
           fread(server->code, 1, request->length, stdin) == request->length &&
           fread(server->known_sizes, 1, request->words, stdin) == request->words;
}

int main(int argc, char **argv)
{
    if (argc > 1 || isatty(STDIN_FILENO)) {
        (void)fprintf(stderr, "%s is started by wavelint, and is of no use alone\n", argv[0]);
        return 2;
    }
    prctl(PR_SET_DUMPABLE, 0); /* Crashes are expected, and should leave no core files. */
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUDisassembler();

    struct decode_server server = {0};
    const uint32_t greeting = WIRE_GREETING;
    if (setvbuf(stdout, server.output, _IOFBF, sizeof server.output) ||
        fwrite(&greeting, sizeof greeting, 1, stdout) != 1)
        _exit(EXIT_FAILURE);
    for (flush(); receive(&server); flush()) {
        alarm(ORPHAN_SECONDS);
        answer(&server);
        alarm(0);
    }
    _exit(EXIT_SUCCESS); /* LLVM's destructors would only take time. */
}
