// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
exec(%gpu_root() + "tests/support.sci", -1);

// A program cannot tell a GPU matrix from the regular one that it stands for.
A = [1 2; 3 4];
values = ["A", "A * %i", "A > 2", "[]", "sparse(A)", "ones(2, 2, 2)", ["int8" "uint8" "int16" "uint16" "int32" "uint32" "int64" "uint64"] + "(A)"];
check_on_device("x = P(" + values + "); r = list(typeof(x), typeof(x, ""overload""), type(x))");
check_in_single("r = typeof(P(A))");
check_on_device(["r = typeof(P(A) > 1)", "r = typeof(sqrt(P(-A)))", "r = typeof(P(int8(A)) + 1)", "r = typeof(find(P(A)))", "r = typeof(double(P(A > 1)))"]);

// select compares values, whichever side is on the device.
for pair = list(["P(1)" "1"], ["1" "P(1)"], ["P(1)" "P(1)"], ["P(A)" "A"], ["P(A)" "A''"], ["P(1)" "int8(1)"], ["int8(1)" "P(1)"], ["P(%t)" "%t"], ..
        ["P(1)" "{2, 1}"], ["1" "{2, P(1)}"], ["P([])" "[]"], ["[]" "P([])"], ["P(%nan)" "%nan"], ["P(1)" """a"""], ["""a""" "P(1)"], ..
        ["list(P(A), 1)" "list(A, 1)"], ["struct(""a"", P(A))" "struct(""a"", A)"], ["P(sparse(A))" "sparse(A)"], ["sparse(A)" "P(sparse(A))"])
    check_anywhere("select " + pair(1) + ", case 7 then r = 7; case " + pair(2) + " then r = 1; else r = 0; end");
end
check_anywhere("r = 0; for k = 1:4, select P(k), case 2 then continue; case 4 then break; end; r = r + k; end");

// So do containers.
for form = ["list(#, 1)", "{#, 1}", "struct(""a"", #)", "tlist([""t"" ""a""], #)", "mlist([""t"" ""a""], #)", "list(struct(""a"", list(#)))"]
    for pair = list(["A" "P(A)"], ["P(A)" "A"], ["P(A)" "P(A)"], ["A" "P(A + 1)"], ["A > 1" "P(A > 1)"], ["A" "P(int8(A))"], ["[]" "P([])"], ..
            ["sparse(A)" "P(sparse(A))"], ["P(sparse(A))" "sparse(A)"])
        [left, right] = (strsubst(form, "#", pair(1)), strsubst(form, "#", pair(2)));
        check_anywhere("a = " + left + "; b = " + right + "; r = list(a == b, a <> b, isequal(a, b))");
    end
end
state = struct("u", gpuZeros(100, 100));
assert_checkequal(cost_of("state == []; list() == list(state); struct(""u"", 1) <> state").downloaded, 0);

// Anything takes a GPU index.
containers = ["list(4, 5, 6)", "tlist([""t"" ""a"" ""b""], 5, 6)", "{4, 5, 6}", "struct(""a"", {4, 5, 6})", "[""a"" ""b"" ""c""]", "[1 %s 2]", ..
              "sparse([4 5 6])", "sparse([%t %f %t])", "int16([4 5 6])", "[%t %f %t]"];
for index = ["P(2)", "P(int8(2))", "P([%f %t %f])"]
    check_anywhere("x = " + containers + "; r = x(" + index + ")");
    check_anywhere("r = " + containers + "; r(" + index + ") = r(3)");
