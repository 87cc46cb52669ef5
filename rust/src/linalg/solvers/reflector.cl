// Turns a panel's Q and R into what Householder's method would have given (Ballard and others, 2014).
// With the signs S that eliminating Q's top block finds, the reflectors multiply to I - W*N*W', where
// W = Q - S and N = -S*inv(Q1 - S)'. One group inverts that block, HELD elements to a work-item.
//
// R gets NaN unless Q is orthonormal, as a second Cholesky factor near the identity shows, and each
// sign is beyond doubt: LAPACK has rules of its own for a column's head or tail that is zero.

#define HELD (PANEL * PANEL / GROUP)
#define EACH_HELD UNROLL for (int q = 0, c = first; q < HELD; q++, c++)
#define MARGIN 1e-10f

typedef struct { int at, ld, n_at, n_ld, width; } Sizes;

KERNEL reflector(global T *w, global T *r, global T *n, global const T *second, global const T *adjoint_r, Sizes s) {
    local T rows[2][PANEL], columns[2][PANEL];
    local R signs[PANEL];
    local int is_doubtful;
    int t = get_local_id(0), i = t % PANEL, first = t / PANEL * HELD;
    w += s.at, r += s.at;
    if (t == 0) is_doubtful = 0;
    bool is_sound = true;
    T x[HELD];
    EACH_HELD {
        bool inside = max(i, c) < s.width;
        x[q] = inside ? w[i + c * s.ld] : ZERO;
        T error = inside ? second[i + c * s.width] - from_real(i == c) : ZERO;
        is_sound &= pivot_size(error) < 0.5f / PANEL;
    }
    SYNC;
    LOOP for (int start = 0; start < s.width; start += HELD) UNROLL for (int k = 0; k < HELD; k++) {
        int j = start + k;
        local T *row = rows[k & 1], *column = columns[k & 1];
        if (i == j) EACH_HELD row[c] = x[q];
        if (first == start) column[i] = x[k];
        SYNC;
        if (j < s.width) {
            T head = row[j];
            R sign = real_part(head) < 0 ? 1 : -1;
            is_sound &= fabs(real_part(head)) > MARGIN && 1 - squared(head) > MARGIN;
            if (t == 0) signs[j] = sign;
            T factor = times(i == j ? -ONE : column[i], reciprocal(head - from_real(sign)));
            EACH_HELD x[q] = minus_product(i == j ? ZERO : x[q], factor, row[c]);
            if (first == start) x[k] = -factor;
        }
    }
    if (!is_sound) atomic_or(&is_doubtful, 1);
    SYNC;
    EACH_HELD if (max(i, c) < s.width) {
        n[s.n_at + c + i * s.n_ld] = conjugate(x[q]) * -signs[c];
        r[i + c * s.ld] = is_doubtful ? from_real(NAN) : conjugate(adjoint_r[c + i * s.width]) * signs[i];
        if (i == c) w[i + c * s.ld] -= from_real(signs[i]);
    }
}
