// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
// x(mask) is not counted on its way to y(mask) or to sum, which must never show.
exec(%gpu_root() + "tests/support.sci", -1);
A = [0.5 -2 3 7; -1 0 %nan 4; 2 -6 1 -0.25];

// Masks that take several elements, one and none; of a matrix, a row and a complex matrix.
lines = ["x(m) = x(m) .^ 2 - y(m) / 3"; "x(m) = sqrt(x(m))"; "x(m) = log(-x(m)) * 2"; "x(m) = (x(m) - 1) .^ 0.5"; "x(m) = x(m) * %i"
         "x(m) = x(m) * %i * %i"; "x(m) = real(y(m)) < 1"; "x(m) = 2 .^ abs(y(m))"; "x(m) = y(m) * y(m)"; "x(m) = y(m) + y(~m)"
         "x(m) = y(m) + [1; 2]"; "x(~m) = y(m)"; "x(2) = sum(y(m))"; "x(m) = max(real(y(m)), 1)"; "x(m) = y(m) == 7"
         "x = sum(y(m) + 1)"; "x = sum(sqrt(-y(m)))"; "x = sum(y(m) * %i)"; "x = sum(real(y(m)) > 2)"; "x = sum(y(m) * int8(2))"
         "x(isnan(x)) = 0; x(m) = y(m) + %s"; "x(m) = y(m) + ones(300, 1)"; "x = x(:); x(m) = x(m) + y(m)"; "x = x > 0; x(m) = y(m)"];
for made = ["x = P(A); y = x + 0", "x = P(A(:)''); y = P(A)", "x = P(A + %i * (A < 0)); y = x + 0"]
    for mask = ["> 0", "== 7", "> 9"]
        check_anywhere(mark_refusals(made + "; m = real(x) " + mask + "; " + lines + "; r = x", 0.8));
    end
end
check_on_device("x = P(A); y = x + 1; m = x > 0; " + lines([1:4 16]) + "; r = x");
check_in_single("x = P(A); y = x + 1; m = x > 0; " + lines([1 2 16]) + "; r = x");

x = gpuArray(A);
assert_checkequal(cost_of("for k = 1:3, m = x > k; x = x + 0; x(m) = exp(x(m)) - 2 * x(m); end").launches, 0);
assert_checkequal(cost_of("s = sum(x(x > 0) .^ 2)").launches, 1);
// Anything else sees its true size.
deff("n = exp(v)", "n = length(v)");
x(x > 0) = exp(x(x > 0));
assert_checkequal(x(1), sum(A > 0));
clear exp

// A GPU index takes a regular matrix to the device, unless that is much longer.
n = 5000;
[table, k] = (sin(1:300), 1 + modulo(7 * (1:n)', 300));
B = cos(1:n)';
check_on_device(["r = table(P(k))"; "r = B(P(B) > 0)"; "r = [B, -B](P(k), 2:$)"; "r = int16(100 * table)(P(k))"; "r = (B > 0)(P(k))"
    "r = B; r(P(B) > 0) = 1; r = list(r, B)"; "r = B; r(P(k)) = 1:n"; "r = table; r(P(k) + 5) = %i"; "s.y = B; s.y(P(B) > 0) = 2; r = s.y"
    "L = list(B > 0); L(1)(P(k)) = %f; r = L(1)"; "r = B; r(P(k)) = %t"; "r = B > 0; r(P(k)) = 3"; "c = {B}; c{1}(P(k)) = 0; r = c{1}"
    "r = int8(B); r(P(k)) = int8(3)"; "r = 0; own = table; for j = 1:4, r = r + own(P(k)); own(j) = j; end"]);
check_anywhere(["refused: r = table(P(k) + 1)"; "r = string(table)(P(k))"; "r = B; r(P(k)) = []"; "refused: r = B; r(P(k)) = [1 2]"; "r = B; r(P(k)) = %s"
    "r = B; r(P(k)) = int8(3)"; "r = int8(B); r(P(k)) = 2.5"; "r = B(P(B) > 9)"; "r = B(P(B) == max(B))"; "r = [](P(k))"; "refused: r = B; r(P(k)) = ""a"""]);
assert_checktrue(isGpuArray(table(gpuArray(k))));
assert_checkequal(gpuGet(table(gpuArray(k, "single"))), table(k));
assert_checkfalse(isGpuArray(table(gpuArray(k(1:9)))));

// A long range is not sent.
x = gpuArray(B);
assert_checkequal(cost_of("gpuSync(x + 3 * (n:-1:1)'' - 7)").uploaded, 0);
check_on_device("r = P(zeros(1, n)) + " + ["(0:n - 1)"; "(1 - n:0)"; "(1:n) / 3"; "[1:n - 2, 0, n]"; "2^53 + 2 * (1:n)"; "-(0:n - 1)"] + "; r = 1 ./ r", 0);
