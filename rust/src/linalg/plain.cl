// c = alpha*a*b + beta*c in plain OpenCL C, for any GPU. A work-group of LANES x LANES computes a
// TILE_M x TILE_N tile over one chunk of k, which passes through two slabs of local memory, TILE_K
// deep. A work-item holds HELD_M x HELD_N sums, whose rows and columns come in runs of 16 bytes.

#pragma OPENCL FP_CONTRACT ON

#define GROUP (LANES * LANES)
#define HELD_M (TILE_M / LANES)
#define HELD_N (TILE_N / LANES)
#define RUN (16 / BYTES)
// The spare run spreads a transposing write over the banks.
#define PITCH(extent) ((extent) + RUN)
#define SLAB ((PITCH(TILE_M) + PITCH(TILE_N)) * TILE_K)
// The elements of a factor's slab that one work-item copies.
#define SHARE(extent) ((extent) * TILE_K / GROUP)

#if IS_DOUBLE
typedef double2 Wide;
#else
typedef float4 Wide;
#endif
typedef union { Wide whole; T at[RUN]; } Run;

// The row of a, or column of b, and the depth of a work-item's element number q of a slab.
INLINE uint2 own_element(bool along_k, uint extent, uint q) {
    const uint item = get_local_id(0), line = along_k ? TILE_K : extent;
    const uint2 place = line <= GROUP ? (uint2)(item % line, item / line + q * (GROUP / line))
                                      : (uint2)(item + q * GROUP % line, q * GROUP / line);
    return along_k ? place.yx : place;
}

// Past the factor's last row any element will do, as those sums are not stored.
INLINE void locate(uint *offsets, bool along_k, uint extent, uint ld, uint rows) {
    UNROLLED for (uint q = 0; q < SHARE(extent); q++) {
        const uint2 place = own_element(along_k, extent, q);
        offsets[q] = along_k ? min(place.x, rows - 1) * ld + place.y : min(place.x, rows - 1) + place.y * ld;
    }
}

INLINE void fetch(T *fetched, bool along_k, uint extent, global const T *from, const uint *offsets, int depth) {
    UNROLLED for (uint q = 0; q < SHARE(extent); q++)
        fetched[q] = (int)own_element(along_k, extent, q).y < depth ? from[offsets[q]] : (T)0;
}

INLINE void share(local T *slab, bool along_k, uint extent, const T *fetched, bool adjoint) {
    UNROLLED for (uint q = 0; q < SHARE(extent); q++) {
        const uint2 place = own_element(along_k, extent, q);
        slab[place.x + place.y * PITCH(extent)] = adjoint ? CONJUGATE(fetched[q]) : fetched[q];
    }
}

INLINE T plus_product(T c, T a, T b) {
#if PARTS == 2
    return (T)(c.x + a.x * b.x - a.y * b.y, c.y + a.x * b.y + a.y * b.x);
#else
    return c + a * b;
#endif
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void plain(global const T *a, global const T *b, global T *c, const Target target, const uint4 factors, const uint2 depths) {
    local T slabs[2 * SLAB] __attribute__((aligned(16)));
    BEGIN_TILE
    const uint item = get_local_id(0), row = item % LANES * RUN, column = item / LANES * RUN;
    uint a_offsets[SHARE(TILE_M)], b_offsets[SHARE(TILE_N)];
    locate(a_offsets, A_ALONG_K, TILE_M, a_ld, target.m - top);
    locate(b_offsets, B_ALONG_K, TILE_N, b_ld, target.n - left);
    T a_fetched[SHARE(TILE_M)], b_fetched[SHARE(TILE_N)], sums[HELD_N][HELD_M];
    UNROLLED for (uint x = 0; x < HELD_N; x++) UNROLLED for (uint y = 0; y < HELD_M; y++) sums[x][y] = 0;
    fetch(a_fetched, A_ALONG_K, TILE_M, a, a_offsets, depth);
    fetch(b_fetched, B_ALONG_K, TILE_N, b, b_offsets, depth);

    // The next slab travels from global memory while this one is used.
    _Pragma("unroll 1") for (int done = 0; done < depth; done += TILE_K) {
        local T *const a_slab = slabs + done / TILE_K % 2 * SLAB, *const b_slab = a_slab + PITCH(TILE_M) * TILE_K;
        share(a_slab, A_ALONG_K, TILE_M, a_fetched, A_ADJOINT);
        share(b_slab, B_ALONG_K, TILE_N, b_fetched, B_ADJOINT);
        barrier(CLK_LOCAL_MEM_FENCE);
        a += A_ALONG_K ? TILE_K : (ulong)TILE_K * a_ld;
        b += B_ALONG_K ? TILE_K : (ulong)TILE_K * b_ld;
        fetch(a_fetched, A_ALONG_K, TILE_M, a, a_offsets, depth - done - TILE_K);
        fetch(b_fetched, B_ALONG_K, TILE_N, b, b_offsets, depth - done - TILE_K);
        UNROLLED for (uint k = 0; k < TILE_K; k++) {
            Run down[HELD_M / RUN], across[HELD_N / RUN];
            UNROLLED for (uint y = 0; y < HELD_M / RUN; y++)
                down[y].whole = *(local const Wide *)(a_slab + k * PITCH(TILE_M) + row + y * LANES * RUN);
            UNROLLED for (uint x = 0; x < HELD_N / RUN; x++)
                across[x].whole = *(local const Wide *)(b_slab + k * PITCH(TILE_N) + column + x * LANES * RUN);
            UNROLLED for (uint x = 0; x < HELD_N; x++) UNROLLED for (uint y = 0; y < HELD_M; y++)
                sums[x][y] = plus_product(sums[x][y], down[y / RUN].at[y % RUN], across[x / RUN].at[x % RUN]);
        }
    }

    UNROLLED for (uint x = 0; x < HELD_N; x++) {
        const uint j = left + column + x / RUN * LANES * RUN + x % RUN;
        const uint2 rows = wanted_rows(target, j);
        global T *const cells = c + (top + row + (ulong)j * target.ld);
#define EACH_CELL UNROLLED for (uint y = 0, i = 0; y < HELD_M; y++, i = y / RUN * LANES * RUN + y % RUN)
#define IS_WANTED (top + row + i - rows.x < rows.y)
        // A column's reads come before its writes, so that they overlap.
        if (!MIRRORED && target.kept != 0) EACH_CELL sums[x][y] += target.kept * (IS_WANTED ? cells[i] : (T)0);
        EACH_CELL store(c, cells + i, target, top + row + i, j, IS_WANTED, MIRRORED, sums[x][y]);
    }
}
