// Substitution through one diagonal block of a triangle, for SIDES right-hand sides, a row to each
// work-item. Every group solves the block, so that its work-items beyond the block can take the result
// out of their own later rows of b in the same launch.
// With `step` -1, rows and columns count backwards, which makes an upper triangle a lower one.

// One work-item solves for so many unknowns at a time, which is quicker than a barrier for each.
#define EACH_OF_RUN(k) UNROLL for (int k = 0; k < RUN; k++)
#define EACH_SIDE UNROLL for (int q = 0; q < SIDES; q++)

// Asks for the work-item's elements of AHEAD columns, unless it will not need them.
#define FETCH(into, first) \
    if (i >= (first) && (first) + AHEAD <= width) { \
        global const T *from = own_row + (first) * across; \
        UNROLL for (int k = 0; k < AHEAD; k++) into[k] = from[k * across]; \
    } else if (i >= (first) && (first) < width) { \
        UNROLL for (int k = 0; k < AHEAD; k++) into[k] = own_row[min((first) + k, width - 1) * across]; \
    }

// Keeps the sides in different banks of local memory.
#define PADDING 4

typedef struct { int a, a_ld, b, b_ld, x, x_ld, rows, step, unit, row_groups, sides; } Sizes;

KERNEL substitute(global const T *a, global T *b, global T *x, Sizes s) {
    local T known[SIDES][BLOCK + PADDING] __attribute__((aligned(16)));
    local Divisor divisors[BLOCK] __attribute__((aligned(16)));
    int i = get_local_id(0), row_group = get_group_id(0) % s.row_groups, side = get_group_id(0) / s.row_groups * SIDES;
    int row = i < BLOCK ? i : i + row_group * (GROUP - BLOCK), width = min(s.rows, BLOCK), across = s.step * s.a_ld;
    // Elements outside the triangle, and any that stand in for those past its end, reach only sums that
    // are not needed.
    int down = s.step * min(row, s.rows - 1);
    global const T *own_row = a + s.a + down;
    b += s.b + down + side * s.b_ld;
    T own[SIDES], diagonal = own_row[min(i, width - 1) * across];
    EACH_SIDE own[q] = row < s.rows && side + q < s.sides ? b[q * s.b_ld] : ZERO;
    // The work-items of a run share out the sides, and each that has one holds the run's small triangle.
    int turn = i % RUN, top = i - turn;
    T near[RUN][RUN], columns[2][AHEAD] = {0};
    if (top < width && turn < SIDES) EACH_OF_RUN(k) EACH_OF_RUN(r) {
        if (r > k) near[k][r] = a[s.a + s.step * min(top + r, width - 1) + min(top + k, width - 1) * across];
    }
    FETCH(columns[0], 0)
    if (i < BLOCK) divisors[i] = divisor(s.unit ? ONE : diagonal);
    // A compiler moves no load across a barrier, so one set of columns is fetched while the other is used.
    LOOP for (int pair = 0; pair < width; pair += 2 * AHEAD) UNROLL for (int set = 0; set < 2; set++) {
        int first = pair + set * AHEAD;
        FETCH(columns[1 - set], first + AHEAD)
        UNROLL for (int done = 0, j = first; done < AHEAD; done += RUN, j += RUN) {
            if (top == j) EACH_SIDE known[q][i] = own[q];
            SYNC;
            if (top == j && turn < SIDES) UNROLL for (int q = 0; q < SIDES; q += RUN) {
                local T *run = known[q + turn] + j;
                T y[RUN];
                EACH_OF_RUN(k) y[k] = run[k];
                EACH_OF_RUN(k) {
                    y[k] = quotient(y[k], divisors[j + k]);
                    EACH_OF_RUN(r) if (r > k) y[r] = minus_product(y[r], near[k][r], y[k]);
                }
                EACH_OF_RUN(k) run[k] = y[k];
            }
            SYNC;
            if (i >= j + RUN) EACH_SIDE EACH_OF_RUN(k) own[q] = minus_product(own[q], columns[set][done + k], known[q][j + k]);
        }
    }
    EACH_SIDE if (side + q < s.sides) {
        if (i < width && row_group == 0) x[s.x + down + (side + q) * s.x_ld] = known[q][i];
        if (i >= BLOCK && row < s.rows) b[q * s.b_ld] = own[q];
    }
}
