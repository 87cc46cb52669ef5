// One panel of a lower Cholesky factor, a row to each work-item. The first PANEL work-items of
// every group factor the diagonal block, so that the others can finish their rows in the same launch.
// A pivot that is not positive leaves 0 or NaN on the diagonal.

// After so many steps, the columns that are done with are left out.
#define STAGE 16

typedef struct { int at, ld; } Place;
// The diagonal block and the rows below it, of the matrix and then of the factor.
typedef struct { Place a, a_below, l, l_below; int rows, width; } Sizes;

KERNEL cholesky_panel(global const T *a, global const T *a_below, global T *l, global T *l_below, Sizes s) {
    local T columns[4][PANEL] __attribute__((aligned(16)));
    int t = get_local_id(0), row = t < PANEL ? t : t + get_group_id(0) * (GROUP - PANEL);
    bool writes = row < s.rows && (t >= PANEL || get_group_id(0) == 0);
    // What lies past the last row or column, or above the diagonal, is never used.
    int down = min(row, s.rows - 1), below = down - s.width;
    a = below < 0 ? a + s.a.at + down : a_below + s.a_below.at + below;
    l = below < 0 ? l + s.l.at + down : l_below + s.l_below.at + below;
    int a_ld = below < 0 ? s.a.ld : s.a_below.ld, l_ld = below < 0 ? s.l.ld : s.l_below.ld;
    T x[PANEL], found = ZERO, next = ZERO;
    UNROLL for (int c = 0; c < PANEL; c++) x[c] = a[min(c, s.width - 1) * a_ld];
    if (t < PANEL) columns[3][t] = ZERO;
    SYNC;
    R own_pivot = 0;
    // The row moves down one register at each step, so that the steps need no unrolling.
    UNROLL for (int done = 0; done < PANEL; done += STAGE) LOOP for (int j = done; j < min(done + STAGE, s.width); j++) {
        // A column is shared before it is scaled and again after, in two places by turns, so one barrier is
        // enough. The later columns feel it one step late, while the next pivot's root is being taken.
        local T *column = columns[j & 1], *scaled = columns[2 + (j & 1)], *previous = columns[3 - (j & 1)];
        T head = minus_product(x[0], found, next);
        if (t < PANEL) column[(t - j - 1) & (PANEL - 1)] = conjugate(head);
        if (t == j) own_pivot = real_part(head);
        SYNC;
        R pivot = real_part(column[PANEL - 1]);
        UNROLL for (int c = 1; c < PANEL; c++) if (c < PANEL - done) x[c - 1] = minus_product(x[c], found, previous[c]);
        R inverse = rsqrt(pivot), rough = pivot * inverse, root = fma(fma(-rough, rough, pivot), inverse / 2, rough);
        found = over(head, root, inverse), next = over(column[0], root, inverse);
        if (t < PANEL) scaled[(t - j - 1) & (PANEL - 1)] = conjugate(found);
        if (writes) l[j * l_ld] = row > j ? found : ZERO;
    }
    if (writes && t < s.width) l[t * l_ld] = from_real(sqrt(own_pivot));
}
