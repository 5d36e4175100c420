/* Sources: AMD's manuals for CDNA4 ("LDS Access", "Memory Buffer Load to LDS") and CDNA5
 * ("Asynchronous Memory Load and Store", "Tensor DMA Descriptor"). */
#include "checks/race/run/accesses.h"

#include "model/isa.h"

enum {
    M0_SLOT = REG_END - REG_VGPR, /* In runner.footprints. */
    TENSOR_GROUPS = 4,
};

enum tensor_field {
    TENSOR_COUNT,
    TENSOR_GATHERS,
    TENSOR_LDS_ADDRESS,
    TENSOR_ELEMENT_LOG,
    TENSOR_SIGNALS,
    TENSOR_ITERATES,
    TENSOR_PADS,
    TENSOR_PAD_INTERVAL, /* 8 bytes, doubled this often. */
    TENSOR_PAD_AMOUNT,   /* In words, less 1. */
    TENSOR_TILE_0,       /* A size of 0 is one that is not used. */
    TENSOR_TILE_1,
    TENSOR_TILE_2,
    TENSOR_TILE_3,
    TENSOR_TILE_4,
    TENSOR_FIELDS,
};

static const struct {
    uint8_t group, first_bit, width;
} tensor_fields[TENSOR_FIELDS] = {
    {0, 0, 2},  {0, 31, 1}, {0, 32, 32},  {1, 16, 2},   {1, 18, 1},   {1, 19, 1},   {1, 20, 1},
    {1, 22, 3}, {1, 25, 7}, {1, 112, 16}, {1, 128, 16}, {1, 144, 16}, {2, 112, 16}, {3, 80, 16},
};

/* The register that holds the field, or REG_END if its group is left out. */
static unsigned tensor_register(const struct program *program, const struct insn *insn,
                                enum tensor_field field)
{
    unsigned group = 0;
    FOR_EACH_OPERAND(operand, program, insn)
        if (operand->role == ROLE_DESCRIPTOR && group++ == tensor_fields[field].group &&
            operand->count > tensor_fields[field].first_bit / 32U)
            return operand->first + tensor_fields[field].first_bit / 32U;
    return REG_END;
}

static const struct operand *lane_address(const struct program *program, const struct insn *insn)
{
    const struct operand *address =
        program_operand(program, insn, insn_is_copy(insn) ? ROLE_LDS_ADDRESS : ROLE_ADDRESS);
    return address && reg_is_vector(address->first) ? address : NULL;
}

void access_registers(const struct program *program, const struct insn *insn, uint64_t *set)
{
    const struct operand *address = lane_address(program, insn);
    const struct operand *base =
        insn->traits & T_FLAT ? program_operand(program, insn, ROLE_BASE) : NULL;
    for (unsigned field = 0; insn->traits & T_TENSOR && field < TENSOR_FIELDS; field++)
        if (tensor_register(program, insn, field) != REG_END)
            bits_set(set, tensor_register(program, insn, field));
    if (base && base->count)
        bits_set_range(set, base->first, base->count);
    if (address)
        bits_set_range(set, address->first, address->count);
    else if (!(insn->traits & T_TENSOR))
        bits_set(set, REG_M0);
}

/* A lane goes to `stride` times its start, or without `starts` times its number. */
static const struct footprint *new_footprint(struct group_runner *runner, const uint32_t *starts,
                                             uint32_t stride, uint64_t lanes, uint32_t size)
{
    struct footprint *footprint = ARENA_NEW(runner->run->arena, struct footprint, 1);
    int32_t low = INT32_MAX, high = INT32_MIN;
    uint32_t strays = 0;
    for (uint32_t lane = 0; lane < MAX_LANES; lane++)
        footprint->starts[lane] = (int32_t)((starts ? starts[lane] : lane) * stride);
    unsigned first = (unsigned)__builtin_ctzll(lanes);
    FOR_EACH_BIT(lane, lanes) {
        int32_t start = footprint->starts[lane];
        low = start < low ? start : low;
        high = start > high ? start : high;
        strays |= ((uint32_t)start - (uint32_t)footprint->starts[first]) ^
                  ((uint32_t)lane - first) * size;
    }
    footprint->lanes = footprint->distinct = lanes;
    if (strays)
        FOR_EACH_BIT(lane, lanes & lanes >> 1)
            footprint->distinct &=
                footprint->starts[lane] == footprint->starts[lane + 1] ? ~BIT(lane) : UINT64_MAX;
    footprint->size = size;
    footprint->low = low;
    footprint->high = (int64_t)high + size;
    footprint->is_dense = !strays && !((lanes >> first) & ((lanes >> first) + 1));
    runner_spend(runner, 6);
    return footprint;
}

