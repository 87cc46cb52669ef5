// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
exec(%gpu_root() + "tests/support.sci", -1);

A = matrix(1:24, 2, 3, 4) / 7;
file_name = TMPDIR + "/saved é.sod";
[double_matrix, single_matrix, complex_matrix] = (gpuArray(A) * 2, gpuArray(A, "single"), gpuArray(A * %i));
s.mask = gpuArray(A) > 1;
s.more = list(gpuArray(uint64([1 2^60])), gpuArray([]));
expected = gpuGet(list(double_matrix, single_matrix, complex_matrix, s));
save(file_name, "double_matrix", "single_matrix", "complex_matrix", "s");
clear double_matrix single_matrix complex_matrix s
assert_checkequal(gpuStats().matrices, 0);

matrix = "a variable that hides a function";
load(file_name);
clear matrix
assert_checktrue(isequal(gpuGet(list(double_matrix, single_matrix, complex_matrix, s)), expected));
assert_checkequal(gpuStats().matrices, 6);
assert_checkequal([%gpu_precision(double_matrix), %gpu_precision(single_matrix)], ["", "single"]);

// With no device the values load as regular matrices.
mkdir(TMPDIR + "/no vendors");
output = in_new_scilab("load(" + sci2exp(file_name) + "); mprintf(""%s %g\n"", typeof(double_matrix), 7 * double_matrix($));", ..
    "OCL_ICD_VENDORS=" + TMPDIR + "/no vendors");
assert_checkequal(output($), "constant 48");

// Without the toolbox they do too.
assert_checkequal(in_plain_scilab("load(" + sci2exp(file_name) + "); assert_checkequal(list(double_matrix(1), typeof(s.more(1)), s.mask($)), list(2 / 7, ""uint64"", %t));"), 0);

// Any value comes back as it was, on the device or not, and a listing is that of the regular values.
function round_trip(value, flags)
    file_name = TMPDIR + "/trip.sod";
    [expected, z] = (gpuGet(value), 1);
    save(file_name, "value", "z");
    [names, types, sizes, bytes] = listvarinfile(file_name);
    listing = list(names, types, sizes, bytes);
    clear value
    load(file_name);
    assert_checktrue(isequal(gpuGet(value), expected));
    assert_checkequal(evstr(flags), %t);
    value = expected;
    save(file_name, "value", "z");
    [names, types, sizes, bytes] = listvarinfile(file_name);
    assert_checkequal(listing, list(names, types, sizes, bytes));
endfunction
for value = list([], sparse(0), sparse([0 1; %i 0]), %t, int8(A), A * %i)
    round_trip(gpuArray(value), "isGpuArray(value)");
end
nothing = gpuArray(sparse([]));
save(file_name, "nothing");
clear nothing
load(file_name);
assert_checkequal(list(typeof(nothing), size(nothing), isGpuArray(nothing)), list("sparse", [0 0], %t));
many = list();
for k = 1:(1 + 60000 * (getenv("SCIGPU_THOROUGH", "") <> "")), many(k) = k; end
many($+1) = gpuArray(1);
round_trip(many, "isGpuArray(value($)) & ~isGpuArray(value(1))");
round_trip(gpuArray(sparse([0 0.5]), "single"), "%gpu_precision(value) == ""single""");
round_trip({1 / 3, gpuArray(0.5, "single"); "text", list(gpuArray(1), 2)}, "and([isGpuArray(value{1}), isGpuArray(value{3}), isGpuArray(value{4}(1))] == [%f %t %t])");
round_trip(struct("z", {gpuArray(1), 2}, "a", {3, gpuArray(4)}), "and([isGpuArray(value(1).z), isGpuArray(value(1).a), isGpuArray(value(2).a)] == [%t %f %t])");
round_trip(mlist(["m" "x"], gpuArray(A)), "isGpuArray(value.x)");

// Appending adds and replaces, and loading by name takes only those.
other = TMPDIR + "/other.sod";
[G, H, z] = (gpuArray(1:3), gpuArray(4:6), 1);
save(other, ["G" "z"]);
save(other, "-append", "H");
[G, z] = (7, gpuArray(8));
save(other, "G", "z", "-append");
[G, H, z] = (0, 0, 0);
load(other, "G", "z");
assert_checkequal(list(G, H, gpuGet(z), isGpuArray(G), isGpuArray(H), isGpuArray(z)), list(7, 0, 8, %f, %f, %t));
load(other);
assert_checkequal(list(gpuGet(H), isGpuArray(H)), list(4:6, %t));