end
check_anywhere("r = " + containers(3:$) + "; r(P([1 3])) = []");
check_anywhere("s.x = " + containers(3:$) + "; s.x(P([1 2])) = s.x(3); r = s");
check_anywhere(["r = (1:6)(P([2 3]))", "r = list(4, 5); r(P(1)) = null()", "[a, b] = list(4, 5, 6)(P([3 1])); r = [a, b]"
                "r = struct(""a"", {1, 2}); r(P(2)).a = 7", "r = {1:3, 4:6}; r{P(2)}(1) = 0", "r = list(1:3, 4:6); r(P(2))(P([1 2])) = 0"
                "c = {4, 5}; r = c{P(2)}", "r = {4, 5}; r{P(1)} = 6", "r = list(list(1, 2)); r(P(1))(P(2)) = 5"
                "r = struct(""a"", {1, 2}); [r(P(1)).a, r(P(2)).a] = (5, 6)", "r = tlist([""t"" ""a""], 1:3); r(P(2))(1) = 0", "r = [1 2 3]; r(P([1 2])) = %s"
                "r = [1 2 3]; r(P([1 2])) = sparse([7 8])", "r = sparse([1 2 3]); r(P([1 2])) = [7 8]", "r = [1 %s 3]; r(P([1 2])) = 5"
                "r(P([2 3])) = ""a""", "r = getfield(P(2), list(4, 5))", "r = setfield(P(2), 7, list(4, 5))"
                "r = makecell(P([1 2]), 4, 5)", "r = P(1):P(2):P(7)", "r = 1:2:P(7)"
                "r = P(int8(1)):P(int8(3))", "x = 4:6; r = x(P(2):$)", "r = 0; for k = 1:P(3), r = r + k; end"]);
check_anywhere("refused: " + ["r = list(1)(P(3))", "r = P([1 2]):3", "r = 1:P(%i)", "c = {1}; r = c{P(2)}"]);

// && and || evaluate their right side at most once, and & and | once.
function value = counted(value)
    global calls
    calls = calls + 1;
endfunction
for operator = [" && " " || " " & " " | "]
    for pair = list(["P(A > 5)" "%t"], ["P(A > 0)" "P(A > 2)"], ["%t" "P(A > 0)"], ["%f" "P(A > 0)"], ["P(A)" "1"], ["P([])" "%t"], ["P(sparse(A))" "%t"], ["1:2" "P([0 1])"], ..
            ["P([1 %i])" "%t"], ["1" "P([%i 1])"], ["P(int8([1 2]))" "int8([3 0])"])
        start = "global calls; calls = 0; ";
        test = "(" + pair(1) + ")" + operator + "counted(" + pair(2) + ")";
        check_anywhere(start + ["r = list(" + test + ", calls)", "r = 0; if " + test + " then r = 1; end; r = [r, calls]"]);
    end
end
check_anywhere(["r = 1 && P(int8([1 2]))", "r = P([1 2]) && uint8([4 0])", "r = 0 || P(int8([1 0]))"]);
check_anywhere("r = 0; if P(sparse(" + ["A" "A - 1"] + ")) then r = 1; end");

// Brackets join any mixture.
check_on_device(["r = [P(A), A; 1:4]", "r = [[], P(A), []; []]", "r = [-1, P(2); 3, -4]", "r = [P(A); P(A)]", "L = list(P(A), A); r = [L(:), A]", "r = [P(ones(2, 2, 2)), ones(2, 2, 2)]"]);
check_anywhere(["r = [P(1), %s]", "r = [%s; P(1)]", "r = [sparse(A), P(A)]", "r = [P(A); sparse(A)]", "r = [1 / %s, P(1)]", "x = 4:6; r = x([P(1), $])"]);
check_anywhere("refused: " + ["r = [P(A), 1]", "r = [P(A); 1]", "r = [P(1), ""a""]", "r = [1, 2; P(1)]", "r = [P(1), list()]"]);

// They do so in Scilab's order, with regular values too.
function r = noted(text, r)
    global notes
    notes = notes + text;
endfunction
function r = %n_c_n(a, b), r = noted("c", a); endfunction
global notes
notes = "";
x = [noted("e", mlist("n")), noted("e", mlist("n")), noted("e", mlist("n"))];
execstr("x = [[1 2], [1; 2], noted(""never"", 1)]", "errcatch");
assert_checkequal(notes, "eecec");

// An empty GPU matrix is [].
check_anywhere("e = P([]); " + ["r = {1, 2}; r(1) = e", "r = struct(""a"", {1, 2}); r(1) = e", "r = e; r(1) = struct(""a"", 1)", "r = e; r(1) = {1}", "r = 1:3; r(2) = e", "r = execstr(e)"]);

