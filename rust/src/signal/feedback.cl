// A recursive filter with ORDER delays, in transposed direct form II. A work-item gives one chunk of the
// output. It starts at rest `memory` samples early, since the filter forgets whatever came before those.

#define UNROLL _Pragma("unroll")
#define BATCH 8

typedef struct { uint len, chunk_len, memory; } Sizes;

// `table` has the numerator, the denominator and the first state. The last state follows the output.
kernel void feed_back(global const double *restrict table, global const T *restrict in, global T *restrict out,
                      const Sizes s) {
    if (get_global_id(0) > (s.len - 1) / s.chunk_len) return;
    const uint begin = get_global_id(0) * s.chunk_len, end = min(begin + s.chunk_len, s.len);
    const uint start = sub_sat(begin, s.memory);
    double b[ORDER + 1], a[ORDER + 1], state[ORDER + 1];
    UNROLL for (uint j = 0; j <= ORDER; j++) {
        b[j] = table[j];
        a[j] = table[ORDER + 1 + j];
        state[j] = start == 0 ? table[2 * (ORDER + 1) + j] : 0;
    }
    for (uint first = start; first < end; first += BATCH) {
        T x[BATCH];
        UNROLL for (uint k = 0; k < BATCH; k++) x[k] = in[min(first + k, end - 1)];
        UNROLL for (uint k = 0; k < BATCH; k++) {
            if (first + k >= end) break;
            const double y = state[0] + b[0] * x[k];
            UNROLL for (uint j = 1; j <= ORDER; j++) state[j - 1] = state[j] - a[j] * y + b[j] * x[k];
            if (first + k >= begin) out[first + k] = y;
        }
    }
    UNROLL for (uint j = 0; j < ORDER; j++) if (end == s.len) out[end + j] = state[j];
}
