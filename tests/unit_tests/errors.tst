// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
exec(%gpu_root() + "tests/support.sci", -1);

A = gpuArray([1 2; 3 4]);
for row = [
    "gpuArray()", "gpuArray: Wrong number of input arguments: 1 to 2 expected."
    "gpuArray(""text"")", "gpuArray: Wrong type for input argument #1"
    "gpuArray(list(1))", "gpuArray: Wrong type for input argument #1"
    "gpuArray(%s)", "gpuArray: Wrong type for input argument #1"
    "gpuArray(eye())", "gpuArray: Wrong type for input argument #1"
    "gpuArray(1, ""half"")", "gpuArray: Wrong value for input argument #2"
    "gpuArray(1, 2)", "gpuArray: Wrong type for input argument #2"
    "[a, b] = gpuArray(1)", "gpuArray: Wrong number of output arguments"
    "gpuArray(A = 1)", "gpuArray: Named arguments"
    "gpuAdd(A)", "gpuAdd: Wrong number of input arguments: 2 expected."
    "gpuAdd(A, ""text"")", "gpuAdd: Wrong type for input argument #2"
    "gpuAdd(A, [1 2 3])", "gpuAdd: Inconsistent row/column dimensions."
    "A + [1 2 3]", "Inconsistent row/column dimensions."
    "[A, [1 2 3]]", "inconsistent row/column dimensions"
    "gpuGet()", "gpuGet: Wrong number of input arguments"
    "[a, b] = gpuGet(A)", "gpuGet: Wrong number of output arguments"
    "gpuZeros(2, ""3"", 4)", "gpuZeros: Wrong type for input argument #2"
    "gpuZeros(2, [3 4])", "gpuZeros: Wrong type for input argument #2"
    "gpuOnes(%nan, 2)", "gpuOnes: Wrong value for input argument #1"
    "gpuZeros(1e5, 1e5)", "gpuZeros: Too many elements"
    "gpuZeros(%inf, 2)", "gpuZeros: Too many elements"
    "repmat(A, 1e5, 1e5)", "repmat: Too many elements"
    "gpuStats(1)", "gpuStats: Wrong number of input arguments"
    "gpuCache(""empty"")", "gpuCache: Wrong value for input argument #1"
    "gpuProfile(1)", "gpuProfile: Wrong value for input argument #1"
    "isGpuArray()", "isGpuArray: Wrong number of input arguments"
    "gpuFree()", "gpuFree: Wrong number of input arguments"
    ]'
    check_error(row(1), row(2));
end
assert_checkequal(gpuGet(A), [1 2; 3 4]);

// An operation whose matrices do not fit together is an error that loses nothing.
[output, status] = in_new_scilab([
"exec(%gpu_root() + ""tests/support.sci"", -1);"
"A = rand(500, 500); B = rand(800, 800); kept = list(gpuArray(B), gpuArray(B + 1));"
"check_error(""gpuZeros(2000, 2000)"", ""32000000 bytes asked"");"
"pending = kept(1) .* kept(2); check_error(""gpuGet(pending)"", ""gpuGet: Out of device memory"");"
"assert_checkequal(gpuGet(kept), list(B, B + 1));"
"clear kept pending; s = gpuArray(A); for k = 1:30, s = s + (A + k); end; assert_checkalmostequal(gpuGet(s), 31 * A + 465);"
], "SCIGPU_MEMORY_LIMIT=9000000");
if status <> 0 then error(output); end

output = in_new_scilab("gpuArray(1)", "SCIGPU_MEMORY_LIMIT=lots");
assert_checkfalse(isempty(grep(output, "SCIGPU_MEMORY_LIMIT must be a number")));

// With no driver the toolbox loads, and says what is missing.
mkdir(TMPDIR + "/no vendors");
output = in_new_scilab("disp(sum([20 22]), gpuStats().used); gpuArray(1)", "OCL_ICD_VENDORS=" + TMPDIR + "/no vendors");
assert_checkfalse(isempty(grep(output, "42")));
assert_checkfalse(isempty(grep(output, "no OpenCL driver")));
