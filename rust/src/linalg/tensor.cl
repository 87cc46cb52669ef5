// c = alpha*a*b + beta*c by NVIDIA's tensor instructions for doubles. A work-group computes a
// TILE_M x TILE_N tile over one chunk of k, which passes through STAGES slabs of local memory, TILE_K
// deep. Each 32 work-items ("warp") hold a WARP_M x WARP_N part of it in blocks of 16 x 8, laid out as
// the mma instruction wants: lane 4g + t has rows g and g + 8 of columns 2t and 2t + 1.

// The type of the sums.
typedef double R;

#define GROUP (TILE_M / WARP_M * (TILE_N / WARP_N) * 32)
#define DOWN (WARP_M / 16)
#define ACROSS (WARP_N / 8)
#define STEPS (TILE_K / STEP_K)
#define SLAB ((TILE_M + TILE_N) * TILE_K)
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
    asm volatile("{ .reg .pred outside; setp.eq.u32 outside, %3, 0; cp.async.ca.shared.global [%0], [%1], %2, outside; }"
                 :: "r"((uint)(ulong)to), "l"((ulong)from), "n"(RUN * BYTES), "r"((uint)inside) : "memory");
}

#define END_COPIES asm volatile("cp.async.commit_group;" ::: "memory")
#define AWAIT_ALL_BUT(slabs) asm volatile("cp.async.wait_group %0;" :: "n"(slabs) : "memory")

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

// What a lane holds of a and of b for each block and step.
#define STEP_K 4
#define A_HELD 2
#define B_HELD 1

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
        const T value = *place(b, B_ALONG_K, TILE_N, column + g, 8 * x, t, k);
        HOLD(held->b[x], i, value, B_ADJOINT);
    }
    UNROLLED for (uint y = 0; y < DOWN; y++) UNROLLED for (uint i = 0; i < A_HELD; i++) {
        const T value = *place(a, A_ALONG_K, TILE_M, row + g, 16 * y + i * 8, t, k);
        HOLD(held->a[y], i, value, A_ADJOINT);
    }
}

INLINE void add_block(R *c, const R *a, const R *b) {
#if CAPABILITY >= 90
    asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
                 : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3]) : "d"(a[0]), "d"(a[1]), "d"(b[0]));
#else
    UNROLLED for (uint i = 0; i < 2; i++)
        asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
                     : "+d"(c[2 * i]), "+d"(c[2 * i + 1]) : "d"(a[i]), "d"(b[0]));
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

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void tensor(global const T *a, global const T *b, global T *c, const Target target, const uint4 factors, const uint2 depths) {
    local T slabs[STAGES * SLAB] __attribute__((aligned(16)));
    BEGIN_TILE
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
