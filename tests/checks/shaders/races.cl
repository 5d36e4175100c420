// Kernels that are free of races, and need each of their barriers. A barrier's number marks it in
// the assembly, so that a test can take it out.
#define BARRIER(number)                                                                            \
    do {                                                                                           \
        __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");                                     \
        __asm volatile("; barrier " #number);                                                      \
        __builtin_amdgcn_s_barrier();                                                              \
        __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");                                     \
    } while (0)
#define ID __builtin_amdgcn_workitem_id_x()
#define SIZE 128
#define KERNEL kernel __attribute__((reqd_work_group_size(SIZE, 1, 1))) void

static void order(local int *a, local int *b, bool rising)
{
    int first = *a, second = *b;
    if ((first > second) == rising) {
        *a = second;
        *b = first;
    }
}

KERNEL bitonic_sort(global int *p)
{
    local int keys[SIZE];
    keys[ID] = p[ID];
    for (uint run = 2; run <= SIZE; run *= 2) {
        for (uint step = run / 2; step; step /= 2) {
            BARRIER(1);
            if ((ID ^ step) > ID)
                order(&keys[ID], &keys[ID ^ step], !(ID & run));
        }
    }
    BARRIER(2);
    p[ID] = keys[SIZE - 1 - ID];
}

KERNEL odd_even_sort(global int *p, uint rounds)
{
    local int keys[2 * SIZE];
    keys[ID] = p[ID];
    keys[ID + SIZE] = p[ID + SIZE];
    BARRIER(1);
    for (uint round = 0; round < rounds; round++) {
        order(&keys[2 * ID], &keys[2 * ID + 1], true);
        BARRIER(2);
        if (ID + 1 < SIZE)
            order(&keys[2 * ID + 1], &keys[2 * ID + 2], true);
        BARRIER(3);
    }
    p[ID] = keys[ID] - keys[ID + SIZE];
}

static float2 turned(float2 a, float2 by)
{
    return (float2)(a.x * by.x - a.y * by.y, a.x * by.y + a.y * by.x);
}

KERNEL stockham_fft(global float2 *p, global const float2 *roots)
{
    local float2 buffers[2][2 * SIZE];
    buffers[0][2 * ID] = p[ID];
    buffers[0][2 * ID + 1] = p[ID + SIZE];
    uint from = 0;
    for (uint span = 1; span <= SIZE; span *= 2, from ^= 1) {
        BARRIER(1);
        uint k = ID & (span - 1), to = 2 * (ID - k) + k;
        float2 a = buffers[from][ID], b = turned(buffers[from][ID + SIZE], roots[span + k]);
        buffers[from ^ 1][to] = a + b;
        buffers[from ^ 1][to + span] = a - b;
    }
    BARRIER(2);
    p[ID] = buffers[from][2 * ID];
}

KERNEL in_place_fft(global float2 *p, global const float2 *roots)
{
    local float2 points[2 * SIZE];
    points[__builtin_bitreverse32(ID) >> 24] = p[ID];
    points[__builtin_bitreverse32(ID + SIZE) >> 24] = p[ID + SIZE];
    BARRIER(1);
    for (uint span = 1; span <= SIZE; span *= 2) {
        uint k = ID & (span - 1), at = 2 * (ID - k) + k;
        float2 a = points[at], b = turned(points[at + span], roots[span + k]);
        points[at] = a + b;
        points[at + span] = a - b;
        BARRIER(2);
    }
    p[ID] = points[2 * ID];
}

KERNEL several_arrays(global int *p)
{
    local uchar flags[SIZE];
    local short counts[SIZE];
    local long sums[SIZE];
    flags[ID] = p[ID];
    counts[ID] = p[ID + SIZE];
    BARRIER(1);
    sums[ID] = (long)flags[SIZE - 1 - ID] * counts[(ID + 1) % SIZE];
    BARRIER(2);
    flags[ID] = sums[ID ^ 64] >> 30;
    BARRIER(3);
    p[ID] = flags[ID / 2];
}

KERNEL dynamic_arrays(global float *p, local float *first, local float *second, uint rounds)
{
    first[ID] = p[ID];
    for (uint round = 0; round < rounds; round++) {
        BARRIER(1);
        second[ID] = first[(ID + 1) % SIZE] + first[(ID - 1) % SIZE];
        BARRIER(2);
        first[ID] = second[SIZE - 1 - ID] * 0.5f;
    }
    p[ID] = first[ID];
}

kernel void reduction(global float *p, local float *sums)
{
    sums[ID] = p[ID];
    BARRIER(1);
    for (uint step = __builtin_amdgcn_workgroup_size_x() / 2; step; step /= 2) {
        if (ID < step)
            sums[ID] += sums[ID + step];
        BARRIER(2);
    }
    if (!ID)
        *p = sums[0];
}

KERNEL division(global float *p, uint width)
{
    local float tile[SIZE];
    tile[ID] = p[ID];
    BARRIER(1);
    p[ID] = tile[(ID % width * (SIZE / width) + ID / width) % SIZE];
}

// The second update has an address that no data decides, so its races can be found.
KERNEL histogram(global uint *p)
{
    local uint bins[SIZE];
    bins[ID] = 0;
    BARRIER(1);
    __atomic_fetch_add(&bins[p[ID] % SIZE], 1, __ATOMIC_RELAXED);
    __atomic_fetch_add(&bins[ID / 2], p[ID + SIZE], __ATOMIC_RELAXED);
    BARRIER(2);
    p[ID] = bins[ID];
}

KERNEL float_sum(global float *p)
{
    local uint sums[4];
    if (ID < 4)
        sums[ID] = 0;
    BARRIER(1);
    uint seen = sums[ID % 4];
    while (!__atomic_compare_exchange_n(&sums[ID % 4], &seen, as_uint(as_float(seen) + p[ID]),
                                        false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        ;
    BARRIER(2);
    p[ID] = as_float(sums[ID / 32]);
}
