// The inverse trigonometric and hyperbolic functions of a complex number, by Kahan's formulas
// ("Branch cuts for complex elementary functions", 1987). On a cut, each takes the side that
// Scilab takes: that of C for the hyperbolic ones, and otherwise not always.

static inline R F(ar_quarter_turn)(void) { return (R)1.57079632679489661923; }
static inline R F(ar_ln2)(void) { return (R)0.693147180559945309417; }

// Beside its square, 1 is lost in rounding.
static inline bool F(ar_is_large)(C z) { return fabs(z.x) > 0x1p28f || fabs(z.y) > 0x1p28f; }

// acosh in the first quadrant, and a right angle less its imaginary part, without cancellation.
static inline C F(ar_cosh_of_magnitudes)(C z, R *complement) {
    if (isinf(z.x) || isinf(z.y)) {
        *complement = atan2(z.x, z.y);
        return (C)((R)INFINITY, atan2(z.y, z.x));
    }
    if (F(ar_is_large)(z)) {
        *complement = atan2(z.x, z.y);
        return F(cx_log)(z) + (C)(F(ar_ln2)(), (R)0);
    }
    C below = F(cx_sqrt)((C)(z.x - 1, z.y)), above = F(cx_sqrt)((C)(z.x + 1, z.y));
    *complement = atan2(z.x, below.y * above.x + below.x * above.y);
    return (C)(asinh(below.x * above.x + below.y * above.y), 2 * atan2(below.y, above.x));
}

static inline C F(ar_cosh)(C z) {
    if (z.x == 0 && isnan(z.y)) return (C)(z.y, F(ar_quarter_turn)());
    R complement;
    C w = F(ar_cosh_of_magnitudes)(fabs(z), &complement);
    return (C)(w.x, copysign(z.x < 0 ? F(ar_quarter_turn)() + complement : w.y, z.y));
}

static inline C F(ar_sinh)(C z) {
    if (z.y == 0 && isnan(z.x)) return z;
    R complement;
    C w = F(ar_cosh_of_magnitudes)(fabs(z.yx), &complement);
    return copysign((C)(w.x, complement), z);
}

// To Scilab's asin and acos, an infinite real part outweighs an infinite imaginary one.
static inline C F(ar_sin)(C z) {
    if (z.y == 0 && isnan(z.x)) return z;
    if (isnan(z.y)) return z.yy;
    if (isinf(z.x) && isinf(z.y)) return (C)(copysign(F(ar_quarter_turn)(), z.x), z.y);
    return F(ar_sinh)((C)(z.y == 0 && z.x > 1 ? -z.y : z.y, z.x)).yx;
}

static inline C F(ar_cos)(C z) {
    if (z.y == 0 && isnan(z.x)) return z;
    if (isnan(z.y)) return (C)(fabs(z.x) <= 1 ? F(ar_quarter_turn)() : z.y, z.y);
    if (isinf(z.x) && isinf(z.y)) return (C)(z.x < 0 ? 2 * F(ar_quarter_turn)() : 0, -z.y);
    C w = F(ar_cosh)(z);
    return (C)(fabs(w.y), z.y == 0 && z.x > 1 ? w.x : copysign(w.x, -z.y));
}

static inline C F(ar_tanh)(C z) {
    R x = fabs(z.x), y = fabs(z.y);
    C w;
    if (isnan(x) && !isinf(y)) return z.xx;
    if (F(ar_is_large)(z)) {
        R size = hypot(x, y);
        w = (C)(isinf(size) ? 0 : x / size / size, isnan(y) ? y : F(ar_quarter_turn)());
    } else {
        bool near_pole = x == 1 && y < 0x1p-28f;
        w.x = near_pole ? (F(ar_ln2)() - log(y)) / 2 : log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
        w.y = atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2;
        if (x == 0) w.x = 0;
    }
    return copysign(w, z);
}

static inline C F(ar_tan)(C z) {
    if (isnan(z.x) || isnan(z.y)) return z.x == 0 || z.y == 0 ? z : (C)((R)NAN);
    C w = F(ar_tanh)((C)(z.y, z.x == 0 ? copysign(z.x, z.y) : z.x)).yx;
    if (z.x == 0 && fabs(z.y) == 1) w.x = NAN;
    return w;
}

static inline C F(ar_coth)(C z) {
    bool rising = isfinite(z.x) && (z.y < 0 || (z.y == 0 && z.x > 1));
    if (z.x == 1 && z.y == 0) return (C)((R)NAN);
    return F(ar_tanh)(z) + (C)((R)0, rising ? F(ar_quarter_turn)() : -F(ar_quarter_turn)());
}
