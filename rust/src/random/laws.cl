// Each function reads one number from a stream of random words, and takes the words that Scilab takes. Every
// choice is made in integers, so the count of words is the same in any precision and on any device.

typedef struct {
    global const uint *words;
    uint at, len;
} Stream;

// A number that reaches the end of the stream is void, so the words past the end do not matter.
INLINE uint draw(Stream *stream) { return stream->words[min(stream->at++, stream->len - 1)]; }
INLINE bool is_spent(const Stream *stream) { return stream->at >= stream->len; }

INLINE T fraction(long word) { return (T)word * 0x1p-32f; }

// A word in the last run of `count` is refused, since that run is not whole.
INLINE T read_whole(Stream *stream, uint count, local const float4 *cells) {
    const uint accepted = UINT_MAX - UINT_MAX % count;
    uint word;
    do word = draw(stream);
    while (word >= accepted && !is_spent(stream));
    return word % count;
}

// Entry k is the sum of log(2)^j / j! for j up to k + 1, as a fraction of 2^24.
constant uint LOG_SUMS[8] = {11629080, 15659412, 16590616, 16751981, 16774352, 16776936, 16777193, 16777214};

// This is algorithm SA of Ahrens and Dieter, "Computer methods for sampling from the exponential and normal
// distributions" (1972). A word beyond the table is followed by `most` others.
INLINE T read_exponential(Stream *stream, uint most, local const float4 *cells) {
    uint word = draw(stream);
    if (word == 0) word = draw(stream);
    const uint halvings = clz(word), rest = word << halvings << 1;
    const T log_2 = fraction(LOG_SUMS[0] << 8), base = (T)halvings * log_2;
    if (rest <= LOG_SUMS[0] << 8) return base + fraction(rest);
    uint count = 2, least = UINT_MAX;
    for (uint k = 1; k < 7; k++) count += rest > LOG_SUMS[k] << 8;
    for (count = rest > LOG_SUMS[7] << 8 ? most : count; count > 0; count--) least = min(least, draw(stream));
    return base + fraction(least) * log_2;
}

// The normal law's positive half is cut into 32 cells of equal probability. A row has a cell's two edges, the
// fraction above which a word gives a number at once, and the slope by which it does. Row 0 is the tail.
#define CELL_COUNT 32
constant float4 CELLS[CELL_COUNT] = {
    (float4)(2.153875f, 2.153875f, 1.0f, 0.0f),
    (float4)(0.0f, 0.03917609f, 0.0007673828f, 0.03920617f),
    (float4)(0.03917609f, 0.07841241f, 0.00230687f, 0.03932705f),
    (float4)(0.07841241f, 0.1177699f, 0.003860618f, 0.03950999f),
    (float4)(0.1177699f, 0.1573107f, 0.005438454f, 0.03975703f),
    (float4)(0.1573107f, 0.1970991f, 0.007050699f, 0.04007093f),
    (float4)(0.1970991f, 0.2372021f, 0.008708396f, 0.04045533f),
    (float4)(0.2372021f, 0.2776904f, 0.01042357f, 0.04091481f),
    (float4)(0.2776904f, 0.3186394f, 0.01220953f, 0.04145507f),
    (float4)(0.3186394f, 0.3601299f, 0.01408125f, 0.04208311f),
    (float4)(0.3601299f, 0.4022501f, 0.01605579f, 0.04280748f),
    (float4)(0.4022501f, 0.4450965f, 0.0181529f, 0.04363863f),
    (float4)(0.4450965f, 0.4887764f, 0.02039573f, 0.04458932f),
    (float4)(0.4887764f, 0.5334097f, 0.02281177f, 0.04567523f),
    (float4)(0.5334097f, 0.5791322f, 0.02543407f, 0.04691571f),
    (float4)(0.5791322f, 0.626099f, 0.02830296f, 0.04833487f),
    (float4)(0.626099f, 0.6744898f, 0.03146822f, 0.04996298f),
    (float4)(0.6744898f, 0.7245144f, 0.03499233f, 0.05183859f),
    (float4)(0.7245144f, 0.7764218f, 0.03895483f, 0.05401138f),
    (float4)(0.7764218f, 0.8305109f, 0.04345878f, 0.05654656f),
    (float4)(0.8305109f, 0.8871466f, 0.04864035f, 0.0595313f),
    (float4)(0.8871466f, 0.9467818f, 0.05468334f, 0.06308489f),
    (float4)(0.9467818f, 1.00999f, 0.06184222f, 0.06737503f),
    (float4)(1.00999f, 1.077516f, 0.07047983f, 0.07264544f),
    (float4)(1.077516f, 1.150349f, 0.08113195f, 0.07926471f),
    (float4)(1.150349f, 1.229859f, 0.09462444f, 0.08781922f),
    (float4)(1.229859f, 1.318011f, 0.1123001f, 0.09930398f),
    (float4)(1.318011f, 1.417797f, 0.136498f, 0.1155599f),
    (float4)(1.417797f, 1.534121f, 0.1716886f, 0.1404344f),
    (float4)(1.534121f, 1.67594f, 0.2276241f, 0.1836142f),
    (float4)(1.67594f, 1.862732f, 0.330498f, 0.2790016f),
    (float4)(1.862732f, 2.153875f, 0.5847031f, 0.7010474f),
};
// Each piece of the tail has half the probability of the one before it. These are their widths.
constant float TAIL_WIDTHS[26] = {
    0.2636843f, 0.2425085f, 0.2255674f, 0.2116342f, 0.1999243f, 0.1899108f, 0.1812252f, 0.1736014f, 0.1668419f,
    0.1607967f, 0.1553497f, 0.1504094f, 0.1459026f, 0.14177f, 0.1379632f, 0.1344418f, 0.1311722f, 0.128126f,
    0.1252791f, 0.1226109f, 0.1201036f, 0.1177417f, 0.1155119f, 0.1134023f, 0.1114027f, 0.1095039f,
};

