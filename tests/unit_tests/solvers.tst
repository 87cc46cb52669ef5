// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
exec(%gpu_root() + "tests/support.sci", -1);

rand("seed", 2);
A = rand(37, 37, "normal") + 6*eye(37, 37);
B = rand(37, 3);
T = rand(45, 37, "normal");
C = rand(45, 2);
S = T'*T;
Z = A + %i*rand(A);
W = T + %i*rand(T);

// Scilab's own factors, signs and pivots included.
forms = [
    "r = P(A) \ B"
    "r = A \ P(B)"
    "r = B'' / P(A)"
    "r = P(triu(A)) \ B"
    "r = P(tril(A)) \ B"
    "r = P(T) \ C"
    "r = P(C'') / T''"
    "[x, k] = lsq(P(T), C); r = list(x, k)"
    "[x, k] = lsq(T'', P(B), 1e-4); r = list(x, k)"
    "r = inv(P(A))"
    "r = det(P(A / 4))"
    "[e, m] = det(P(A)); r = list(e, m)"
    "[l, u] = lu(P(T)); r = list(l, u)"
    "[l, u, e] = lu(P(T'')); r = list(l, u, e)"
    "r = chol(P(S))"
    "r = chol(P(triu(S)))"
    "r = qr(P(T))"
    "[q, r] = qr(P(T), ""e""); r = list(q, r)"
    "[q, r] = qr(P(T'')); r = list(q, r)"
    "r = expm(P(A / 3))"
    "r = cov(P(T))"
    "r = cov(P(T), C, 1)"
    "r = P(T'') \ B"
];
check_on_device(forms, 1e-10);
check_in_single(forms([1 6 10 11 15 18 20]), 5e-3);
check_on_device([
    "r = P(Z) \ B"
    "r = P(A) \ (B + %i)"
    "r = B'' / P(Z)"
    "r = P(W) \ C"
    "r = B'' / P(W)"
    "r = lsq(P(W''), B)"
    "r = inv(P(Z))"
    "[e, m] = det(P(Z)); r = list(e, m)"
    "[l, u, e] = lu(P(W)); r = list(l, u, e)"
    "r = chol(P(W''*W))"
    "[q, r] = qr(P(W)); r = list(q, r)"
    "r = expm(P(Z / 3))"
    "r = cov(P(W), C)"
], 1e-10);

// Exact cases, ties between pivots, columns that need no reflector, and extreme scales.
check_on_device([
    "r = P([0 2; 3 1]) \ [4; 5]"
    "r = P(2) \ [4 5]"
    "r = P([4 5]) / 2"
    "r = P([1; 2]) \ [3; 4]"
    "r = list(inv(P(4)), det(P(4)), chol(P(4)), expm(P(0)))"
    "r = det(P([0 1 0; 0 0 1; 1 0 0])) - det(P([0 1; 1 0]))"
    "[l, u, e] = lu(P([1 2 0; -1 0 3; 2 2 1; -2 1 1])); r = list(l, u, e)"
    "[q, r] = qr(P(triu(A))); r = list(q, r)"
    "[q, r] = qr(P(-eye(3, 2))); r = list(q, r)"
    "r = P(1e200*A) \ B"
    "r = P(1e-200*A) \ B"
    "r = P(1e-120*T) \ C"
    "r = P(T) \ zeros(C)"
    "r = det(P(1e100*A))"
    "r = expm(P([0 100; -100 0]))"
    "r = list(cov(P([1 2 4])), cov(P([1; 2; 4]), 1), cov(P([1; 2; 4]), [2; 1; 7]))"
], 1e-10);

