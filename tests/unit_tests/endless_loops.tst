// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
exec(%gpu_root() + "tests/support.sci", -1);

// Ctrl-C stops an endless loop between two rounds, and the device is usable afterwards. The interpreter then
// calls pause, which is replaced here by an error.
for endless = ["while %t, a = a + 1; b = b + 1; end", "for k = 1:9, while %t, a = a + 1; b = b + 1; end; end", ..
               "for k = 1:64, t = k; while t > 0, t = t + 1; end; x(k) = t; end"]
    output = in_new_scilab(["funcprot(0); deff(""pause()"", ""global is_stopped; is_stopped = %t"");"
        "global is_stopped; is_stopped = %f; gpuAuto(""on""); a = 0; b = 0; x = zeros(1, 64); sum(x + 1);"
        "host(""(sleep 2; kill -INT "" + string(getpid()) + "") &"");"
        strsubst(strsubst(endless, "%t", "~is_stopped"), "t > 0", "t > 0 & ~is_stopped")
        "mprintf(""stopped %s %d\n"", string(a == b), sum(gpuArray([1 2]))); exit(0);"], ["SCIGPU_AUTO_ALL=1", "timeout", "-s", "KILL", "60"]);
    assert_checkequal(size(grep(output, "stopped T 3"), "*"), 1);
end
