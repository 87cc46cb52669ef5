// c = alpha*a*b + beta*c. A work-group computes a TILE_M x TILE_N tile over one chunk of k, which
// passes through STAGES slabs of local memory, TILE_K deep. Each 32 work-items ("warp") hold a
// WARP_M x WARP_N part of it in blocks of 16 x 8, laid out as NVIDIA's mma instruction wants:
// lane 4g + t has rows g and g + 8 of columns 2t and 2t + 1. R is the type of the sums.

#define GROUP (TILE_M / WARP_M * (TILE_N / WARP_N) * 32)
#define DOWN (WARP_M / 16)
#define ACROSS (WARP_N / 8)
#define STEPS (TILE_K / STEP_K)
#define SLAB ((TILE_M + TILE_N) * TILE_K)
// Tiles are taken in bands of so many rows, so that those running together share the cache.
#define BAND 8
// The elements in one row of local memory's banks.
#define SLOTS (128 / BYTES)
#define LEAST(x, y) ((x) < (y) ? (x) : (y))

// Where element (r + dr, k + dk) of a factor's slab lies, r being a row of a or a column of b. The
// exclusive or spreads the reads of a warp over all the banks. dr and dk are constants: their whole
// periods are added last, where they cost no register.
INLINE local T *place(local T *slab, bool along_k, uint extent, uint r, uint dr, uint k, uint dk) {
    const uint width = LEAST(TILE_K, SLOTS), r_period = along_k ? SLOTS / 4 : SLOTS, k_period = along_k ? width : 4;
    r += dr % r_period;
    k += dk % k_period;
    slab += along_k ? r * TILE_K + (k ^ r / (SLOTS / width) % (width / 4) * 4) : k * extent + (r ^ k % 4 * (SLOTS / 4));
    return slab + (dr - dr % r_period) * (along_k ? TILE_K : 1) + (dk - dk % k_period) * (along_k ? 1 : extent);
}

// Copies RUN elements, or zeros. Groups on one compute unit share factors, and the second-level
// cache alone could not feed them: hence "ca".
INLINE void copy(local T *to, global const T *from, bool inside) {
#if TENSOR
    asm volatile("{ .reg .pred outside; setp.eq.u32 outside, %3, 0; cp.async.ca.shared.global [%0], [%1], %2, outside; }"
                 :: "r"((uint)(ulong)to), "l"((ulong)from), "n"(RUN * BYTES), "r"((uint)inside) : "memory");
#else
    *to = inside ? *from : (T)0;
#endif
}

#if TENSOR
#define END_COPIES asm volatile("cp.async.commit_group;" ::: "memory")
#define AWAIT_ALL_BUT(slabs) asm volatile("cp.async.wait_group %0;" :: "n"(slabs) : "memory")
#else
#define END_COPIES
#define AWAIT_ALL_BUT(slabs)
#endif

// Fills a slab from the factor's corner `from`, past which it has `rows` and `depth` left.
INLINE void fetch(bool along_k, uint extent, local T *slab, global const T *from, uint ld, int rows, int depth) {
    const uint per_line = (along_k ? TILE_K : extent) / RUN, lines = along_k ? extent : TILE_K;
    const uint at = (uint)get_local_id(0) % per_line * RUN, first = (uint)get_local_id(0) / per_line;
    const int lines_left = (int)at < (along_k ? depth : rows) ? (along_k ? rows : depth) - (int)first : 0;
    from += at + (ulong)first * ld;
    UNROLLED for (uint skip = 0; skip < lines; skip += GROUP / per_line) {
        if (GROUP / per_line <= lines || first < lines)
            copy(along_k ? place(slab, true, extent, first, skip, at, 0) : place(slab, false, extent, at, 0, first, skip),
                 from + (ulong)skip * ld, (int)skip < lines_left);
    }
}

// What a lane holds of a and of b for each block and step, and where in the block that lies.
#if TENSOR
#define A_HELD (STEP_K / 2)
#define B_HELD (STEP_K / 4)
#define LANE_K(t) t
#define A_K(i) (i / 2 * 4)
#define B_K(i) (i * 4)
#define B_COLUMN(g, t, i) g
#else
#define A_HELD 2
#define B_HELD 2
#define LANE_K(t) 0
#define A_K(i) 0
#define B_K(i) 0
#define B_COLUMN(g, t, i) (2 * t + i)
#endif

