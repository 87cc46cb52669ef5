// A recursive filter with ORDER delays, in transposed direct form II. A work-item gives one chunk of the
// output. It starts at rest `memory` samples early, since the filter forgets whatever came before those.

#define UNROLL _Pragma("unroll")

typedef struct { uint len, chunk_len, memory; } Sizes;

// The state needs more digits than a float has. Where the device has no wider type, WIDE is the sum of two
// floats, with the arithmetic of Dekker (1971).
#if IS_PAIR
#define BATCH 2
INLINE WIDE widened(T x) { return (WIDE)(x, 0); }
INLINE T rounded(WIDE x) { return x.x; }
INLINE WIDE joined(float high, float low) { return (WIDE)(high + low, low - (high + low - high)); }

INLINE WIDE plus(WIDE a, WIDE b) {
    const float2 sums = a + b, added = sums - a, errors = (a - (sums - added)) + (b - added);
    const WIDE leading = joined(sums.x, errors.x + sums.y);
    return joined(leading.x, leading.y + errors.y);
}

INLINE WIDE times(WIDE a, WIDE b) {
    const float high = a.x * b.x;
    return joined(high, fma(a.x, b.x, -high) + (a.x * b.y + a.y * b.x));
}
#else
#define BATCH 8
INLINE WIDE widened(T x) { return x; }
INLINE T rounded(WIDE x) { return x; }
INLINE WIDE plus(WIDE a, WIDE b) { return a + b; }
INLINE WIDE times(WIDE a, WIDE b) { return a * b; }
#endif

// `table` has the numerator, the denominator and the first state. The last state follows the output.
kernel void feed_back(global const WIDE *restrict table, global const T *restrict in, global T *restrict out,
                      const Sizes s) {
    if (get_global_id(0) > (s.len - 1) / s.chunk_len) return;
    const uint begin = get_global_id(0) * s.chunk_len, end = min(begin + s.chunk_len, s.len);
    const uint start = sub_sat(begin, s.memory);
    WIDE b[ORDER + 1], a[ORDER + 1], state[ORDER + 1];
    UNROLL for (uint j = 0; j <= ORDER; j++) {
        b[j] = table[j];
        a[j] = table[ORDER + 1 + j];
        state[j] = start == 0 ? table[2 * (ORDER + 1) + j] : widened(0);
    }
    for (uint first = start; first < end; first += BATCH) {
        T x[BATCH];
        UNROLL for (uint k = 0; k < BATCH; k++) x[k] = in[min(first + k, end - 1)];
        UNROLL for (uint k = 0; k < BATCH; k++) {
            if (first + k >= end) break;
            const WIDE y = plus(state[0], times(b[0], widened(x[k])));
            UNROLL for (uint j = 1; j <= ORDER; j++) {
                state[j - 1] = plus(plus(state[j], -times(a[j], y)), times(b[j], widened(x[k])));
            }
            if (first + k >= begin) out[first + k] = rounded(y);
        }
    }
    UNROLL for (uint j = 0; j < ORDER; j++) if (end == s.len) out[end + j] = rounded(state[j]);
}
