// y = s*x for a sparse s stored by rows. V is the type of s's values, X of x's, and T of y's.
//
// Each work-group takes one batch of at most BATCH neighbouring entries: whole rows, or a piece of
// one long row. So the reads are contiguous and the work is even, whatever the rows' lengths.

#define BATCH (HELD * GROUP)
#if V_COMPLEX
#define FACTOR(v) (T)((REAL)v.s0, (REAL)(CONJUGATED ? -v.s1 : v.s1))
#else
#define FACTOR(v) (REAL)v
#endif
#if V_COMPLEX && X_COMPLEX
#define TIMES(v, x) COMPLEX(mul)(FACTOR(v), x)
#else
#define TIMES(v, x) FACTOR(v) * x
#endif

// Adds up each `lanes` neighbouring work-items' sums into the first of them.
INLINE T join_lanes(local T *shared, T sum, uint lanes) {
    const uint item = get_local_id(0), lane = item & (lanes - 1);
    for (uint gap = lanes / 2; gap > 0; gap /= 2) {
        if (lane >= gap && lane < 2 * gap) shared[item] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < gap) sum += shared[item + gap];
    }
    return sum;
}

// A batch is its first row, its count of rows, its first entry and its count of entries. A piece
// has no rows, and its place among the partial sums comes first. `sizes` has the rows of x, of y
// and of the partial sums, then the columns of all three.
kernel void multiply_rows(global const uint4 *batches, global const uint *starts, global const uint *columns,
                          global const V *values, global const X *x, global T *y, global T *partials,
                          const uint4 sizes) {
    local T terms[BATCH], shared[GROUP];
    const uint4 batch = batches[get_group_id(0)];
    const uint item = get_local_id(0), rows = max(batch.s1, 1u);
    const uint shift = 31 - clz(GROUP / rows), lanes = 1 << shift;
    V value[HELD];
    uint column[HELD];
    _Pragma("unroll") for (uint i = 0; i < HELD; i++) {
        const bool inside = item + i * GROUP < batch.s3;
        value[i] = inside ? values[batch.s2 + item + i * GROUP] : (V)0;
        column[i] = inside ? columns[batch.s2 + item + i * GROUP] : 0;
    }
    const uint row = item >> shift, lane = item & (lanes - 1);
    uint begin = 0, end = row == 0 ? batch.s3 : 0;
    if (row < batch.s1) {
        begin = starts[batch.s0 + row] - batch.s2;
        end = starts[batch.s0 + row + 1] - batch.s2;
    }
    for (uint j = get_group_id(1); j < sizes.s3; j += get_num_groups(1)) {
        _Pragma("unroll") for (uint i = 0; i < HELD; i++)
            terms[item + i * GROUP] = TIMES(value[i], x[column[i] + j * sizes.s0]);
        barrier(CLK_LOCAL_MEM_FENCE);
        T sum = 0;
        for (uint i = begin + lane; i < end; i += lanes) sum += terms[i];
        sum = join_lanes(shared, sum, lanes);
        if (lane == 0 && row < batch.s1) y[batch.s0 + row + j * sizes.s1] = sum;
        if (item == 0 && batch.s1 == 0) partials[batch.s0 + j * sizes.s2] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// A long row is its number, its first partial sum and its count of them.
kernel void join_rows(global const uint4 *long_rows, global const T *partials, global T *y, const uint4 sizes) {
    local T shared[GROUP];
    const uint4 row = long_rows[get_group_id(0)];
    for (uint j = get_group_id(1); j < sizes.s3; j += get_num_groups(1)) {
        T sum = 0;
        for (uint i = get_local_id(0); i < row.s2; i += GROUP) sum += partials[row.s1 + i + j * sizes.s2];
        sum = join_lanes(shared, sum, GROUP);
        if (get_local_id(0) == 0) y[row.s0 + j * sizes.s1] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
