// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
// Under gpuAuto, a program gets what it would get in plain Scilab.
exec(%gpu_root() + "tests/support.sci", -1);

assert_checkequal(gpuAuto(), "off");
for row = ["gpuAuto(""yes"")", "#1: ""on"" or ""off"" expected"; "gpuAuto(1)", "#1: ""on"" or ""off"" expected"
           "gpuAuto(""on"", ""half"")", "#2: ""single"" or ""double"" expected"; "gpuAuto(""off"", ""single"")", "number of input"]'
    check_error(row(1), row(2));
end
assert_checkequal(gpuAuto(), "off");

check_under_auto(["A = ones(5, 6) + 1; r = A(eye())"; "A = ones(5, 6) + 1; A(eye()) = 3; r = A"; "refused: A = ones(5, 6) + 1; [r, s] = A(1, 2)"]);

check_under_auto("A = sin(matrix(1:25, 5, 5)); B = ones(5, 1); r = ode(B, 0, 1, ""fexab"")");

// Constructors, with their odd forms.
check_under_auto("r = " + ["zeros(5, 7)"; "ones(2, 3, 4)"; "eye(6, 9)"; "ones(4.7, 5)"; "zeros(-3, 40)"; "ones(1:20)"; "eye(ones(5, 5))"; "zeros(0, 99)"
    "linspace(-1, 2, 33)"; "linspace([1; 2], [3; %i], 17)"; "logspace(0, %pi, 20)"; "repmat([1 2; 3 4], 3, 2)"; "repmat(int8(1:4), [5 1])"
    "repmat(%t, 5, 5)"; "repmat(""a"", 5, 5)"; "ndgrid(1:5, [2 4 8 9])"; "meshgrid(1:6)"; "kron(1:5, [1; 2; 3; 4])"; "(1:64)'' * (1:3)"]);
check_under_auto("refused: r = " + ["zeros(20, ""a"")"; "ones(20, [2 3])"; "eye(20, %i)"; "linspace(1, %inf, 40)"; "repmat(1:20, ""a"")"]);

// Ranges and linspace have Scilab's own elements.
rand("seed", 1);
[starts, steps, counts] = (round(1e3 * rand(60, 1, "normal")) / 100, (round(99 * rand(60, 1, "normal")) + 0.5) / 1000, 16 + floor(300 * rand(60, 1)));
ranges = [msprintf("%.17g:%.17g:%.15g\n", starts, steps, starts + steps .* counts); "0:0.1:2.3"; "1:20.5"; "20:-1:1"; "1e17:1e17 + 64"; "-0:30"
          msprintf("linspace(%.17g, %.17g, %d)\n", starts(1:9), steps(1:9), counts(1:9))];
wanted = list();
for range = ranges', wanted($+1) = evstr(range); end
setenv("SCIGPU_AUTO_ALL", "1");
gpuAuto("on");
for k = 1:size(ranges, 1)
    execstr("got = " + ranges(k) + ";");
    assert_checkequal([ranges(k), string(gpuStats().matrices)], [ranges(k), "1"]);
    assert_checkequal(list(ranges(k), gpuGet(got)), list(ranges(k), wanted(k)));
end
clear got
gpuAuto("off");

deff("slope = decay(t, y, rates)", "slope = -rates .* y");
made = "A = matrix(modulo((1:64) .^ 3, 67) - 33, 8, 8) / 32; v = cos(1:40); ";
check_under_auto(made + [
    "r = list(typeof(A), type(A), typeof(A > 0), typeof(int8(A)), isreal(A), size(A), length(v), isGpuArray(A), isempty(A), isdef(""A""))"
    "r = list(string(A), sci2exp(A > 0), msprintf(""%g\n"", v''), strcat(string(int8(9 * v))))"
    "B = A; A(A > 0.5) = 0; r = list(A, B)"; "B = gpuGet(A) + 0; C = gpuGet(B); D = C; C(C > 0.5) = 0; r = list(B, C, D)"
    "B = spec(A + A'') * (1:8); C = B; B(find(B > 0)) = []; r = list(B, C)"; "w = unique(v); u = w; w(find(w + w > 0, 1)) = 7; r = list(u, w)"
    "for k = 1:300, v(modulo(7 * k, 40) + 1) = k; end; r = v + 1"; "B = A; for k = 1:300, B(modulo(k, 64) + 1) = k; end; r = list(A, B)"
    "r = 0; for column = A, r = r + column; end"; "r = 0; for x = v, r = r + x; end"; "v($+1) = 3; v(2) = %i; r = v"; "v(3:5) = []; r = v"
    "s.a.b = A; c = {s, list(v)}; s.a.b(2, :) = 5; c{2}(1)(3) = 0; r = list(s.a.b, c{1}.a.b, c{2}(1))"
    "global g; g = A; deff(""f()"", ""global g; g = 2 * g; g(1) = 0""); f(); r = g + A; clearglobal g"
    "select A, case A + 1 then r = 1; case A + 0 then r = 2; end"; "r = list(A == list(1), list(A) == list(A + 0), isequal({A}, {A + 0}))"
    "k = 2:39; r = v(k + 1) - v(k - 1) + v(41 - k)"; "k = 1:40; v(k($:-1:1)) = v; r = v"; "L = list(); L(1:1) = A; r = string(1:40)(1:20)"
    "r = list(A * %s, sparse(A) * A, A * sparse(A), A ^ 2, A \ A(:, 1), poly(A(1:16), ""x"", ""coeff""), [A, A > 0])"
    "r = ode(v'', 0, 1, list(decay, v''))"; "if v < 2 then r = 1; else r = 2; end"; "r = list(v > -2 && %t, v > 0 || %f)"
    "r = list(v(v > 2), sum(v(v > 2)), find(v > 2), v(v == v(3)), A(:, []), A + [])"; "s = struct(""a"", {1, 2}); s(1) = struct(""a"", v); r = s(1).a"
    "f = TMPDIR + ""/a.sod""; s.v = v; save(f, ""A"", ""s""); [n, t, d] = listvarinfile(f); clear A s; load(f); r = list(n, t, d, A, s.v, isGpuArray(A))"
    "gpuFree(A); r = A + 1"; "B = A + 1; gpuReset(); r = B + A"; "B = A + 1; x = B(1); gpuTrim(); r = B + A"
    "G = gpuArray(A); gpuFree(G); r = A"; "r = list(isGpuArray(gpuArray(A) + A), gpuGet(gpuArray(A) * A))"
    "rand(""seed"", 3); r = list(rand(5, 5), rand(3, 7, ""normal""), rand(A), rand(2, 3, 4), rand(A + %i), rand(""seed""), rand(1, 1, ""normal""))"
    "[n, bytes] = who(""local""); r = bytes(n == ""A"" | n == ""v"")"
    ]);
