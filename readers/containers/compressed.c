/* The header is: magic (4 bytes), version (2), method (2), total size, unpacked size, and the first
 * 8 bytes of the unpacked data's MD5. Source: LLVM's Object/OffloadBundle.h. */
#include "readers/containers/compressed.h"

#include <nettle/md5.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/budget.h"
#include "readers/containers/parts.h"

enum {
    METHOD_ZLIB,
    METHOD_ZSTD,
    SIZES_AT = 8,
    HASH_BYTES = 8,
    MAX_UNPACKED = 1 << 30,
    MAX_RATIO = 1000,
};

/* By version, the bytes that each size takes. */
static const struct {
    uint8_t total, unpacked;
} widths[] = {[1] = {0, 4}, [2] = {4, 4}, [3] = {8, 8}};

bool unpacking_is_modest(uint64_t packed, uint64_t unpacked)
{
    return unpacked <= MAX_UNPACKED && unpacked / MAX_RATIO <= packed;
}

static struct unpacked refusal(enum problem problem, const char *failure)
{
    return (struct unpacked){.failure = failure, .problem = problem};
}

/* Sets `consumed`, and `out_of_memory` if that is why it fails. */
static bool decompress(uint64_t method, struct span packed, struct unpacked *result)
{
    if (method == METHOD_ZSTD) {
        size_t made = ZSTD_decompress(result->data, result->length, packed.data, packed.length);
        result->consumed = packed.length;
        result->out_of_memory = ZSTD_getErrorCode(made) == ZSTD_error_memory_allocation;
        return made == result->length;
    }
    uLong made = result->length, taken = packed.length;
    int status = uncompress2((Bytef *)result->data, &made, (const Bytef *)packed.data, &taken);
    result->consumed = taken;
    result->out_of_memory = status == Z_MEM_ERROR;
    return status == Z_OK && made == result->length;
}

static bool has_hash(const struct unpacked *unpacked, const char *hash)
{
    struct md5_ctx context;
    uint8_t digest[MD5_DIGEST_SIZE];
    md5_init(&context);
    md5_update(&context, unpacked->length, (const uint8_t *)unpacked->data);
    md5_digest(&context, sizeof digest, digest);
    return !memcmp(digest, hash, HASH_BYTES);
}

static struct unpacked unpack(uint64_t method, struct span packed, uint64_t length,
                              const char *damaged)
{
    if (method == METHOD_ZSTD)
        packed.length = ZSTD_findFrameCompressedSize(packed.data, packed.length);
    if (!length || (method == METHOD_ZSTD && ZSTD_isError(packed.length)))
        return refusal(PROBLEM_UNREADABLE, damaged);
    if (!unpacking_is_modest(packed.length, length))
        return refusal(PROBLEM_LIMIT, "compressed code would unpack to more than 1 GiB "
                                      "or 1,000 times its size; it was not checked");

    struct unpacked result = {.data = budget_malloc(length), .length = length};
    result.out_of_memory = !result.data;
    if (result.data && !decompress(method, packed, &result))
        result.failure = damaged;
    if (result.out_of_memory) {
        result.failure = "there is not enough memory to unpack compressed code";
        result.problem = PROBLEM_LIMIT;
    }
    return result;
}

/* 0 for an unknown version or method. */
static size_t header_length(uint64_t version, uint64_t method)
{
    return version && version < COUNT_OF(widths) && method <= METHOD_ZSTD
               ? SIZES_AT + widths[version].total + widths[version].unpacked + HASH_BYTES
               : 0;
}

bool is_compressed_bundle(struct span bytes)
{
    if (!starts_with(bytes, "CCOB"))
        return false;
    uint64_t method = span_number(bytes, 6, 2);
    size_t header = header_length(span_number(bytes, 4, 2), method);
    uint64_t start = span_number(bytes, header, 4);
    /* RFC 1950: zlib's first two bytes name the method, and are a multiple of 31. */
    return header && (method == METHOD_ZSTD ? start == ZSTD_MAGICNUMBER
                                            : start % 16 == Z_DEFLATED &&
                                                  __builtin_bswap16((uint16_t)start) % 31 == 0);
}

struct unpacked bundle_unpack(struct span bytes)
{
    static const char damaged[] = "a compressed offload bundle is truncated or corrupt";
    uint64_t version = span_number(bytes, 4, 2), method = span_number(bytes, 6, 2);
    size_t header = header_length(version, method);
    if (!header)
        return refusal(PROBLEM_UNREADABLE,
                       "a compressed offload bundle is corrupt, or of an unknown version or "
                       "method; wavelint reads versions 1 to 3, with zlib or zstd");
    unsigned width = widths[version].total;
    uint64_t total = width ? span_number(bytes, SIZES_AT, width) : bytes.length;
    uint64_t length = span_number(bytes, SIZES_AT + width, widths[version].unpacked);
    struct span packed;
    if (!span_slice(bytes, header, total - header, &packed))
        return refusal(PROBLEM_UNREADABLE, damaged);
    struct unpacked result = unpack(method, packed, length, damaged);
    if (!result.failure && !has_hash(&result, packed.data - HASH_BYTES))
        result.failure = damaged;
    result.consumed = width ? total : header + result.consumed;
    return result;
}

struct unpacked frame_unpack(struct span bytes)
{
    uint64_t length = ZSTD_getFrameContentSize(bytes.data, bytes.length);
    return unpack(METHOD_ZSTD, bytes, length < ZSTD_CONTENTSIZE_ERROR ? length : 0,
                  "a compressed code object is corrupt, or does not state its size");
}
