// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
// A compiled loop is the interpreted loop. These loops have no device, and so run on the host.
exec(%gpu_root() + "tests/support.sci", -1);

without_device("exec(%gpu_root() + ""tests/host_loops.sce"", -1);");

// A script of small matrices and short loops starts no driver, and compiles nothing.
output = in_new_scilab(["gpuAuto(""on""); gpuProfile(""start""); s = 0; for k = 1:50, s = s + k; end; while s > 1, s = s / 2; end"
                        "mprintf(""steps %d\n"", size(gpuProfile(), ""*""));"]);
assert_checkequal(output(grep(output, "steps")), "steps 0");
