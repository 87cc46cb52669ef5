// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
// A matrix from gpuArray goes to the host when scalar code or host functions keep using it, or the device is full.
exec(%gpu_root() + "tests/support.sci", -1);
n = 20000;
A = sin(1:n)';

cost = cost_of("G = gpuArray(A); for k = 2:length(G), G(k) = G(k - 1) + size(G, 2); end; assert_checktrue(isGpuArray(G)); gpuSync(G + 1)");
assert_checktrue(cost.launches < 100 & cost.uploaded == 2 * 8 * n & cost.downloaded < 2 * 8 * n & cost.host_calls == 0);
cost = cost_of("G = gpuArray(A); for k = 1:20, list2vec(list(G)); end");
assert_checkequal([cost.downloaded, cost.host_calls], [2 * 8 * n, 20]);
// A few elements in each round leave it where it is.
cost = cost_of("G = gpuArray(A); u = G; for k = 1:300, G(k) = 0; u = u + G; end; gpuSync(u)");
assert_checkequal([cost.uploaded, cost.downloaded], [8 * n, 0]);

touch = "for k = 1:400, G(k) = G(k + 1) / 3; end; ";
check_anywhere("G = P(A); " + touch + ["r = G + 1"; "H = G; G(1) = 5; r = list(G, H)"; "H = G; H(1) = 5; r = list(G, H)"; "G(2) = %i; r = G"
    "G($+1) = 2; G(n + 9) = 3; r = list(size(G), G, sum(G))"; "G(3) = []; r = G"; "G(2:3) = [1 2]; r = G"; "G(1) = %t; G(2) = int8(3); r = G"
    "c = {G}; d = c; d{1}(1) = 9; c{1}(2) = 8; r = list(c{1}, d{1}, G)"; "B = gpuGet(G); B(1) = 7; G(2) = 6; r = list(B, G)"
    "execstr(""G(0) = 1"", ""errcatch""); r = G"; "f = TMPDIR + ""/a.sod""; save(f, ""G""); clear G; load(f); r = G"; "r = G(G > 0)"; "r = A + G + G($)"]);
check_anywhere(["G = P(A + %i); "; "G = P(int16(99 * A)); "; "G = P(matrix(A, 10, 10, -1)); "] + touch + "r = list(G, G(3), isreal(double(G)))");
check_anywhere("s.G = P(A); L = list(P(A > 0)); M = L; for k = 1:400, s.G(k) = k; L(1)(k) = k > 9; end; r = list(s.G, L, M)");

// Singles are rounded on the host as they would be on the device.
G = gpuArray(A, "single");
for k = 1:400, G(k) = 0.1; end
assert_checkequal(list(%gpu_precision(G), G(400)), list("single", gpuGet(gpuArray(0.1, "single"))));

// Freeing one matrix ends it wherever it is, and no other.
[G, H] = (gpuArray(A), 0);
H = G;
execstr(touch);
gpuFree(H);
check_error("H(1)", "freed");
assert_checkequal(G($), A($));
gpuFree(G);
check_error("G(1)", "freed");
G = gpuArray(A);
execstr(touch);
gpuReset();
check_error("G(1)", "freed");
clear G H
assert_checkequal([gpuStats().matrices, gpuStats().used], [0 0]);

// The matrices that were used longest ago make room. Each of these takes a tenth of the limit.
on_posed_device("discrete", ["A = matrix(sin(1:125000), 500, 250); many = ""L = list(); for k = 1:30, L(k) = P(A + k); end; "";"
    "check_on_device(many + [""r = L""; ""r = 0; for k = 1:30, r = r + L(k); end""; ""for k = 1:30, L(k)(:, k) = 0; M(k) = L(31 - k)(7); end; r = list(L, M)"""
    """r = L(1) + L(2) + L(3) + L(4) + L(5) + L(6) + L(7) + L(8) + L(9) + L(10) + L(11) + L(12) + L(13)"""
    """V = matrix(L(1), 250, 500); gpuSync(V); for k = 2:30, L(k) = cumsum(L(k)); end; r = list(V, L(1), L(2) * L(3)'''')""]);"
    "P = gpuArray; execstr(many); assert_checktrue(gpuStats().used <= 1e7);"
    "assert_checkequal(cost_of(""for k = 1:20, s = sum(L(30) + L(29)); end"").uploaded, 0);"
    "assert_checktrue(cost_of(""for k = 1:20, s = sum(L(30) + L(k)); end"").uploaded <= 20e6);"
    "clear L; assert_checkequal([gpuStats().matrices, gpuStats().used], [0 0]);"], "SCIGPU_MEMORY_LIMIT=1e7");
