// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
exec(%gpu_root() + "tests/support.sci", -1);

// The checks of an `arguments` block, which Scilab has from 2024 on, treat a GPU matrix as the regular one.
function code = checked(declaration, call)
    code = "execstr([""function r = f(x, y)""; ""arguments""; " + sci2exp(declaration) + "; ""y = 1""; ""end""; ""r = list(x, y)""; ""endfunction""]); r = " + call;
endfunction

if getversion("scilab")(1) >= 2024 then
    A = [1 2; 3 4];
    on_device = list(["x {mustBeA(x, ""double"")}" "A"], ["x {mustBeA(x, [""int8"" ""boolean""])}" "A > 1"], ["x {mustBeNumeric}" "int8(A)"], ["x double" "A"], ..
        ["x (2, 2) {mustBeSquare, mustBeNonempty, mustBeNonsparse}" "A * %i"], ["x {mustBeReal}" "A"], ["x (1, :) {mustBeVector}" "1:3"], ["x" "A"]);
    for each = on_device, check_on_device(checked(each(1), "f(P(" + each(2) + "))")); end
    execstr(["function r = stays(x)"; "arguments"; "x {mustBeFinite}"; "end"; "r = isGpuArray(x)"; "endfunction"]);
    assert_checktrue(stays(gpuArray(A)));

    accepted = list(["x {mustBeFinite, mustBeInteger, mustBePositive, mustBeNonNan}" "A"], ["x {mustBeMember(x, [1 2])}" "2"], ["x {mustBeInRange(x, 0, 5)}" "A"], ..
        ["x int8" "A"], ["x double" "A > 1"], ["x string" "A"], ["x (2, 3)" "7"], ["x {mustBeA(x, ""sparse"")}" "sparse(A)"], ..
        ["x {mustBeGreaterThanOrEqual(x, y)}" "A"], ["x {mustBeScalarOrEmpty}" "[]"]);
    for each = accepted, check_anywhere(checked(each(1), "f(P(" + each(2) + "))")); end

    check_anywhere("refused: " + checked("x (1, :)", "f(P([1; 2; 3]))"));

    refused = list(["x {mustBeA(x, ""double"")}" "int8(A)"], ["x {mustBeNumeric}" "A > 1"], ["x {mustBeReal}" "A * %i"], ["x {mustBeFinite}" "[1 %inf]"], ..
        ["x {mustBeNonempty}" "[]"], ["x {mustBeNonsparse}" "sparse(A)"], ["x {mustBeInteger}" "A / 3"], ["x {mustBePositive}" "A - 1"], ["x (3, 3)" "A"], ..
        ["x {mustBeMember(x, [1 2])}" "3"], ["x {mustBeNonNan}" "[1 %nan]"], ["x (1, :)" "[1; 2; 3]"]);
    for each = refused, check_anywhere("refused: " + checked(each(1), "f(P(" + each(2) + "))")); end
    check_on_device("execstr(" + sci2exp(checked("x {mustBeVector}", "f(P(A))")) + ", ""errcatch""); r = lasterror()");

    // A default value may read another argument.
    execstr(["function r = total(x, s)"; "arguments"; "x"; "s = sum(x)"; "end"; "r = x + s"; "endfunction"]);
    check_anywhere("r = total(P(A))");
    // It is computed once, may read it through another function, and may be a GPU matrix.
    function r = largest(), r = max(x); endfunction
    execstr(["function r = defaults(x, y, z, w)"; "arguments"; "x double"; "y = largest()"; "z = rand()"; "w double {mustBeA(w, ""double"")} = P(A)"; "end"
             "r = list(x, y, z, w, argn(2), nargin)"; "endfunction"]);
    check_anywhere("rand(""seed"", 1); G = P(1); r = defaults(" + ["P(A / 3)", "P(int8(A))", "A", "P(A), 1"] + ")");
    assert_checkequal(gpuStats().matrices, 0);
else
    check_error("execstr([""function f(x)""; ""arguments""; ""x {mustBeReal}""; ""end""; ""endfunction""])", "syntax error");
end
