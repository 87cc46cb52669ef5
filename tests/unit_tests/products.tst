// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
exec(%gpu_root() + "tests/support.sci", -1);
exec(%gpu_root() + "tests/whole_numbers.sci", -1);
thorough = getenv("SCIGPU_THOROUGH", "") <> "";

A = whole(37, 21); B = whole(21, 45); S = whole(9, 9); x = whole(21, 1); y = whole(37, 1);
Z = gaussian(37, 21); W = gaussian(21, 45); z = gaussian(21, 1);
check_on_device([
"r = list(P(A)*P(x), P(A)''*P(y), P(y)''*P(A), x''*P(A)'', P(x)''*P(x), P(y)*P(x)'')"
"r = list(P(Z)*P(z), P(z)''*P(z), P(A)*z, P(A(:, 1:3))*P(B(1:3, :)))"
"r = list(P(A)*P(B), A*P(B), P(B)''*P(A)'', -P(A)*(2*P(B)), (3*P(A))*B)"
"a = P(A); r = list(a''*a, a*a'', a(:, 1:6)''*a(:, 2:7), a(3:30, 2:20)*P(B)(2:20, 5:2:40))"
"r = list(P(A)(1:2:$, :)*B, P(A)($:-1:1, :)*B, ones(5, 37)*P(A))"
"a = P(Z); r = list(a*P(W), a''*a, a.''*a, conj(a)*W, a*P(B), P(A)*W)"
"r = list(P(A > 0)*P(B > 0), P(A > 0)*B)"
"r = list(P(int8(40*A))*(B + 0.5), P(int8(A))*P(uint16(B)), P(int64(A)*2^30)*P(int64(B)*2^12), P(int8(40*A))*x)"
"r = list(P(S)^0, P(S)^1, P(S)^6, P(S)^int8(3), P(int16(S))^5, P(S > 0)^2, 2^P(x))"
"refused by 2024, 2026: r = P(x)^2"
"r = list(P([2 1; 1 3])^-2, P([2 1; 1 3])^-1)"
"r = list(P(A)*2, P(2)*A, P(A)*[], P([])*P(A))"
"a = A; a(2, 3) = %inf; a(5, 1) = %nan; r = list(P(a)*B, P(a)*x, P(a)*W)"
"r = sqrt(P(A.^2 .* sign(A)))*B"
], 1e-13);
check_in_single(["r = list(P(A)*B, P(A)*x, P(Z)*W, gpuGet(P(A)*gpuArray(B)))"], 0);
check_anywhere([
"refused: r = P(A)*P(A)"
"refused: r = P(ones(2, 2, 2))*ones(2, 2)"
"refused: r = P(int8(A))*(B > 0)"
"refused: r = P(int8(A))*W"
"refused: r = P(A)*eye()"
"refused: r = P(A)^2"
"refused: r = P(int8(x))^2"
"r = list(P([2 1; 1 3])^0.5, 2^P([2 1; 1 3]), P(int8(S))^0)"
]);

// A long inner dimension is cut into chunks, and a large product takes several tiles.
T = whole(5003, 7); L = whole(150, 131);
check_on_device(["t = P(T); r = list(t''*t, t''*P(T(:, 1:5)))"; "r = P(L)*P(L'')"], 0);

// A GPU shares out a large matrix times a vector in its own way. The weakest device runs them all.
large = ["M = floor(9*rand(1031, 1100)) - 4; v = floor(9*rand(1100, 1)); w = floor(9*rand(1031, 1));"
"check_on_device(""a = P(M); r = list(a*v, a''''*w, w''''*a, a(2:$, 3:$)*v(3:$), a(1:9, 1:70)*a(1:70, 1:40))"", 0);"];
if thorough then
    execstr([large; "check_in_single(""a = P(M); r = list(a*v, a''''*w)"", 0);"]);
else
    on_posed_device("weak", large);
end

// A dot product is a regular scalar. Transposes and slices are not copied; an outer product fuses.
assert_checkequal(typeof(gpuArray(x)' * x), "constant");
a = gpuArray(A); u = gpuArray(y);
assert_checkequal(cost_of("gpuSync(a(2:30, :)''*a(3:31, :))").launches, 1);
assert_checkequal(cost_of("gpuSync(abs(u*ones(1, 37) - ones(37, 1)*u''))").launches, 1);
assert_checkequal(cost_of("gpuSync(u*ones(1, 37))").uploaded, 0);

// Rounding errors stay within the usual bound, repeat exactly, and leave a Gram matrix Hermitian.
R = complex(rand(1500, 11), rand(1500, 11)); g = gpuArray(R); gram = gpuGet(g' * g);
assert_checktrue(abs(gram - R' * R) <= 1500 * %eps * abs(R)' * abs(R));
assert_checkequal(gpuGet(g' * g), gram);
assert_checkequal(gram', gram);

// Products with two short dimensions are exact on whole numbers, and small ones fuse.
thin = [
"X = floor(9*rand(8209, 7)) - 4; C = floor(9*rand(7, 6)); w = floor(3*rand(8209, 1));"
"check_on_device([""d = P(X) - ones(8209, 1)*P(C(:, 1)''''); r = list(d*C, d''''*(d.*repmat(P(w), 1, 7)))"""
"""r = P(X); r(:, 2) = sum((abs(r)*C).^2, 2)"""
"""r = list(sum(P(X)*C), P(X'''')*P(X(:, 1:2)), (P(X)*C)(5:9, :))""], 0);"];
execstr(thin);
check_in_single("r = list(P(X)*C, P(X)''*P(X))", 0);
check_on_device("x = sqrt(P(X(:, 1:2).^2 .* sign(X(:, 1:2)))); r = list(x*C(1:2, 1:2), x''*x)", 1e-13);
if ~thorough then on_posed_device("weak", thin); end
s = gpuArray(S);
assert_checkequal(cost_of("gpuSync(abs(3*s*s'' + 1))").launches, 1);
check_on_device("r = P(L(:, 1:3))*P(T(1:2500, 1:3))''", 0);

// A loop of small products computes each of them once.
assert_checkequal(cost_of("r = s; for k = 1:5, r = s*r; end; gpuSync(r)").launches, 5);
g = gpuArray(R(1:9, :)); gram = gpuGet(g' * g);
assert_checkequal(gram', gram);
