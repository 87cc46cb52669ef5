// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
// gpuAuto moves what is worth moving, and runs on the host what the device cannot.
exec(%gpu_root() + "tests/support.sci", -1);

function u = diffuse(u, steps)
    for step = 1:steps, u(2:$-1, :) = (u(1:$-2, :) + u(3:$, :)) / 2 + 0.01; end
endfunction
function u = from_nothing(n)
    u = diffuse(zeros(n, n), 200);
endfunction
start = matrix(sin(1:90000), 300, 300);
[stepped, made] = (diffuse(start, 300), from_nothing(256));

// Small matrices start no driver, and nor does a large one that is used once.
gpuAuto("on");
x = diffuse(ones(40, 40), 5000);
x = sum(ones(1000, 1000) + 1);
assert_checkfalse(or(list2vec(gpuDevices().current)));

// A variable that existed before goes once it is stepped, and is sent once.
cost = cost_of("assert_checkequal(diffuse(start, 300), stepped)");
assert_checktrue(cost.launches > 100 & cost.uploaded <= 2 * 8 * length(start) & cost.downloaded <= 2 * 8 * length(start));
large = rand(1000, 1000, "normal")(:, 1:$);
large = gpuGet(large);
gpuTrim();
assert_checkequal(cost_of("once = large + 1").uploaded, 0);

// Scalar code has its matrix on the host, and so has a host function.
cost = cost_of("A = zeros(400, 400); for k = 1:20000, A(k + 1) = A(k) + 1; end; assert_checkequal(A(20001), 20000)");
assert_checktrue(cost.launches < 200 & cost.downloaded < 2 * 8 * 400^2 & cost.uploaded == 0);
cost = cost_of("A = ones(200, 200) + 1; for k = 1:50, s = string(A(1:2)); t = sprintf(""%d"", size(unique(int8(A), ""r""), 1)); hess(A(1:9, 1:9)); end");
assert_checktrue(cost.downloaded < 20 * 8 * 200^2);

// A matrix that a host function changes in each round stops going to and fro.
cost = cost_of("x = gpuGet(start); for k = 1:300, x = amell(0, 0.5) + matrix(list2vec(list(x + 1)), 300, 300); end");
assert_checktrue(cost.uploaded + cost.downloaded < 100 * 8 * length(start));

// A small piece of a placed matrix leaves the device.
cost = cost_of("A = ones(400, 400) + 1; x = A(1:3, 1); for k = 1:20000, x = x + 0.001 * sin(x); s = norm(x); end");
assert_checktrue(cost.launches < 500);

// The profile names a host call with its line and its reason.
mputl(["A = ones(200, 200) + 1;"; ""; "H = hess(A);"], TMPDIR + "/script.sce");
gpuProfile("start");
exec(TMPDIR + "/script.sce", -1);
gpuProfile("stop");
steps = gpuProfile();
step = steps(list2vec(steps.name) == "hess");
assert_checkequal(list(step.line, basename(step.file), step.reason), list(3, "script", "it has no device version"));
gpuAuto("off");

// gpuScope places the matrices that its function makes.
assert_checktrue(cost_of("assert_checkequal(gpuScope(from_nothing, 256), made)").launches > 50);
assert_checkequal(list(gpuAuto(), gpuStats().matrices), list("off", 0));

// With three times too many matrices, with one that is too large, and with no driver, the answers are right.
program = ["exec(%gpu_root() + ""tests/support.sci"", -1);"
    "code = ""L = list(); for k = 1:30, L(k) = k * ones(300, 400) + matrix(1:120000, 300, 400); end; "" + .."
    """for j = 1:3, for k = 2:30, L(k) = L(k) - L(k - 1) / 2; end; end; S = 0; for k = 1:30, S = S + L(k); end; "" + .."
    """B = ones(1500, 1500); B(1:300, 1:400) = S; r = list(L, S, sum(B + B, 1), repmat(S, 4, 4)(:, $))"";"
    "execstr(code); want = r; clear r L S B; gpuAuto(""on""); execstr(code); mprintf(""%d launches\n"", gpuStats().launches);"
    "gpuAuto(""off""); assert_checkequal(t_difference(r, want, 1e-12), """");"];
mkdir(TMPDIR + "/no vendors");
for case_of = ["SCIGPU_MEMORY_LIMIT=9600000", "too large", "/^[1-9]\d+ launches/"; "OCL_ICD_VENDORS=" + TMPDIR + "/no vendors", "no OpenCL driver", "/^0 launches/"]'
    [output, status] = in_new_scilab(program, [case_of(1), "SCIGPU_AUTO_ALL=1"]);
    if status <> 0 then error(output); end
    assert_checkequal([size(grep(output, "gpuAuto"), "*"), size(grep(output, case_of(2)), "*"), size(grep(output, case_of(3), "r"), "*")], [1 1 1]);
end
