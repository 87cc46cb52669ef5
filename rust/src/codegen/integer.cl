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