// Every edge and width is a whole multiple of 2^-28.
INLINE uint fixed_point(float length) { return (uint)(length * 0x1p28f); }

// Returns (w/2 + edge) * w as a fraction of 2^32, rounded down, where w is the fraction `place` of the width.
// Each operation is rounded to 53 bits first, as Scilab's are.
INLINE uint exponent_at(uint place, uint edge, uint width) {
    const ulong offset = in_rounded((ulong)place * width), middle = in_rounded(offset + ((ulong)edge << 33));
    const ulong high = mul_hi(middle, offset << 4), low = middle * (offset << 4);
    const ulong whole = high >> 29, rest = (high & 0x1fffffff) << 25 | low >> 39;
    return whole + ((rest + ((ulong)1 << (64 - clz(whole)))) >> 54);
}

// Forsythe's test succeeds with the probability exp(-bound), by the length of a falling run of words.
INLINE bool passes(Stream *stream, uint trial, uint bound) {
    while (trial <= bound) {
        bound = draw(stream);
        if (trial < bound || is_spent(stream)) return false;
        trial = draw(stream);
    }
    return true;
}

// This is algorithm FL of Ahrens and Dieter, "Extensions of Forsythe's method for random sampling from the
// normal distribution" (1973). Scilab starts from 1 minus the word's fraction, which may be 1 but not 0.
INLINE T read_normal(Stream *stream, uint unused, local const float4 *cells) {
    const uint word = draw(stream);
    const T sign = word >> 31 ? 1 : -1;
    const long scaled = (long)(0x80000000u - (word & 0x7fffffffu)) << 6;
    const uint number = min((uint)(scaled >> 32), (uint)CELL_COUNT - 1);
    const float4 cell = cells[number];
    long rest = scaled - ((long)number << 32);
    uint edge = fixed_point(cell.x), width = fixed_point(cell.y) - edge;
    if (number == 0) {
        const uint halvings = clz((uint)rest);
        for (uint k = 0; k < halvings; k++) edge += fixed_point(TAIL_WIDTHS[k]);
        width = fixed_point(TAIL_WIDTHS[halvings]);
        rest = (uint)rest << halvings << 1;
    }
    for (;; rest = draw(stream)) {
        if (rest > (long)(cell.z * 0x1p32f)) return sign * (cell.x + (fraction(rest) - cell.z) * cell.w);
        const uint next = draw(stream), place = number == 0 ? rest : next, trial = number == 0 ? next : rest;
        if (passes(stream, trial, exponent_at(place, edge, width)) || is_spent(stream)) {
            return sign * ((T)edge * 0x1p-28f + fraction(place) * ((T)width * 0x1p-28f));
        }
    }
}
