// What the kernels that interpolate have in common.
#if IS_DOUBLE
#define Place kn_place_double
#define locate kn_locate_double
#else
#define Place kn_place_float
#define locate kn_locate_float
#endif

// `knots` has the length of each dimension's grid.
typedef struct { uint points, columns, mode, knots[7]; } Sizes;