static const struct footprint *footprint_of(struct group_runner *runner, unsigned slot,
                                            uint64_t lanes, uint32_t size, uint32_t scale)
{
    const struct lanes *address = slot == M0_SLOT ? NULL : &runner->wave->vectors[slot];
    if (scale > 1)
        return new_footprint(runner, address->values, scale, lanes, size);
    struct cached_footprint *cached = &runner->footprints[slot];
    uint32_t writes = address ? address->writes : 0;
    if (cached->wave != runner->wave_count || cached->writes != writes ||
        cached->footprint->lanes != lanes || cached->footprint->size != size)
        *cached = (struct cached_footprint){new_footprint(runner, address ? address->values : NULL,
                                                          address    ? 1
                                                          : size > 4 ? 16
                                                                     : 4,
                                                          lanes, size),
                                            writes, runner->wave_count};
    return cached->footprint;
}

/* Returns what it has seen. */
static unsigned add_access(struct group_runner *runner, struct lds_access access)
{
    int64_t low = access.footprint->low + (int32_t)access.offset;
    int64_t high = access.footprint->high + (int32_t)access.offset;
    if (high <= 0 || low >= runner->group.lds) {
        if (high > runner->group.allocated_lds && low < far_past(runner->group.most_lds))
            *VECTOR_PUSH(runner->run->arena, &runner->trace->accesses) = access;
        return SEEN_OUT_OF_RANGE;
    }
    access.low = low < 0 ? 0 : (uint32_t)low;
    access.high = high > runner->group.lds ? runner->group.lds : (uint32_t)high;
    *VECTOR_PUSH(runner->run->arena, &runner->trace->accesses) = access;
    return (access.guessed ? SEEN_GUESSED : SEEN_PLACED) |
           (access.low < runner->group.fixed_lds ? SEEN_IN_FIXED_LDS : 0) |
           (high > runner->group.fixed_lds ? SEEN_PAST_FIXED_LDS : 0);
}

/* False if the address depends on data, whose rules the kernel does not show. */
static bool follow_address(struct group_runner *runner, unsigned reg, struct lds_access *access)
{
    unsigned taints = record_use(runner->recorder, reg,
                                 USE_ADDRESS | (access->kind == TOUCH_READ ? 0 : USE_LAYOUT));
    int32_t drift = record_drift(runner->recorder, reg, runner->run->choices, runner->group.items);
    access->drift += (uint32_t)drift;
    access->address_taints |= (uint8_t)taints;
    return !(taints & TAINT_DATA && drift);
}

static unsigned place_tile(struct group_runner *runner, struct lds_access access, uint64_t bytes,
                           uint32_t run_size, uint32_t stride)
{
    unsigned seen = 0;
    while (bytes && access.offset < runner->group.lds) {
        uint64_t runs = bytes / run_size < MAX_LANES ? bytes / run_size : MAX_LANES;
        uint32_t size = runs ? run_size : (uint32_t)bytes;
        runs += !runs;
        access.footprint =
            new_footprint(runner, NULL, stride, UINT64_MAX >> (MAX_LANES - runs), size);
        seen |= add_access(runner, access);
        access.offset += (uint32_t)runs * stride;
        bytes -= runs * size;
    }
    return seen ? seen : SEEN_OUT_OF_RANGE;
}

