// Householder steps on a panel, with its rows shared among groups. Step j applies reflector j - 1
// and leaves in `sums` each group's inner products of column j with all the panel's columns, and row j.
// Those give the next step its reflector, so a column costs one launch however tall it is.
//
// The vectors u are not scaled, and the panel's reflectors multiply to I - U*inv(S)*U'. `triangles`
// gets S', and PANEL rows below it S.

#define SLOTS (GROUP / LANES)
#define SHARE (PANEL / SLOTS)
#define PARTS (GROUP / PANEL)
#if IS_DOUBLE
#define LEAST_NORMAL DBL_MIN
#else
#define LEAST_NORMAL FLT_MIN
#endif
#define EACH_OWN UNROLL for (int q = 0, c = slot; q < SHARE; q++, c += SLOTS)

typedef struct { int first, ld, rows, width, step, end_step, groups; } Sizes;

KERNEL reflect(global T *a, global T *u, global T *triangles, global T *sums, Sizes s) {
    local T partial[PANEL][LANES + 1], dots[PANEL], head[PANEL];
    int t = get_local_id(0), group = get_group_id(0), lane = t % LANES, slot = t / LANES;
    a += s.first + s.first * s.ld;
    u += s.first + s.first * s.ld;
    triangles += s.first * 2 * PANEL;
    LOOP for (int j = s.step; j < s.end_step; j++) {
        int p = max(j - 1, 0);
        global T *before = sums + j % 2 * (s.groups + 1) * PANEL, *after = sums + (j + 1) % 2 * (s.groups + 1) * PANEL;
        T sum = ZERO, leading = ZERO;
        if (j > 0 && t % PANEL < s.width) {
            leading = before[s.groups * PANEL + t % PANEL];
#pragma unroll 8
            for (int g = t / PANEL; g < s.groups; g += PARTS) sum += before[g * PANEL + t % PANEL];
        }
        partial[t % PANEL][t / PANEL] = sum;
        SYNC;
        if (t < PANEL) {
            UNROLL for (int part = 1; part < PARTS; part++) sum += partial[t][part];
            dots[t] = sum, head[t] = leading;
        }
        SYNC;

        // As in LAPACK, a column that is already reduced is left as it is.
        T alpha = head[p];
        R tail = real_part(dots[p]);
        R beta = real_part(alpha);
        if (tail != 0 || !is_real(alpha)) beta = -copysign(sqrt(squared(alpha) + tail), beta);
        T tip = alpha - from_real(beta), diagonal = pivot_size(tip) == 0 ? ONE : tip * -beta;
        T scale = reciprocal(diagonal);
#define OVERLAP(c) plus_product(dots[c], conjugate(tip), head[c])
        if (group == 0 && j > 0 && t < s.width) {
            T overlap = t == p ? diagonal : OVERLAP(t);
            if (t >= p) a[p + t * s.ld] = t == p ? from_real(beta) : minus_product(head[t], tip, times(overlap, scale));
            if (t <= p) {
                u[t + p * s.ld] = t == p ? tip : ZERO;
                triangles[p + t * 2 * PANEL] = overlap;
                triangles[PANEL + t + p * 2 * PANEL] = conjugate(overlap);
            }
        }

        T weight[SHARE], dot[SHARE], own_weight = times(OVERLAP(j % PANEL), scale);
        EACH_OWN weight[q] = c >= j ? times(OVERLAP(c), scale) : ZERO, dot[q] = ZERO;
        bool has_tail = false;
        LOOP for (int i = group * LANES + lane; i < s.rows && j < s.width; i += s.groups * LANES) {
            if (i < j) continue;
            T y[SHARE], v = j > 0 ? u[i + p * s.ld] : ZERO, x = a[i + j * s.ld];
            EACH_OWN y[q] = c < s.width ? (c < j ? u : a)[i + c * s.ld] : ZERO;
            x = minus_product(x, v, own_weight);
            has_tail |= (i > j) & (pivot_size(x) != 0);
            EACH_OWN {
                y[q] = minus_product(y[q], v, weight[q]);
                if (c >= j && c < s.width) (c == j ? u : a)[i + c * s.ld] = y[q];
                if (i == j) after[s.groups * PANEL + c] = y[q];
                else dot[q] = plus_product(dot[q], conjugate(x), y[q]);
            }
        }
        // A tail whose squares all underflow is still reflected, which turns the sign of its row of R.
        EACH_OWN partial[c][lane] = c == j && has_tail ? from_real(fmax(real_part(dot[q]), LEAST_NORMAL)) : dot[q];
        SYNC;
        if (t < PANEL) {
            T chains[4] = {0};
            UNROLL for (int k = 0; k < LANES; k++) chains[k % 4] += partial[t][k];
            after[group * PANEL + t] = chains[0] + chains[1] + (chains[2] + chains[3]);
        }
        SYNC_ALL;
    }
}
