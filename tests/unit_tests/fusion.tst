// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
exec(%gpu_root() + "tests/support.sci", -1);

function check_cost(code, launches)
    assert_checkequal(cost_of(code).launches, launches);
endfunction

function count = kernels_built(code)
    cost = cost_of(code);
    count = cost.compiles + cost.cache_hits;
endfunction

// One launch, and one kernel for all sizes and constants.
expression = "r = sin(A).*B+A.^2 ./(1+B.*B)-0.5*A; gpuSync(r)";
[A, B] = (gpuArray(rand(30, 20)), gpuArray(rand(30, 20)));
check_cost(expression, 1);
for shape = list([7 1 1], [129 65 1], [4 5 6])
    [A, B] = (gpuArray(rand(shape(1), shape(2), shape(3))), gpuArray(rand(shape(1), shape(2), shape(3))));
    assert_checkequal(kernels_built(strsubst(strsubst(expression, "0.5", "0.3"), "(1+", "(0+")), 0);
end

[A, B] = (gpuArray(rand(30, 20)), gpuArray(rand(30, 20)));
check_cost("r = A + B", 0);
check_cost("r = sum((A - B).^2)", 1);
check_cost("r = max(abs(A - B))", 1);
check_cost("r = sqrt(A) + log(B); gpuSync(r)", 1);
check_cost("r = A; r(r < 0.5) = 0; gpuSync(r)", 1);
check_cost("r = A; r(r > 0.5) = log(r(r > 0.5)); gpuSync(r)", 1);
check_cost("r = A; r(2:$-1, :) = A(1:$-2, :) + A(3:$, :); gpuSync(r)", 1);
check_cost("r = [A, B]'' + repmat(A(:, 1)'', 40, 1); gpuSync(r)", 1);
check_cost("d = exp(A - B); r = [sum(d .* A, ""c""), sum(d .* B, ""c"")]; clear d; gpuSync(r)", 2);
// A variable that a kernel computes on its way is stored by it.
check_cost("d = exp(A - B); s = sum(d); gpuSync(d)", 1);
// A constant matrix is not uploaded.
assert_checkequal(cost_of("r = A + ones(30, 20); gpuSync(r)").uploaded, 0);

// Writing a slice of an unshared matrix needs no second matrix, also while a slice of it is held.
U = gpuArray(rand(300, 300));
gpuTrim();
before = gpuStats();
for j = 2:300
    column = U(:, j);
    U(:, j) = column + U(:, j - 1);
    U(j, 1) = 0;
end
after = gpuStats();
assert_checktrue(after.used + after.cached - before.used < 8 * length(U) / 10);

// The kernels of a loop level off.
for body = ["x = 0.9 * x; s = sum(x);", "x = x + sin(x) .* B; s = x(3);", "x = x + k * B;", ..
        "x(2:$) = x(1:$-1) / 2; s = max(x(1:5));", "x(:, modulo(k, 20) + 1) = x(:, 1) + k;"]
    kernels_built("x = A; for k = 1:150, " + body + " end");
    assert_checkequal(kernels_built("x = A; for k = 1:1500, " + body + " end"), 0);
end

// So do those of a loop that branches at random.
rand("seed", 1);
branching = "for k = 1:1500, if rand() > 0.5 then x = x + 1; else x = x / 2; end; end";
x = A;
execstr(branching);
assert_checktrue(kernels_built(branching) <= 2);

// Long and wide expressions are cut to fit a kernel.
check_on_device([
"x = P(1:9); for k = 1:500, x = x / 2 + k; end; r = x"
"x = P(1:9) / 10; for k = 1:40, x = x .* x - x .* x + x; end; r = x"
"r = 0; for k = 1:150, r = r + P([k, 1; 2, -k]); end"
"r = P(matrix(1:12, 4, 3)); for k = 1:61, r = [r(2:$, :); r(1, :)]; end"
"r = P([1 2]); for k = 1:200, r = [r; k, -k]; end"
]);

// A loop's intermediate variables are not stored, and its fields share a kernel.
function cost = cost_per_round(setup, body)
    rounds = "for k = 1:n, " + body + "; end; gpuSync(u, v)";
    cost_of(setup + "; n = 20; " + rounds);
    [short, long] = (cost_of(setup + "; n = 20; " + rounds), cost_of(setup + "; n = 60; " + rounds));
    assert_checkequal(long.compiles + long.cache_hits, 0);
    cost = struct("launches", (long.launches - short.launches) / 40, "uploaded", long.uploaded - short.uploaded);
