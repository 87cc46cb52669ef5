// Lists the one-based positions of a mask's true elements. Each group takes one chunk of the
// mask, and `counts` holds the number of true elements in each chunk.

#define RUN 16

// Each work-item's value summed with those of the work-items before it.
INLINE uint running_sum(uint value, local uint *sums) {
    const uint item = get_local_id(0);
    for (uint gap = 1; gap < GROUP; gap *= 2) {
        sums[item] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item >= gap) value += sums[item - gap];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    sums[item] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}

kernel void positions(global const uchar *restrict mask, global const uint *restrict counts,
                      global uint *restrict listed, const uint2 sizes) {
    local uint sums[GROUP];
    local ushort found[GROUP * RUN];
    const uint item = get_local_id(0), chunk = get_group_id(0);
    const uint end = min(chunk * sizes.y + sizes.y, sizes.x);

    uint before = 0;
    for (uint k = item; k < chunk; k += GROUP) before += counts[k];
    running_sum(before, sums);
    uint next = sums[GROUP - 1];

    for (uint first = chunk * sizes.y; first < end; first += GROUP * RUN) {
        const uint own = first + item * RUN;
        uint bits = 0;
        for (uint k = 0; k < RUN; k++) {
            if (own + k < end) bits |= (uint)mask[own + k] << k;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        uint place = running_sum(popcount(bits), sums) - popcount(bits);
        const uint total = sums[GROUP - 1];
        for (uint k = 0; k < RUN; k++) {
            if (bits >> k & 1) found[place++] = item * RUN + k;
        }
        // Going through local memory makes neighbouring work-items write neighbouring places.
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint k = item; k < total; k += GROUP) listed[next + k] = first + found[k] + 1;
        next += total;
    }
}