static unsigned place_tensor(struct group_runner *runner, const struct insn *insn,
                             struct lds_access access)
{
    uint32_t fields[TENSOR_FIELDS] = {0};
    for (unsigned field = 0; field < TENSOR_FIELDS; field++) {
        unsigned reg = tensor_register(runner->program, insn, field);
        unsigned shift = tensor_fields[field].first_bit % 32;
        uint32_t bits = UINT32_MAX >> (32 - tensor_fields[field].width);
        if (reg >= REG_SCC || (field >= TENSOR_TILE_2 && fields[TENSOR_GATHERS]))
            continue;
        if (~runner->wave->scalars[reg].known >> shift & bits ||
            (field == TENSOR_LDS_ADDRESS && !follow_address(runner, reg, &access)))
            return SEEN_UNKNOWN_ADDRESS;
        fields[field] = runner->wave->scalars[reg].value >> shift & bits;
        access.address_taints |= (uint8_t)record_use(runner->recorder, reg, field ? 0 : USE_MASK);
    }
    if (!fields[TENSOR_COUNT])
        return 0;
    if (fields[TENSOR_SIGNALS] || fields[TENSOR_ITERATES])
        return fields[TENSOR_SIGNALS] ? SEEN_AFTER_POLL : SEEN_UNKNOWN_ADDRESS;
    uint64_t bytes = (uint64_t)fields[TENSOR_TILE_0] << fields[TENSOR_ELEMENT_LOG];
    for (unsigned field = TENSOR_TILE_1; field <= TENSOR_TILE_4 && bytes < MAX_LDS_SIZE; field++)
        bytes *= max_unsigned(fields[field], 1);
    bytes = bytes < MAX_LDS_SIZE ? bytes : MAX_LDS_SIZE;
    access.offset = fields[TENSOR_LDS_ADDRESS];
    if (!fields[TENSOR_PADS] || insn->traits & T_FROM_LDS)
        return place_tile(runner, access, bytes, (uint32_t)bytes, (uint32_t)bytes);
    uint32_t interval = 8U << fields[TENSOR_PAD_INTERVAL];
    return place_tile(runner, access, bytes, interval,
                      interval + 4 * (fields[TENSOR_PAD_AMOUNT] + 1));
}

static uint32_t flat_size(const struct program *program, const struct insn *insn)
{
    static const char *const narrow[] = {"byte", "8", "short", "16"};
    const char *name = isa_mnemonic_name(insn->mnemonic);
    const struct operand *data =
        program_operand(program, insn, insn->traits & T_STORE ? ROLE_DATA : ROLE_DST);
    unsigned count = data ? data->count : 1;
    for (unsigned i = 0; count == 1 && !(insn->traits & T_ATOMIC) && i < COUNT_OF(narrow); i++)
        if (strstr(name, narrow[i]))
            return 1 + i / 2;
    return strstr(name, "cmpswap") ? 2 * count : 4 * count;
}

/* Narrows `lanes` to those that go to LDS. Returns what it has seen of the others. */
static unsigned select_flat_lanes(struct group_runner *runner, const struct plan_step *step,
                                  const struct operand *address, uint64_t *lanes,
                                  struct lds_access *access)
{
    const struct wave *wave = runner->wave;
    const struct intent *intent = program_intent(runner->program, step->insn);
    const struct operand *base =
        program_operand(runner->program, &runner->program->insns.items[step->insn], ROLE_BASE);
    uint64_t active = *lanes;
    if (base && base->count) {
        const struct scalar *pair = &wave->scalars[base->first];
        bool known = (pair[0].known & pair[1].known) == UINT32_MAX &&
                     follow_address(runner, base->first, access);
        access->offset += pair[0].value;
        *lanes = known && pair[1].value == SHARED_APERTURE ? active : 0;
        return *lanes ? 0 : known ? SEEN_NOT_LDS : SEEN_UNKNOWN_ADDRESS;
    }
    if ((intent && intent->spaces == SPACE_LDS) || address->count < 2)
        return 0;
    const struct lanes *high = &wave->vectors[address->first + 1 - REG_VGPR];
    uint64_t known = lanes_known(high, wave_mask(wave, REG_EXEC));
    FOR_EACH_BIT(lane, active)
        if (high->values[lane] != SHARED_APERTURE)
            *lanes &= ~BIT(lane);
    /* gfx7 and gfx8 reach global memory this way too, so there an unknown pointer is taken for
     * that. */
    uint64_t doubtful = ~known & (wave->families & (GFX7 | GFX8) ? *lanes : active);
    unsigned seen = doubtful ? SEEN_UNKNOWN_ADDRESS : *lanes ? 0 : SEEN_NOT_LDS;
    *lanes &= known;
    return seen;
}

