// The body of unit_tests/loops.tst, for a Scilab that has no OpenCL driver.
warning("off");

// Each function of one number, and each operator, on values that include the awkward ones.
x = [-%inf, -200, -2.5, -1, -0.5, -0, 0, 1e-300, 0.3, 0.5, 1, 2, 2.5, 30, 90, 180, 1e300, %inf, %nan];
names = tokens("abs conj real imag sqrt isnan isinf sign floor ceil round int fix exp log log10 log1p log2 sin cos tan sinh cosh tanh cotg sec csc coth " + ..
               "sech csch asin acos atan acot asec acsc asinh acosh atanh acoth asech acsch sind cosd tand cotd secd cscd acotd gamma erf erfc gammaln sinc " + ..
               "double bool2s int8 uint8 int16 uint16 int32 uint32");
check_loops("host", "r = list(); for v = x, for k = 1:2, y = " + names + "(v); end; r($ + 1) = y; end");
forms = ["a + b", "a - b", "a * b", "a / b", "a \ b", "a ^ b", "a ^ 3", "a == b", "a <> b", "a < b", "a >= b", "a & b", "a || b", "max(a, b)", "min(a, b, 1)", ..
         "modulo(a, b)", "pmodulo(a, b)", "atan(a, b)", "complex(a, b) * complex(b, 2)", "complex(1, a) / complex(b, 2)", "abs(complex(a, b))", "exp(complex(a, b))", ..
         "complex(a, b) ^ 2", "complex(a, b) ^ -1", "uint8(a) + b", "int16(a) - int16(b)", "int8(a) .* b", "int32(a) * b", "uint16(a) / b", "int8(a) / int8(b)", "uint8(a) & uint8(b)", ..
         "int8(a) | int8(b)", "uint8(a) < b", "modulo(int16(a), int16(b))", "-uint8(a)", "(a > 0) * b", "[a, b] * [0; 1]", "a * [b, 1]", "norm([a, b])", "sum([a, b])"];
check_loops("host", "r = list(); for a = x, for b = x(1:2:$), for k = 1:2, y = " + forms + "; end; r($ + 1) = y; end; end");

// A range has Scilab's count and elements, also where rounding decides.
check_loops("host", "r = zeros(3, 400); for k = 1:400, n = 0; last = 0; for t = " + ["0:0.1:k / 10", "k / 7:-1 / 7:0", "0.1 * k:0.3:0.1 * k + 0.3 * modulo(k, 9)", "k:3:200", "1:k / 3"] + ..
                    ", n = n + 1; last = t; end; r(:, k) = [n; last; size(t, 1)]; end");

check_loops("host", [
    // A failing round leaves the state that it has reached.
    "x = zeros(1, 300); y = 1:250; e = execstr(""for k = 1:300, t = k; x(k) = 1; x(k) = 2 * y(k); end"", ""errcatch""); r = list(e, lasterror(), k, t, x)"
    "x = zeros(1, 300); e = execstr(""for k = 1:300, x(k) = k; if k == 222 then x(k) = nothing; end; end"", ""errcatch""); r = list(e, lasterror(), k, x)"
    "x = zeros(1, 300); e = execstr(""for k = 1:300, A = inv([k 2; 111 1]); x(k) = A(1); end"", ""errcatch""); r = list(e, lasterror(), k, x)"
    "refused: for k = 1:300, if k == 222 then error(""round "" + string(k)); end; end; r = 1"
    "refused: deff(""y = f()"", ""gamma(1) = 2; y = gamma""); for k = 1:300, if k == 222 then r = f(); end; end"
    // Types and sizes change.
    "x = zeros(1, 300); for k = 1:300, x(k) = sqrt(200 - k); end; r = x"
    "z = 0; for k = 1:50, z = z * z / 4 + 0.1 * %i; end; r = z"
    "s = 0; A = uint8(1:100); for k = 1:100, s = s + A(k); end; r = s"
    "for k = 1:300, x(k) = k > 3; end; r = x"
    "A = []; for i = 1:20, for j = 1:30, A(i, j, 2) = i - j; end; end; r = A"
    "v = []; for k = 1:300, if modulo(k, 3) == 0 then v = [v; k, -k]; end; end; r = v"
    "x = 1:40; for k = 1:30, x = x(2:$) / 2; end; r = x"
    // Other names of a matrix keep its old elements.
    "x = 1:50; y = x; s.a = x; t = s; c = list(x); for k = 2:50, x(k) = x(k - 1) * 2; s.a(k) = y(k - 1); end; r = list(x, y, s.a, t.a, c)"
    "x = 1:50; for v = x, x(51 - v) = v * 2; end; r = x"
    // Scopes.
    "deff(""y = f(x)"", ""y = x * gain""); x = zeros(1, 200); for k = 1:200, gain = k / 2; x(k) = f(3); end; r = x"
    "deff(""y = f()"", ""for k = 1:50, x(k) = k; end; y = x""); x = ones(1, 99); r = list(f(), x)"
    "deff(""y = f()"", ""for k = 1:50, if k > 99 then t = k; end; end; y = exists(""""t"""", """"local"""")""); t = 1; r = f()"
    "deff(""y = f(x)"", ""global g; y = g * x""); global g; g = 3; s = 0; for k = 1:50, s = s + f(k); g = g + 1; end; r = [s, g]; clearglobal g"
    "deff(""y = f(g, x)"", ""[m, n] = argn(0); y = g(x) + n""); s = 0; for k = 1:50, s = s + f(abs, -k); end; r = s"
    "s = 0; for k = 1:50, mean = k; s = s + modulo(mean, 3); end; r = [s; mean]"
    "deff(""%thing_clear(x)"", ""for k = 1:9, x = k; end""); t = mlist(""thing""); for k = 1:50, t = k; end; r = t"
    "way = ""b""; s = 0; for k = 1:50, select way, case ""a"" then s = s - 1; case ""b"" then s = s + k; end; end; r = s"
    // The same loop meets other functions and other types.
    "r = 0; for n = 1:3, deff(""y = f(x)"", ""y = x * "" + string(n)); for k = 1:20, r = r + f(k); end; end"
    "r = list(); for x = list(1:20, int8(1:20), %i * (1:20), (1:20)'', 5), s = x(1); for k = 1:length(x), s = s + x(k); end; r($ + 1) = s; end"
    // Small matrices, and rows that are not small.
    "rand(""seed"", 1); P = rand(5, 5, 30); r = zeros(7, 30); for k = 1:30, A = P(:, :, k) + 3 * eye(5, 5); r(:, k) = [A \ A(1, :)''; det(A); trace(inv(A) / A)]; end"
    "rand(""seed"", 1); A = rand(30, 31) + 30 * eye(30, 31); for k = 1:29, for i = k + 1:30, A(i, k:$) = A(i, k:$) - A(i, k) / A(k, k) * A(k, k:$); end; end; r = triu(A)"]);

