// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
exec(%gpu_root() + "tests/support.sci", -1);

// No error loses a GPU matrix, whether it was a temporary or a variable's value, alone or in a container.
function r = fails(varargin), error("on purpose"); endfunction
recursionlimit(60);
function r = endless(x), r = endless(x + 1); endfunction
function [p, q] = half(x), p = x; endfunction
failing = ["y = {#, undefined}", "G(undefined) = #", "s.f(undefined) = #", "y = list(); y(undefined).a = #", "y = {}; y{undefined} = #", "[y, G(0)] = (#, #)", ..
           "[y, z] = (#, undefined)", "[y, z] = half(#)", "select #, case undefined then end", "select 1, case # then else fails(); end", "y = [#, undefined]", ..
           "y = # + undefined", "y = # && fails()", "y = fails(#)", "y = undefined(#)", "for c = #, fails(); end", "y = #:undefined", "y = (#)(undefined)", ..
           "y = (#).missing.field", "%pi = #", "%pi.a = #", "y = endless(#)", "y = gpuScope(fails, #)", "y = (#){1}"];
for value = ["G + 1", "H", "list(G + 1)", "L", "struct(""a"", {H})"]
    for statement = strsubst(failing, "#", value)
        for catching = ["execstr(statement, ""errcatch"");", "try, execstr(statement); end"]
            G = gpuArray([1 2; 3 4]); H = G * 2; L = list(H, struct("a", G - 1));
            execstr(catching, "errcatch");
            assert_checkequal(gpuGet(list(H, L)), list([2 4; 6 8], list([2 4; 6 8], struct("a", [0 1; 2 3]))));
            clear G H L s y z c ans
            if gpuStats().matrices <> 0 then error("A matrix was lost in: " + statement); end
        end
    end
end
H = gpuOnes(2, 2, 2);
execstr("y = (H + 1)''; ", "errcatch"); execstr("y = H'';", "errcatch");
clear H y
assert_checkequal(gpuStats().matrices, 0);

// A loop with an error in every round holds no more in its last round than in its first.
u = gpuZeros(2, 2);
counts = [];
for k = 1:20
    try, x(undefined) = u; end
    u = u + 1;
    counts(k) = gpuStats().matrices;
end
assert_checkequal([max(counts) <= 2, gpuGet(u)(1) == 20], [%t %t]);
clear u

// What a statement further out still needs outlasts an error.
function r = recovers()
    global kept
    kept = [];
    try, y = {gpuOnes(1, 2), undefined}; end
    r = 1;
endfunction
global kept
check_on_device(["r = list(P(1:3) + 1, recovers())", "r = (P(1:3) + 1) + recovers()", "r = [P(1:3) + 1, recovers()]", "r = {P(1:3) + 1, recovers()}", ..
    "global kept; kept = P(1:3); r = list(kept, recovers())", "r = 0; for c = P([1 2; 3 4]) + 1, r = r + c + recovers(); execstr(""fails()"", ""errcatch""); end", ..
    "r = 0; for c = list(P(1:2), P(3:4)), try, fails(); end; r = r + c; end", "select [1 2], case P([1 2]) then try, fails(); end; r = 1; end", ..
    "[r, s] = (P(1:3) + 1, recovers())", "r = P(1:3); r(recovers()) = P(5) + 1"]);

// So do hidden variables, globals out of sight, and what an anonymous function has captured.
function hides()
    global unseen
    unseen = gpuArray(5:6);
    outer = sum;
    execstr("y = {gpuOnes(1, 2), undefined}", "errcatch");
    y = 1;
endfunction
outer = gpuArray(1:2);
has_lambdas = execstr("captured = gpuArray(3:4); f = #(x) -> (captured + x); clear captured", "errcatch") == 0;
hides();
global unseen
assert_checkequal(gpuGet(list(outer, unseen)), list(1:2, 5:6));
if has_lambdas then assert_checkequal(gpuGet(f(1)), 4:5); end

// Scilab never releases an anonymous function that another has captured. The matrices in it go all the same.
if has_lambdas then
    execstr("function r = nests(k), G = gpuArray(1:3); f = #(x) -> (x + G); g = #(x) -> (2 * f(x)); r = sum(g(k)); endfunction");
    before = gpuStats().matrices;
    for k = 1:3, assert_checkequal(nests(k), 12 + 6 * k); end
    assert_checkequal(gpuStats().matrices, before);
end

// An error may also reach the prompt, or be an abort.
typed = tempname();
mputl(["exec(" + sci2exp(%gpu_root() + "loader.sce") + ", -1); G = gpuArray([1 2]); function r = stops(), abort; endfunction"
       "G(undefined) = G + 1"; "x = {G + 1, undefined}"; "x = list(G + 1, stops())"; "clear G"; "exit(10 + gpuStats().matrices)"], typed);
assert_checkequal(host("scilab-cli -nb -nouserstartup < " + typed + " > /dev/null 2>&1"), 10);
