// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
// Independent rounds run as one kernel, and give what the interpreter gives.
exec(%gpu_root() + "tests/support.sci", -1);
warning("off");

check_loops("kernel", [
    "A = zeros(150, 150); for i = 1:150, for j = 1:150, t = i - j; if t > 0 then A(i, j) = sqrt(t); end; end; end; r = list(A, i, j, t)"
    "x = zeros(1, 30000); for k = 1:30000, x(k) = sqrt(29000 - k); end; r = x"
    "x = zeros(1, 30000); y = 1:25000; ierr = execstr(""for k = 1:30000, x(k) = 2*y(k); end"", ""errcatch""); r = list(ierr, lasterror(), k, x)"
    "for k = 1:20000, x(k) = k^2; end; r = x"
    "h = zeros(1, 17); s = 0; for k = 1:30000, b = modulo(k*k, 17) + 1; h(b) = h(b) + 1; s = s + 1/k; end; r = [h, s, b]"
    "x = zeros(1, 30000); for k = 1:30000, if k^2 > 4e8 then break; end; x(k) = k; end; r = [sum(x), k]"
    "deff(""y = f(x)"", ""y = x*gain""); x = zeros(1, 20000); for k = 1:20000, gain = k/2; x(k) = f(3); end; r = x"
    "rand(""seed"", 3); rand(""uniform""); x = zeros(1, 20000); for k = 1:20000, x(k) = rand() + rand(); end; r = [x, rand()]"
    // The border of a stencil keeps its elements, and so does the matrix's other name.
    "u = matrix(1:1200, 30, 40); v = u; for i = 2:29, for j = 3:38, v(i, j) = u(i - 1, j) * u(i, j + 2); end; end; r = list(u, v)"
    "best = -1; least = 9; for i = 1:40, for j = 1:50, t = modulo(i * j, 37); if t > best then best = t; at = [i, j]; end; " + ..
        "if t <= least then least = t; last = [i, j]; end; end; end; r = [best, at, least, last]"
    // Some rounds need more fuel than they are first given.
    "n = zeros(1, 99); for k = 1:99, t = 0; while t < 100 * k, t = t + 1; end; n(k) = t; end; r = n"]);

// The operations that kernels and the host each have their own code for.
x = [-%inf, -200, -2.5, -1, -0, 0, 0.3, 0.5, 1, 2.5, 30, 3e9, %inf, %nan];
check_loops("kernel", "r = zeros(15, 14, 14); for i = 1:14, for j = 1:14, a = x(i); b = x(j); c = min(max(a, -999), 999); r(:, i, j) = [" + ..
    "a / b; max(a, b); min(a, b); abs(a) ^ b; round(a); ceil(a) - int(b); modulo(a, b); atan(a, b); sqrt(abs(a)); sind(c); a <= b; a <> b; " + ..
    "double(int8(c)); double(uint16(c) / 7); x(min(max(c, 1), 14))]; end; end");

// A kernel is proved independent anew at each entry.
deff("x = shifted(x, by)", "for k = 1:100, x(k + by) = x(k) + 1; end");
check_under_auto("r = list(); for by = [0 100 99 1 100], r($ + 1) = shifted(1:200, by); end");
assert_checkequal([loops_of("shifted(1:200, 100)")(1), loops_of("shifted(1:200, 99)")(1)], ["kernel", "host"]);

// Sums repeat exactly, and a second entry compiles nothing.
deff("s = harmonic(n)", "s = 0; for k = 1:n, s = s + 1 / k; end");
setenv("SCIGPU_AUTO_ALL", "1");
gpuAuto("on");
first = harmonic(123457);
assert_checkequal([cost_of("assert_checkequal(harmonic(123457), first)").compiles, cost_of("harmonic(50000)").launches], [0, 1]);

// feval is one kernel, and its result is where its argument is.
deff("y = steps(x)", ["y = 0"; "while x <> 1"; "if modulo(x, 2) then x = 3*x + 1; else x = x/2; end"; "y = y + 1"; "end"]);
deff("z = apart(x, y)", "z = abs(x - y)");
G = gpuArray(1:600);
assert_checkequal([isGpuArray(feval(G, steps)), cost_of("feval(G, steps)").launches == 1], [%t, %t]);
gpuAuto("off");
setenv("SCIGPU_AUTO_ALL", "");
deff("y = root(x)", "y = sqrt(x)");
deff("y = is_odd(x)", "y = modulo(x, 2) == 1");
check_loops("kernel", ["r = feval(1:600, steps)", "r = feval(1:30, (1:20)'' / 2, apart)"]);
check_under_auto(["r = feval(20:-1:-3, root)", "refused: r = feval(1:30, is_odd)", "refused: r = feval(1:30, 1:30, root)"]);

// Without gpuAuto, a hot loop on a GPU matrix is compiled, and the matrix stays the user's.
G = gpuArray(zeros(1, 5000));
kept = G;
x = zeros(1, 5000);
cost = cost_of("G = kept; x = x; for k = 2:5000, G(k) = G(k - 1) + 1; x(k) = G(k) / 2; end; assert_checkequal(list(isGpuArray(G), isGpuArray(x), sum(G), sum(x)), list(%t, %f, 12497500, 6248750))");
assert_checktrue(cost.launches < 9);
assert_checkequal(sum(kept), 0);
S = gpuArray(zeros(1, 5000), "single");
for k = 1:5000, S(k) = k / 3; end
assert_checkequal(gpuGet(S), gpuGet(gpuArray((1:5000) / 3, "single")));

// A regular variable's copy on the device does not outlive a loop that changes the variable.
x = zeros(1, 5000);
G = gpuArray(x);
assert_checkequal([sum(G + x), sum(G + x)], [0, 0]);
gpuAuto("on");
for k = 2:5000, x(k) = x(k - 1) + 1; end
assert_checkequal(sum(G + x), 12497500);
gpuAuto("off");
