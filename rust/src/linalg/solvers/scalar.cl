// Arithmetic on T, which is R or a complex pair of R.

#pragma OPENCL FP_CONTRACT ON

typedef REAL R;

#define ZERO ((T)((R)0))
#define ONE from_real(1)
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define SYNC_ALL barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

// A GPU keeps an array in registers only if its loops are unrolled. A CPU's compiler takes
// seconds over unrolled barriers.
// Unrolling any other loop only slows the build.
#define LOOP _Pragma("unroll 1")
#if IS_CPU
#define UNROLL LOOP
#else
#define UNROLL _Pragma("unroll")
#endif

#if IS_COMPLEX
static inline T from_real(R x) { return (T)(x, (R)0); }
static inline R real_part(T z) { return z.x; }
static inline R imaginary_part(T z) { return z.y; }
static inline T conjugate(T z) { return (T)(z.x, -z.y); }
static inline R squared(T z) { return z.x * z.x + z.y * z.y; }
static inline R magnitude(T z) { return COMPLEX(abs)(z); }
static inline R pivot_size(T z) { return fabs(z.x) + fabs(z.y); }
static inline T reciprocal(T z) { return COMPLEX(div)(ONE, z); }
static inline T plus_product(T c, T a, T b) {
    return (T)(c.x + a.x * b.x - a.y * b.y, c.y + a.x * b.y + a.y * b.x);
}
static inline T times(T a, T b) { return COMPLEX(mul)(a, b); }
#else
static inline T from_real(R x) { return x; }
static inline R real_part(T x) { return x; }
static inline R imaginary_part(T x) { return 0; }
static inline T conjugate(T x) { return x; }
static inline R squared(T x) { return x * x; }
static inline R magnitude(T x) { return fabs(x); }
static inline R pivot_size(T x) { return fabs(x); }
static inline T reciprocal(T x) { return 1 / x; }
static inline T plus_product(T c, T a, T b) { return c + a * b; }
static inline T times(T a, T b) { return a * b; }
#endif

static inline bool is_real(T z) { return imaginary_part(z) == 0; }
static inline T minus_product(T c, T a, T b) { return plus_product(c, -a, b); }

// A product with a rounded reciprocal can miss an exact quotient, and a division takes several times
// as long. So the product is corrected by its remainder.
static inline T over(T a, R divisor, R inverse) {
    T rough = a * inverse;
    return fma(fma(-rough, (T)divisor, a), (T)inverse, rough);
}

// What dividing by one number takes, found once. A complex one goes by Smith's method, as in LAPACK.
#if IS_COMPLEX
typedef struct { T turn; R size, inverse; } Divisor;
static inline Divisor divisor(T z) {
    T turn = fabs(z.x) >= fabs(z.y) ? (T)((R)1, -z.y / z.x) : (T)(z.x / z.y, (R)-1);
    R size = times(z, turn).x;
    return (Divisor){turn, size, 1 / size};
}
static inline T quotient(T a, Divisor by) { return over(times(a, by.turn), by.size, by.inverse); }
#else
typedef struct { R size, inverse; } Divisor;
static inline Divisor divisor(T x) { return (Divisor){x, 1 / x}; }
static inline T quotient(T a, Divisor by) { return over(a, by.size, by.inverse); }
#endif
