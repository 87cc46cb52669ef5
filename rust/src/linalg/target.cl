// Where a product goes, and which part of it a work-group takes.

#define PARTS (1 + IS_COMPLEX)
#define UNROLLED _Pragma("unroll")

enum { ALL, LOWER, SYMMETRIC, HERMITIAN };

#if PARTS == 2
#define FIRST_PART(value) value.x
#define LAST_PART(value) value.y
#define FROM_PARTS(first, last) (T)(first, last)
#define CONJUGATE(value) (T)(value.x, -value.y)
#else
#define FIRST_PART(value) value
#define LAST_PART(value) value
#define FROM_PARTS(first, last) first
#define CONJUGATE(value) value
#endif

// c becomes alpha*(a*b + kept*c).
typedef struct {
    uint m, n, offset, ld, part, unused;
    REAL alpha, kept;
} Target;

// The first row of column j that is to be computed, and how many are.
INLINE uint2 wanted_rows(Target target, uint j) {
    const uint first = target.part == ALL ? 0 : min(j, target.m);
    return (uint2)(first, j < target.n ? target.m - first : 0);
}

// Writes element (i, j), which is at `cell` in c.
INLINE void store(global T *c, global T *cell, Target target, uint i, uint j, bool wanted, bool mirrored, T sum) {
    // A sum that cancels is +0 in Scilab, whatever the sign of alpha.
    T value = target.alpha * sum + (T)0, image = value;
#if PARTS == 2
    if (mirrored & (target.part == HERMITIAN)) {
        // A fused multiply-add leaves its rounding error on the diagonal. A NaN must stay.
        if (i == j) value.y -= value.y;
        image.y = -value.y;
    }
#endif
    if (wanted) *cell = value;
    if (mirrored & wanted & (i != j)) c[j + i * target.ld] = image;
}

// Tiles are taken in bands of so many rows, so that those running together share the cache.
#define BAND 8

// Finds the group's tile, at (top, left), and the `depth` of its chunk of k, and moves a, b and c there.
// `factors` has the offset and leading dimension of a, then of b; `depths` has k and the length of
// a chunk. Chunk number z goes to a result that lies z*m*n elements further on.
#define BEGIN_TILE \
    const uint tiles_down = (target.m + TILE_M - 1) / TILE_M, tiles_across = (target.n + TILE_N - 1) / TILE_N; \
    const uint band = (uint)get_group_id(0) / (BAND * tiles_across), rest = (uint)get_group_id(0) % (BAND * tiles_across); \
    const uint height = min(tiles_down - band * BAND, (uint)BAND); \
    const uint top = (band * BAND + rest % height) * TILE_M, left = rest / height * TILE_N; \
    if (target.part != ALL && left >= top + TILE_M) return; \
    const uint a_ld = factors.s1, b_ld = factors.s3, start = (uint)get_group_id(1) * depths.s1; \
    const int depth = min(depths.s0 - start, depths.s1); \
    a += factors.s0 + (A_ALONG_K ? start + (ulong)top * a_ld : top + (ulong)start * a_ld); \
    b += factors.s2 + (B_ALONG_K ? start + (ulong)left * b_ld : left + (ulong)start * b_ld); \
    c += target.offset + (ulong)get_group_id(1) * target.m * target.n;