// A save that fails leaves the file as it was, and nothing beside it.
[freed, unsavable, G] = (list(gpuArray(1)), sum, gpuArray(2));
gpuFree(freed(1));
[before, files] = (getmd5(other), findfiles(TMPDIR, ".*"));
for saved = ["""G"", ""freed""", """G"", ""unsavable""", """G"", ""undefined""", """G"", 5"]
    for append = ["", ", ""-append"""]
        assert_checktrue(execstr("save(other, " + saved + append + ")", "errcatch") <> 0);
        assert_checkequal(grep(lasterror(), ".scigpu"), []);
        assert_checkequal(getmd5(other), before);
    end
end
assert_checkequal(findfiles(TMPDIR, ".*"), files);
check_error("save(TMPDIR + ""/no folder/a.sod"", ""G"")", "no folder/a.sod");
clear freed unsavable

// So does one that runs out of memory, or is ended halfway by a limit on the size of files.
saving = ["other = " + sci2exp(other) + "; G = gpuOnes(1000, 1000); H = gpuZeros(4000, 4000) + 1;", "save(other, ""G"", ""H"");"];
[output, status] = in_new_scilab([saving(1), "H = gpuArray(rand(3000, 3000))'' + 1;", saving(2)], "SCIGPU_MEMORY_LIMIT=130000000");
assert_checktrue(status <> 0 & grep(output, "memory") <> []);
[output, status] = in_new_scilab(saving, ["prlimit", "--fsize=20000000", "--core=0"]);
assert_checktrue(status <> 0);
assert_checkequal(getmd5(other), before);

// With no names, the variables of the console are saved, and what a function captured with them.
[output, status] = in_new_scilab(["G = gpuArray(1:3); z = 2; has_lambdas = execstr(""f = #(x) -> (G + x)"", ""errcatch"") == 0;"
    "global shared; shared = gpuArray(7); function saves(), G = 0; save(TMPDIR + ""/all.sod""); endfunction"
    "saves(); assert_checkequal(gpuGet(list(G, shared)), list(1:3, 7)); clear G z f; shared = 0;"
    "load(TMPDIR + ""/all.sod""); assert_checkequal(list(isGpuArray(G), gpuGet(G), z, gpuGet(shared)), list(%t, 1:3, 2, 7));"
    "if has_lambdas then assert_checkequal(gpuGet(f(1)), 2:4); end"]);
if status <> 0 then error(output); end

// Files of formats 1, 2 and 3 must open in every later release.
for number = ["2" "3"]
    clear doubler image nothing pattern z
    load(%gpu_root() + "tests/format_" + number + ".sod");
    assert_checkequal(list(typeof(image), gpuGet(image), gpuGet(gpuLaunch(doubler, 2, int32([1 2]))), z), list("gpuimage", [1 2; 3 4], int32([2 4]), 5));
    assert_checktrue(isequal(gpuGet(list(nothing, pattern)), list(sparse([]), {sparse([0 0.5])})));
    assert_checkequal(list(isGpuArray(nothing), %gpu_precision(pattern{1})), list(%t, "single"));
end
// From 2024 on, Scilab lists no file that Scilab 6 wrote.
if getversion("scilab")(1) < 2024 then
    [names, types] = listvarinfile(%gpu_root() + "tests/format_2.sod");
    assert_checkequal(list(names, types), list(["doubler"; "image"; "nothing"; "pattern"; "z"], [10; 1; 5; 17; 1]));

    // Loading such a file leaves it open, and appending to it still keeps its contents.
    copyfile(%gpu_root() + "tests/format_2.sod", other);
    load(other);
    save(other, "-append", "G");
    assert_checkequal(listvarinfile(other), ["G"; names]);
end
load(%gpu_root() + "tests/format_1.sod");
assert_checkequal(gpuGet(list(double_matrix, single_matrix, s.mask)), list([1 2; 3 4] / 3, [0.5, %i], [%t %f]));
assert_checkequal(%gpu_precision(single_matrix), "single");

// Kernels and images come back as what they were, and a kernel needs none of its files.
mputl("#define TWO 2", TMPDIR + "/two.h");
k = gpuKernel(["#include ""two.h"""; "kernel void k(global int *x) { x[0] = TWO * N; }"], "k", "-DN=21 -I " + TMPDIR);
I = gpuImage([1 2; 3 4]);
save(file_name, "A", "k", "I");
clear k I
deletefile(TMPDIR + "/two.h");
load(file_name);
assert_checkequal(list(typeof(I), gpuGet(I), gpuGet(gpuLaunch(k, 1, int32(0)))), list("gpuimage", [1 2; 3 4], int32(42)));
