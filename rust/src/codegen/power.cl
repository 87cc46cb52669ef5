// Real powers. OpenCL's pow need not be exact on integers, so small whole exponents multiply.

static inline R F(pw_natural)(R base, uint n) {
    R result = n & 1 ? base : 1;
    while ((n >>= 1) != 0) {
        base *= base;
        if (n & 1) result *= base;
    }
    return result;
}

// For a whole exponent of at most 16 in magnitude. As in Scilab, a negative power of -0 is +Inf.
static inline R F(pw_whole)(R base, R exponent) {
    uint n = (uint)fabs(exponent);
    R power = F(pw_natural)(base, n);
    if (exponent >= 0) return power;
    // Dividing last rounds only once where the power is exact, as in 10^-3. Dividing first avoids an overflow.
    return isnormal(power) ? 1 / power : F(pw_natural)(1 / (base + 0), n);
}

static inline R F(pw_any)(R base, R exponent) {
    if (exponent == trunc(exponent) && fabs(exponent) <= 16) return F(pw_whole)(base, exponent);
    return pow(base + 0, exponent);
}
