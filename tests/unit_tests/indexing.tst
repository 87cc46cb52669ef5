// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
exec(%gpu_root() + "tests/support.sci", -1);

V = 10:10:70;
M = matrix(1:20, 4, 5);
H = matrix(1:24, 2, 3, 4);

check_on_device([
"a = P(V); r = list(a(3), a($), a($-1:-2:1), a([1; 2]), a([1 2; 3 4]), a(:), a(2.7), a(1:0.5:3), a([]), a(3:2), a(int8([2 7 1])))"
"a = P(V''); r = list(a(2:3), a([1 2]), a([%t %f %t]), a(P([3 1 1])), a(:, [1 1]), a(2, 1, 1))"
"a = P(M); r = list(a(2, 3), a(2, :), a(:, $), a([1 $], 2:2:$), a(3:6), a(a > 9), a(a(:, 1) > 2, [5 1 1]), a(eye(), 1))"
"a = P(H); r = list(a(:, :, 2), a(2, :, :), a(:, 7), a(1, 2, P([4 1 2])), a(a > 20), a(:, $), a(24))"
"a = P(5); r = list(a([1 1; 1 1]), a(1:1), a(:, [1 1]))"
"a = P(M); r = list(a(a > 99), a(a == 7), a(P([])), P([])(1:0), a(2:3, 2:4)(2, :)(2:3))"
"a = P(int16(M)); b = P(M > 9); r = list(a(2, :), a(3), b(:, 3), b(20))"

"a = P(V); a(2) = 0; a($) = -1; a([1 3]) = [8; 9]; a(6:-1:4) = 1:3; r = a"
"a = P(M); a(2, :) = 0; a(:, 2:3) = a(:, 3:4); a(1:2:$, [5 1]) = [1 2; 3 4]; a(:) = a($:-1:1); r = a"
"a = P(H); a(:, :, 2) = 7; a(1, :, 3:4) = [1 2; 3 4; 5 6]; a(:, 12) = [0; 0]; r = a"
"a = P(V); a([2 2 5 2]) = 1:4; b = P(M); b(P([1 3 1]), P([2 2])) = [1 2; 3 4; 5 6]; r = list(a, b)"
"a = P(M); a(a > 9) = 0; a(a == 0) = 1:11; a(a(:, 1) > 2, :) = -1; a(M < 3) = [7 8]; r = a"
"a = P(V); a(10) = 1; b = P(M); b(6, 7) = 1; c = P(M); c(:, :, 2) = M; d = P(5); d(3) = 1; e = P(5); e(2:3) = [1 2]; r = list(a, b, c, d, e)"
"a = []; a(3) = P(1); b = []; b(2, :) = P([1 2]); c = []; c(:, :, 2) = P(M); clear d; d(2:3) = P([4 5]); e = []; e(:, 1) = P([1 2]); r = list(a, b, c, d, e)"
"a = P(V); a(1) = int8(3); b = P(int8(V)); b(1:2) = [3.7 300]; c = P(V > 30); c(1) = 5; d = P(V); d(2) = %f; d(3) = %i; r = list(a, b, c, d)"
"a = M; a(2, :) = P(1:5); b = M > 3; b(1:2) = P([%t %t]); r = list(a, b)"
"a = P(V); a([]) = 5; a(a > 99) = [1 2]; r = a"

"a = P(V); a(2) = []; a($-1:$) = []; b = P(V''); b([1 5 1]) = []; c = P(V); c(c > 35) = []; c(9) = []; r = list(a, b, c)"
"a = P(M); a(2, :) = []; a(:, [1 3 5]) = []; b = P(M); b(3) = []; c = P(H); c(:, :, 1:3) = []; d = P(M); d(:) = []; e = P(M); e(1:4, 2) = []; r = list(a, b, c, d, e)"

"s.f = P(V); s.f(2) = 0; L = list(P(M)); K = L; L(1)(2, :) = 0; c = {P(V)}; d = c; c{1}(3) = 0; r = list(s.f, L(1), K(1), c{1}, d{1})"
"r = list(); for c = P(M), r($+1) = c; end; for x = P(V), r($+1) = x; end"
"r = 0; x = P([3 2]); while x > 0, x = x - 1; r = r + 1; end; if P([]) then r = -1; end"
"select 2, case P(1) then r = 1; case P(2) then r = 2; end"
"a = P(H); r = list([a, a], [a; H], [H, a], [a(:, :, 1), [1; 2]; 7, 8, 9, 10], [[], a, []])"
]);

