// A divergent branch decides on a barrier in exactly the kernels whose names start with `bad`.
#define BARRIER __builtin_amdgcn_s_barrier()
#define ID __builtin_amdgcn_workitem_id_x()

kernel void bad_if(global int *p)
{
    if (ID < 7) {
        p[ID] = 1;
        BARRIER;
    }
}

kernel void bad_else(global int *p)
{
    if (p[ID]) {
        p[ID + 64] /= p[ID];
    } else {
        BARRIER;
        p[ID + 9] = 2;
    }
}

kernel void bad_loop(global int *p)
{
    int i = 0;
    do {
        BARRIER;
    } while (p[ID + 64 * i++]);
}

kernel void bad_return(global int *p, unsigned n)
{
    if (ID >= n)
        return;
    if (p[ID])
        p[ID + 64] /= p[ID];
    BARRIER;
    p[ID] = 1;
}

kernel void good_reduction(global int *p, unsigned n)
{
    for (unsigned step = n; step; step /= 2) {
        if (ID < step)
            p[ID] += p[ID + step];
        BARRIER;
    }
}

kernel void good_uniform(global int *p, int n, int m)
{
    while (p[ID])
        p[ID] = p[p[ID]];
    if (n > 3 && p[m] > 2) {
        p[ID] = 1;
        BARRIER;
    } else if (m) {
        BARRIER;
        p[ID + 1] = n / m;
    }
    p[ID + 2] = 3;
}

kernel void good_assertion(global int *p)
{
    if (p[ID] < 0)
        __builtin_trap();
    BARRIER;
    p[ID] = 1;
}
