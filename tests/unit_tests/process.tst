// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
exec(%gpu_root() + "tests/support.sci", -1);

// Ctrl-C ends a wait of a minute. The interpreter then calls pause, which is replaced here:
// Scilab's console can deadlock on a "resume" that is piped in ahead of time.
function check_interrupt(pose, waiting)
    output = on_posed_device(pose, [
        "funcprot(0); deff(""pause()"", ""return"");"
        "k = gpuKernel(""kernel void k(global double *u) { *u += 1; }"", ""k"");"
        "U = gpuLaunch(k, 1, 0); gpuSync(U);"
        "driver_set(""stall"", 60); U = gpuLaunch(k, 1, U);"
        "host(""(sleep 1; kill -INT "" + string(getpid()) + "") &"");"
        "tic(); execstr(""" + waiting + """, ""errcatch""); seconds = toc();"
        "mprintf(""in time: %s, %s\n"", string(seconds < 30), lasterror()); exit(0);"]);
    assert_checkequal(size(grep(output, "/in time: T, .*Interrupted/", "r"), "*"), 1);
endfunction
check_interrupt("plain", "gpuGet(U)");
check_interrupt("discrete", "gpuGet(U)");
check_interrupt("discrete", "gpuSync(U)");
check_interrupt("discrete", "for n = 1:1e4, U = gpuLaunch(k, 1, U); end");

// A child process between operations, and an exit with work that would take ten minutes more.
tic();
on_posed_device("discrete", ["G = gpuArray(1:1000);"
                             "for n = 1:5, G = G + 1; gpuSync(G); assert_checkequal(unix_g(""echo child""), ""child""); end"
                             "assert_checkequal(gpuGet(G), 6:1005);"
                             "driver_set(""stall"", 600); G(2:3) = 0; H = G + 1;"
                             "k = gpuKernel(""kernel void k(global double *u) { *u += 1; }"", ""k"");"
                             "for n = 1:400, G = gpuLaunch(k, 1, G); end"]);
assert_checktrue(toc() < 500);

// Where a hook cannot be installed, the toolbox refuses to load and Scilab stays as it was.
refused = ["exec(" + sci2exp(%gpu_root() + "loader.sce") + ", ""errcatch"", -1);"
           "assert_checktrue(grep(lasterror(), ""does not load"") <> []);"
           "assert_checkequal(list(isdef(""gpuArray""), [1 + 1, sum(1:3)]), list(%f, [2 6]));"];
for allowed = "SCIGPU_TEST_PATCHES=" + ["0" "9" "40"]
    assert_checkequal(in_plain_scilab(refused, [preloaded_driver(), allowed]), 0);
end

// A locale with a decimal comma, from compiling on. Errors are in its language where Scilab has the sentence.
mkdir(TMPDIR + "/locales");
assert_checkequal(host("localedef -i fr_FR -f UTF-8 " + TMPDIR + "/locales/fr_FR.UTF-8"), 0);
on_posed_device("plain", ["assert_checkequal(getlanguage(), ""fr_FR"");"
                          "check_on_device(""r = fft(1.5 * P(1:12) + 0.25)"");"
                          "for failing = [""P(1:2)(3)"", ""x = P(1:2); x(1:2) = 1:3""], check_on_device(""execstr(failing, """"errcatch""""); r = lasterror()""); end"
                          "check_error(""gpuStats(1)"", strsubst(msprintf(_(""%s: Wrong number of input arguments: %d expected.\n""), ""gpuStats"", 0), ascii(10), """"));"
                          "k = gpuKernel(""kernel void k(global double *x) { *x *= HALF; }"", ""k"", ""-DHALF=0.5"");"
                          "assert_checkequal(gpuGet(gpuLaunch(k, 1, 2.5)), 1.25);"], ..
                ["LOCPATH=" + TMPDIR + "/locales", "LC_ALL=fr_FR.UTF-8", "LANG=fr_FR.UTF-8", "SCIGPU_MEMORY_LIMIT=1.5e8", ..
                 "SCIGPU_CACHE_DIR=" + TMPDIR + "/cache", "POCL_CACHE_DIR=" + TMPDIR + "/pocl"]);
