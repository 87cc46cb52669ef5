// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
exec(%gpu_root() + "tests/support.sci", -1);

thorough = getenv("SCIGPU_THOROUGH", "") <> "";
M = matrix(1:12, 3, 4);
H = matrix(1:30, 3, 2, 5);
v = [4 5 7];

// Each line takes its data through T, which gives it a type.
lines_of_any_type = [
"a = P(T(M)); r = [tril(a), triu(a, 1), tril(a, -1), triu(a, -9), flipdim(a, 1), flipdim(a, 2, 2)]"
"a = P(T(v)); r = list(diag(a), [diag(a, 2), diag(a.'', -2)])"
"a = P(T(M)); r = [diag(a); diag(a, 2); diag(a, -2)]"
"a = P(T(M)); r = [circshift(a, 1), circshift(a, [-1 6]), circshift(a, 1, 2), circshift(a, -5, 0), fftshift(a), ifftshift(a)]"
"r = resize_matrix(P(T(M)), 4, 2)"
"r = kron(P(T(M)), T([1 2; 0 3]))"
"r = cat(3, P(T(M)), [], T(M), P(T(M + 1)))"
];
types = ["x", "x + %i * (x + 1)", "int16(x)", "x > 4"];
for k = 1:4
    deff("y = T(x)", "y = " + types(k));
    check_on_device(lines_of_any_type(find(thorough | k == 1 | modulo(1:7, 3) == k - 2)));
    clear T
end
deff("y = T(x)", "y = x");
check_in_single(lines_of_any_type(1:1 + 6 * thorough));

check_on_device([
"h = P(H); r = [flipdim(h, 3), circshift(h, [1 0 2]), circshift(h, [1 1], [3 3]), fftshift(h), ifftshift(h, 3), fftshift(h, ""r"")]"
"r = list(permute(P(H), [3 1 2]), permute(P(M), [3 1 2]))"
"r = list(squeeze(P(H(1, :, :))), squeeze(P(H(1, 1, :))), squeeze(P(v)))"
"r = list([1 -1] .*. P(H), P(v) .*. 2)"
"r = list(cat(1, P(M), M), cat(4, P(v), v), cat(2, P(v)))"
"r = list(resize_matrix(P(M), [2 -1 2], """", %i), resize_matrix(P(H), 2, 2))"
"r = list(eye(P(M)), eye(P(H)), eye(P(5)), eye(P([])), diag(P(5), 1), diag(P(M), 4))"
"[x, y] = meshgrid(P(v), 1:2); r = [x, y]"
"[x, y] = ndgrid(P(v)); r = [x, y]"
"[x, y, z] = meshgrid(P(v), 1:2, P(1:4)); r = [x, y, z]"
"[x, y, z] = ndgrid(P(M), [1 %i], v); r = [x, y, z]"
"r = [linspace(P(0.1), 7), linspace(2, P(3), 1)]"
"r = linspace(P([0; 1]), [1; %i], 4)"
"r = [logspace(P(-1), 2), logspace(0, P(%pi), 4)]"
"z = P(complex(M, 0)); r = [isreal(flipdim(z, 1)), isreal(circshift(z, 3)), isreal(tril(z)), isreal(fftshift(z))]"
"r = tril(sqrt(P([1 -1; 4 9])))"
]);
assert_checkequal(gpuGet(gpuEye(2, 3)), eye(2, 3));
assert_checkequal(gpuGet(gpuEye(0, 3)), []);
assert_checkequal(%gpu_precision(gpuEye(2, 2, "single")), "single");
check_error("gpuEye(2, 2, ""half"")", "Wrong value");
check_error("diag(gpuOnes(1, 50000))", "Too many elements");

check_anywhere([
"refused: r = permute(P(H), [2 1])"; "refused: r = permute(P(M), [1 1])"; "refused: r = permute(P(M), [0 1])"; "refused: r = flipdim(P(M), 3)"; "refused: r = flipdim(P(M), 2, 3)"
"refused: r = circshift(P(M), 0.5)"; "refused: r = circshift(P(M), [1 1 1])"; "refused: r = circshift(P(M), 1, 3)"; "r = circshift(P([]), 1)"
"refused: r = fftshift(P(M), 3)"; "refused: r = fftshift(P(M), ""x"")"; "refused: r = cat(1, P(M), v)"; "refused by 6: r = cat(2, P(M), M > 1)"; "r = cat(1, P([]), [])"
"refused: r = tril(P(H))"; "refused: r = diag(P(H))"; "r = diag(P([]))"; "r = kron(P(M), [])"; "r = resize_matrix(P(M), 0, 2)"
"r = resize_matrix(P(M), 2, 2, ""int8"")"; "refused: r = linspace(P(0), %inf, 3)"; "refused: r = linspace(P(0), [1; 2])"; "r = linspace(0, 1, P(3))"
"r = linspace(P(0), 1, 0)"; "refused: r = meshgrid(P(v), v, v)"; "r = ndgrid(P(v), [])"; "r = meshgrid(P([1 %i]))"
]);

// Rearrangements fuse, and one kernel serves every shift.
G = gpuArray(matrix(1:35, 5, 7));
assert_checkequal(cost_of("gpuSync(tril(circshift(G, [1 2])) + flipdim(fftshift(G), 2) .* eye(G))").launches, 1);
gpuSync(circshift(G, [1 1]));
cost = cost_of("for i = -2:2, for j = -2:2, gpuSync(circshift(G, [i j])); end, end");
assert_checkequal([cost.launches, cost.compiles + cost.cache_hits], [25 0]);

// Only some forms of repmat drop an imaginary part that is all zero.
check_on_device("z = P(complex([1 2], 0)); r = list(repmat(z, 2, 1), repmat(z, 1, 1, 2), repmat(P(complex(2, 0)), 2, 1), repmat(z + %i, 1, 1, 2))");