// The real parts, then any imaginary ones.
typedef struct {
    R a[DOWN][PARTS][A_HELD], b[ACROSS][PARTS][B_HELD];
} Held;

#if PARTS == 2
#define HOLD(into, i, value, adjoint) (into[0][i] = value.x, into[1][i] = adjoint ? -value.y : value.y)
#else
#define HOLD(into, i, value, adjoint) (into[0][i] = value)
#endif

INLINE void hold(Held *held, local T *a, local T *b, uint row, uint column, uint k) {
    const uint g = (uint)get_local_id(0) % 32 / 4, t = (uint)get_local_id(0) % 4;
    UNROLLED for (uint x = 0; x < ACROSS; x++) UNROLLED for (uint i = 0; i < B_HELD; i++) {
        const T value = *place(b, B_ALONG_K, TILE_N, column + B_COLUMN(g, t, i), 8 * x, LANE_K(t), k + B_K(i));
        HOLD(held->b[x], i, value, B_ADJOINT);
    }
    UNROLLED for (uint y = 0; y < DOWN; y++) UNROLLED for (uint i = 0; i < A_HELD; i++) {
        const T value = *place(a, A_ALONG_K, TILE_M, row + g, 16 * y + i % 2 * 8, LANE_K(t), k + A_K(i));
        HOLD(held->a[y], i, value, A_ADJOINT);
    }
}

INLINE void add_block(R *c, const R *a, const R *b) {
#if TENSOR >= 90 && STEP_K == 8
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                 : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
                 : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
#elif TENSOR >= 90
    asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
                 : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3]) : "d"(a[0]), "d"(a[1]), "d"(b[0]));
#elif TENSOR
    UNROLLED for (uint i = 0; i < 2; i++)
        asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
                     : "+d"(c[2 * i]), "+d"(c[2 * i + 1]) : "d"(a[i]), "d"(b[0]));
#else
#pragma OPENCL FP_CONTRACT ON
    UNROLLED for (uint i = 0; i < 4; i++) c[i] += a[i / 2] * b[i % 2];
#endif
}

INLINE void add_step(R sums[DOWN][ACROSS][PARTS][4], const Held *held) {
    UNROLLED for (uint y = 0; y < DOWN; y++) UNROLLED for (uint x = 0; x < ACROSS; x++)
        UNROLLED for (uint part = 0; part < PARTS; part++) add_block(sums[y][x][part], held->a[y][0], held->b[x][part]);
#if PARTS == 2
    UNROLLED for (uint x = 0; x < ACROSS; x++) {
        R negated[B_HELD];
        UNROLLED for (uint i = 0; i < B_HELD; i++) negated[i] = -held->b[x][1][i];
        UNROLLED for (uint y = 0; y < DOWN; y++) {
            add_block(sums[y][x][0], held->a[y][1], negated);
            add_block(sums[y][x][1], held->a[y][1], held->b[x][0]);
        }
    }
#endif
}

// `factors` has the offset and leading dimension of a, then of b; `depths` has k and the length of
// a chunk. Chunk number z goes to a result that lies z*m*n elements further on.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void tiled(global const T *a, global const T *b, global T *c, const Target target, const uint4 factors, const uint2 depths) {
    local T slabs[STAGES * SLAB] __attribute__((aligned(16)));
    const uint down = (target.m + TILE_M - 1) / TILE_M, across = (target.n + TILE_N - 1) / TILE_N;
    const uint band = (uint)get_group_id(0) / (BAND * across), rest = (uint)get_group_id(0) % (BAND * across);
    const uint height = min(down - band * BAND, (uint)BAND);
    const uint top = (band * BAND + rest % height) * TILE_M, left = rest / height * TILE_N;
    if (target.part != ALL && left >= top + TILE_M) return;

    const uint a_ld = factors.s1, b_ld = factors.s3, start = (uint)get_group_id(1) * depths.s1;
    const int depth = min(depths.s0 - start, depths.s1);
    a += factors.s0 + (A_ALONG_K ? start + (ulong)top * a_ld : top + (ulong)start * a_ld);
    b += factors.s2 + (B_ALONG_K ? start + (ulong)left * b_ld : left + (ulong)start * b_ld);
    c += target.offset + (ulong)get_group_id(1) * target.m * target.n;
    // On the diagonal of a symmetric product, both factors are the same elements.
    const bool twins = MIRRORED & (TILE_M == TILE_N) & (top == left);
    local T *const b_slabs = slabs + (twins ? 0 : TILE_M * TILE_K);
    int unfetched = depth;