check_under_auto("refused: " + made + ["r = A + v"; "r = A * v"; "r = A(9, 1)"; "r = v(0:20)"; "A(:, 1) = v"; "r = [A; v]"; "r = inv(ones(8, 8))"
    "r = chol(A)"; "r = matrix(A, 3, 3)"; "r = sum(A, ""x"")"; "[r, s] = sin(A)"; "r = v(v)"; "r = A.field"; "ieee(0); r = execstr(""A ./ 0"", ""errcatch""); ieee(2); error(lasterror())"]);

// What is printed is the same, and so is the line of an error.
script = ["mode(0); A = ones(4, 5) .* (1:4)'' * ones(1, 5)(1)"; "B = A > 2"; "disp(A, int8(A))"; "s = struct(""a"", A)"; "c = {A, B}"; "L = list(A, s)"
          "disp(c, s, L)"; "A(2, 2) = %i"; "A + 1"; "print(%io(2), A)"; "t = tlist([""t"", ""a""], real(A))"
          "function f(A)"; "B = A + 1;"; "B(:, 9) = [1 2];"; "endfunction"; "execstr(""f(A)"", ""errcatch""); [m, n, line] = lasterror()"];
script(1) = "mode(0); A = (1:4)'' * ones(1, 5) + zeros(4, 5)";
printed = list();
for start = ["", "gpuAuto(""on"");"]
    printed($+1) = in_new_scilab(["warning(""off""); " + start; script; "assert_checkequal(gpuStats().launches > 0, gpuAuto() == ""on"");"], "SCIGPU_AUTO_ALL=1");
end
assert_checkequal(printed(2), printed(1));

// Turning it off leaves no placed matrix anywhere, even in the middle of an expression.
deff("k = turn_off()", "gpuAuto(""off""); k = 2");
gpuAuto("on");
global g
[g, s.A, G] = (ones(9, 9), {list(2 * ones(9, 9))}, gpuArray(1:20));
kept = 3 * g;
L = list();
L(1) = g;
L(turn_off()) = kept;
assert_checkequal(list(gpuStats().matrices, isGpuArray(G), gpuAuto()), list(1, %t, "off"));
assert_checkequal(cost_of("total = sum(g + s.A{1}(1) + kept + L(2))").launches, 0);
assert_checkequal(g + s.A{1}(1) + kept + L(2), 9 * ones(9, 9));
clear G
clearglobal g

// In single precision, large matrices take half the memory, and indices stay exact.
gpuAuto("on", "single");
[x, k] = (linspace(0, 1, 1000) / 3, 2^24 + (1:40));
assert_checkequal(%gpu_precision(x), "single");
assert_checkalmostequal(sum(x .* x), 1000 / 27, 1e-3);
assert_checkequal((2^24:2^24 + 40)(2), 2^24 + 1);
// Solvers take differences of what their callbacks return, so those run in double precision.
deff("y = misfit(p, m)", "y = p(1) * exp(-p(2) * x) - 3 * exp(-x / 2)");
assert_checkalmostequal(lsqrsolve([1; 1], misfit, 1000), [3; 0.5], 1e-6);
samples = x;
deff("y = total(p)", "y = sum(p * samples)");
assert_checkalmostequal(numderivative(total, 1), 1000 / 6, 1e-5);
gpuAuto("off");
setenv("SCIGPU_AUTO_ALL", "");
assert_checkequal([gpuStats().matrices, gpuStats().used], [0 0]);

// The generators give Scilab's numbers, and end where Scilab's would.
check_under_auto("grand(""setsd"", 5); r = list(" + ["grand(9, 7, ""def"")"; "grand(2, 5, 6, ""nor"", 1, 2)"; "grand(ones(40, 1), ""uin"", 1, 6)"
    "grand(1, 99, ""unf"", -1, 1)"; "grand(20, 2, ""exp"", 3)"; "grand(20, 2, ""poi"", 3)"; "grand(20, ""prm"", (1:20)'')"] + ", grand(""getsd""))");
check_under_auto("refused: r = " + ["grand(9, 9, ""nor"", 0, -1)"; "grand(9, 9, ""unf"", 1)"; "rand(9, 9, ""other"", 1)"]);
