// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
exec(%gpu_root() + "tests/support.sci", -1);

function [y, kinds, s] = work(A, small, mask)
    kinds = [isGpuArray(A), isGpuArray(small), isGpuArray(mask)];
    y = A .* A + small;
    s.half = A / 2;
endfunction
function y = nested(A)
    y = gpuScope(work, gpuGet(A), 1, %t) + A;
endfunction
function y = fails(A)
    y = A + 1;
    y(undefined_index) = A + A;
endfunction
function keeps(A)
    global kept
    kept = A + 1;
endfunction

A = rand(64, 64);
[y, kinds, s] = gpuScope(work, A, 3, A > 0.5);
assert_checkequal(kinds, [%t %f %f]);
assert_checkequal([typeof(y), typeof(s.half)], ["constant", "constant"]);
assert_checkequal(list(y, s.half), list(A .* A + 3, A / 2));
assert_checkequal(gpuScope(nested, A), A .* A + 1 + A);
assert_checkequal(gpuScope(abs, -A), A);
[y, kinds] = gpuScope(work, A(2:$), 3, %t);
assert_checkfalse(kinds(1));

check_error("gpuScope(fails, A)", "undefined_index");
check_error("gpuScope(A)", "gpuScope: Wrong type for input argument #1");
check_error("[a, b] = gpuScope(nested, A)", "gpuScope: Wrong number of output arguments");
check_error("gpuScope(nested, A, A)", "Wrong number of input arguments");
assert_checkequal([gpuStats().matrices, gpuStats().used], [0 0]);

gpuScope(keeps, A);
global kept
assert_checkequal(gpuGet(kept), A + 1);