// Ill-conditioned matrices that Scilab still solves stay on the device. Least squares keeps the
// accuracy of QR on both sides of the bound for the normal equations.
[left, _r] = qr(T, "e");
[right, _r] = qr(A);
for digits = [1 3 3.5 4 6 11]
    M = left * diag(logspace(0, -digits, 37)) * right';
    for M = list(M, left'*M)
        cost = cost_of("x = gpuGet(gpuArray(M) \ (M*B)); assert_checktrue(norm(x - B) < 37*10^digits*%eps*norm(B))");
        assert_checkequal(cost.host_calls, 0);
    end
end

// What is singular, not finite or wrong is left to Scilab, and so is the wording.
D = [A(:, 1:36), A(:, 1) + A(:, 2)];
bad = ["D", "zeros(A)", "ones(A)", "triu(A, 1)", "1 ./ ((1:37)'' * ones(1, 37) + ones(37, 1) * (0:36))", "[A(:, 1:36), %nan*B(:, 1)]", ..
       "A + 1 ./ (A <> A(5, 30))", "T(:, [1:36 1])", "A > 0", "int8(A)", "[]", "cat(3, A, A)"];
lines = [];
for M = bad
    lines = [lines; "M = P(" + M + "); " + [
        "r = M \ ones(size(M, 1), 1)"
        "r = ones(1, size(M, 2)) / M"
        "[x, k] = lsq(M, ones(size(M, 1), 1)); r = list(x, k)"
        "r = inv(M)"
        "r = det(M)"
        "[l, u] = lu(M); r = list(l, u)"
        "[q, r] = qr(M); r = list(q, r)"
    ]];
end
check_anywhere(mark_refusals(lines, 0.65));
check_anywhere([
    "refused: r = P(A) \ [B(1:36, 1); %nan]"
    "refused: r = P(A) \ [ones(37, 600), %nan*B]"
    "refused: r = P(T) \ [C(1:44, 1); %inf]"
    "refused: r = P(A) \ C"
    "r = P([1 1 0; 0 1 1; 1 0 1; 0 0 0]'') \ [1; 2; 3]"
    "refused: r = lsq(P(A), C)"
    "r = lsq(P(T), C, 0.5)"
    "refused: r = chol(P(A))"
    "refused: r = chol(P([9 6; 6 4]))"
    "refused: r = chol(P(T))"
    "refused: r = lu(P(A))"
    "[l, u] = lu(P([1 2 %nan; 3 4 5])); r = list(l, u)"
    "[q, r, e] = qr(P(T)); r = list(q, r, e)"
    "refused: r = expm(P(T))"
    "r = expm(P([1000 0; 0 1]))"
    "r = cov(P([1; %i; 4]))"
    "refused: r = cov(P(T), 2)"
    "refused: r = cov(P(T), B)"
    "r = cov(P(3))"
]);
check_error("inv(gpuArray([1 2; 2 4]))", "Problem is singular");
check_error("chol(gpuArray([1 2; 2 1]))", "not positive definite");
code = ["gpuArray(1); disp(0)"; "x = P([1 2; 2 4]) \ [1; 2]; x = inv(P([1 1; 1 1+1e-10]));"];
warned = in_new_scilab(["P = gpuArray;"; code]);
assert_checktrue(grep(warned, "close to singular") <> []);
assert_checkequal(warned, in_new_scilab(["P = double;"; code]));

// The operands keep their values, and nothing stays behind.
G = gpuArray(S);
cost = cost_of("x = G \ G; r = chol(G); [l, u] = lu(G); [q, r] = qr(G); clear x r l u q");
assert_checkequal([cost.used, cost.uploaded], [0 0]);
assert_checkequal(gpuGet(G), S);

// A triangle is recognised, and the probes settle its condition: two surveys, two copies, one block.
[G, H] = (gpuArray(triu(A)), gpuArray(B));
assert_checkequal(cost_of("x = G \ H").launches, 5);
// A Cholesky factor has had its survey.
G = chol(gpuArray(S));
assert_checkequal(cost_of("x = G \ H").launches, 4);
check_on_device("f = chol(P(S)); r = list(inv(f), f \ B, f \ (B + %i), f'' \ B); f(2, 1) = 1; r($+1) = f \ B", 1e-10);

// A Hermitian matrix goes to Cholesky's method, and to LU if that fails or one element differs.
Y = W'*W; Y = Y + Y';
N = S; N(2, 30) = N(2, 30) + 1;
I = S; I(36, 37) = 500; I(37, 36) = 500;
for M = ["S", "Y", "N", "I", "(Y + Y.'' + %i*S)"]
    check_on_device("r = list(P(" + M + ") \ B, inv(P(" + M + ")))", 1e-10);
end
check_anywhere(["r = P(D''*D) \ B"; "refused: r = inv(P(ones(S)))"]);
[G, F] = (gpuArray(S), gpuArray(N));
assert_checkequal(gpuGet(inv(G)), gpuGet(inv(gpuArray(S)))');
assert_checkequal(cost_of("x = F \ H").launches, 12);

// A factor that the program holds is used, and so are those of a matrix that comes a third time.
G = gpuArray(S); f = chol(G);
assert_checkequal(cost_of("x = G \ H").launches, 7);
cost = cost_of("x = F \ H; clear x");
assert_checkequal([cost.used, cost_of("x = F \ H").launches], [0 5]);
gpuTrim();
assert_checkequal(gpuStats().cached, 0);
check_on_device([
    "a = P(A); r = list(a \ B, a \ B, a \ (2*B), inv(a)); a(3, 4) = 9; r($+1) = a \ B"
    "s = P(Y); f = chol(s); r = list(s \ B, inv(s)); f(1, 2) = 7; r($+1) = s \ B"
    "s = P(N); f = chol(s); r = s \ B"
], 1e-10);

// Up to 32 rows, each of these is one launch, which reads slices and transposes where they lie.
forms = "a = P(A)(1:k, k:-1:1); s = P(S)(1:k, 1:k); b = P(T)(:, 1:k); " + ..
    "r = list(a \ b'', b / a, a'' \ B(1:k, :), inv(a), det(a), chol(s), chol(triu(s)), inv(chol(s)))";
check_on_device("k = " + ["2"; "7"; "32"] + "; " + forms, 1e-10);
check_in_single("k = 7; " + forms, 5e-3);
check_on_device("k = 7; A = Z; S = Y; T = W; " + forms, 1e-10);
check_on_device(["r = P(A(1:5, 1:5)) \ sin((1:5)''*(1:3001))"; "r = P(1e200*A(1:5, 1:5)) \ B(1:5, :)"], 1e-10);
G = gpuArray(S);
for code = ["chol(G(1:7, 1:7))", "inv(G(2:8, 1:7)'')", "det(G(1:7, 1:7))", "G(1:7, 1:7) \ H(1:7, :)", "G(:, 1:7) / G(1:7, 1:7)"]
    assert_checkequal(cost_of("x = " + code).launches, 1);
end
assert_checkequal(cost_of("x = inv(chol(G(1:7, 1:7)))").launches, 1);
check_anywhere("f = chol(P(diag([1 1e-20]))); r = list(inv(f), inv(f))");
for M = ["[1 2; 2 4]", "zeros(3, 3)", "[1 %nan; 0 1]", "[%inf 0; 0 1]", "[1 %inf; 0 1]", "-eye(2, 2)", "[1 1; 1 1+%eps]"]
    check_anywhere(mark_refusals("M = P(" + M + "); r = " + ["M \ ones(size(M, 1), 1)"; "inv(M)"; "det(M)"; "chol(M)"], 0.5));
end
check_anywhere("refused: r = P([2 1; 1 3]) \ [ones(2, 600), [1; %nan]]");

// A tall panel is reduced through its Gram matrix, in fewer launches than it has columns. One that is
// ill-conditioned, or has a column whose sign is LAPACK's convention, goes column by column after all.
V = rand(401, 37, "normal");
G = gpuArray(V);
assert_checktrue(cost_of("[q, r] = qr(G, ""e"")").launches < 30);
gap = V; gap(1, 1) = 0; gap(1:2, 2) = 0;
for M = ["V", "V + %i*rand(V)", "[triu(A); zeros(300, 37)]", "gap", "rand(260, 260)"]
    execstr("X = " + M);
    check_on_device("[q, r] = qr(P(X)); r = list(q, r)", 1e-10);
end
for digits = [3 6 7 8 9 12]
    M = V * diag(logspace(0, -digits, 37)) * right';
    [q, r] = qr(gpuArray(M), "e");
    assert_checktrue(isGpuArray(q));
    [q, r] = gpuGet(q, r);
    assert_checktrue(norm(q'*q - eye(37, 37)) < 37*%eps & norm(q*r - M) < 37*%eps*norm(M));
end