endfunction

fields = "u = A; v = B";
gpuProfile("start");
cost_per_round(fields, "w = exp(-u .* v); u = u + w; s = sum(u)");
gpuProfile("stop");
steps = gpuProfile();
frequent = [];
for k = 1:length(steps)
    if steps(k).kind == "kernel" & steps(k).count > 50 then frequent($+1) = steps(k).name; end
end
assert_checkequal(grep(frequent, "[1 stored]"), 1);
waves = "w = exp(-u .* v); u = (u([2:30, 1], :) + u([30, 1:29], :)) / 2 + w; v = (circshift(v, 1, 2) + v) / 2 - w";
cost = cost_per_round(fields, waves);
assert_checktrue(cost.launches <= 1);
// Nor are its index vectors uploaded again.
assert_checkequal(cost.uploaded, 0);

// Columns with formulas of their own are computed row by row.
states = "u = A(:, 1:3); v = B(:, 1)";
step = "; z = u + d / 2; u = u + [z(:, 2) .* z(:, 3), sin(z(:, 1)), sum(z, ""c"")] / 100; s = sum(u(:, 1))";
slopes = ["d = [u(:, 2), -sin(u(:, 1)), u(:, 1) .* v]", "d = zeros(u); d(:, 1) = u(:, 2); d(:, 2) = -sin(u(:, 1)); d(:, 3) = u(:, 1) .* v"];
assert_checkequal(cost_per_round(states, slopes(1) + step).launches, 1);
for slope = slopes
    check_on_device("u = P(matrix(1:90, 30, 3) / 90); v = u(:, 3); for k = 1:5, " + slope + step + "; end; r = u");
end

// A variable that is read after all, and a plan that meets other constants, give the right answer.
check_on_device([
"u = P(1:40); r = []; for k = 1:12, w = sin(u) + k; u = u + w; s = sum(u); if k > 9 then r = [r; w]; end; end"
"r = []; for c = [1, 300, -1, 2^40, %nan, 3], r = [r; gpuGet(P(int8([1 2 3])) + c)]; end"
"r = list(); for c = [1, -1, 4, -9], r($+1) = gpuGet(sqrt(P([1 2 3]) * c)); end"
"r = []; for k = 1:4, x = P([1 2; 3 4] * k); y = x; if k > 2 then y = P([5 6; 7 8]); end; r = [r; gpuGet(x - y)]; end"
]);

// The elements of a small matrix take one download, and a GPU index one kernel to check.
small = gpuArray(1:9);
assert_checkequal(cost_of("for k = 1:9, x = small(k); end").downloaded, 72);
index = gpuArray(30:-1:1);
check_cost("r = A(index, :)", 1);
check_cost("r = A(index(1:5), :)", 0);

// One element of a large pending matrix comes from a kernel of its own, on a GPU.
probing = "u = P(matrix(1:2^20, 1024, 1024)); r = []; for k = 1:3, u(2:$, :) = u(1:$-1, :) + k; r(k) = u(5, k); end; r(4) = u($)";
on_posed_device("discrete", ["check_on_device(" + sci2exp(probing) + ");"
    "u = gpuRand(1024, 1024); gpuSync(u); u = sin(u) + u;"
    "assert_checkequal([cost_of(""x = u(3)"").launches, cost_of(""x = u(4)"").launches], [2, 0]);"]);

// Long loops that read nothing, and whose values each have several readers.
check_on_device([
"X = P(matrix(1:300, 100, 3) / 300); for k = 1:40, X = X + [X(:, 2) - X(:, 1), X(:, 1) .* (2 - X(:, 3)), X(:, 1) .* X(:, 2)] / 100; end; r = X"
"X = P(matrix(1:200, 100, 2)); for k = 1:40, X = [X(:, 2), X(:, 1) + X(:, 2)]; end; r = X"
"x = P(1:99) / 100; for k = 1:30, x = 2.5 * x .* (1 - x); end; y = x + 1; z = x + 2; w = x + 3; clear x; r = y .* z"
]);