static unsigned place_lanes(struct group_runner *runner, const struct plan_step *step,
                            struct lds_access access, struct mask exec)
{
    const struct insn *insn = &runner->program->insns.items[step->insn];
    const struct operand *address = lane_address(runner->program, insn);
    uint64_t lanes = mask_possible(exec);
    unsigned reg = address ? address->first : REG_M0, seen = 0;
    uint32_t size = insn->access_size, scale = 1;
    access.offset = (uint32_t)insn->immediate;
    if (insn->traits & T_FLAT && address) {
        seen = select_flat_lanes(runner, step, address, &lanes, &access);
        size = flat_size(runner->program, insn);
        if (!lanes)
            return seen;
        /* The offset then counts elements. */
        if (insn->policy & POLICY_SCALE_OFFSET && address->count == 1)
            scale = size;
    }
    struct scalar m0 = runner->wave->scalars[REG_M0];
    uint64_t known = address ? lanes_known(&runner->wave->vectors[reg - REG_VGPR], exec)
                     : m0.known == UINT32_MAX && (insn_is_copy(insn) || insn->op == OP_DS_ADDTID)
                         ? UINT64_MAX
                         : 0;
    if (!(lanes & known) || !follow_address(runner, reg, &access))
        return SEEN_UNKNOWN_ADDRESS;
    seen |= lanes & ~known ? SEEN_UNKNOWN_ADDRESS : 0;
    lanes &= known;
    /* M0 has 18 bits of address where LDS is larger than 64 KiB. */
    if (!address)
        access.offset +=
            m0.value &
            (target_in(runner->plan->analysis->target, GFX950 | GFX125) ? 0x3ffff : 0xffff);
    uint32_t unit = size * (insn->traits & T_DS_STRIDE64 ? 64 : 1);
    for (unsigned group = 0; group < 2; group++) {
        uint64_t members = lanes & (group ? ~mask_certain(exec) : mask_certain(exec));
        if (!members)
            continue;
        access.guessed |= group;
        access.footprint =
            footprint_of(runner, address ? reg - REG_VGPR : M0_SLOT, members, size, scale);
        for (unsigned part = 0; part < (insn->traits & T_DS_PAIR ? 2U : 1U); part++) {
            access.part = (uint8_t)part;
            if (insn->traits & T_DS_PAIR)
                access.offset = ((uint32_t)insn->immediate >> 8 * access.part & 0xff) * unit;
            seen |= add_access(runner, access);
        }
    }
    return seen;
}

static enum touch_kind kind_of(const struct program *program, uint32_t index)
{
    const struct insn *insn = &program->insns.items[index];
    const struct intent *intent = insn->marks & MARK_INTENT ? program_intent(program, index) : NULL;
    if (insn_is_copy(insn))
        return insn->traits & T_TO_LDS ? TOUCH_WRITE : TOUCH_READ;
    if (insn->traits & T_ATOMIC || (intent && intent->ordering != ORDERING_NONE))
        return TOUCH_ATOMIC;
    return insn->traits & T_STORE ? TOUCH_WRITE : TOUCH_READ;
}

void place_accesses(struct group_runner *runner, const struct plan_step *step)
{
    const struct insn *insn = &runner->program->insns.items[step->insn];
    struct mask exec = wave_mask(runner->wave, REG_EXEC);
    if (!mask_possible(exec) && !(insn->traits & T_TENSOR)) {
        record_use(runner->recorder, REG_EXEC, USE_MASK);
        return;
    }
    uint8_t *seen = sighting_of(runner, step->insn);
    uint64_t queues = insn_is_copy(insn) ? step->queues : step->queues & LDS_QUEUES;
    struct lds_access access = {.insn = step->insn,
                                .event = runner->trace->events.count - 1,
                                .wave = (uint8_t)runner->wave_number,
                                .kind = (uint8_t)kind_of(runner->program, step->insn),
                                .queue = queues ? (uint8_t)__builtin_ctzll(queues) : QUEUE_FLAT_LDS,
                                .guessed = runner->guessed_until != NO_NODE};
    access.lane_taints = (uint8_t)record_use(runner->recorder, REG_EXEC, USE_MASK);
    bool polls = step->duties & STEP_POLLS;
    if (runner->polled || (polls && access.kind != TOUCH_ATOMIC) ||
        (insn->traits & T_ASYNC &&
         analysis_has_op(runner->plan->analysis, OP_DS_ASYNC_BARRIER_ARRIVE)))
        *seen |= SEEN_AFTER_POLL;
    else
        *seen |= insn->traits & T_TENSOR ? place_tensor(runner, insn, access)
                                         : place_lanes(runner, step, access, exec);
    runner->polled |= polls;
    runner->has_guessed |= *seen & SEEN_GUESSED;
}
