// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
exec(%gpu_root() + "tests/support.sci", -1);
exec(%gpu_root() + "tests/signals.sci", -1);

// Every plan is a compilation, so the lines share a few sizes.
A = noise([8 6]);
Z = complex_noise([8 6]);
B = noise([5 3]);
H = complex_noise([2 3 2 2]);
check_on_device([
"r = list(fft(P(A)), ifft(P(A)), fft(P(A), -1, ""nonsymmetric""), fft2(P(A)))"
"r = list(fft(P(Z)), fft(P(Z), 1), fftw(P(Z), -1))"
"r = list(ifft(fft(P(A))), fft(fft(P(A))), ifft(fft(P(B))), ifft(fft(P(A)), ""nonsymmetric""))"
"r = list(ifft(P(Z), ""symmetric""), fft(P(A), ""symmetric""))"
"r = fft(P(real(fft(A))))"
"r = list(fft(P(A), -1, 1), fft(P(Z), -1, 2), ifft(P(Z), 2), fft(P(Z(:)), -1, 6, 8))"
"r = list(fft(P(H)), fft(P(H), -1, [2 4]))"
"r = list(fft(P(5)), fft(P(%i), 1), fft(P(1:4), -1, 1))"
"r = fft(sqrt(P(A)))"
"X = A; X(3, 2) = %nan; r = fft(P(X), -1, 1)(:, [1 3:6])"
]);
check_in_single("r = list(fft(P(A)), ifft(fft(P(A))))");
check_anywhere([
"r = fft(P([]))"
"r = fft2(P(Z), 8, 9)"
"refused: r = fft(P(A), 2)"
"refused: r = fft(P(A), -1, 3)"
"refused: r = fft(P(A), -1, [1 2])"
"refused: r = fft(P(H), -1, [2 1])"
"refused: r = fft(P(A), -1, 5, 1)"
"refused: r = fft(P(A), -1, [8 6], [1 4])"
"refused: r = fft(P(A), -1, [8 6], 1)"
"refused: r = fft(P(A), ""other"")"
"refused: r = fft(P(A > 0))"
"refused: r = ifft(P(int8(A)))"
]);

// An inverse waits to see whether only its real part is wanted, and is otherwise like any result.
check_on_device([
"r = list(real(ifft(P(Z))), real(ifft(P(Z), ""nonsymmetric"")), real(ifft(fft(P(A)))), real(ifft(P(Z), 1)))"
"r = list(ifft(fft(P(A)) .* fft(P(A.^2))), ifft(fft(P(A)) .* Z), fft(fft(P(A)) / 2), ifft(%i * fft(P(A))))"
"y = ifft(P(Z)); r = list(real(y), and(real(y) == real(y + 0)), abs(ifft(P(Z))), ifft(P(Z))(2, :))"
"y = ifft(fft(P(A))); r = list(abs(y), y(3), sqrt(ifft(fft(P(A)))), isreal(ifft(fft(P(A)))), max(y))"
"S = P(Z) + 0; y = ifft(S); S(2) = 0; r = list(y, S)"
"r = list(fft(P(Z), -1, 1, ""symmetric""), fft(P(B), -1, 2), fft(P(real(H)), -1, [2 4]))"
]);
for X = list(A, B)
    S = gpuGet(fft(gpuArray(X)));
    assert_checkequal(S, conj(S([1, size(X, 1):-1:2], [1, size(X, 2):-1:2])));
end

// The half spectrum of a wide matrix has rows to spare.
W = noise([128 2048 2]);
check_on_device(["S = fft(P(W), -1, [1 2]); r = list(S, real(ifft(S .* W, [1 2])))"; "y = ifft(fft(P(W(:, :, 1)))); r = real(y)"]);
if getenv("SCIGPU_THOROUGH", "") <> "" then
    for dims = [2048 4096 200 16384 1920; 2048 4096 4096 2048 2048]
        check_on_device("W = noise(dims''); S = fft(P(W)); r = list(S(:, 1:97:$), real(ifft(S .* W))(:, 1:97:$))");
    end
end

// A filter on a real signal never stores the whole spectrum, even to set its mean.
G = gpuArray(noise([256 256]));
filtering = "S = fft(G) ./ (2 + G .* 0); S(1, 1) = 0; y = ";
transforms = cost_of("fft(G, ""nonsymmetric"")").launches;
gpuTrim();
cost = cost_of(filtering + "real(ifft(S)); gpuSync(y)");
assert_checkequal([cost.launches, cost.downloaded], [2 * transforms + 2, 8]);
assert_checktrue(cost.used + cost.cached < 3.5 * 8 * length(G));
check_on_device("S = fft(P(noise([256 256]))); S(1, 2) = 3; r = real(ifft(S)); S(3, :) = 1; r = list(r, S)");

// A transform leaves its argument alone.
S = fft(gpuArray(A));
before = gpuGet(S);
gpuSync(ifft(S));
assert_checkequal(gpuGet(S), before);
clear S ans

// After inputs that were not symmetric, a transform starts before the verdict. A wrong start is dropped.
turns = "Z = complex(rand(8, 6), rand(8, 6)); S = fft(rand(8, 6)); S = (S + conj(S([1, 8:-1:2], [1, 6:-1:2]))) / 2;";
turns = [turns; "check_on_device(""r = list(ifft(P(Z)), ifft(P(Z)), ifft(P(S)), ifft(P(S)), ifft(P(Z)), fft(P(real(Z))))"");"];
on_posed_device("discrete", turns);

// A plan is made once. Its tables count as cached memory, which gpuTrim gives back.
G = gpuArray(Z);
gpuTrim();
cost = cost_of("S = fft(G); clear S");
assert_checkequal([cost.used, cost.compiles], [0 0]);
assert_checktrue(cost.uploaded > 0 & cost.cached > 0);
assert_checkequal(cost_of("fft(G)").uploaded, 0);
gpuTrim();
assert_checkequal(gpuStats().cached, 0);

// Another session finds its kernels on disk.
output = in_new_scilab("fft(gpuArray(%i * ones(8, 6))); mprintf(""compiles %d\n"", gpuStats().compiles)");
assert_checkequal(output(grep(output, "compiles")), "compiles 0");

// A plan that memory cannot hold is a plain error, and leaves nothing behind.
output = in_new_scilab([
"G = gpuArray(%i * (1:4099)); used = gpuStats().used;"
"execstr(""fft(G, -1, """"nonsymmetric"""")"", ""errcatch"");"
"mprintf(""%s lost %d\n"", lasterror(), gpuStats().used - used);"
], "SCIGPU_MEMORY_LIMIT=300000");
assert_checktrue(grep(output, "/Out of device memory.* lost 0$/", "r") <> []);
