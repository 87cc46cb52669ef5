// The generator of Scilab's rand, whose state is 31 bits. A draw gives the new state as a fraction.

// Unrolled, the factor and the term of each leap are constants.
static inline uint lcg_leap(uint seed, uint draws) {
    uint factor = 843314861u, term = 453816693u;
#pragma unroll
    for (int bit = 0; bit < 31; bit++, term += term * factor, factor *= factor) {
        seed = draws >> bit & 1 ? seed * factor + term : seed;
    }
    return seed & 0x7fffffffu;
}

// The point of an attempt of the polar method, times 2^30.
static inline int2 lcg_point(uint seed, uint attempt) {
    uint first = lcg_leap(seed, 2 * attempt + 1);
    return (int2)((int)first, (int)lcg_leap(first, 1)) - 0x40000000;
}

// How far its squared distance is below 1, times 2^60.
static inline long lcg_depth(int2 point) {
    return ((long)1 << 60) - (long)point.x * point.x - (long)point.y * point.y;
}

// Scilab tests a rounded distance. Over the whole period, that never decides otherwise.
static inline bool lcg_succeeds(uint seed, uint attempt) { return lcg_depth(lcg_point(seed, attempt)) >= 0; }