// An error names the user's function and line.
function failing(G, k)
    if k == 1 then x = G(7); end
    if k == 2 then x = [G; 1]; end
    if k == 3 then G(1, :) = [1 2 3]; end
    if k == 4 then x = G + [1 2 3]; end
    if k == 5 then x = matrix(G, 3, 3); end
    if k == 6 then save(TMPDIR + "/never.sod", "undefined"); end
endfunction
check_anywhere("try, failing(P([1 2]), " + string(1:6) + "); catch, [text, number, line, name] = lasterror(); end; r = list(line, name)");

// The user's overloads are reached under their usual names, and get the matrix where it is.
function o = %m_a_s(o, x), o.x = o.x + x; endfunction
function o = %s_m_m(x, o), o.x = x * o.x; endfunction
function o = %m_h_b(o, x), o.x = o.x & x; endfunction
function o = %i_c_m(x, o), o.x = [double(x), o.x]; endfunction
function o = %m_f_s(o, x), o.x = [o.x; x]; endfunction
function o = %s_i_m(varargin), o = varargin($); o.x = varargin($-1); endfunction
function o = %b_i_t(i, j, v, o), o.x = v; endfunction
function x = %m_i_s(i, o, x), x(i) = o.x(1); endfunction
function x = %m_e(i, o), x = o.x(i); endfunction
function x = %m_sum(o), x = 2 * o.x; endfunction
check_on_device("o = mlist([""m"" ""x""], A); " + ["r = (o + P(A)).x", "r = (P(A) * o).x", "r = (o & P(A > 1)).x", "r = [P(int8(A)), o].x", "r = [o; P(A)].x", ..
    "o(1:2) = P(A); r = o.x", "o.other = P(A); r = o.x", "s.o = o; s.o(1, 2) = P(A); r = s.o.x", "r = P(A); r(1) = o", "r = o(P([1 4]))", "o.x = P(A); r = sum(o)", ..
    "o = tlist([""t"" ""x""], A); o(1, 1) = P(A > 1); r = o.x"]);
assert_checktrue(isGpuArray((mlist(["m" "x"], A) + gpuArray(A)).x));
check_error("mlist(""m"") - gpuArray(A)", "%m_s_s");
check_anywhere(["r = 1 / %s + P(2)", "r = [1 1] / %s; r(1) = P(2)", "r = P([1 2]); r(1) = 1 / %s", "r = syslin(""c"", 1, 1, 1) * P(2)"]);

// A function that was stored before the toolbox was loaded takes GPU matrices too.
script = ["[f, g, h] = (string, atan, median); stored = list(isequal);"
          "exec(" + sci2exp(%gpu_root() + "loader.sce") + ", -1);"
          "assert_checkequal(list(f(gpuArray(2)), gpuGet(g(0, gpuArray(1))), h(gpuArray(1:3)), stored(1)(1, gpuArray(1))), list(""2"", 0, 2, %t));"];
assert_checkequal(in_plain_scilab(script), 0);

// Any built-in function that calls the user's gets regular results from it.
function d = decay(t, y), d = -P([1; 2]) .* y; endfunction
check_anywhere(["r = ode([1; 1], 0, 1, decay)", "refused: r = ode([1; 1], 0, 1, ""decay"")", "r = integrate(""P(2) * x"", ""x"", 0, 1)", "r = feval(1:3, P)"]);
function [residual, status] = balance(t, y, rate), [residual, status] = (rate - decay(t, y), 0); endfunction
check_anywhere("r = dae([[1; 1], [-1; -2]], 0, 1, balance)");
if isdef("cvode") then
    function residual = implicit(t, y, rate), residual = rate - decay(t, y); endfunction
    function f = roots_of(x), f = P(x) .^ 2 - [4; 9]; endfunction
    check_anywhere(["[t, r] = " + ["cvode" "arkode"] + "(decay, [0 0.5 1], [1; 1])", "[t, r] = ida(implicit, [0 0.5 1], [1; 1], [-1; -2])", "r = kinsol(roots_of, [1; 1])"]);
end