// Regular operands of equal bytes and different types.
check_on_device([
"r = [P([1 1 1 1]) .* [1 2 3 4], P([1 1]) .* [1 + 2 * %i, 3 + 4 * %i]]"
"r = [P([1 1]) .* [1 + 2 * %i, 3 + 4 * %i], P([1 1 1 1]) .* [1 2 3 4]]"
"r = [double(P(int32([1 1])) .* int32([1 2])), double(P(int16([1 1 1 1])) .* int16([1 0 2 0]))]"
]);

// Columns that the data pick call for only so many kernels: not one for each choice.
grand("setsd", 1);
swapping = "X = A(:, 1:5); for k = 1:n, Y = X; p = grand(1, ""prm"", 1:5); Y(:, p(1)) = X(:, p(2)); Y(:, p(2)) = X(:, p(1)); X = Y; s = sum(X(:, 1)); end";
assert_checktrue(kernels_built("n = 1500; " + swapping) < 30);
check_on_device("grand(""setsd"", 2); n = 30; A = P(matrix(1:150, 30, 5)); " + swapping + "; r = X");

// The profile counts what a kernel writes in place.
[X, column] = (gpuArray(rand(30, 20)), gpuArray(rand(30, 1)));
gpuProfile("start");
X(:, 3) = column;
gpuProfile("stop");
steps = gpuProfile();
for k = 1:length(steps)
    if steps(k).kind == "kernel" then written = steps(k); end
end
assert_checkequal(list(written.name, written.bytes), list("copy [in place]", 2 * 30 * 8));

// A value read from other columns is computed, and stored, by the kernel that writes a column.
sweep = "for j = 2:20, e = max(e - 1, X(:, j - 1)) - X(:, j - 1) / 3; X(:, j) = X(:, j) + e; end";
[X, e] = (gpuArray(rand(30, 20)), gpuArray(rand(30, 1)));
assert_checkequal(cost_of("X = X + 0; gpuSync(X); " + sweep).launches, 20);
check_on_device("X = P(matrix(1:600, 30, 20)); e = X(:, 1); " + [sweep + "; r = list(X, e)"
    "a = X(:, 2); b = X(3, :); c = X(:, 4:5) + 1; X(:, 4) = 0; X(2, :) = a(1:20)''; X(3, :) = -1; X(:, 2) = 7; r = list(X, a, b, c, e)"
    "L = list(); for j = 1:20, L(j) = X(:, j); X(:, 21 - j) = L(j) + j; end; r = list(X, L)"]);

// A column of a sort's order has no position twice, so writing by it takes one launch.
[sorted, order] = gsort(X, "r");
assert_checkequal(cost_of("Y = X + 0; gpuSync(Y); Y(order(:, 3), 2) = e").launches, 2);
check_on_device("X = P(sin(matrix(1:600, 30, 20))); [s, k] = gsort(X, ""r""); X(k(:, 2), 1) = s(:, 1); X(k(20:49), 3) = 1:30; X(k(2, :), 4) = (1:20)''; r = X");

// A small selection that is read again and again is gathered once.
check_on_device("x = P(sin(1:999)); v = x(x > 0.9); w = 2 * v; r = []; for k = 1:5, r = [r, sum(v(w > 1.8 + k / 30)), sum(v + w)]; end; x(x > 0.9) = v + 1; r = [r, x]");
check_on_device("[v, k] = max(P([1 %nan 3; %nan %nan %nan; 2 2 -1]) + 0, ""c""); r = v + k");

// Equal expressions share a node, and their variables stay independent.
[A, B] = (gpuArray(rand(30, 20)), gpuArray(rand(30, 20)));
check_cost("x = exp(A + B); y = exp(A + B); gpuSync(x); gpuSync(y)", 1);
check_on_device([
"A = P(matrix(1:12, 3, 4)); x = A + 1; y = A + 1; x(2) = 0; y(:, 2) = y(:, 1); r = list(x, y, A + 1)"
"A = P([4 -1 9]); x = sqrt(A); y = sqrt(A); r = list(isreal(x), y, sqrt(A))"
"A = P([1 2 3]); r = list(1 ./ (A * 0), 1 ./ (A * -0))"
"x = P(sin(1:64)''); f = fft(x); h = conj(f(1:33)); y = fft(f); r = list(h, y)"
"x = P(1:40); r = list(); for k = 1:9, r($+1) = [sum(x * 2), sum(x * 2), max(x * 2)]; end"
]);