// Aliasing: a value is what it was when it was taken.
check_on_device([
"a = P(1:300); a(2:100) = a(1:99); b = P(1:300); b(1:99) = b(2:100); r = list(a, b)"
"a = P(M); t = a(:, 1); a(:, 1) = a(:, 2); a(:, 2) = t; r = list(a, t)"
"a = P(M); a([1 2], :) = a([2 1], :); a(1, :) = a(2, :) + a(1, :); r = a"
"a = P(matrix(1:25, 5, 5)); a(1:2, 1:2) = a(1:2, 1:2)''; a(:, 1) = a(1, :)''; r = a"
"a = P(V); b = a(:); c = a * 2; d = sum(a) + a(1:2); a(1) = 0; r = list(a, b, c, d)"
"a = P([3 1 2 7 7 7 7]); a(a(1:3)) = a(1:3) + 10; r = a"
"a = zeros(P(M)); b = a + M; a(1) = 5; r = list(a, b)"
"a = P(M); v = a(:, 1) * 2; a(:, 1) = v; r = list(a, v)"
"a = P(V); k = P([1 1 2]); a(k) = a(k) + [1 2 3]; r = a"
"deff(""x = bump(x)"", ""x(1) = 0""); a = P(V); r = list(bump(a), a)"
"deff(""y = fresh()"", ""a(P(2)) = P(1); y = a""); a = P(V); r = list(gpuGet(a), a)"
]);
// Scilab reads this index while it writes; the answer is that of values.
a = gpuArray([2 3 1]);
a(a) = a + 10;
assert_checkequal(gpuGet(a), [11 12 13]);

