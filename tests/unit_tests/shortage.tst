// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
// Memory runs out only when the program's matrices do not fit, and Scilab survives that.
exec(%gpu_root() + "tests/support.sci", -1);

on_posed_device("plain", "exec(%gpu_root() + ""tests/faults/tight_memory.sce"", -1)", "SCIGPU_MEMORY_LIMIT=1e7");

// prlimit is a command, which may follow the settings. The figures allow for the libraries and stacks
// of a Scilab and a PoCL with two threads each.
threads = ["POCL_MAX_PTHREAD_COUNT=2", "POCL_CPU_MAX_CU_COUNT=2", "OPENBLAS_NUM_THREADS=1", "prlimit"];
for limit = ["--as=2200000000", "--data=1700000000"]
    on_posed_device("plain", "exec(%gpu_root() + ""tests/faults/process_limit.sce"", -1)", [threads, limit]);
end

// No room for the driver's threads, whose stacks are as large as the limit on the first one's.
on_posed_device("plain", "check_error(""gpuArray(1)"", ""ulimit"")", [threads, "--as=2200000000", "--stack=1000000000"]);

// No room for the driver, until the limit is lifted.
[output, status] = in_new_scilab([
    "exec(%gpu_root() + ""tests/support.sci"", -1); status = mgetl(""/proc/self/status"");"
    "kilobytes = msscanf(status(grep(status, ""VmSize"")), ""VmSize: %d"");"
    "host(msprintf(""prlimit --pid %d --as=%.0f:"", getpid(), 1024 * kilobytes + 1e8));"
    "check_error(""gpuArray(1)"", ""ulimit"");"
    "host(msprintf(""prlimit --pid %d --as=unlimited:"", getpid()));"
    "assert_checkequal(sum(gpuArray([1 2])), 3);"]);
if status <> 0 then error(output); end

// gpuFree gives what sciGPGPU's gave, and only if asked.
[a, b, c] = (gpuArray(1:3), gpuArray(4:6), gpuArray(7:9));
a = gpuFree(a);
assert_checkequal([a, gpuStats().matrices], [0, 2]);
check_error("[a, b] = gpuFree(b)", "Wrong number of output arguments: 1 expected");
assert_checkequal(gpuGet(b), 4:6);
[b, c] = gpuFree(b, c);
assert_checkequal([b, c, gpuFree(a), gpuStats().matrices], [0, 0, 0, 0]);
output = in_new_scilab(["warning(""off""); d = gpuArray(1:3); 1 + 6;"; "mode(0)"; "gpuFree(d)"; "mprintf(""%d\n"", ans);"]);
assert_checkequal(output(stripblanks(output) <> "" & strstr(output, "Localization") == ""), "7");

// A GPU index is fetched if the device has no room for the regular matrix.
on_posed_device("plain", "A = rand(1e5, 20); check_anywhere([""r = A(P(1:1e5))"", ""r = A; r(P(1:1e5)) = 0""]);", "SCIGPU_MEMORY_LIMIT=10000000");
