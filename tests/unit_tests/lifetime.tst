// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
exec(%gpu_root() + "tests/support.sci", -1);

function kilobytes = resident_kilobytes()
    status = mgetl("/proc/self/status");
    kilobytes = msscanf(status(grep(status, "VmRSS")), "VmRSS: %d");
endfunction

// A loop ends as it stood after its first round. A chain may hold a few uploads that are pending.
function check_flat(statement, rounds)
    C = A;
    execstr(statement);
    first = gpuStats();
    // Two chains of pending work: the first of them begins with uploads.
    execstr("for i = 1:400, " + statement + " end");
    [warm, warm_kilobytes] = (gpuStats(), resident_kilobytes());
    execstr("for i = 1:rounds, " + statement + " end");
    last = gpuStats();
    assert_checkequal(last.matrices, first.matrices);
    assert_checktrue(last.used <= first.used + 4 * 8 * length(A));
    assert_checkequal(last.used + last.cached, warm.used + warm.cached);
    assert_checkequal(last.compiles + last.cache_hits, warm.compiles + warm.cache_hits);
    assert_checktrue(resident_kilobytes() - warm_kilobytes < 8000);
endfunction

[A, B] = (rand(512, 512), rand(512, 512));
rounds = 250 + 9750 * (getenv("SCIGPU_THOROUGH", "") <> "");
for put = list(t_identity, gpuArray)
    [A, B] = (put(A), put(B));
    for statement = ["C = gpuAdd(A, B);", "C = gpuAdd(A, B); gpuSync(C);", "C = gpuAdd(C, B);", "C = gpuAdd(C, B); gpuSync(C);"]
        check_flat(statement, rounds);
    end
end
clear A B
assert_checkequal([gpuStats().matrices, gpuStats().used], [0 0]);
gpuTrim();
assert_checkequal(gpuStats().cached, 0);

// Memory goes back with the last variable, however that goes.
function fails(A)
    local = gpuArray(A) + 1;
    gpuSync(local);
    error("on purpose");
endfunction
A = rand(100, 100);
for code = ["G = gpuArray(A); G = 1", "G = gpuArray(A); H = G; clear G H", "L = list(gpuArray(A)); L(1) = null()", ..
        "s.f = gpuArray(A); t = s; t.g = 1; clear s t", "execstr(""fails(A)"", ""errcatch"")", "x = sum(gpuArray(A) .* 2)", ..
        "for c = gpuArray(A), end; clear c", "global g; g = gpuArray(A); clearglobal g", ..
        "execstr(""x = gpuArray(A) + gpuArray([1 2])"", ""errcatch"")"]
    cost = cost_of(code);
    assert_checkequal([cost.matrices, cost.used], [0 0]);
end

// A small pending value does not keep a large matrix alive.
cost = cost_of("G = gpuArray(rand(1000, 1000)); y = G(1:10) * 2; clear G");
assert_checktrue(cost.used < 1000);

// gpuFree takes every unmodified copy, and leaves results right.
G = gpuArray(A); H = G; L = list(G); changed = G; changed(1) = 7; pending = G * 2;
gpuFree(G, 5, "text");
gpuFree(G);
for use = ["G + 1", "gpuGet(H)", "L(1)(1)", "size(G)", "sum(G)", "H = G; H(1) = 0", "disp(G)", "string(G)", "if G then end"]
    check_error(use, "freed");
end
assert_checkequal(gpuGet(pending), A * 2);
assert_checkequal(gpuGet(changed(1:2)), [7, A(2)]);
clear changed pending ans
assert_checkequal([gpuStats().matrices, gpuStats().used], [0 0]);

// A stale ID never names the next matrix in its slot.
others = list(gpuArray(1), gpuArray(2), gpuArray(3));
check_error("gpuGet(G)", "freed");
