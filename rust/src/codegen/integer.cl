// Integer helpers. Results wrap, and the caller keeps the low bits that its type has.

static inline ulong in_pow(ulong base, ulong exponent) {
    ulong result = 1;
    for (; exponent != 0; exponent >>= 1, base *= base) {
        if (exponent & 1) result *= base;
    }
    return result;
}

// Rounds to 53 significant bits, and a tie to even, as Scilab's arithmetic does.
static inline ulong in_rounded(ulong x) {
    const uint dropped = sub_sat(11u, (uint)clz(x));
    const ulong unit = (ulong)1 << dropped;
    return (x + ((unit - 1 + (x >> dropped & 1)) >> 1)) & -unit;
}

// Multiplies factors of at most 32 bits as Scilab does. The result is LONG_MIN if it is beyond 63 bits.
static inline long in_product(long a, long b) {
    const ulong size = in_rounded(abs(a) * abs(b));
    return size >> 63 ? LONG_MIN : (a < 0) != (b < 0) ? -(long)size : (long)size;
}

// Divides at most 32 bits by mantissa / scale, rounds to 53 bits as Scilab does, and truncates. The divisor's
// reciprocal is about whole + fraction / 2^64, and the scale is given modulo 2^64.
static inline long in_quotient(long n, ulong whole, ulong fraction, ulong mantissa, ulong scale) {
    const ulong size = abs(n), nearest = size * whole + mul_hi(size, fraction) + (size * fraction >> 63);
    // The exact quotient is nearest - shortfall / mantissa. It rounds up if it is within half a unit of its last place.
    const long shortfall = nearest * mantissa - size * scale;
    const long quotient = nearest - (shortfall > (long)(mantissa >> (clz(nearest - 1) - 10)));
    return n < 0 ? -quotient : quotient;
}
