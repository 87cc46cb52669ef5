// What a stretch of elements does to the running sum or product that enters it.
//
// T is an element and V a running value. COMBINE joins two of V, and NEUTRAL changes none.

#define PLUS(a, b) ((a) + (b))
#define TIMES(a, b) ((a) * (b))
#define PASTE(a, b) a##b
#define CONVERT(type) PASTE(convert_, type)
#define WIDEN CONVERT(V)
#define NARROW CONVERT(T)
#define UNROLLED _Pragma("unroll")
#if IS_COMPLEX
#define NEUTRAL (PRODUCT ? (V)(1, 0) : (V)(-0.0f))
#else
#define NEUTRAL (PRODUCT ? (V)1 : (V)-0.0f)
#endif

#if PRODUCT && IS_FLOAT
// A stretch's product may overflow where the running product does not, so it keeps its exponent apart.
// A running product that does overflow or vanish stays so. That happens in this stretch to one whose
// binary logarithm is from `up` on, or below `down`, as it enters.
typedef struct { V value; int exponent, down, up; } Total;

// The logarithms count in these parts of 1. They are rounded down, and exact for powers of two.
#define UNIT 65536
#define IS_WIDE (sizeof(V) / (1 + IS_COMPLEX) == 8)
#define UP ((IS_WIDE ? 1024 : 128) * UNIT)
#define DOWN ((IS_WIDE ? -1075 : -150) * UNIT + 1)
// Stands for the logarithm of infinity.
#define FAR (8192 * UNIT)
#define NOTHING ((Total){NEUTRAL, 0, DOWN, UP})

#if IS_COMPLEX
#define MAGNITUDE(v) fmax(fabs(v.x), fabs(v.y))
// Two more complex factors make NaN of an infinite part.
#define OVERFLOWED(v) ((V)(NAN))
INLINE V split(V value, int *exponent) {
    frexp(MAGNITUDE(value), exponent);
    return ldexp(value, (int2)(-*exponent));
}
#define EXPONENTS int2
#else
#define MAGNITUDE(v) fabs(v)
#define OVERFLOWED(v) (v * INFINITY)
#define split frexp
#define EXPONENTS int
#endif

INLINE float size_of(V value) { return convert_float_rtz(MAGNITUDE(value)); }

INLINE int logarithm(float size) {
    const int fraction = native_log2(as_float(as_int(size) & 0x7fffff | as_int(1.0f))) * UNIT;
    return size == 0 ? -FAR : size < INFINITY ? ((as_int(size) >> 23) - 127) * UNIT + min(fraction, UNIT - 1) : FAR;
}

// Takes in bounds that hold for the running product later on, when the total's value is `least` and `most`.
INLINE Total bounded(Total total, int down, float least, int up, float most) {
    const int shift = total.exponent * UNIT;
    return (Total){total.value, total.exponent, clamp(down - shift - logarithm(least), total.down, total.up),
                   clamp(up - shift - logarithm(most), total.down, total.up)};
}

// Keeps the value well inside the range of floats. A stretch whose exponent is cut here lets no running
// product through.
INLINE Total settled(Total total) {
    int exponent = 0;
    if (!(size_of(total.value) > 0x1p-30f && size_of(total.value) < 0x1p30f)) total.value = split(total.value, &exponent);
    total.exponent = clamp(total.exponent + exponent, -4096, 4096);
    return total;
}

INLINE Total join(Total a, Total b) {
    a = bounded(a, b.down, size_of(a.value), b.up, size_of(a.value));
    return settled((Total){COMBINE(a.value, b.value), a.exponent + b.exponent, a.down, a.up});
}

// A few elements may be added like this before the total has to be settled.
INLINE Total extended(Total total, V element) {
    int exponent;
    total.value = COMBINE(total.value, split(element, &exponent));
    total.exponent += exponent;
    return bounded(total, DOWN, size_of(total.value), UP, size_of(total.value));
}

