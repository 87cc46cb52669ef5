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

// Where Scilab's check of indices cannot be redirected, a GPU index there is an error and no crash.
on_posed_device("plain", [
    "k = gpuArray(2); s = struct(""a"", {1, 2, 3}); c = {1:3, 4:6}; L = list(1:3, 4:6); x = 4:6;"
    "for line = [""s(k).a = 0"", ""c{k}(1) = 0"", ""L(k)(1) = 0"", ""r = L(k)"", ""r = (1:6)(k)""], check_error(line, ""Use gpuGet""); end"
    "assert_checkequal(list(s(2).a, c{2}, L(2), x(k)), list(2, 4:6, 4:6, 5));"], preloaded_driver());

// A locale with a decimal comma, from compiling on.
mkdir(TMPDIR + "/locales");
assert_checkequal(host("localedef -i fr_FR -f UTF-8 " + TMPDIR + "/locales/fr_FR.UTF-8"), 0);
on_posed_device("plain", ["assert_checkequal(getlanguage(), ""fr_FR"");"
                          "check_on_device(""r = fft(1.5 * P(1:12) + 0.25)"");"
                          "k = gpuKernel(""kernel void k(global double *x) { *x *= HALF; }"", ""k"", ""-DHALF=0.5"");"
                          "assert_checkequal(gpuGet(gpuLaunch(k, 1, 2.5)), 1.25);"], ..
                ["LOCPATH=" + TMPDIR + "/locales", "LC_ALL=fr_FR.UTF-8", "LANG=fr_FR.UTF-8", "SCIGPU_MEMORY_LIMIT=1.5e8", ..
                 "SCIGPU_CACHE_DIR=" + TMPDIR + "/cache", "POCL_CACHE_DIR=" + TMPDIR + "/pocl"]);
