// The error functions that OpenCL lacks.

static inline R F(ef_root_pi)(void) { return (R)1.77245385090551602730; }

// exp(x^2) erfc(x). The rounding error of the square is put back, as exp would magnify it.
static inline R F(ef_scaled)(R x) {
    if (x > (sizeof(R) == 8 ? 25 : 8)) {
        R step = 1 / (2 * x * x), series = 1;
        for (int odd = 13; odd > 0; odd -= 2) series = 1 - odd * step * series;
        return series / F(ef_root_pi)() / x;
    }
    R square = x * x, value = exp(square) * erfc(x);
    return isinf(value) ? value : fma(value, fma(x, x, -square), value);
}

// As Giles observes ("Approximating the erfinv function", 2011), erfinv(y) / y is smooth in
// w = -log(1 - y^2). Up to w = 6.25, or y = 0.999, this is its Chebyshev interpolant of degree 23.
static inline R F(ef_inverse_ratio)(R w) {
    const R falling[] = {
        (R)3.2407044593799020e-21, (R)-1.1134837698327020e-21, (R)-3.4996044354754177e-19,
        (R)1.1500222520662530e-18, (R)1.5574320246233251e-17, (R)-1.3016928016796445e-16,
        (R)-4.0282154327661744e-17, (R)6.5964077124208341e-15, (R)-4.0012377350918961e-14,
        (R)-8.1183994430743526e-14, (R)2.6304834740560442e-12, (R)-1.2976885526532075e-11,
        (R)-5.4142871980847160e-11, (R)1.0512181539804126e-09, (R)-4.1126608200232397e-09,
        (R)-2.9070382262927266e-08, (R)4.2347881737823391e-07, (R)-1.3654691850603575e-06,
        (R)-1.3882523394405316e-05, (R)1.8673420802464837e-04, (R)-7.4070253415447704e-04,
        (R)-6.0336708714278497e-03, (R)2.4015818242558831e-01, (R)1.6536545626831027e+00};
    R ratio = 0;
#pragma unroll
    for (int k = 0; k < 24; k++) ratio = fma(ratio, w - 3.125f, falling[k]);
    return ratio;
}

// Beyond that, the x for which erfc(x) = exp(-s). From s = 6.9 to the least double, x / sqrt(s) is smooth
// in s^(-1/4), and this is its Chebyshev interpolant of degree 18.
static inline R F(ef_inverse_far)(R s) {
    const R falling[] = {
        (R)-1.7466837503904944e+01, (R)1.4038128576626001e+01, (R)-9.6295061120428427e-01,
        (R)-2.0357440165641134e+00, (R)-5.3420533721295926e-01, (R)1.6775801457965174e+00,
        (R)-8.1136251212540822e-01, (R)-5.4700909651307628e-01, (R)2.3727456534089694e-01,
        (R)8.4812743994822470e-01, (R)-2.6375657933845509e-01, (R)-3.4636894539890412e-01,
        (R)-4.8027930994602069e-01, (R)3.3561330803751627e-01, (R)7.6147050269054695e-01,
        (R)-2.4718081598663749e-01, (R)-6.2280573162655339e-01, (R)-2.5537594219054577e-01,
        (R)9.6739797673870853e-01};
    const R root = sqrt(s), t = rsqrt(root) - 0.40625f;
    R ratio = 0;
#pragma unroll
    for (int k = 0; k < 19; k++) ratio = fma(ratio, t, falling[k]);
    return ratio * root;
}

// erfinv of a `size` that is not negative. Near 1, `rest`, which is 1 - size, has the digits.
static inline R F(ef_inverse_of_parts)(R size, R rest) {
    const bool is_far = rest < 0x1p-10f;
    const R depth = -log(is_far ? rest : rest * (1 + size));
    return is_far ? F(ef_inverse_far)(depth) : F(ef_inverse_ratio)(depth) * size;
}

static inline R F(ef_inverse)(R y) {
    const R size = fabs(y);
    return copysign(size == 1 ? INFINITY : F(ef_inverse_of_parts)(size, 1 - size), y);
}

