// Finds each element among rising marks, and counts the elements of each bin. A bin is one mark if
// `discrete`; otherwise it lies between two, and includes the upper one. The first also includes
// the lower. Bins count from 1, and bin 0 is for everything else.

typedef struct { uint count, marks, discrete, wants_bins, wants_counts; } Sizes;

kernel void find_bins(global const T *restrict in, global const MARK *restrict marks, global uint *restrict bins,
                      global uint *counts, const Sizes s) {
    local uint near[LOCAL_BINS];
    const uint near_count = s.wants_counts ? min(s.marks + s.discrete, (uint)LOCAL_BINS) : 0;
    for (uint k = get_local_id(0); k < near_count; k += get_local_size(0)) near[k] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    const uint share = (s.count - 1) / get_num_groups(0) + 1, begin = get_group_id(0) * share;
    for (uint k = begin + get_local_id(0); k < min(begin + share, s.count); k += get_local_size(0)) {
        const MARK x = in[k];
        // The first mark that is not below x, or else the last.
        uint at = 0;
        for (uint left = s.marks; left > 1; left -= left / 2) at += marks[at + left / 2 - 1] < x ? left / 2 : 0;
        const MARK mark = marks[at];
        const uint bin = mark == x ? max(at + s.discrete, 1u) : x < mark && !s.discrete ? at : 0;
        if (s.wants_bins) bins[k] = bin;
        if (bin < near_count) atomic_inc(&near[bin]);
        else if (s.wants_counts) atomic_inc(&counts[bin]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = get_local_id(0); k < near_count; k += get_local_size(0)) {
        if (near[k] > 0) atomic_add(&counts[k], near[k]);
    }
}