// Scilab gives a counter that is assigned and has another name a meaning of its own.
check_under_auto(["r = []; for i = 1:9, a = i; i = 20; r = [r, a, i]; end", "r = 0; for i = 1:9, r = r + i; i = i + 2; r = r * 2 + i; end"]);

// A macro inserts booleans and integers into a hypermatrix of doubles, and it does not drop an index's fraction.
check_under_auto("r = " + ["zeros(9, 2, 3)"; "zeros(3, 3)"] + "; for k = 1:0.25:2, r(k, 1, 2) = k > 1; r(3, k, 1) = int8(k); end");

// The generator of rand is left as Scilab leaves it, with any normal number that it holds.
for before = ["", "rand(1, 1, ""normal"");", "rand(""normal""); rand(); rand(""uniform"");", "rand(1, 1);"]
    draws = ["rand()", "rand(1, 1)", "rand(1, 1, ""normal"")", "sum(rand(2, 1)) + rand(1, 1, ""normal"")"];
    loops = "s = 0; for k = 1:51, s = s + k * " + draws + "; end; ";
    check_loops("host", "rand(""uniform""); rand(""seed"", 3); rand(1, 1); rand(""seed"", 3); " + before + [loops, "rand(""normal""); " + loops] + ..
                        "r = [s, rand(), rand(1, 3, ""normal""), rand(""seed"")]; rand(""uniform""); rand(""seed"", 0)");
end

// Output comes in the same order, and costs only the rounds that print.
code = "s = 0; for k = 1:4000, s = s + k; if modulo(k, 1000) == 0 then mprintf(""%d %d\n"", k, s); end; end; for k = 1:3, t = k, end";
[status, wanted] = in_plain_scilab(["mode(0);"; code]);
got = in_new_scilab(["warning(""off""); gpuAuto(""on""); mode(0);"; code], "SCIGPU_AUTO_ALL=1");
assert_checkequal(got, wanted);
loops = loops_of("said = """"; s = 0; for k = 1:40000, s = s + k; if modulo(k, 10000) == 0 then said = said + string(s); end; end", %f);
assert_checkequal(loops(loops(:, 1) == "host", 3), "4");

// An outer loop with an unknown call is interpreted, and the loop inside it is compiled once.
loops = loops_of("x = zeros(1, 999); for t = 1:40, name = string(t); for k = 2:999, x(k) = x(k - 1) / 2 + t; end; end", %f);
assert_checkequal(gsort(loops(:, 1) + " " + loops(:, 3)), ["interpreter 1"; "host 40"]);
assert_checkequal(loops(loops(:, 1) == "interpreter", 2), "line 1: string is not compiled");
steps = gpuProfile();
counts = [0, 0];
for k = 1:size(steps, "*"), counts = counts + steps(k).count * (steps(k).name == ["loop", "loop analysis"]); end
assert_checkequal(counts, [1, 2]);

// The reasons.
assert_checkequal(loops_of("x = zeros(1, 999); for k = 2:999, x(k) = x(k - 1) + 1; end")(1:2), ["host", "line 1: x(k) depends on x(k-1)"]);
assert_checkequal(loops_of("x = 1; for k = 1:999, x = x / 2 + 1; end")(1:2), ["host", "x depends on an earlier round"]);
loops = loops_of("deff(""y = f(x)"", ""y = 1; if x > 0 then y = f(-x); end""); for k = 1:999, x = f(k); end");
assert_checkequal(loops(loops(:, 1) == "interpreter", 2), "line 2: f is recursive");

// Deep nesting is left to the interpreter.
check_under_auto("r = 0; for k = 1:9, r = r" + strcat(repmat(" + k", 1, 300)) + "; end");
check_under_auto("r = 0; " + strcat("for k" + string(1:30) + " = 1:1, ") + "r = r + 1; " + strcat(repmat("end; ", 1, 30)));
