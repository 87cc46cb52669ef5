// A stable merge sort of lines of `len` elements. `sort_tiles` works in local memory; each
// launch of `merge_runs` joins pairs of sorted runs. A merge is shared out by finding, for a place in
// its result, how many of the elements before that place come from the first run.
//
// T is an element, BEFORE(a, b) the order, and LAST a value that is before no other. With INDEXED,
// each element's one-based place in its line travels with it.

#if IS_FLOAT
#define LESS(a, b) (!(a >= b) & (a == a))
#define LAST (FALLING ? (T)-INFINITY : (T)NAN)
#else
#define LESS(a, b) (a < b)
#define LEAST (T)((ulong)!IS_UNSIGNED << (8 * sizeof(T) - 1))
#define LAST (FALLING ? LEAST : (T)~LEAST)
#endif
#define BEFORE(a, b) (FALLING ? LESS(b, a) : LESS(a, b))
#define TILE (GROUP * RUN)

typedef struct { uint len, lines, tiles_per_line, width; } Sizes;

// Elements `skip` to `skip + RUN` of the merge of tile[a..b] and tile[b..end], and where each lay.
// Those past the end are undefined. The tile has one spare element.
INLINE void merge_run(local const T *tile, uint a, uint b, const uint end, uint skip, T *values, uint *from) {
    const uint middle = b;
    skip = min(skip, end - a);
    uint low = sub_sat(skip, end - b), high = min(skip, b - a);
    while (low < high) {
        const uint probe = (low + high) / 2;
        const T x = tile[a + probe], y = tile[b + skip - 1 - probe];
        if (BEFORE(y, x)) high = probe; else low = probe + 1;
    }
    a += low;
    b += skip - low;
    T x = tile[a], y = tile[b];
    #pragma unroll
    for (uint k = 0; k < RUN; k++) {
        const bool second = (a >= middle) | ((b < end) & BEFORE(y, x));
        values[k] = second ? y : x;
        from[k] = second ? b : a;
        const T next = tile[min(from[k] + 1, end)];
        x = second ? x : next;
        y = second ? next : y;
        a += !second;
        b += second;
    }
}