// The point beyond which the normal law leaves this chance, of at most a half.
static inline R F(ef_normal_tail)(R chance) {
    return sqrt((R)2) * F(ef_inverse_of_parts)(1 - 2 * chance, 2 * chance);
}

// exp(-z^2) times a factor. Its size comes last, so that an overflow gives Inf rather than NaN.
static inline C F(ef_gaussian_times)(C z, C factor) {
    R size = (z.y - z.x) * (z.y + z.x), angle = -2 * z.x * z.y;
    return size < -750 ? (C)((R)0) : exp(size) * F(cx_mul)((C)(cos(angle), sin(angle)), factor);
}

static inline C F(ef_gaussian)(C z) { return F(ef_gaussian_times)(z, (C)((R)1, (R)0)); }

// exp(z^2) erfc(z) for a real part that is not negative, by the trapezoidal rule with a correction
// for the pole (Al Azah and Chandler-Wilde, "Computation of the complex error function using
// modified trapezoidal rules", 2021). Of two sets of nodes, it takes the one farther from the pole.
static inline C F(ef_scaled_right)(C z) {
    const R pi = (R)3.14159265358979323846;
    if (fmax(z.x, fabs(z.y)) > 0x1p28f) {
        return isinf(z.x) || isinf(z.y) ? (C)((R)0) : F(cx_real_over)(1 / F(ef_root_pi)(), z);
    }
    R phase = 2 * z.y - floor(2 * z.y);
    bool through_zero = phase >= 0.25f && phase <= 0.75f;
    C sum = (C)((R)0);
    for (int k = 13; k >= 0; k--) {
        R node = k * 0.5f + (through_zero ? 0 : 0.25f);
        C divisor = (C)(z.x * z.x + (node - z.y) * (node + z.y), 2 * z.x * z.y);
        sum += F(cx_real_over)(node == 0 ? 0.5f : exp(-node * node), divisor);
    }
    C value = F(cx_mul)(z, sum) / pi;
    if (z.x >= 2 * pi) return value;
    C wave = exp(4 * pi * z.x) * (C)(cospi(2 * phase), sinpi(2 * phase));
    C pole = F(cx_div)(F(ef_gaussian)(F(cx_times_i)(z)), (C)((R)1, (R)0) + (through_zero ? -wave : wave));
    return value + 2 * pole;
}

static inline C F(ef_scaled_complex)(C z) {
    if (z.y == 0) return (C)(F(ef_scaled)(z.x), (R)0);
    if (isnan(z.x) || isnan(z.y)) return (C)((R)NAN);
    C right = F(ef_scaled_right)(z.x < 0 ? -z : z);
    return z.x < 0 ? 2 * F(ef_gaussian)(F(cx_times_i)(z)) - right : right;
}

// erf, or its complement. Near zero the series avoids the cancellation in 1 - erfc.
static inline C F(ef_complex)(C z, bool complement) {
    if (z.y == 0) return (C)(complement ? erfc(z.x) : erf(z.x), (R)0);
    C value;
    if (z.x * z.x + z.y * z.y < 1) {
        C square = F(cx_mul)(z, z), term = z * (2 / F(ef_root_pi)());
        value = term;
        for (int k = 1; k < 20; k++) {
            term = F(cx_mul)(term, square) / (R)-k;
            value += term / (R)(2 * k + 1);
        }
    } else {
        R side = z.x < 0 ? -1 : 1;
        // After an overflow, Scilab's erf has two infinite parts, and its erfc has a NaN.
        C scaled = side * F(ef_scaled_right)(side * z);
        C tail = complement ? F(cx_mul)(F(ef_gaussian)(z), scaled) : F(ef_gaussian_times)(z, scaled);
        if (z.x == 0) tail = (C)((R)1, z.y * z.y > 750 ? -z.y * INFINITY : tail.y);
        if (complement) return (C)(1 - side, (R)0) + tail;
        value = (C)(side, (R)0) - tail;
    }
    return complement ? (C)((R)1, (R)0) - value : value;
}
