#include "checks/race/judge/meeting.h"

#include "checks/race/run/accesses.h"
#include "checks/race/run/polls.h"

enum {
    LOOKAHEAD = 4, /* In accesses. */
};

static const struct insn *insn_of(const struct hearing *hearing, const struct lds_access *access)
{
    return &hearing->runner->program->insns.items[access->insn];
}

static const struct payload *payload_of(struct hearing *hearing, const struct lds_access *access)
{
    enum replay_question question =
        access->kind == TOUCH_READ ? ASK_USES : question_about(insn_of(hearing, access));
    const struct payload **payloads = &hearing->payloads[access->wave][question];
    if (!*payloads)
        *payloads =
            replay_wave(hearing->runner, hearing->run, access->wave, question, hearing->later);
    return *payloads + (access - hearing->run->traces[access->wave].accesses.items);
}

/* Equal numbers mean equal bytes. */
static uint32_t content_of(struct hearing *hearing, const struct lds_access *access, unsigned lane,
                           uint32_t byte)
{
    const struct payload *payload = payload_of(hearing, access);
    uint32_t within = (uint32_t)(byte - access_start(access, lane));
    if (!payload->data)
        return UINT32_MAX - access->wave;
    return insn_is_copy(insn_of(hearing, access))
               ? payload->data[0][lane] + within
               : payload->data[within / 4][lane] >> within % 4 * 8 & 0xff;
}

static bool touches(const struct lds_access *access, uint32_t byte)
{
    FOR_EACH_BIT(lane, byte >= access->low && byte < access->high ? access->footprint->distinct : 0)
        if ((uint64_t)(byte - access_start(access, (unsigned)lane)) < access->footprint->size)
            return true;
    return false;
}

/* Whether its own wave writes the byte again before any barrier, so that this write cannot be the
 * one that stays. */
static bool is_superseded(const struct hearing *hearing, const struct lifetime *write,
                          uint32_t byte)
{
    const struct wave_order *order = &hearing->order.waves[write->access->wave];
    const struct lifetime *end = order->lifetimes + order->lifetime_count;
    runner_spend(hearing->runner, 1);
    for (const struct lifetime *next = write + 1;
         next < end && next - write <= LOOKAHEAD && next->start == write->start; next++)
        if (next->access->kind == TOUCH_WRITE && next->access->queue == write->access->queue &&
            !next->access->guessed && next->access->insn != write->access->insn &&
            touches(next->access, byte))
            return true;
    return false;
}

/* A footprint's distinct lanes are only those that differ from the next. */
static bool loses_to_later_lane(const struct lds_access *write, unsigned lane)
{
    FOR_EACH_BIT(later, write->footprint->distinct & ~UINT64_C(1) << lane)
        if (access_start(write, (unsigned)later) == access_start(write, lane))
            return true;
    return false;
}

static bool writes_differ(struct hearing *hearing, const struct meeting *meeting)
{
    const struct lds_access *a = meeting->sides[0]->access, *b = meeting->sides[1]->access;
    return insn_is_copy(insn_of(hearing, a)) != insn_is_copy(insn_of(hearing, b)) ||
           content_of(hearing, a, meeting->lanes[0], meeting->byte) !=
               content_of(hearing, b, meeting->lanes[1], meeting->byte);
}

static bool does_harm(struct hearing *hearing, const struct meeting *meeting)
{
    const struct lds_access *a = meeting->sides[0]->access, *b = meeting->sides[1]->access;
    if (a->kind == TOUCH_WRITE && b->kind == TOUCH_WRITE)
        return writes_differ(hearing, meeting) && !loses_to_later_lane(a, meeting->lanes[0]) &&
               !loses_to_later_lane(b, meeting->lanes[1]) &&
               (a->queue != QUEUE_LDS || b->queue != QUEUE_LDS ||
                !(is_superseded(hearing, meeting->sides[0], meeting->byte) ||
                  is_superseded(hearing, meeting->sides[1], meeting->byte)));
    if (a->kind != TOUCH_READ && b->kind != TOUCH_READ)
        return true;
    const struct lds_access *read = a->kind == TOUCH_READ ? a : b;
    unsigned lane = meeting->lanes[read == b];
    uint32_t word = (uint32_t)(meeting->byte - access_start(read, lane)) / 4;
    return payload_of(hearing, read)->used[min_unsigned(word, MAX_ACCESS_WORDS - 1)] >> lane & 1;
}

static bool is_checked_later(const struct hearing *hearing, const struct lds_access *read,
                             const struct lds_access *other)
{
    return read->kind == TOUCH_READ && other->kind == TOUCH_ATOMIC &&
           seeds_swap(hearing->runner->program, read->insn);
}

/* Of lanes that write one address, the last wins. */
static uint64_t lanes_of(const struct lds_access *access)
{
    return access->kind == TOUCH_READ ? access->footprint->lanes : access->footprint->distinct;
}

/* The lanes of `access` that may touch the bytes. */
static uint64_t lanes_near(const struct lds_access *access, int64_t low, int64_t high)
{
    const struct footprint *footprint = access->footprint;
    if (!footprint->is_dense)
        return lanes_of(access);
    unsigned first = (unsigned)__builtin_ctzll(footprint->lanes);
    int64_t start = access_start(access, first);
    return UINT64_MAX << (first + (low - start) / footprint->size) &
           UINT64_MAX >> (MAX_LANES - 1 - first - (high - 1 - start) / footprint->size);
}

static void clip(int64_t *low, int64_t *high, int64_t least, int64_t end)
{
    *low = *low > least ? *low : least;
    *high = *high < end ? *high : end;
}

bool sides_meet(struct hearing *hearing, struct meeting *meeting)
{
    const struct lds_access *a = meeting->sides[0]->access, *b = meeting->sides[1]->access;
    if (is_checked_later(hearing, a, b) || is_checked_later(hearing, b, a))
        return false;
    /* Within a lane, the bytes of two copies are either all the same or all different. */
    bool are_copies = insn_is_copy(insn_of(hearing, a)) && insn_is_copy(insn_of(hearing, b));
    uint32_t work = 8;
    FOR_EACH_BIT(lane, lanes_of(a)) {
        int64_t start = access_start(a, (unsigned)lane), end = start + a->footprint->size;
        clip(&start, &end, max_unsigned(a->low, b->low), min_unsigned(a->high, b->high));
        work += start < end && !b->footprint->is_dense;
        FOR_EACH_BIT(other, start < end ? lanes_near(b, start, end) : 0) {
            int64_t low = access_start(b, (unsigned)other), high = low + b->footprint->size;
            clip(&low, &high, start, end);
            for (; low < high; low = are_copies ? high : low + 1) {
                *meeting = (struct meeting){{meeting->sides[0], meeting->sides[1]},
                                            (uint32_t)low,
                                            {(uint32_t)lane, (uint32_t)other}};
                work += low % 4 == 0;
                if (does_harm(hearing, meeting))
                    return true;
            }
        }
    }
    runner_spend(hearing->runner, work);
    return false;
}
