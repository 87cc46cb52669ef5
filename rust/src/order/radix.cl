// One pass of a radix sort of lines of `len` elements: a stable sort by the byte of their keys at
// `shift`. One kernel counts each tile's digits; given the running sums of those counts, the other
// moves the elements. With INDEXED, each element's one-based place in its line travels with it.

#define TILE (GROUP * RUN)
#define DIGITS 256
#define EACH_OF_RUN _Pragma("unroll") for (uint k = 0, at = get_local_id(0); k < RUN; k++, at += GROUP)
#define EACH_DIGIT for (uint digit = get_local_id(0); digit < DIGITS; digit += GROUP)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

typedef struct { uint len, tiles_per_line, shift; } Sizes;

// Keys rise with the order: NaN is the greatest value, and the two zeros tie.
INLINE uint digit_of(T value, uint shift) {
    const KEY sign = (KEY)1 << (8 * sizeof(T) - 1);
#if IS_FLOAT
    const uint size = as_uint(value) & ~sign;
    const uint key = size > as_uint(INFINITY) ? UINT_MAX : as_uint(value) & sign ? sign - size : sign + size;
#else
    const KEY key = IS_UNSIGNED ? value : value ^ sign;
#endif
    return (FALLING ? ~key : key) >> shift & (DIGITS - 1);
}

// A group's elements: where they start in their line and in the array, and how many they are. The counts
// lie by line, then digit, then tile, and the group's first is at `counts`.
typedef struct { uint done, first, len, counts; } Tile;

INLINE Tile own_tile(Sizes s) {
    const uint line = (uint)get_group_id(0) / s.tiles_per_line, number = (uint)get_group_id(0) % s.tiles_per_line;
    const uint done = number * TILE;
    return (Tile){done, line * s.len + done, min((uint)TILE, s.len - done), line * DIGITS * s.tiles_per_line + number};
}

#ifdef KERNEL_count_digits
kernel void count_digits(global const T *restrict in, global uint *restrict counts, const Sizes s) {
    local uint seen[DIGITS];
    const Tile tile = own_tile(s);
    T values[RUN];
    EACH_OF_RUN values[k] = in[tile.first + min(at, tile.len - 1)];
    EACH_DIGIT seen[digit] = 0;
    SYNC;
    EACH_OF_RUN if (at < tile.len) atomic_inc(&seen[digit_of(values[k], s.shift)]);
    SYNC;
    EACH_DIGIT counts[tile.counts + digit * s.tiles_per_line] = seen[digit];
}
#endif

#ifdef KERNEL_move_by_digit
#define TEAM 16
#define TEAMS (GROUP / TEAM)

// The sum of `own` over the work-items before this one, and over all.
INLINE uint2 sums_of(uint own, local uint (*members)[TEAMS + 1], local uint *teams) {
    const uint item = get_local_id(0);
    members[item % TEAM][item / TEAM] = own;
    SYNC;
    if (item < TEAMS) {
        uint sum = 0, each[TEAM];
        _Pragma("unroll") for (uint k = 0; k < TEAM; k++) each[k] = members[k][item];
        _Pragma("unroll") for (uint k = 0; k < TEAM; k++) members[k][item] = sum, sum += each[k];
        teams[item] = sum;
    }
    SYNC;
    uint2 sums = (uint2)(members[item % TEAM][item / TEAM], 0);
    _Pragma("unroll") for (uint k = 0; k < TEAMS; k++) sums += (uint2)(k < item / TEAM ? teams[k] : 0, teams[k]);
    return sums;
}

// Sorts the words by their four bits at `shift`. A work-item counts those of its run in the sixteen
// nibbles of one number, so RUN is at most 15. Meanwhile the words' place holds those counts, two to a word.
INLINE void sort_by_nibble(local uint *words, uint shift, local uint (*members)[TEAMS + 1], local uint *teams) {
    const uint item = get_local_id(0);
    uint own[RUN], ranks[RUN];
    ulong seen = 0;
    EACH_OF_RUN {
        own[k] = words[item * RUN + k];
        const uint counter = own[k] >> (shift - 2) & 60;
        ranks[k] = seen >> counter & 15;
        seen += 1UL << counter;
    }
    SYNC;
    _Pragma("unroll") for (uint k = 0; k < 8; k++) {
        words[k * GROUP + item] = ((uint)seen >> 4 * k & 15) | ((uint)(seen >> 32) >> 4 * k & 15) << 16;
    }
    SYNC;
    local uint8 *const share = (local uint8 *)words + item;
    const uint8 counts = *share;
    uint8 ends = counts;
    ends.odd += ends.even;
    ends.s2367 += ends.s1155;
    ends.hi += ends.s3;
    const uint2 sums = sums_of(ends.s7, members, teams);
    // The upper halves count the greater nibbles, which come after all those of the lower halves.
    *share = ends - counts + (sums.x + (sums.y << 16));
    SYNC;
    EACH_OF_RUN ranks[k] += words[(own[k] >> shift & 7) * GROUP + item] >> (own[k] >> (shift - 1) & 16) & 0xffff;
    SYNC;
    EACH_OF_RUN words[ranks[k]] = own[k];
    SYNC;
}

// The tile is sorted first, so that neighbouring work-items write neighbouring elements.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void move_by_digit(global const T *restrict in, global const uint *restrict old_places, global const uint *restrict ends,
                   global T *restrict out, global uint *restrict places, const Sizes s) {
    local T values[TILE];
    // Each has an element's digit in its upper half, and its place in the tile in the lower.
    local uint words[TILE] __attribute__((aligned(32)));
    local uint offsets[DIGITS], members[TEAM][TEAMS + 1], teams[TEAMS] __attribute__((aligned(16)));
    const Tile tile = own_tile(s);
    T loaded[RUN];
    EACH_OF_RUN loaded[k] = in[tile.first + min(at, tile.len - 1)];
    EACH_DIGIT offsets[digit] = ends[tile.counts + digit * s.tiles_per_line];
    EACH_OF_RUN {
        values[at] = loaded[k];
        words[at] = (at < tile.len ? digit_of(loaded[k], s.shift) : DIGITS - 1) << 16 | at;
    }
    SYNC;
    sort_by_nibble(words, 16, members, teams);
    sort_by_nibble(words, 20, members, teams);

    // The last element of each digit goes just before that digit's end.
    uint sorted[RUN];
    EACH_OF_RUN {
        sorted[k] = words[at];
        const uint next = at + 1 < tile.len ? words[at + 1] >> 16 : DIGITS;
        if (at < tile.len && next != sorted[k] >> 16) offsets[sorted[k] >> 16] -= at + 1;
    }
    SYNC;
    EACH_OF_RUN if (at < tile.len) {
        const uint from = sorted[k] & 0xffff, to = offsets[sorted[k] >> 16] + at;
        out[to] = values[from];
        if (INDEXED) places[to] = s.shift == 0 ? tile.done + from + 1 : old_places[tile.first + from];
    }
}
#endif
