// A work-group makes the words of SEGMENT_BLOCKS blocks of the Mersenne Twister, from the first of them.

#define LAG (BLOCK_LEN - REACH)
#define EACH(k, count) for (uint k = get_local_id(0); k < (count); k += GROUP)

typedef struct { uint drawn, len, first; } Sizes;
typedef struct { T factor, term; } Scaling;

INLINE uint mixed(uint own, uint next) {
    return (own & 0x80000000u | next & 0x7fffffffu) >> 1 ^ -(next & 1) & 0x9908b0dfu;
}

INLINE T output(uint word, Scaling scaling) {
    word ^= word >> 11;
    word ^= word << 7 & 0x9d2c5680u;
    word ^= word << 15 & 0xefc60000u;
    word ^= word >> 18;
#if IS_FLOAT
    return scaling.factor * ((T)word * 0x1p-32f) + scaling.term;
#else
    return word;
#endif
}

// A new word depends on the new one LAG before it. One work-item makes both, so they need no barrier.
INLINE void next_block(local const uint *old, local uint *fresh) {
    EACH(k, LAG) fresh[k] = old[k + REACH] ^ mixed(old[k], old[k + 1]);
    EACH(k, LAG) fresh[k + LAG] = fresh[k] ^ mixed(old[k + LAG], old[k + LAG + 1]);
    EACH(k, REACH - LAG - 1) fresh[k + 2 * LAG] = fresh[k + LAG] ^ mixed(old[k + 2 * LAG], old[k + 2 * LAG + 1]);
    if (get_local_id(0) == (REACH - LAG - 1) % GROUP) {
        fresh[BLOCK_LEN - 1] = fresh[REACH - 1] ^ mixed(old[BLOCK_LEN - 1], old[REACH] ^ mixed(old[0], old[1]));
    }
}

kernel void twist(global const uint *restrict checkpoints, global T *restrict out, const Sizes s,
                  const Scaling scaling) {
    local uint blocks[2][BLOCK_LEN];
    EACH(k, BLOCK_LEN) blocks[0][k] = checkpoints[get_group_id(0) * BLOCK_LEN + k];
    for (uint b = 0; b < SEGMENT_BLOCKS; b++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        const uint begin = (get_group_id(0) * SEGMENT_BLOCKS + b) * BLOCK_LEN;
        const uint skipped = sub_sat(s.drawn, begin), end = min(sub_sat(s.drawn + s.len, begin), (uint)BLOCK_LEN);
        const size_t place = s.first + begin + skipped - s.drawn;
        local const uint *words = blocks[b & 1] + skipped;
        EACH(k, sub_sat(end, skipped)) out[place + k] = output(words[k], scaling);
        next_block(blocks[b & 1], blocks[~b & 1]);
    }
}