#define FETCH(slab) \
    fetch(A_ALONG_K, TILE_M, slabs + slab, a, a_ld, target.m - top, unfetched); \
    if (!twins) fetch(B_ALONG_K, TILE_N, b_slabs + slab, b, b_ld, target.n - left, unfetched); \
    END_COPIES; \
    a += A_ALONG_K ? TILE_K : (ulong)TILE_K * a_ld; \
    b += B_ALONG_K ? TILE_K : (ulong)TILE_K * b_ld; \
    unfetched -= TILE_K;

    _Pragma("unroll 1") for (uint slab = 0; slab < STAGES * SLAB; slab += SLAB) {
        FETCH(slab)
    }
    const uint warp = (uint)get_local_id(0) / 32;
    const uint row = warp % (TILE_M / WARP_M) * WARP_M, column = warp / (TILE_M / WARP_M) * WARP_N;
    const uint first_row = top + row + (uint)get_local_id(0) % 32 / 4;
    const uint first_column = left + column + (uint)get_local_id(0) % 4 * 2;
    // Runs its argument for each element (i, j) of the lane, which is at `cell` in c.
#define EACH_CELL(...) \
    UNROLLED for (uint x = 0; x < 2 * ACROSS; x++) { \
        const uint j = first_column + x / 2 * 8 + x % 2; \
        const uint2 rows = wanted_rows(target, j); \
        global T *const cells = c + (first_row + (ulong)j * target.ld); \
        UNROLLED for (uint y = 0; y < 2 * DOWN; y++) { \
            const uint i = first_row + 8 * y; \
            const bool wanted = i - rows.x < rows.y; \
            global T *const cell = cells + 8 * y; \
            __VA_ARGS__ \
        } \
    }
#define SUM(part) sums[y / 2][x / 2][part][y % 2 * 2 + x % 2]

    // Starting the sums from c lets all its reads overlap each other and the first copies.
    R sums[DOWN][ACROSS][PARTS][4] = {0};
    if (!MIRRORED && target.kept != 0) {
        EACH_CELL(const T old = wanted ? *cell : (T)0; SUM(PARTS - 1) = LAST_PART(old); SUM(0) = FIRST_PART(old);)
        EACH_CELL(UNROLLED for (uint part = 0; part < PARTS; part++) SUM(part) *= target.kept;)
    }
    Held held[2];
    AWAIT_ALL_BUT(STAGES - 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    hold(&held[0], slabs, b_slabs, row, column, 0);

    // Each step's operands are read during the step before, so a slab is free one step early.
    uint slab = 0;
    _Pragma("unroll 1") for (int done = 0; done < depth; done += TILE_K) {
        UNROLLED for (uint step = 1; step < STEPS; step++) {
            hold(&held[step % 2], slabs + slab, b_slabs + slab, row, column, step * STEP_K);
            add_step(sums, &held[(step - 1) % 2]);
        }
        AWAIT_ALL_BUT(STAGES - 2);
        barrier(CLK_LOCAL_MEM_FENCE);
        const uint spent = slab;
        slab = slab + SLAB == STAGES * SLAB ? 0 : slab + SLAB;
        hold(&held[0], slabs + slab, b_slabs + slab, row, column, 0);
        FETCH(spent)
        add_step(sums, &held[1]);
    }
    AWAIT_ALL_BUT(0);
    EACH_CELL(store(c, cell, target, i, j, wanted, MIRRORED, FROM_PARTS((REAL)SUM(0), (REAL)SUM(PARTS - 1)));)
}
