// Complex arithmetic, scaled where the textbook formulas overflow or cancel. On a branch cut the
// side is the one that Scilab takes.

static inline C F(cx_mul)(C a, C b) {
    return (C)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

// Smith's method (1962).
static inline C F(cx_div)(C a, C b) {
    if (b.y == 0) return a / b.x;
    if (b.x == 0) return (C)(a.y, -a.x) / b.y;
    if (fabs(b.x) >= fabs(b.y)) {
        R ratio = b.y / b.x;
        return (C)(a.x + a.y * ratio, a.y - a.x * ratio) / (b.x + ratio * b.y);
    }
    R ratio = b.x / b.y;
    return (C)(a.x * ratio + a.y, a.y * ratio - a.x) / (b.y + ratio * b.x);
}

// Scilab forms a reciprocal after scaling by this, so it gets NaN where this is not finite.
static inline bool F(cx_has_scale)(C z) { return isfinite(fabs(z.x) + fabs(z.y)); }

// A part that is zero in the divisor is zero in the quotient, whatever the dividend.
static inline C F(cx_real_over)(R a, C b) {
    if (b.y == 0) return (C)(a / b.x, (R)0);
    if (b.x == 0) return (C)((R)0, -a / b.y);
    return F(cx_has_scale)(b) ? F(cx_div)((C)(a, (R)0), b) : (C)((R)NAN);
}

// hypot is slow, so it serves only where the squares could overflow or vanish. To Scilab, a number
// with two infinite parts is NaN.
static inline R F(cx_abs)(C z) {
    R squares = z.x * z.x + z.y * z.y;
    if (squares > 0x1p-100f && squares < 0x1p100f) return sqrt(squares);
    return squares != squares || (isinf(z.x) && isinf(z.y)) ? NAN : hypot(z.x, z.y);
}

// Where one part is NaN, Scilab takes the other for the magnitude.
static inline C F(cx_sign)(C z) {
    R magnitude = z.x != z.x ? z.y : z.y != z.y ? z.x : F(cx_abs)(z);
    return magnitude == 0 ? (C)((R)0) : z / magnitude;
}

static inline C F(cx_times_i)(C z) { return (C)(-z.y, z.x); }

static inline C F(cx_sqrt)(C z) {
    if (z.y == 0 && z.x == z.x) return z.x < 0 ? (C)((R)0, sqrt(-z.x)) : (C)(sqrt(z.x), (R)0);
    if (z.x != z.x || z.y != z.y) return (C)((R)NAN);
    if (isinf(z.y)) return (C)(fabs(z.y), z.y);
    R scale = fmax(fabs(z.x), fabs(z.y)) > 1 ? 0.25f : 4;
    R root = sqrt((fabs(z.x) * scale + hypot(z.x * scale, z.y * scale)) / 2) / sqrt(scale);
    R other = z.y / (2 * root);
    return z.x >= 0 ? (C)(root, other) : (C)(fabs(other), copysign(root, z.y));
}

static inline C F(cx_exp)(C z) { return exp(z.x) * (C)(cos(z.y), sin(z.y)); }

static inline C F(cx_log)(C z) {
    if (z.x != z.x || z.y != z.y) return (C)(isinf(z.x) ? INFINITY : (R)NAN, (R)NAN);
    R large = fmax(fabs(z.x), fabs(z.y)), small = fmin(fabs(z.x), fabs(z.y));
    R magnitude;
    if (small == 0 || isinf(large)) {
        magnitude = log(large);
    } else if (large > 0.5f && large < 2) {
        magnitude = log1p((large - 1) * (large + 1) + small * small) / 2;
    } else {
        magnitude = log(large) + log1p((small / large) * (small / large)) / 2;
    }
    return (C)(magnitude, atan2(z.y, z.x));
}

// For an exponent of at least 1.
static inline C F(cx_pow_by_squares)(C base, uint exponent) {
    C result = base;
    for (uint n = exponent - 1; n != 0; n >>= 1, base = F(cx_mul)(base, base)) {
        if (n & 1) result = F(cx_mul)(result, base);
    }
    return result;
}

// Scilab multiplies by one factor after the other, which after an overflow makes both parts NaN
// within four steps. So only the last four are taken that way, and only where it shows.
static inline C F(cx_pow_natural)(C base, uint exponent) {
    C result = F(cx_pow_by_squares)(base, exponent);
    if (isfinite(result.x) && isfinite(result.y)) return result;
    uint last = min(exponent - 1, 4u);
    result = F(cx_pow_by_squares)(base, exponent - last);
    for (; last != 0; last--) result = F(cx_mul)(result, base);
    return result;
}

static inline bool F(cx_is_whole)(R exponent) { return exponent == trunc(exponent) && fabs(exponent) < 0x1p31f; }

static inline C F(cx_pow_of_zero)(R exponent) {
    return (C)(exponent > 0 ? (R)0 : exponent < 0 ? (R)INFINITY : (R)1, (R)0);
}

// Scilab has a rule for each pairing of real and complex, and they differ at zero, Inf and NaN.
static inline C F(cx_pow_to_real)(C base, R exponent) {
    if (base.x == 0 && base.y == 0) return F(cx_pow_of_zero)(exponent);
    if (!F(cx_is_whole)(exponent)) return F(cx_exp)(F(cx_log)(base) * exponent);
    C one = (C)((R)1, (R)0);
    if (exponent == 0) return one;
    if (exponent < 0) base = F(cx_has_scale)(base) ? F(cx_div)(one, base) : (C)((R)NAN);
    return F(cx_pow_natural)(base, (uint)fabs(exponent));
}

static inline C F(cx_pow)(C base, C exponent) {
    if (exponent.y == 0) return F(cx_pow_to_real)(base, exponent.x);
    if (base.x == 0 && base.y == 0) return (C)((R)INFINITY, (R)0);
    return F(cx_exp)(F(cx_mul)(F(cx_log)(base), exponent));
}

static inline C F(cx_pow_of_real)(R base, C exponent) {
    if (exponent.y == 0 && (F(cx_is_whole)(exponent.x) || !(base < 0))) return (C)(F(pw_any)(base, exponent.x), (R)0);
    if (base == 0) return F(cx_pow_of_zero)(exponent.x);
    C logarithm = F(cx_log)((C)(base, (R)0));
    return F(cx_exp)(exponent.y == 0 ? logarithm * exponent.x : F(cx_mul)(logarithm, exponent));
}

// The rest follow annex G of the C standard, as Scilab does through the C library.

// sinh(x) and cosh(x), each times a factor that may bring it back from an overflow.
static inline C F(cx_scaled_hyperbolic)(R x, C factors) {
    C plain = (C)(sinh(x), cosh(x));
    if (!isinf(plain.y)) return plain * factors;
    R root = exp(fabs(x) / 4);
    return (C)(copysign((R)0.5f, x), (R)0.5f) * factors * root * root * root * root;
}

// On an axis, one part of the result is zero even if the other is not finite.
static inline C F(cx_sinh)(C z) {
    if (isinf(z.x) && !isfinite(z.y)) return (C)((R)INFINITY, (R)NAN);
    C w = F(cx_scaled_hyperbolic)(z.x, (C)(cos(z.y), sin(z.y)));
    return (C)(z.x == 0 && isnan(w.x) ? z.x : w.x, z.y == 0 ? z.y : w.y);
}

static inline C F(cx_cosh)(C z) {
    if (isinf(z.x) && !isfinite(z.y)) return (C)((R)INFINITY, (R)NAN);
    C w = F(cx_scaled_hyperbolic)(z.x, (C)(sin(z.y), cos(z.y))).yx;
    return (C)(w.x, (z.x == 0 || z.y == 0) && isnan(w.y) ? 0 : w.y);
}

static inline C F(cx_tanh)(C z) {
    if (z.y == 0 && isnan(z.x)) return z;
    if (!isfinite(z.y)) return isinf(z.x) ? (C)(sign(z.x), (R)0) : (C)(z.x == 0 ? z.x : (R)NAN, (R)NAN);
    R c = cos(z.y), across = sin(z.y) * c;
    if (fabs(z.x) > 20) return (C)(sign(z.x), 4 * across * exp(-2 * fabs(z.x)));
    R s = sinh(z.x);
    return (C)(s * cosh(z.x), across) / (s * s + c * c);
}

static inline C F(cx_sin)(C z) { return F(cx_sinh)(z.yx).yx; }
static inline C F(cx_cos)(C z) { return F(cx_cosh)(F(cx_times_i)(z)); }
static inline C F(cx_tan)(C z) { return F(cx_tanh)(z.yx).yx; }