// Puts a work-item's run back, once every work-item has read what it needs.
INLINE void put_run(local T *tile, local ushort *origins, const T *values, const uint *from) {
    barrier(CLK_LOCAL_MEM_FENCE);
    #pragma unroll
    for (uint k = 0; k < RUN; k++) {
        tile[get_local_id(0) * RUN + k] = values[k];
        if (INDEXED) origins[get_local_id(0) * RUN + k] = from[k];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

#ifdef KERNEL_sort_tiles
// A tile is part of one line, or holds several short lines, each padded to `width` work-items' runs.
kernel void sort_tiles(global const T *restrict in, global T *restrict out, global uint *restrict places,
                       const Sizes s) {
    local T tile[TILE + 1];
    local ushort origins[INDEXED ? TILE : 1];
    const uint item = get_local_id(0), slot_len = s.width * RUN, shift = 31 - clz(s.width);
    const uint first_line = get_group_id(0) / s.tiles_per_line * (GROUP >> shift);
    const uint done = get_group_id(0) % s.tiles_per_line * TILE;

    #pragma unroll
    for (uint k = 0; k < RUN; k++) {
        const uint at = k * GROUP + item, slot = at / RUN >> shift;
        const uint line = first_line + slot, place = done + at - slot * slot_len;
        const T value = in[min(line, s.lines - 1) * s.len + min(place, s.len - 1)];
        tile[at] = place < s.len ? value : LAST;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    T values[RUN];
    uint from[RUN];
    #pragma unroll
    for (uint k = 0; k < RUN; k++) {
        from[k] = item * RUN + k;
        values[k] = tile[from[k]];
    }
    // Exchanging only neighbours keeps ties in order.
    #pragma unroll 1
    for (uint round = 0; round < RUN; round += 2) {
        #pragma unroll
        for (uint pair = 0; pair < RUN - 1; pair++) {
            const uint k = pair < RUN / 2 ? 2 * pair : 2 * (pair - RUN / 2) + 1;
            const T x = values[k], y = values[k + 1];
            const uint i = from[k], j = from[k + 1];
            const bool swap = BEFORE(y, x);
            values[k] = swap ? y : x;
            values[k + 1] = swap ? x : y;
            from[k] = swap ? j : i;
            from[k + 1] = swap ? i : j;
        }
    }
    put_run(tile, origins, values, from);

    for (uint team = 2; team <= s.width; team *= 2) {
        const uint a = (item & -team) * RUN;
        merge_run(tile, a, a + team / 2 * RUN, a + team * RUN, item * RUN - a, values, from);
        #pragma unroll
        for (uint k = 0; k < RUN; k++) from[k] = INDEXED ? origins[from[k]] : 0;
        put_run(tile, origins, values, from);
    }

    #pragma unroll
    for (uint k = 0; k < RUN; k++) {
        const uint at = k * GROUP + item, slot = at / RUN >> shift;
        const uint line = first_line + slot, place = done + at - slot * slot_len;
        if (line < s.lines && place < s.len) {
            out[line * s.len + place] = tile[at];
            if (INDEXED) places[line * s.len + place] = done + origins[at] - slot * slot_len + 1;
        }
    }
}
#endif

#ifdef KERNEL_merge_runs
// A group makes one tile of the merge of two runs of `width` elements.
kernel void merge_runs(global const T *restrict in, global const uint *restrict old_places, global T *restrict out,
                       global uint *restrict places, const Sizes s) {
    local T tile[TILE + 1];
    local ushort origins[INDEXED ? TILE : 1];
    local uint low[2], high[2];
    const uint item = get_local_id(0);
    const uint line = get_group_id(0) / s.tiles_per_line * s.len, done = get_group_id(0) % s.tiles_per_line * TILE;
    const uint skip = done % (2 * s.width), count = min((uint)TILE, s.len - done);
    const uint first_len = min(s.width, s.len - (done - skip));
    const uint second_len = min(s.width, s.len - (done - skip) - first_len);
    const uint first = line + done - skip, second = first + first_len;

    // Both ends of the tile are sought at once, with PROBES work-items on each.
    const uint side = item / PROBES % 2, target = skip + side * count;
    if (item == 0 || item == PROBES) {
        low[side] = sub_sat(target, second_len);
        high[side] = min(target, first_len);
    }
    for (uint left = s.width; left > 0; left /= PROBES) {
        barrier(CLK_LOCAL_MEM_FENCE);
        const uint begin = low[side], end = high[side], step = (end - begin) / PROBES + 1;
        const uint probe = begin + item % PROBES * step + step - 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < 2 * PROBES && probe < end) {
            const T x = in[first + probe], y = in[second + target - 1 - probe];
            if (BEFORE(y, x)) atomic_min(&high[side], probe); else atomic_max(&low[side], probe + 1);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint taken = low[1] - low[0], a = first + low[0], b = second + skip - low[0] - taken;

    #pragma unroll
    for (uint k = 0; k < RUN; k++) {
        const uint at = min(k * GROUP + item, count - 1);
        tile[k * GROUP + item] = in[at + (at < taken ? a : b)];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    T values[RUN];
    uint from[RUN];
    merge_run(tile, 0, taken, count, item * RUN, values, from);
    put_run(tile, origins, values, from);

    #pragma unroll
    for (uint k = 0; k < RUN; k++) {
        const uint at = INDEXED ? origins[min(k * GROUP + item, count - 1)] : 0;
        from[k] = INDEXED ? old_places[at + (at < taken ? a : b)] : 0;
    }
    #pragma unroll
    for (uint k = 0; k < RUN; k++) {
        const uint at = k * GROUP + item;
        if (at < count) {
            out[line + done + at] = tile[at];
            if (INDEXED) places[line + done + at] = from[k];
        }
    }
}
#endif
