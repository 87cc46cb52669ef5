// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
exec(%gpu_root() + "tests/support.sci", -1);

x = rand(41, 1); y = rand(41, 1); A = rand(3, 8); B = rand(3, 8);
whole = ceil(12 * x); other = [3; 20; 7; 3; 11];
holed = A; holed([2 9]) = %nan;
check_on_device([
"r = list(detrend(P(x)), detrend(P(x'')), detrend(P(A)), detrend(P(x), ""l"", 9), detrend(P(A), ""c""))"
"r = list(perctl(P(x), [95 1 50 33 100]), perctl(P(whole), 40), perctl(P(A), P([8; 97])), perctl(P(2), 9), quart(P(x)), iqr(P(x)), quart(P(holed)), quart(P([2 1])), quart(P([%nan 1])), quart(P([%nan %nan])))"
"[n, k] = members(P(whole), other); r = list(n, k, members(other, P(whole)))"
"[v, i, j] = intersect(P(whole), other); r = list(v, i, j, intersect(P(whole), [50 60]))"
"[v, i, j] = union(P(whole), other); r = list(v, i, j, union(P(whole), 3))"
"r = list(members(P([A + %nan, 3 + 0 * A]), whole), members(P(whole''), P(whole)), members(P(-0), [0 -0 %inf]), members(P([%inf 1]), %inf))"
"r = list(xcorr(P(x), y''), xcorr(x'', P(y)), xcorr(P(x), y(1:9)), convol(y(1:5), P(x)), convol(P(x''), P([1 2])), convol(P(x), %i * y))"
"r = list(toeplitz(P(x)), toeplitz(P(x), [x(1) 2 3]))"
"r = list(horner(1 + 2*%s + %s^3, P(A)), horner(1 / (2 + %s), P(x * %i)), horner([%s; %s^2], P(x'')))"
"[c, lags] = xcorr(P(x), y, 5, ""coeff""); r = list(c, lags, xcorr(P(x + %i)), xcov(P(x), ""unbiased""), xcov(x, P(y), 4), xcov(P(x), 3))"
], 1e-11);
// These only run Scilab's own macros, and take many kernels. The sweep calls each in any case.
if getenv("SCIGPU_THOROUGH", "") <> "" then
    check_on_device([
    "r = list(moment(P(A), 3), moment(P(A), 2, ""r""), cmoment(P(x), 4), cmoment(P(A), 2, ""c""))"
    "r = list(strange(P(A), ""c""), wcenter(P(A), ""r""), inttrap(P(x)), inttrap(x, P(y)))"
    "r = list(nanstdev(P(holed)), nanstdev(P(holed), ""r""))"
    "[v, k] = thrownan(P(holed)); r = list(v, k)"
    "[i, j] = ind2sub([3 4], P(whole)); r = list(i, j, ind2sub([3 4], P(whole)), sub2ind([3 4], i, j), sub2ind([3 4], [i, j]))"
    "r = hilbert(P(x))"
    ], 1e-11);
    // From Scilab 2024 on, these declare the types of their inputs, and so run on the host.
    t_check([
    "r = list(correl(P(x), P(y)), correl(P(A(:, 1)), B(1, :), P(A)), covar(P(A(:, 1)), B(1, :), P(A)))"
    "r = list(meanf(P(A), B), stdevf(P(A), P(9 * B), ""r""), variancef(P(x), 9 * y))"
    "r = list(cross(P(A), B), cross(P(A(:, 1)''), P(B(:, 1)'')))"
    "r = nanmedian(P(holed))"
    "r = list(tabul(P(whole)), tabul(P(whole), ""i""))"
    "[v, i] = setdiff(P(whole), other); r = list(v, i, setdiff(P(whole), P(whole)))"
    ], gpuArray, 1e-11, getversion("scilab")(1) < 2024);
end
// A macro's refusal of a GPU matrix is no error of the user's program.
execstr("error(""earlier"")", "errcatch");
cross(gpuArray(A), B);
assert_checkequal(lasterror(), "earlier");

H = rand(5, 4, 3); table = [1 2 4 5; 1 3 4 -2];
check_on_device([
"r = list(dct(P(x)), dct(P(x''), 1), dct(P(A)), idct(P(A)), dct(P(H), -1, 2), dct(P(H), 1, [1 3]), dct(P(3)), dct(P([1 1])))"
"r = list(interpln(table, P(8 * A - 1)), interpln(P(table), [1; 4; 5]))"
]);
check_in_single("r = dct(P(A))");
check_anywhere(["r = list(dct(P(x + %i)), dct(P(x), ""dct4""), interpln([1 2 2 3; 1:4], P(3 * x)))"; "refused: r = dct(P(A), 2)"; "refused: r = dct(P(A), 1, 3)"]);

points = [-30; -5; -1e-3; 0; 0.7; 8]; one = ones(points); chances = [1e-300; 1e-9; 0.3; 0.5; 0.75; 1 - 1e-9];
check_on_device([
"[p, q] = cdfnor(""PQ"", P(points), 0 * one, one); r = list(p ./ gpuGet(p), log(p), log(q(4:6)), cdfnor(""PQ"", A, P(B), B + 1))"
"r = list(cdfnor(""X"", 0 * one, one, P(chances), 1 - chances), cdfnor(""X"", P(A), B, A, 1 - A))"
]);
// All along the tail, Scilab's erfc leads back to the chance.
chances = 10 .^ -(1:0.37:300)';
points = gpuGet(cdfnor("X", 0 * chances, ones(chances), gpuArray(chances), 1 - chances));
assert_checktrue(abs(erfc(-points / sqrt(2)) / 2 ./ chances - 1) < 8 * %eps * points .^ 2);
check_in_single("r = list(cdfnor(""PQ"", P(A), B, B + 1), cdfnor(""X"", P(A), B, A, 1 - A))");
check_anywhere("r = cdfnor(" + ["""PQ"", P([%inf %nan]), [0 0], [1 1]"; """Mean"", P(1), 0.3, 0.7, 2"] + ")");
check_anywhere("refused: r = cdfnor(" + ["""PQ"", P(x), 0, 1"; """PQ"", P(x), x, 0 * x"; """X"", P(0), 1, 0.3, 0.3"; """X"", P(0), 1, 0, 1"] + ")");

// LAPACK too reduces an oblong matrix by QR first, so the singular vectors have its signs.
T = rand(700, 6);
check_on_device([
"t = P(T); r = list(svd(t), svd(t''), norm(t), norm(t, 2), cond(t), rank(t), pinv(t), pinv(t''))"
"[u, s, v] = svd(P(T), ""e""); r = list(u, s, v, u * s * v'')"
"[u, s, v] = svd(P(T'' + %i * T(:, $:-1:1)''), ""e""); r = list(s, u * s * v'')"
], 1e-10);
check_anywhere([
"r = list(rank(P([T, T])), norm(P([T; %inf * T])), norm(P(0 * T)), tabul(P([])), union(int8(P(whole)), int8(other)))"
"r = list(union(P([whole, whole]), [1 2], ""r""), members(P([1; %nan]), other), cross(P(A), %i * B))"
"[v, i, j] = union(P(whole), whole); [w, k] = intersect(P(whole), whole(1)); r = list(v, i, j, w, k, members(P(whole), 3), members(whole, P(3)))"
"refused: r = svd(P([T; %nan * T]))"
"refused: r = toeplitz(P(x), y)"
"refused: r = perctl(P(x), 0.5)"
"refused: r = members(P(x), [1 %nan])"
"refused: r = cross(P(x), P(y))"
"refused: r = horner(%s, P(x), 1)"
]);
