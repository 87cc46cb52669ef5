// Kernels that look up entries of sparse matrices of T, stored by rows whose columns rise.

#ifdef KERNEL_diagonal
kernel void diagonal(global const uint *restrict starts, global const uint *restrict columns,
                     global const T *restrict values, global T *restrict found, const uint len) {
    const uint row = get_global_id(0);
    if (row >= len) return;
    const uint end = starts[row + 1], k = first_from(columns, starts[row], end, row);
    found[row] = k < end && columns[k] == row ? values[k] : (T)0;
}
#endif

#ifdef KERNEL_merge_entries
// Puts one matrix's entries at their places among those of both. Where both have one, the first matrix
// writes the sum and the second a zero. `sizes` has the rows, the entries, and whether this is the second.
kernel void merge_entries(global const uint *starts, global const uint *columns, global const T *values,
                          global const uint *other_starts, global const uint *other_columns, global const T *other_values,
                          global uint *restrict all_rows, global uint *restrict all_columns, global T *restrict sums,
                          const uint4 sizes) {
    const uint k = get_global_id(0);
    if (k >= sizes.s1) return;
    const uint row = first_from(starts, 1, sizes.s0, k + 1) - 1, column = columns[k];
    const uint end = other_starts[row + 1], before = first_from(other_columns, other_starts[row], end, column);
    const bool is_shared = before < end && other_columns[before] == column;
    const uint place = k + before + (is_shared && sizes.s2);
    all_rows[place] = row;
    all_columns[place] = column;
    sums[place] = !is_shared ? values[k] : sizes.s2 ? (T)0 : values[k] + other_values[before];
}
#endif

#ifdef KERNEL_merge_terms
#if IS_COMPLEX
#define TIMES COMPLEX(mul)
#else
#define TIMES(a, b) ((a) * (b))
#endif

// Likewise for the terms of a product: each looks for its column in all the rows that its own row meets.
// `firsts` has the number of each left entry's first term; `sizes` the left's rows and entries, and the terms.
kernel void merge_terms(global const uint *starts, global const uint *columns, global const T *values,
                        global const uint *other_starts, global const uint *other_columns, global const T *other_values,
                        global uint *restrict all_rows, global uint *restrict all_columns, global T *restrict sums,
                        global const uint *restrict firsts, const uint4 sizes) {
    const uint term = get_global_id(0);
    if (term >= sizes.s2) return;
    const uint own = first_from(firsts, 1, sizes.s1, term + 1) - 1, row = first_from(starts, 1, sizes.s0, own + 1) - 1;
    const uint column = other_columns[other_starts[columns[own]] + term - firsts[own]];
    uint place = firsts[starts[row]], earlier = 0;
    T sum = 0;
    for (uint k = starts[row]; k < starts[row + 1]; k++) {
        const uint begin = other_starts[columns[k]], end = other_starts[columns[k] + 1];
        const uint found = first_from(other_columns, begin, end, column);
        place += found - begin;
        if (found < end && other_columns[found] == column) {
            sum += TIMES(values[k], other_values[found]);
            earlier += k < own;
        }
    }
    all_rows[place + earlier] = row;
    all_columns[place + earlier] = column;
    sums[place + earlier] = earlier > 0 ? (T)0 : sum;
}
#endif
