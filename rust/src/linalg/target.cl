// Where a product goes.

#define PARTS (1 + IS_COMPLEX)
#define UNROLLED _Pragma("unroll")

enum { ALL, LOWER, SYMMETRIC, HERMITIAN };

#if PARTS == 2
#define FIRST_PART(value) value.x
#define LAST_PART(value) value.y
#define FROM_PARTS(first, last) (T)(first, last)
#else
#define FIRST_PART(value) value
#define LAST_PART(value) value
#define FROM_PARTS(first, last) first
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
    T value = target.alpha * sum, image = value;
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
