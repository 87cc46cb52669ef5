// One panel of a lower Cholesky factor, a row to each work-item. The first PANEL work-items of
// every group factor the diagonal block, so that the others can finish their rows in the same launch.
// A pivot that is not positive leaves 0 or NaN on the diagonal.

// After so many steps, the columns that are done with are left out.
#define STAGE 16

typedef struct { int at, ld, rows, width; } Sizes;

KERNEL cholesky_panel(global const T *a, global T *l, Sizes s) {
    local T columns[2][PANEL] __attribute__((aligned(16)));
    int t = get_local_id(0), row = t < PANEL ? t : t + get_group_id(0) * (GROUP - PANEL);
    bool writes = row < s.rows && (t >= PANEL || get_group_id(0) == 0);
    R own_pivot = 0;
    T x[PANEL];
    // What lies past the last row or column, or above the diagonal, is never used.
    UNROLL for (int c = 0; c < PANEL; c++) x[c] = a[s.at + min(row, s.rows - 1) + min(c, s.width - 1) * s.ld];
    // The row moves down one register at each step, so that the steps need no unrolling.
    UNROLL for (int done = 0; done < PANEL; done += STAGE) LOOP for (int j = done; j < min(done + STAGE, s.width); j++) {
        // The column is shared before it is scaled, and in two places by turns, so one barrier is enough.
        local T *column = columns[j & 1];
        if (t < PANEL) column[(t - j) & (PANEL - 1)] = conjugate(x[0]);
        if (t == j) own_pivot = real_part(x[0]);
        SYNC;
        R scale = rsqrt(real_part(column[0]));
        T found = x[0] * scale, factor = found * scale;
        if (writes && row > j) l[s.at + row + j * s.ld] = found;
        UNROLL for (int c = 1; c < PANEL; c++) if (c < PANEL - done) x[c - 1] = minus_product(x[c], factor, column[c]);
    }
    if (writes && t < s.width) l[s.at + t + t * s.ld] = from_real(sqrt(own_pivot));
}
