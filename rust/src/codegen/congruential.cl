// The generator of Scilab's rand, whose state is 31 bits. A draw gives the new state as a fraction.

// The low four bits of the count take a leap each. Unrolled, the factor and the term of each are constants.
// Then n leaps of 16 draws, with the factor 1 + e, add the first one's step times the sum of C(n, k) e^(k - 1).
// That step is a multiple of 2^4 and e of 2^6, so five terms give all 31 bits. An odd divisor has an inverse.
static inline uint lcg_leap(uint seed, uint draws) {
    uint factor = 843314861u, term = 453816693u;
#pragma unroll
    for (int bit = 0; bit < 4; bit++, term += term * factor, factor *= factor) {
        seed = draws >> bit & 1 ? seed * factor + term : seed;
    }
    const uint n = draws >> 4, e = factor - 1, third = 0xaaaaaaabu, fifth = 0xcccccccdu;
    uint sum = 1 + (n - 4) * (e * fifth);
    sum = 1 + (n - 3) * (e / 4) * sum;
    sum = 1 + (n - 2) * (e * third) * sum;
    sum = 1 + (n - 1) * (e / 2) * sum;
    return (seed + (seed * e + term) * n * sum) & 0x7fffffffu;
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
