// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
// Zeros of either sign, infinities, NaN and tiny values in extremes, products and signal functions.
exec(%gpu_root() + "tests/support.sci", -1);

check_on_device([
    "z = P([0 -0]); r = 1 ./ [max(z), min(z), max(-z), min(-z), max(z, -z), min(z, 0), max(0, z), max([z; -z], ""r"")]"
    "r = 1 ./ (-P(ones(300, 20) .*. [1 -1]) * P(ones(40, 200)))"
    "r = interpln(P([1 2 3; 1 %inf 3]), [0 1 1.5 2 2.5 3 4 %inf -%inf %nan])"
    "r = interpln([1 2 3; 1 2 4], P([%inf -%inf %nan]))"
    "r = toeplitz(P([1 %nan 2]))"
    "r = dct(P([1 %nan 2 3]))"
], 0);
check_anywhere([
    "r = dct(P([1 %inf 2 3]))"
    "r = dct(P([1 2; 3 -%inf; 5 6; 7 8]))"
    "r = idct(P([%inf 1 2 3]))"
]);
check_error("toeplitz(gpuArray([%nan 1 2]))", "c(1) must be equal to r(1)");
check_anywhere(["refused: r = detrend(P([1 %nan 3 4]))"; "refused: r = detrend(P([1 2; %inf 3; 4 5]))"]);

// An impulse dies away through all the range of doubles.
impulse = [1; zeros(29999, 1)];
check_on_device([
    "r = log(filter(1, [1 -0.97], P(impulse(1:4000))))"
    "r = log(filter(1, [1 -0.8], P(impulse + impulse([9000:30000, 1:8999])))(22000:23000))"
    "r = log(filter(1, [1 -0.8], P(1e200 * impulse + 1)))"
]);
