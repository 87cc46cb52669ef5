// Factors a matrix of up to ORDER rows in local memory, and solves with it. Every group factors it,
// and then each work-item takes whole right-hand sides, the columns of the identity first.
// With `definite`, no row is moved, b gets the Cholesky factor of the upper triangle, and it is
// that which is solved with.
//
// `report` gets the fields below for each column, and then for each group whether it left a value
// that is not finite.

enum { SIZE, INVERSE_SIZE, FACTOR_SIZE, PIVOT, IMAGINARY_PIVOT, FIELDS };

#define EACH_ROW(i) UNROLL for (int i = 0; i < ORDER; i++)
#define RUN 8
#define CELLS ((ORDER * ORDER + GROUP - 1) / GROUP)
#define EACH_CELL UNROLL for (int q = 0, i = t % ORDER, c = t / ORDER; q < CELLS; q++, c += GROUP / ORDER) if (c < ORDER)
#define AT(place, i, j) (place.at + (i) * place.down + (j) * place.across)

typedef struct { int at, down, across; } Place;
typedef struct { Place a, b, x; int n, sides, unwritten, definite; } Sizes;

KERNEL solve_small(global const T *a, global T *b, global T *x, global R *report, Sizes s) {
    local T m[ORDER][ORDER + 1], scales[ORDER];
    local Divisor divisors[ORDER];
    local int order[ORDER], spoilt;
    int t = get_local_id(0), group = get_group_id(0);
    bool reports = group == 0 && t < s.n, moved = false;
    EACH_CELL {
        bool mirrored = s.definite && i > c;
        T value = max(i, c) < s.n ? a[mirrored ? AT(s.a, c, i) : AT(s.a, i, c)] : ZERO;
        m[c][i] = mirrored ? conjugate(value) : value;
    }
    if (t < ORDER) order[t] = t, scales[t] = ZERO;
    if (t == 0) spoilt = 0;
    SYNC;
    R size = 0;
    LOOP for (int i = 0; reports && i < s.n; i++) size += magnitude(m[t][i]);
    if (reports && s.definite) size = real_part(m[t][t]);

    LOOP for (int j = 0; j < s.n; j++) {
        int chosen = j;
        R greatest = pivot_size(m[j][j]);
        // The rows past the last hold zeros, which never win.
        LOOP for (int first = j / RUN * RUN; first < (s.definite ? 0 : s.n); first += RUN) {
            UNROLL for (int k = 0, i = first; k < RUN; k++, i++) {
                R size = pivot_size(m[j][i]);
                bool wins = (i > j) & (size > greatest);
                greatest = wins ? size : greatest, chosen = wins ? i : chosen;
            }
        }
        T pivot = s.definite ? from_real(real_part(m[j][j])) : m[j][chosen], scale = reciprocal(pivot);
        SYNC;
        if (t < s.n) {
            T lowered = m[t][j];
            m[t][j] = m[t][chosen], m[t][chosen] = lowered;
        }
        if (t == j) {
            int lowered = order[j];
            order[j] = order[chosen], order[chosen] = lowered;
            m[j][j] = pivot, scales[j] = scale, moved = chosen != j;
        }
        SYNC;
        // All is read before any is written, so that the reads overlap.
        T updated[CELLS];
        // LAPACK's LU multiplies by the pivot's reciprocal, and its Cholesky factor divides by the root.
        if (s.definite) {
            R root = sqrt(real_part(pivot)), inverse = 1 / root;
            EACH_CELL updated[q] = minus_product(m[c][i], over(m[j][i], root, inverse), over(m[c][j], root, inverse));
        } else {
            EACH_CELL updated[q] = minus_product(m[c][i], times(m[j][i], scale), m[c][j]);
        }
        EACH_CELL if (min(i, c) > j && max(i, c) < s.n) m[c][i] = updated[q];
        SYNC;
    }
    R root = sqrt(real_part(m[t % ORDER][t % ORDER]));
    SYNC;
    LOOP for (int i = t % ORDER, c = t / ORDER; max(i, c) < s.n; c += GROUP / ORDER) {
        if (s.definite) b[i + c * s.n] = m[c][i] = i < c ? m[c][i] / root : from_real(i == c ? root : 0);
        else if (i > c) m[c][i] = times(m[c][i], scales[c]);
    }
    if (t < s.n) divisors[t] = divisor(s.definite ? from_real(root) : m[t][t]);
    SYNC;
    if (reports) {
        R factor_size = 0;
        LOOP for (int i = 0; i <= t; i++) factor_size += magnitude(m[t][i]);
        T pivot = moved ? -m[t][t] : m[t][t];
        global R *own = report + FIELDS * t;
        own[SIZE] = size, own[FACTOR_SIZE] = factor_size;
        own[PIVOT] = real_part(pivot), own[IMAGINARY_PIVOT] = imaginary_part(pivot);
    }

    LOOP for (uint side = get_global_id(0); side < s.sides; side += get_global_size(0)) {
        // Volatile, or the compiler would keep the whole matrix in registers for the next side.
        volatile local T (*factors)[ORDER + 1] = m;
        T y[ORDER];
        EACH_ROW(i) y[i] = i >= s.n ? ZERO : side < s.n ? from_real(order[i] == side) : b[AT(s.b, order[i], (int)side - s.n)];
        EACH_ROW(k) if (k < s.n) EACH_ROW(i) if (i > k) y[i] = minus_product(y[i], factors[k][i], y[k]);
        UNROLL for (int k = ORDER - 1; k >= 0; k--) if (k < s.n) {
            y[k] = quotient(y[k], divisors[k]);
            EACH_ROW(i) if (i < k) y[i] = minus_product(y[i], factors[k][i], y[k]);
        }
        R sum = 0;
        EACH_ROW(i) if (i < s.n) {
            sum += pivot_size(y[i]);
            if (side >= s.unwritten) x[AT(s.x, i, (int)side - s.unwritten)] = y[i];
        }
        if (side < s.n) report[FIELDS * side + INVERSE_SIZE] = sum;
        if (!isfinite(sum)) atomic_or(&spoilt, 1);
    }
    SYNC;
    if (t == 0) report[FIELDS * s.n + group] = spoilt;
}