// Most runs stay so near to 1 that no running product could reach both ends of the range in them.
INLINE Total with_run(Total total, const V *run) {
    V value = total.value;
    float least = INFINITY, most = 0;
    UNROLLED for (uint k = 0; k < RUN; k++) {
        value = COMBINE(value, run[k]);
        least = fmin(least, size_of(value)), most = fmax(most, size_of(value));
    }
    if (least > 0x1p-100f && most < 0x1p100f) {
        total.value = value;
        return settled(bounded(total, DOWN, least, UP, most));
    }
    UNROLLED for (uint k = 0; k < RUN; k++) total = extended(total, run[k]);
    return settled(total);
}

// The running product after a stretch that begins its line.
INLINE V value_of(Total total) {
    if (total.up <= 0) return OVERFLOWED(total.value);
    return total.down > 0 ? total.value * 0 : ldexp(total.value, (EXPONENTS)(total.exponent));
}

#define after(start, total) value_of(join(extended(NOTHING, start), total))
#else
typedef V Total;
#define NOTHING NEUTRAL
#define join COMBINE
#define value_of(total) (total)
#define after COMBINE

INLINE Total with_run(Total total, const V *run) {
    UNROLLED for (uint k = 0; k < RUN; k++) total = COMBINE(total, run[k]);
    return total;
}
#endif

// Whether 2^31 terms of this size could overflow, so that the order of a sum would decide if it does.
#if !WARY
#define is_huge(element) false
#else
#if IS_DOUBLE
#define IS_HUGE(x) (((uint)(as_ulong(x) >> 52) & 0x7ff) - (0x7ff - 32) < 32)
#else
#define IS_HUGE(x) ((as_uint(x) >> 23 & 0xff) - (0xff - 32) < 32)
#endif
#if IS_COMPLEX
#define is_huge(element) (IS_HUGE(element.x) | IS_HUGE(element.y))
#else
#define is_huge IS_HUGE
#endif
#endif

// A stretch that goes on from `start` reaches an end that differs by rounding from the start of the
// next, which was found in another order. Values between the two become the latter. So a sum of
// positive terms never steps back, and a neutral element changes nothing.
typedef struct { V start, low, high, next; } Course;

INLINE Course course(V start, V reached, V next) {
    return (Course){start, reached < next ? reached : next, reached < next ? next : reached, next};
}

// `has_moved` says that the stretch so far is not neutral. For a complex sum it has a bit for each part.
#define STEERED(low, high, next, value, has_moved) ((low <= value) & (value <= high) && (has_moved) ? next : value)
#if IS_FLOAT && !IS_COMPLEX
#define HAS_EFFECT(value) ((value) != NEUTRAL)
#define steered(course, value, has_moved) STEERED(course.low, course.high, course.next, value, has_moved)
#elif IS_FLOAT && !PRODUCT
#define HAS_EFFECT(value) (((value).x != 0) | ((value).y != 0) << 1)
#define steered(course, value, has_moved) (V)(STEERED(course.low.x, course.high.x, course.next.x, value.x, (has_moved) & 1), \
                                              STEERED(course.low.y, course.high.y, course.next.y, value.y, (has_moved) & 2))
#else
#define HAS_EFFECT(value) false
#define steered(course, value, has_moved) value
#endif

// The running value after the part of a course that has this total.
INLINE V follow(Course course, Total total) {
    const V value = after(course.start, total);
    return steered(course, value, HAS_EFFECT(value_of(total)));
}

// Replaces RUN elements by the running values from `start` on, which lead to `next`.
INLINE void scan_run(V *run, V start, V next) {
    V values[RUN], running = start;
    UNROLLED for (uint k = 0; k < RUN; k++) values[k] = running = COMBINE(running, run[k]);
    const Course own = course(start, running, next);
    int has_moved = 0;
    UNROLLED for (uint k = 0; k < RUN; k++) {
        has_moved |= HAS_EFFECT(run[k]);
        run[k] = steered(own, values[k], has_moved);
    }
}
