// Sums the values, of type T, of each run of equal sorted keys. A run's sum goes to its last place,
// and zero to its others. The order of the additions depends on the keys alone.

#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

// The sum of the values with this key, over the work-items up to this one.
INLINE T sum_so_far(KEY key, T sum, local KEY *keys, local T *sums) {
    const uint item = get_local_id(0);
    keys[item] = key;
    for (uint gap = 1; gap < GROUP; gap *= 2) {
        sums[item] = sum;
        SYNC;
        if (gap <= item && keys[item - gap] == key) sum += sums[item - gap];
        SYNC;
    }
    return sum;
}

#ifdef KERNEL_sum_runs
// Sums within each tile of GROUP places. `tails` gets the sum so far of each tile's last run, and `ends`
// the place where a run that came from the tile before ends, or else 0.
kernel void sum_runs(global const KEY *restrict keys, global const uint *restrict origins, global const T *restrict values,
                     global T *restrict sums, global T *restrict tails, global uint *restrict ends, const uint len) {
    local KEY near_keys[GROUP];
    local T near_sums[GROUP];
    const uint tile = get_group_id(0), k = min((uint)get_global_id(0), len - 1);
    const KEY key = keys[k];
    const bool ends_run = k == len - 1 || keys[k + 1] != key, ends_tile = get_local_id(0) == GROUP - 1;
    const T sum = sum_so_far(key, values[origins[k] - 1], near_keys, near_sums);
    if (get_global_id(0) < len) {
        sums[k] = ends_run ? sum : (T)0;
        if (ends_tile) tails[tile] = sum;
        if ((ends_run || ends_tile) && key == near_keys[0]) {
            ends[tile] = ends_run && tile > 0 && keys[tile * GROUP - 1] == key ? k : 0;
        }
    }
}
#endif

#ifdef KERNEL_join_runs
// A group adds to the run that ends in its tile what the tiles before hold of it.
kernel void join_runs(global const KEY *restrict keys, global T *restrict sums, global const T *restrict tails,
                      global const uint *restrict ends) {
    local KEY near_keys[GROUP];
    local T near_sums[GROUP];
    const uint tile = get_group_id(0), end = ends[tile], reach = end > 0 ? tile : 0;
    const KEY key = keys[end];
    T sum = 0;
    for (uint back = get_local_id(0); back < reach && keys[(tile - back) * GROUP - 1] == key; back += GROUP) {
        sum += tails[tile - back - 1];
    }
    sum = sum_so_far(key, sum, near_keys, near_sums);
    if (end > 0 && get_local_id(0) == GROUP - 1) sums[end] += sum;
}
#endif

#ifdef KERNEL_count_below
kernel void count_below(global const uint *restrict sorted, global uint *restrict counts, const uint2 sizes) {
    const uint k = get_global_id(0);
    if (k < sizes.s1) counts[k] = first_from(sorted, 0, sizes.s0, k);
}
#endif
