// Programs whose matrices fit in SCIGPU_MEMORY_LIMIT, here 1e7 bytes, beside what one statement needs.
// A column of n doubles takes 8% of that.

n = 1e5;
function v = column(k, len)
    if argn(2) < 2 then len = n; end
    v = modulo((1:len)' * (2 * k + 1), 101) - 30;
endfunction
function A = block(k, count)
    A = matrix(column(k, n * count), n, count);
endfunction
R = list();
for k = 1:14, R(k) = column(k); end

// Loops that accumulate uploads, kept or not.
check_on_device(["u = P(R(1)); for j = 1:3, for k = 1:14, u = u + R(k); end, end; r = u"
    "u = P(R(1)); v = -u; for k = 1:14, w = P(R(k)); u = u + w; v = max(v, w) - u; end; r = list(u, v)"
    "u = P(block(0, 5)); for k = 1:4, u = u + block(k, 5); end; r = u"
    "u = P(block(0, 3)); for k = 1:6, u = circshift(u, 1) + block(k, 3); end; r = u"
    "u = P(R(1)); for k = 1:14, w = sin(P(R(k))); u = u + w + w([2:n, 1]) + w([n, 1:n-1]); end; r = u"
    "u = P(R(1)); for j = 1:3, for k = 1:30, u = u(1 + modulo((1:n) * 7 + k, n)); end, end; r = u"]);

// Filling by columns, rows and pages.
check_on_device(["X = zeros(P(block(0, 7))); for k = 1:7, X(:, k) = P(R(k)); end; X(1, 1) = 0; r = X"
    "X = zeros(P(block(0, 9))); for k = 9:-1:1, X(:, k) = 2 * P(R(k)); end; r = X"
    "X = zeros(P(block(0, 11))); for k = 1:11, X(:, k) = R(k); end; r = X"
    "X = zeros(P(block(0, 9)'')); for k = 1:9, X(k, :) = P(R(k))''; end; r = X"
    "X = zeros(P(matrix(block(0, 9), 100, -1, 9))); for k = 1:9, X(:, :, k) = matrix(P(R(k)), 100, -1); end; r = X"
    "X = zeros(P(block(0, 8))); X(:, 1) = R(1); for k = 2:8, X(:, k) = X(:, k - 1) + R(k); end; r = X"
    "s.X = zeros(P(block(0, 9))); for k = 1:9, s.X(:, k) = R(k); end; r = s.X"
    "L = list(P(block(0, 9))); for k = 1:9, L(1)(:, k) = R(k); end; r = L"]);

// Growing. The old matrix and the new one stand side by side.
check_on_device(["X = []; for k = 1:6, X = [X, P(R(k))]; end; r = X"
    "X = []; for k = 1:6, X = [X; P(R(k))]; end; Y = P(block(0, 6)); r = list(X, Y)"
    "X = P(R(1)); for k = 2:6, X(:, $ + 1) = R(k); end; r = X"
    "X = P(block(0, 4)); for k = 1:14, X = [X(:, 2:$), P(R(k))]; end; r = X"]);

// Results that wait, and keep their sources alive.
check_on_device(["r = list(); for k = 1:10, r(k) = P(R(k)) + R(k + 1); end"
    "r = list(); for k = 1:9, r(k) = P(block(k, 2))(:, 1) * 2; end"
    "r = list(); for k = 1:5, A = P(block(k, 3)); r($ + 1) = A > 0; r($ + 1) = sum(A, 2); end"
    "A = P(block(0, 5)); B = A''; clear A; C = P(block(1, 6)); r = list(B, C)"
    "A = P(block(0, 6)); B = A($:-1:1, :); A = A - 2; B(1) = 0; r = list(A, B)"
    "A = P(block(0, 2)); B = A''; clear A; C = P(block(1, 10)); r = list(B, C)"
    "A = P(block(0, 3)); w = sin(A); y = sum(w(3:$, :) + w(2:$-1, :) + w(1:$-2, :) > 0, 1); clear w; C = P(block(1, 8)); r = y"]);

// Changing a matrix that takes over half the memory.
check_on_device("X = P(block(0, 7)); " + ["X(:, 1:4) = block(1, 4)"; "X(:, 1:4) = 2 * X(:, 4:7)"; "X(X > 0) = 1"; "X(:, 2:$) = 5"
    "m = X > 0; X(1) = 7; X(m) = 2"; "m = X > 0; X(m) = X(m) * 2"; "X(:) = X(:) + 1"; "y = X(:, 2) + 1; X = X .* X; X(:, 1) = y"
    "for k = 1:250, X = modulo(X + k, 7); end"; "for k = 1:3, X = X + repmat(P(R(k)), 1, 7); X(k) = 0; end"
    "X = sqrt(X + 30)"; "X = X - 1; s = sum(X); X = X / s"] + "; r = X");
check_on_device("X = P(block(0, 5)); Y = P(block(1, 5)); X($:-1:1) = Y(:); X(1:2:$) = 0; X([2:5 * n, 1]) = Y(:); r = X");

// A value that would overwrite what it has yet to read, or that proves complex, finds no room.
for change = ["X = X($:-1:1, :) + 1", "X = sqrt(X)"]
    X = gpuArray(block(0, 7));
    execstr(change + ";");
    check_error("gpuSync(X)", "Out of device memory");
    expected = block(0, 7);
    execstr(strsubst(change, "X", "expected") + ";");
    if isreal(expected) then assert_checkequal(gpuGet(X(:, 7)), expected(:, 7)); end
    clear X
end

// What was found out about a mask, and the pool's buffers of nearly the right size.
check_on_device(["A = P(block(0, 2)); M = list(); r = []; for k = 1:25, M(k) = A > -k; r(k) = sum(gpuGet(A(M(k)))); end"
    "A = P(R(1)); M = list(); r = []; for k = 1:50, M(k) = A > k; B = A; B(M(k)) = []; r(k) = sum(B); end"
    "r = list(); for k = 1:11, r(k) = P(column(k, 1.12 * n)); end; r = list(); for k = 1:12, r(k) = P(R(k)); end"]);
assert_checkequal([gpuStats().matrices, gpuStats().used], [0, 0]);
