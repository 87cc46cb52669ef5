// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
exec(%gpu_root() + "tests/support.sci", -1);

A = [4 1; 2 3];
x = (1:5)';
function dy = decay(t, y)
    dy = -rate .* y;
endfunction
function [cost, gradient, flag] = bowl(v, flag)
    cost = sum((v - centre) .^ 2);
    gradient = 2 * (v - centre);
endfunction

// Scilab 2024's test_run quits at a failed assertion, unless assert_generror is put back.
check_anywhere([
"r = list(string(P(A)), msprintf(""%g %s\n"", P(x), string(x)), sci2exp(P(A)), strcat(string(P(x)), "",""))"
"r = list(isequal(A, P(A)), isequal(list(P(A)), list(A)), isequal(struct(""a"", P(A)), struct(""a"", A + 1)), isequal(P(A), ""A""))"
"[u, s] = spec(P(A)); r = list(u, s, svd(P(A), ""e""), pinv(P(A)), rank(P(A)), poly(P(x), ""s""), sparse(P(A) > 2))"
"r = list(atan(A, P(A)), bdiag(A, P(10)), amell(x, P(0.5)), besselj(0, P(x)), zeros(P(2), P(3)), max(list(P(A), 2)))"
"deff(""r = %op_m_s(a, b)"", ""r = a.k * b""); r = list(mlist([""op"", ""k""], 2) * P(x), P(A) == list(1), size(A, P(1)))"
"assert_checkequal(P(A), A); assert_checkalmostequal(A, P(A)); r = assert_checktrue(P(A) > 0)"
"deff(""assert_generror(text, varargin)"", ""error(text)""); r = execstr(""assert_checkequal(P(A), A + 1)"", ""errcatch"") <> 0"
"f = TMPDIR + ""/a.csv""; csvWrite(P(A), f); r = csvRead(f)"
"rate = P([1; 2]); r = ode(P([1; 1]), 0, [0.5 1], decay)"
"centre = P([1; 2]); [r, v] = optim(bowl, [0; 0]); r = round(1e6 * v)"
"centre = P([1; 2]); deff(""y = f(v, k)"", ""y = k * v - centre""); r = fsolve([0; 0], list(f, P(2)))"
"r = list(intersect(int8(P(x)), int8([2 9])), primes(P(9)), perms(P(x)), number_properties(""eps"") * coeff(poly(P(x), ""s"")))"
"deff(""y = f(v)"", ""if type(v) <> 1 then error(""""not a matrix""""); end; y = v + 1""); r = f(P(A))"
]);

// A host call is counted, and a large one is mentioned once.
assert_checkequal(cost_of("s = svd(gpuArray(A))").host_calls, 1);
assert_checkequal(cost_of("G = gpuArray(A); L = list(G); s.f = G; n = size(L) + length(s) + isempty(L)").host_calls, 0);
deff("r = %op_sum(o)", "r = sum(o.k)");
assert_checkequal(cost_of("s.f = gpuArray(A); t = matrix([s s], 2, 1); n = sum(mlist([""op"", ""k""], s.f))").host_calls, 0);
check_error("L = gpuArray(A); for k = 1:1200, L = list(L); end; gpuGet(L)", "nested at most");
output = in_new_scilab("G = gpuOnes(400, 400); for k = 1:3, s = hess(G); end");
assert_checkequal(size(grep(output, "hess ran on the host"), "*"), 1);

// The profile shows each kind of step.
gpuProfile("start");
G = gpuArray(rand(50, 50));
s = sum(sin(G) .* G) + svd(G)(1);
gpuProfile("stop");
s = sum(G);
steps = gpuProfile();
for kind = ["upload", "download", "compile", "kernel", "host call"]
    assert_checktrue(or(list2vec(steps.kind) == kind));
end
kernel = steps(list2vec(steps.name) == "sin, .*, reduce [0 stored]");
assert_checkequal(list(kernel.count, kernel.reason, kernel.seconds > 0), list(1, "sum", %t));

// The profile says why each call ran on the host.
function reasons = reasons_of(code)
    gpuProfile("start");
    execstr(code + ";", "errcatch");
    gpuProfile("stop");
    [steps, reasons] = (gpuProfile(), []);
    for k = 1:length(steps)
        if steps(k).kind == "host call" then reasons($+1) = steps(k).name + ": " + steps(k).reason; end
    end
endfunction
G = gpuArray([1 2; 2 4]);
assert_checkequal(reasons_of("hess(G)"), "hess: it has no device version");
assert_checkequal(reasons_of("inv(G)"), "inv: the matrix is singular, ill-conditioned or not definite");
assert_checkequal(reasons_of("gsort(G, ""g"", ""x"")"), "gsort: this form of the call, or an option");
assert_checkequal(reasons_of("G(1, :) * ones(2, 2, 2)"), "operation a * b: an argument has more than two dimensions");
assert_checkequal(reasons_of("G + 1"), []);
