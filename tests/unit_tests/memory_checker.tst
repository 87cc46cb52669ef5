// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->

[script, log_file] = (tempname(), tempname());
mputl("exec(""" + %gpu_root() + ["loader.sce"; "tests/" + ["support.sci"; "driver/driver.sci"; "faults/every_entry.sce"]] + """, -1);", script);
// Scilab splits these options at spaces, which the checkout's path may have.
copyfile(%gpu_root() + "tests/faults/valgrind.supp", TMPDIR);
setenv("SCILAB_VALGRIND_OPT", "--log-file=" + log_file + " --suppressions=" + TMPDIR + "/valgrind.supp " + ..
       "--child-silent-after-fork=yes --show-leak-kinds=definite --track-origins=no --smc-check=all-non-file");
// The first run compiles the kernels, which is slow under Valgrind.
for option = ["", "-profiling"]
    output = unix_g("""" + %gpu_root() + "tests/driver/run"" discrete scilab-cli " + option + " -nb -nouserstartup -quit -f " + script + " < /dev/null 2>&1");
    assert_checktrue(grep(output, "reached the end") <> []);
end

// Scilab and PoCL have faults of their own. Ours are those with the library on the stack, and
// the leaks that it allocates.
report = mgetl(log_file);
assert_checktrue(grep(report, "ERROR SUMMARY") <> []);
ends = grep(report, "/^==\d+== $/", "r");
ours = [];
for k = 1:length(ends) - 1
    record = report(ends(k) + 1:ends(k + 1));
    if grep(record(1), "definitely lost in") <> [] then
        is_ours = grep(record(3), "libscigpu") <> [];
    else
        is_ours = grep(record, "libscigpu") <> [];
    end
    if is_ours then ours = [ours; record]; end
end
if ours <> [] then mprintf("%s\n", ours); end
assert_checkequal(ours, []);
