// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
exec(%gpu_root() + "tests/support.sci", -1);

// One generated kernel and one of the user's, with these counts of compiles and cache hits.
function code = program(counts)
    code = ["G = gpuArray(1:4) * 3;"
            "k = gpuKernel(""kernel void k(global double *x, int a) { x[get_global_id(0)] += a; }"", ""k"");"
            "assert_checkequal(gpuGet(gpuLaunch(k, 4, G, 1)), [4, 7, 10, 13]);"
            "assert_checktrue(execstr(""gpuLaunch(k, 4, int32(G), 1)"", ""errcatch"") <> 0);"];
    if counts <> [] then
        code($ + 1) = "assert_checkequal([gpuStats().compiles, gpuStats().cache_hits], " + sci2exp(counts) + ");";
    end
endfunction

function shell(command)
    assert_checkequal(host("cd " + TMPDIR + " && " + command), 0);
endfunction

// The driver keeps its own cache where it is, whatever becomes of the home folder.
setenv("POCL_CACHE_DIR", TMPDIR + "/pocl");
function settings = in_folder(name)
    settings = "SCIGPU_CACHE_DIR=" + TMPDIR + "/" + name;
endfunction
function settings = at_home(folder)
    settings = ["SCIGPU_CACHE_DIR=", "XDG_CACHE_HOME=" + folder + "/.cache"];
endfunction

// The default folder is private.
on_posed_device("plain", program([2, 0]), at_home(TMPDIR + "/home"));
assert_checkequal(unix_g("stat -c %a " + TMPDIR + "/home/.cache/scigpu"), "700");

// A read-only copy serves a machine that has compiled nothing. Root gives up its right to write.
shell("cp -r home/.cache/scigpu copy && chmod -R a-w copy");
as_user = [];
if unix_g("id -u") == "0" then as_user = ["setpriv", "--bounding-set", "-dac_override,-fowner"]; end
on_posed_device("plain", [program([0, 2]); "assert_checkequal(driver_count(""clCreateProgramWithSource""), 0);"], ..
                [in_folder("copy"), "POCL_CACHE_DIR=" + TMPDIR + "/other", as_user]);
on_posed_device("updated", [program([2, 0]); "assert_checkequal(gpuCache().entries, 2);"], [in_folder("copy"), as_user]);

// Damaged entries are built again, and replaced.
shell("chmod -R u+w copy && set copy/* && truncate -s -9 $1 && printf damage | dd of=$2 bs=1 seek=500 conv=notrunc status=none");
on_posed_device("plain", [program([2, 0]); "gpuReset();"; program([2, 2])], in_folder("copy"));

// A full disk leaves no scraps, and no home folder is no obstacle.
on_posed_device("plain", [program([2, 0]); "assert_checkequal(gpuCache().entries, 0);"], ..
                [in_folder("full"), preloaded_driver()]);
on_posed_device("plain", program([2, 0]), at_home("/dev/null"));

// Eight Scilabs share one empty folder.
mputl(["exec(" + sci2exp(%gpu_root() + "loader.sce") + ", -1);"; program([])], TMPDIR + "/program.sce");
root = """" + %gpu_root();
shell("seq 8 | xargs -P 8 -I {} env " + in_folder("shared") + " " + root + "tests/driver/run"" plain " + root + "etc/run-scilab"" program.sce > log 2>&1");
on_posed_device("plain", [program([0, 2]); "assert_checkequal(gpuCache().entries, 2);"], in_folder("shared"));
