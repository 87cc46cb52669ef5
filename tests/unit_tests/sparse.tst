// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
exec(%gpu_root() + "tests/support.sci", -1);

// Whole numbers make every sum exact. Some rows are empty, and a full row and a full column are
// longer than one work-group's share.
[m, n] = (1300, 2500);
if getenv("SCIGPU_THOROUGH", "") <> "" then [m, n] = (40000, 30011); end
places = [ceil(m * rand(4 * m, 1).^3), ceil(n * rand(4 * m, 1)); 7 * ones(n, 1), (1:n)'; (20:m)', 5 * ones(m - 19, 1)];
places(places(:, 1) == 3, :) = [];
S = sparse(places, ceil(4 * rand(places(:, 1))), [m, n]);
Z = S + %i * sparse(places(1:2:$, :), ceil(4 * rand(places(1:2:$, 1))), [m, n]);
X = floor(9 * rand(n, 11)) - 4; Y = floor(9 * rand(m, 3)) - 4; x = X(:, 1); y = Y(:, 1);
check_on_device([
"s = P(S); r = list(s*P(x), s''*P(y), s*x, S*P(x), s*P(X), P(Y'')*s, P(y)''*S, X''*s'', (s'')''*x)"
"z = P(Z); r = list(z*x, z''*(y + %i), z.''*y, (Y'' + %i)*z, P(S)*(x*%i))"
"r = list(P(S(7, :))*x, P(S(:, 5))*[1 2 3])"
"v = x; v(9) = %inf; v(1) = %nan; r = P(S)*v"
], 0);
singles = list(gpuArray(S, "single") * x, gpuArray(S) * gpuArray(x, "single"), gpuArray(gpuArray(S)', "single")' * x);
for r = singles
    assert_checkequal(%gpu_precision(r), "single");
    assert_checkequal(gpuGet(r), S * x);
end

// Triplets on the device. One place has a run longer than a work-group's square, and some sums are zero.
count = 9000;
if getenv("SCIGPU_THOROUGH", "") <> "" then count = 2000003; end
ij = [ceil(300 * rand(count, 1).^4), ceil(5 * rand(count, 1)); 2 * ones(8 * count, 2)];
w = floor(5 * rand(ij(:, 1))) - 2;
check_on_device([
"s = sparse(P(ij), P(w)); r = list(s, full(s), nnz(s), s*(1:5)'', ones(1, size(s, 1))*s, full(-s''))"
"r = list(full(sparse([P(ij(:, 1)), ones(w)], w'', [301, 1])), sparse(ij + 0.5, P(w + %i), [400, 7]))"
"r = list(sparse(P([2 3]), 4), full(sparse(P([1 1; 1 1]), [1 -1], [2 2])), sparse(P([1 1; 2 1; 1 1]), [%inf 1 2]))"
"r = list(sparse(P(X)), sparse(P(0 * X)), sparse(P(S)), full(P(X)), full(P(S(1:30, 1:20))), full(P(Z(1:30, 1:20))''))"
"[i, v, mn] = spget(P(S)); [j, u] = spget(2 * P(Z)''); r = list(i, v, mn, j, u)"
"s = P(S); r = list(sum(s), sum(s, 1), sum(s'', ""c""), sum(s, 2), diag(s), diag(P(Z)''), diag(P(sparse([0 1; 1 0]))))"
"d = diag(-2 * P(Z)''); s = sum(-3 * P(S), 2); r = list(full(d), 1 ./ full(s), full(diag(P(S))''), nnz(d), d'' * ones(size(d, 1), 2), sum(s))"
"r = list(full(diag(P(sparse([1 %i 0; 0 2 0])))), full(diag(P(sparse([1 0; 0 0; 0 3])))), 1 ./ full(sum(P(sparse([1 -1; 2 3])), 2)))"
"s = P(S); d = diag(s); x = full(d); x(1) = 5; [i, v] = spget(s); v(1) = 7; i(1) = 2; r = list(x, v, d, s)"
"r = sparse(P(ij * 999 + 7), P(w), [400000, 70000])"
], 0);
check_in_single("r = full(sparse(ij, P(w)))", 0);
check_anywhere("r = sparse(" + ["P([1 1; 2 2]), [%t %f]"; "P([]), [], [2 2]"] + ")");
check_anywhere("refused: r = sparse(" + ["P([0 1]), 1"; "P([1 -1]), 1"; "P([3 1]), 1, [2 2]"; "P([1 1]), [1 2]"; "P([1 1]), 1, [2.5 2]"
    "P([1 1]), 1, [1 2 3]"; "P(int8([1 1])), 1"; "P(ones(2, 2, 2))"] + ")");
code = "r = full(sparse(I, W))";
[I, W] = (gpuArray(ij), gpuArray(rand(w)));
execstr(code); first = gpuGet(r); execstr(code);
assert_checkequal(gpuGet(r), first);
assert_checktrue(cost_of(code).downloaded < 50000);

resident = gpuArray(S);
cost = cost_of("gpuSync(full(diag(resident)))");
assert_checkequal([cost.launches, cost.downloaded], [1 0]);

// Sums and products of sparse matrices are sparse, and stay on the device.
deff("s = dice(m, n)", "s = sparse(round(4 * rand(m, n) - 2) .* (rand(m, n) < 0.2))");
U = dice(40, 30); V = dice(30, 50); V(7, :) = 0; W = dice(40, 30) * (1 - 2 * %i); lump = sparse([1 2; 3 4]);
check_on_device([
"u = P(U); r = list(u + P(W), u - U, W - u, u'' - 2 * P(W)'', speye(30, 30) - 0.25 * u'' * u, nnz(u - u), full(u + u) + 1)"
"u = P(U); r = list(u * P(V), U * P(V), P(W) * V, P(W)'' * u, -u * P(W)'', P(V)'' * P(W).'', (u * V) * (1:50)'', P(sparse([1 -1])) * lump)"
"r = list(P(sparse([1 -1; 0 0])) * sparse([1 2; 1 2]), P(sparse([1 2])) * sparse([3; 4]), P(sparse([1; 2])) * sparse([3 0 4]))"
"long = sparse([ones(1, 40); 1:40]); r = list(P(long) * U, long * P(W), P(long)'' * lump)"
"r = list(diag(sparse(P([1; 0; 3]))), diag(P(sparse([0 %i 2]))''), diag(P(sparse([0 2 5]))) * sparse(ones(3, 2)), diag(diag(P(U))))"
]);
check_in_single("r = gpuGet(list(full(P(U) * V), full(P(U) - W), full(gpuArray(U) * P(V)), full(P(U) + gpuArray(W))))");
check_anywhere("r = " + ["P(U) + sparse(2)"; "P(sparse(2)) * U"; "P(U) - 0 * U"; "P(U) * (0 * V)"
    "P(sparse([1 0; 0 0])) * sparse([0 0; 0 1])"; "P(sparse(ones(70, 70))) * sparse(ones(70, 70))"; "diag(P(sparse(2)))"]);
check_anywhere("refused: r = " + ["P(U) + V"; "P(U) * U"; "P(U) + (U > 0)"; "P(U) * ""a"""]);

// Everything else is Scilab's to answer.
T = sparse([1 0 2; 0 0 0; 3 4 0; 0 0 5]); C = T + %i * sparse([2, 2], 1, [4, 3]); E = sparse([], [], [2, 3]);
check_on_device([
"t = P(T); u = [1; 2; 3]; r = list(0.1*t*u, -t*u, t/2*u, (t*3)''*[u; 4], -(2*t)'', -P(C)''/4)"
"r = list(nnz(P(T)), nnz(P(E)), isreal(P(T)), isreal(P(C)), isempty(P(T)), isempty(P(E)), isempty(P(sparse([]))))"
]);
assert_checkequal(gpuGet(gpuArray(-gpuArray(T), "single")), -T);
check_error("gpuArray(T > 0)", "numeric sparse");
check_error("gpuAdd(T, ones(4, 3))", "A dense");
check_anywhere([
"t = P(T); r = list(0*t, %i*t, nnz(0*t), t*1e200)"
"r = list(isreal(gpuGet(P(E * %i))), isreal(gpuGet(P(C) - C)))"
"r = list(P(T), P(T)'', P(C), P(C)'', P(C).'', P(E), P(E)'', P(sparse([])))"
"t = P(T); r = list(size(t), size(t'', 1), size(t, ""*""), length(t), nnz(t), type(t), issparse(t), isempty(t), isreal(t))"
"t = P(T); r = list(full(t), t + t, t - 1, -t, 2*t, t*2, t/2, t.*t, t''*t, T''*t, t(3, 2), t(:, 1), sum(t), abs(t), [t, t], t == T)"
"t = P(T); u = t; t(2, 2) = 7; r = list(t, u, isequal(u, T), t*P([%t; %f; %t]), t*[], P(E)*[1; 2; 3], P(sparse(2))*[1 2])"
"t = P(T); [ij, v, mn] = spget(t); r = list(ij, v, mn, P(full(T)) + T, P(ones(4, 3)) .* t)"
"r = 0; if P(sparse([1 2])) then r = 1; end"
"refused: r = P(T)*ones(2, 1)"
"refused: r = ones(2, 3)*P(T)"
"refused: r = P(T)*int8([1; 2; 3])"
"t = P(C); file = tempname(); save(file, ""t""); clear t; load(file); r = t"
]);

// A sparse matrix may have more elements than a dense one can.
warning("off");
H = sparse([1, 65536; 65536, 2], [2, 3], [65536, 65536]);
warning("on");
check_on_device("h = P(H); r = list(size(h), size(h, ""*""), sum(h*(1:65536)''))");

G = gpuArray(S);
assert_checktrue(isGpuArray(G));
v = gpuArray(y); gpuSync(G' * v);
cost = cost_of("gpuSync(G''*v)");
assert_checkequal([cost.uploaded, cost.downloaded], [0, 0]);
cost = cost_of("t = gpuArray(S); gpuSync(t''*v); clear t");
assert_checkequal([cost.used, cost.matrices], [0, 0]);
gpuFree(G);
check_error("G*x", "freed");
