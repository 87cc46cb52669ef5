// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
exec(%gpu_root() + "tests/support.sci", -1);

function count = lines_with(output, text)
    count = size(grep(output, text), "*");
endfunction

// Two platforms and three devices, of which the first gives code 221.
output = on_posed_device("discrete,three,broken", [
    "assert_checkequal(gpuDevice().index, 2);"
    "devices = gpuDevices();"
    "assert_checkequal(list2vec(devices.current), [%f; %t; %f]);"
    "check_error(""gpuDevice(1)"", ""driver 1.0-test): OpenCL call clCreateContext failed with code 221"");"
    "check_error(""gpuDevice(4)"", ""3: Test device C"");"
    "for wrong = [""0"", ""1.5"", ""[1 2]"", ""%t"", ""list()""], check_error(""gpuDevice("" + wrong + "")"", ""#1""); end"
    "gpuReset();"
    "assert_checkequal(gpuDevice().index, 2);"

    "B = gpuArray(1:3);"
    "k = gpuKernel(""kernel void k(global double *x) {}"", ""k"");"
    "assert_checkequal(gpuDevice(""DEVICE c"").index, 3);"
    "C = gpuArray(4:6);"
    "B = B + [1, 2, 4];"
    "for mixed = [""B + C"", ""[B, C]"", ""B(C - 3)"", ""X = B; X(1:3) = C"", ""gpuAdd(B, C)""], check_error(mixed, ""different devices""); end"
    "check_error(""gpuLaunch(k, 3, C)"", ""is on device 3"");"
    "assert_checkequal(gpuGet(gpuArray(gpuGet(B)) + C), [6, 9, 13]);"
    "gpuDevice(2);"
    "assert_checkequal(gpuGet(B + gpuArray(1:3)), [3, 6, 10]);"
    "gpuDevice(3); gpuReset();"
    "assert_checkequal(driver_objects(), zeros(1, 7));"
    "assert_checkequal(gpuDevice().index, 3);"]);
assert_checkequal(lines_with(output, "skipping NVIDIA test device A, discrete (driver 1.0-test): OpenCL call clCreateContext failed with code 221"), 1);
assert_checkequal(lines_with(output, "skipping Broken platform (driver OpenCL 1.2 build 7.7): OpenCL call clGetDeviceIDs failed with code -9999"), 1);

// A device that the user names is never swapped, and a local rank takes its turn.
on_posed_device("discrete,three,broken", [
    "setenv(""SCIGPU_DEVICE"", ""nvidia""); check_error(""gpuArray(1)"", ""code 221"");"
    "setenv(""SCIGPU_DEVICE"", ""1""); check_error(""gpuArray(1)"", ""code 221"");"
    "setenv(""SCIGPU_DEVICE"", ""radeon""); check_error(""gpuArray(1)"", ""SCIGPU_DEVICE: No device matches"");"
    "setenv(""SCIGPU_DEVICE"", "" 3 ""); assert_checkequal(gpuDevice().index, 3);"
    "setenv(""SCIGPU_DEVICE"", """");"
    "gpuReset(); setenv(""SLURM_LOCALID"", ""5""); assert_checkequal(gpuDevice().index, 3);"
    "gpuReset(); setenv(""OMPI_COMM_WORLD_LOCAL_RANK"", ""1""); assert_checkequal(gpuDevice().index, 2);"]);

// The diagnosis names the step that fails.
output = on_posed_device("three,broken,no-doubles", [
    "report = gpuDiagnose();"
    "assert_checkequal([report.ok, report.loader], [%t, %t]);"
    "assert_checkequal(report.devices.failed, list(""context"", """", """", ""platform""));"
    "assert_checkequal(grep(report.devices(1).advice, ""half updated""), 1);"
    "assert_checkequal(grep(report.devices(2).advice, ""single""), 1);"
    "assert_checkequal(driver_objects(), zeros(1, 7));"]);
assert_checkequal(lines_with(output, "FAILED: context: OpenCL call clCreateContext failed with code 221"), 1);
assert_checkequal(lines_with(output, "passed: platform, context, queue, build, launch, read-back"), 2);
on_posed_device("discrete", [
    "for step = [""clGetDeviceInfo"", ""platform""; ""clCreateCommandQueue"", ""queue""; ""clBuildProgram"", ""build"""
    "            ""clEnqueueNDRangeKernel"", ""launch""; ""clEnqueueReadBuffer"", ""read-back""]''"
    "    if step(2) == ""platform"" then gpuDevices(); end"
    "    driver_fail(step(1), 0, 1, -5);"
    "    report = gpuDiagnose();"
    "    assert_checkequal(list(report.ok, report.devices.failed, report.advice <> """"), list(%f, step(2), %t));"
    "end"]);

output = in_new_scilab("report = gpuDiagnose(); disp(report.ok);", "SCIGPU_DEVICE=no-such-card");
assert_checkequal([lines_with(output, "What to do: Correct or unset SCIGPU_DEVICE"), or(stripblanks(output) == "F")], [1, 1]);

// No loader, no driver, and a vendor file that names a missing library.
function check_advice(setting, advice)
    [output, status] = in_new_scilab(["report = gpuDiagnose(); assert_checkfalse(report.ok); assert_checkequal(sum(1:3), 6);"
                                      "execstr(""gpuArray(1)"", ""errcatch""); mprintf(""%s\n"", lasterror());"], setting);
    assert_checkequal([status, lines_with(output, advice) > 0, lines_with(output, "gpuArray: No usable OpenCL device")], [0, 1, 1]);
endfunction
folder = TMPDIR + "/installation";
mkdir(folder);
check_advice("OCL_ICD_VENDORS=" + folder, "What to do: No usable OpenCL device: no OpenCL driver");
mputl("libabsent-opencl.so.1", folder + "/absent.icd");
check_advice("OCL_ICD_VENDORS=" + folder, "absent.icd names the library ""libabsent-opencl.so.1"", which is missing");
for name = ["libOpenCL.so", "libOpenCL.so.1"], mputl("", folder + "/" + name); end
check_advice("LD_LIBRARY_PATH=" + folder + ":" + getenv("LD_LIBRARY_PATH", ""), "install ocl-icd-libopencl1");

// The sweep under Open MPI: two ranks, two devices, and every rate once.
cd(TMPDIR);
root = """" + %gpu_root();
output = unix_g(root + "tests/driver/run"" three mpirun --allow-run-as-root --oversubscribe -n 2 " + ..
                root + "etc/run-scilab"" " + root + "demos/sweep.sce"" 2>&1");
assert_checkequal([lines_with(output, "rank 0 of 2: 226 columns on device 1"), lines_with(output, "rank 1 of 2: 225 columns on device 2")], [1, 1]);
results = gsort([csvRead("sweep-0.csv"), csvRead("sweep-1.csv")], "lc", "i");
assert_checkalmostequal(results(1, :), linspace(2.5, 4, 451));
// With one rate, the map has a fixed point of slope 2 - rate below 3, and the exponent log(2) at 4.
assert_checkalmostequal(diag(results([2, 62, $], [1, 91, $])), log([0.5; 0.8; 2]), 0, 0.03);
