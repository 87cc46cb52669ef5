// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
// Sums, products, means, extremes and truth tests.
exec(%gpu_root() + "tests/support.sci", -1);

rand("seed", 1);
A = round(50 * rand(70, 45));
N = A;
N(N == 7) = %nan;
N(:, 3) = %nan;
H = rand(3, 4, 5);

check_on_device([
    "x = P(A); r = list(sum(x), sum(x, ''r''), sum(x, 2), sum(x, 3), sum(x, ''m''), mean(x), mean(x, ''c''))"
    "x = P(H); r = list(prod(x, 3), mean(x, 2), sum(x + %i * x, 3), prod(x + %i, 1))"
    "x = P(int8([100 100 3])); r = list(sum(x), prod(x), sum(x, ''double''))"
    "x = P([%t %f %t]); r = list(sum(x), prod(x), sum(x, ''native''), prod(x, ''native''))"
    "e = P([]); r = list(sum(e), sum(e, 1), sum(e, ''m''), prod(e), prod(e, ''c''), mean(e), mean(e, 1))"
    "e = P([]); [m, k] = max(e); r = list(m, k, min(e, ''r''), and(e), or(e), and(e, 1), or(e, ''c''))"
    "r = list(and(P([%i 1])), or(P([0 %nan])), and(P(int8([1 2]))), and(P(A), ''r''), or(P(H) > 0.9, 3))"
    "[m, k] = max(P(N)); [n, l] = max(P(N), ''r''); [o, j] = min(P(N), ''c''); r = list(m, k, n, l, o, j)"
    "[m, k] = max(P(%nan * A(:))); [n, l] = min(P([%nan %nan])); r = list(m, k, n, l)"
    "[m, k] = max(P(H), ''*''); [n, l] = max(P(H(1, 1, :))); [o, j] = max(P(H(1, :, :)), ''m''); r = list(m, k, n, l, o, j)"
    "[m, k] = max(P(uint8([0 0 0]))); [n, l] = min(P(int16(A))); r = list(m, k, n, l)"
    "[m, k] = max(P(N), 20, P(N($:-1:1, :))); [n, l] = min(P(N), N); r = list(m, k, n, l)"
    "r = list(max(0, P(N) - 9), min(P(int8([1 9])), int16([300 2])), max(P(int8([1 9])), 2.5))"
]);
check_in_single("r = [sum(P(0.1 * ones(1, 100000))), mean(P(3e38 * [1 1])) / 1e34]", 2e-7);
check_anywhere([
    "[m, k] = max(20, P(A)); r = list(m, k)"
    "r = max(P(int8(1)), uint8([200 0]))"
    "refused: r = max(P(A), [1 2])"
    "refused: r = max(P([%t %f]))"
    "r = and(P(A), 3)"
    "refused by 6: r = and(P([%i 1]), 1)"
    "refused: r = mean(P(A), 3)"
    "refused: r = sum(P(A), ''x'')"
]);

// A zero keeps a long product at zero, though a later part of it overflows.
check_on_device("r = list(prod(P(0:40000)), prod(P([0:40000, %inf])))");
