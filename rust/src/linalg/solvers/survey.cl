// For one chunk of one column, sums the magnitudes above, on and below the diagonal, and the squares.
// A last sum is 0 unless the chunk shows that the matrix is not Hermitian with a positive diagonal.

typedef struct { int at, ld, rows, chunks, chunk_rows, is_square; } Sizes;

KERNEL survey(global const T *a, global R *sums, Sizes s) {
    local R partial[FIELDS][GROUP];
    uint t = get_local_id(0), group = get_group_id(0), j = group / s.chunks;
    uint first = group % s.chunks * s.chunk_rows, end = min(first + s.chunk_rows, (uint)s.rows);
    R above = 0, on = 0, below = 0, squares = 0;
#pragma unroll 4
    for (uint i = first + t; i < end; i += GROUP) {
        T x = a[s.at + i + j * s.ld];
        R size = magnitude(x);
        above += i < j ? size : 0;
        on += i == j ? size : 0;
        below += i > j ? size : 0;
        squares += squared(x);
    }
    // Rows are slow to read, but in most matrices the first element tells.
    bool differs = !s.is_square;
    LOOP for (uint i = first + t; i < min(end, j + 1) && !differs; i += GROUP) {
        T x = a[s.at + i + j * s.ld];
        differs = pivot_size(x - conjugate(a[s.at + j + i * s.ld])) != 0 || (i == j && real_part(x) <= 0);
    }
    partial[4][t] = differs;
    partial[0][t] = above, partial[1][t] = on, partial[2][t] = below, partial[3][t] = squares;
    LOOP for (uint step = GROUP / 2; step > 0; step /= 2) {
        SYNC;
        for (int k = 0; k < FIELDS && t < step; k++) partial[k][t] += partial[k][t + step];
    }
    SYNC;
    if (t < FIELDS) sums[FIELDS * (size_t)group + t] = partial[t][0];
}
