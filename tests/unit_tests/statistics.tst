// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
// Norms, measures of spread and the other means.
exec(%gpu_root() + "tests/support.sci", -1);

rand("seed", 1);
A = rand(37, 21) - 0.5;
Z = complex(A, A($:-1:1, :));
H = rand(3, 4, 5);
v = A(:);

check_on_device([
    "x = P(v); r = [norm(x), norm(x'', 2), norm(x, 1), norm(x'', ''inf''), norm(x, -%inf), norm(x, 3), norm(x, -1.5)]"
    "x = P(A); r = [norm(x, 1), norm(x, ''inf''), norm(x, %inf), norm(x, ''fro'')]"
    "z = P(Z); r = [norm(z(:)), norm(z, 1), norm(z, ''f'')]"
    "r = [norm(P(1e200 * v)) / 1e200, norm(P(1e-200 * v)) * 1e200, norm(P(0 * v)), norm(P([]))]"
    "x = P([v; %nan; v]); r = [norm(x), norm(x, 1), norm(x, %inf), norm(x, -%inf), norm(P([v; -%inf]))]"
    "r = list(trace(P(A(1:21, :))), trace(P(Z(1:21, :))), trace(P([])))"
    "x = P(A); r = list(stdev(x), stdev(x, ''r''), stdev(x, 2), stdev(P(H), 3), stdev(P([])), stdev(P(1:3), 1))"
    "x = P(A); r = list(stdev(x, ''*'', 0.25), stdev(x, ''r'', %nan), stdev(x, ''r'', P(A(1, :))))"
    "r = [stdev(P(1e9 + [1 2 3 4])), variance(P(1e9 + [1 2 3 4])), variance(P(3)), variance(P([]))]"
    "[s, m] = variance(P(A), ''c''); [t, n] = variance(P(Z)); r = list(s, m, t, n, variance(P(A), 2, A(:, 1)))"
    "x = P(A); r = list(center(x), center(x, ''c''), mad(x), mad(x, 1), geomean(x + 1, ''r''), geomean(P([1 -2 3])))"
    "x = P([1 0 4; 2 0 -7]); r = list(harmean(x), harmean(x, ''r''))"
    "x = P([1 %nan 4; %nan %nan 7]); r = list(nansum(x), nansum(x, 1), nanmean(x), nanmean(x, ''r''), nansum(x * %nan, 1))"
]);
check_in_single(["r = [norm(P(1e30 * v)) / 1e30, stdev(P(A)), variance(P(1e6 + [1 2 3 4]))]"]);
check_anywhere([
    "r = norm(P(A))"
    "refused: r = norm(P(A), 3)"
    "refused: r = norm(P(int8([1 2])))"
    "refused: r = trace(P(A))"
    "r = mad(P(H))"
    "refused: r = stdev(P(Z))"
    "refused: r = stdev(P(A), 3)"
    "refused: r = stdev(P(A), ''r'', [1 2])"
]);

// A norm reads its operands once, and stores nothing of their size.
x = gpuArray(v);
assert_checktrue(cost_of("norm(x - 2 * x)").launches <= 2);