// An error comes before any write.
check_on_device("a = P(M); for bad = [""a(0)"", ""a(21)"", ""a(5, 1)"", ""a(1, 1, 2)"", ""a(%nan)"", ""a(P([1 %nan]))"", ""a(P([1 21]))"", " + ..
    """a(-1:2)"", ""a([1 0]) = 5"", ""a(21) = 1"", ""a(1:2) = 1:3"", ""a(P([1 -1])) = 0"", ""a(1, 1) = []"", ""a(P(%t(ones(1, 21))))""], " + ..
    "r($+1) = execstr(bad + "";"", ""errcatch"") <> 0; end; r = list(r, a)");
check_error("a = gpuArray(1:3); a(4)", "Invalid index.");
check_error("a = gpuArray(1:3); a(1:2) = 1:3", "Submatrix incorrectly defined.");
check_error("a = gpuArray(1:3); a(1e5, 1e5) = 1", "Too many elements");

// A GPU index into a regular value, and what only Scilab can store.
check_anywhere([
"y = zeros(1, 7); y(P(V) > 30) = 1; z = V; z(P([1 2])) = []; clear w; w(P([2 3])) = 5; r = list(y, z, w, V(P([2 1])), M(P(2), :))"
"names = [""a"", ""b"", ""c""]; c = {1, 2, 3}; L = list(4, 5); r = list(names(P([3 1])), c(P([%t %f %t])), int8(V)(P(2)))"
"s = struct(""a"", {1, 2, 3}); s(P(V(1:3)) == 20).a = 0; c = {V, V}; c{P(2)}(1) = 5; L = list(V, V); L(P(2))(1) = 5; r = list(s(2).a, c{2}, L(P(2)))"
"S = sparse(M); p = [%s 1 2]; r = list(full(S(P([1 2]), :)), p(P([2 1])), (1:6)(P([1 3])))"
"a = P(V); a(2) = %s; r = a"
"refused: a = P(V); a(2) = ""text""; r = a"
"refused: a = P(M); a(:) = M''; r = a"
"refused: r = P(V)(""field"")"
]);

// A boolean matrix becomes numeric even where nothing is selected.
check_on_device("[a, b, c] = (P([%t %f]), P([%t %f]), P([%t %f])); a(a & ~a) = 3; b(b & ~b) = %i; c([], 1) = 3; r = list(a, b, c)");
check_anywhere("r = P(ones(2, 1, 2) > 0); r(1, 1, [2 2]) = [%i 2]");

// While there are GPU values, Scilab is spared counting through a long range.
ranges = "size(" + ["1:5000", "5000:-7:-3", "k:k:9000", "1:999.5", "0.5:999", "1:0.1:99", "9:1", "1:0:999", "-999:3:0", "int16(1):999"] + ")";
k = 3;
sizes = "k = 3; mprintf(""%d "", [" + strcat(ranges, ", ") + "]''); mprintf(""\n"");";
output = in_new_scilab([sizes; "warning(""off""); alive = gpuArray(1);"; sizes]);
assert_checkequal(output($), output($ - 1));
check_on_device("x = P(1:9000); r = list(x(k:k:9000), x(8999:-2:5), k)");

// An index that its own arithmetic keeps within bounds needs no check, and a rotation no list.
[x, at] = (gpuArray(sin(1:50)), gpuArray([-3.5 %nan 7.2 %inf 49.9]));
assert_checkequal(cost_of("k = floor(min(max(at, 1), 49)); y = x(k) + x(k + 1) + x(2 * (at > 0) + 1)").launches, 0);
assert_checkequal(cost_of("gpuSync(x([7:50, 1:6]))").uploaded, 0);
clamped = "x = P(sin(1:50)); at = P([-3.5 %nan 7.2 %inf 49.9]); k = min(max(at, 1), 50); ";
check_anywhere(clamped + ["r = x(k)"; "r = x(51 - k)"; "r = x(ceil(k / 2))"; "x(k + 3) = 1:5; r = x"; "x(k) = 1:5; r = x"; "x(k) = []; r = x"
    "[v, j] = gsort(x); r = x(max(j - 1, 1))"; "r = x([3:9, 1:2])"; "x([3:52, 1:2]) = 1:52; r = x"; "x([3:9, 1:2]) = []; r = x"
    "x([2 4 1 3]) = 1:4; r = x"; "x([2 4 1 2]) = 1:4; r = x"; "r = matrix(x, 5, 10)([5 1:4], [2:10 1])"]);
check_anywhere("refused: " + clamped + ["r = x(k + 1)"; "r = x(k - 1)"; "r = x(k / 2)"; "r = x(-k)"; "r = x(max(at, 1))"; "r = x(max(min(at, 9), at))"
    "r = x(round(k + 0.5))"; "[v, j] = gsort(x); r = x(j - 1)"; "r = x(k); r = x(k + 1)"; "r = x(k .* (at > 0))"; "r = x([50:51, 1:49])"]);
// Nor does one that a loop keeps making from the same matrices, until it may leave its bounds.
at = gpuArray([-3 0.5 2]);
distance = "k = floor(sqrt((at - t).^2 + 4) + abs(-at)); y = x(k); ";
assert_checktrue(cost_of("for t = 1:40, " + distance + "end").launches <= 8);
check_anywhere([""; "refused: "; "refused: "] + "x = P(sin(1:50)); at = P([-3 0.5 2]" + [""; " + [0 0 %nan]"; " + [0 0 %inf]"] + "); for t = 1:9, x(min(max(at, t), 20)); " + ..
    "x(min(max(at + t, 1), 50) + 0 * abs(max(min(at, 1), 0))); end; t = 44; " + distance + "r = y");
check_anywhere([""; "refused: "; "refused: "] + "x = P(sin(1:50)); at = P([-3 0.5 2]); for t = " + ["1:44"; "1:45"; "-(1:50)"] + ", " + distance + "end; r = y");
check_anywhere([""; "refused: "] + "x = P(sin(1:50)); at = P([-3 0.5 2]); for t = 20:-1:" + ["4"; "3"] + ", r = x(at + t); end");
// Parts of a matrix that is complex throughout are soon no longer looked at.
z = gpuArray(exp(%i * (1:50)));
assert_checktrue(cost_of("for t = 1:40, isreal(z(t:t + 2)); end").launches <= 8);
check_on_device("z = P([exp(%i * (1:20)), (1:3)" + ["]"; " + %i]"] + "); gpuSync(z); r = list(); for t = 1:22, r(t) = isreal(z(t:t + 1)); end");
assert_checkequal(cost_of("s = zeros(at); for t = 1:9, s = floor(s / 2) + 8 * (x(s + 1) > 0); gpuSync(s); end").downloaded, 0);
