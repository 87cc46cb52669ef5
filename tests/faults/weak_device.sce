// The least that OpenCL 1.2 promises, with or without doubles. The driver enforces the limits.

device = gpuDevice();
assert_checkequal([device.max_group, device.local_memory, device.max_buffer], [64, 16 * 2^10, 128 * 2^20]);
A = round(100 * sin(matrix(1:300 * 70, 300, 70)));
// More operands than 1024 bytes of arguments can name.
many = "r = 0; for k = 1:150, r = r + k * P(A(:, 1) + k); end";
programs = [many
            "G = P(A); r = list(sum(G .* G), sum(G, 1), max(G, ""c""), G(G > 50), sqrt(G(1:9)))"
            "G = P(A); G(G < 0) = 0; G(2:$, 1) = G(1:$ - 1, 1) / 4; r = G"
            "G = P(A); [m, k] = max(G, ""r""); [m, at] = min(G); r = list(k, at, sum(G > 0), sum(G > 0, 1), nnz(G))"
            "G = P(A); k = find(G > 90); [i, j] = find(G > 90); G(k) = 0; r = list(k, i, j, G(k(1:5)), k'', G)"
            "G = P(A); [s, k] = gsort(G(:, 1)); r = list(s, k, cumsum(G(:, 2) > 0), bool2s(G > 0) .* G, mean(bool2s(G > 0)))"
            "G = P(A); r = list(int32(G) + 1, G .* (G > 0) + zeros(G))"
            "G = P(A); [m, k] = max(G, ""c""); G(:, 1) = k; G(:, 2) = sum(G > 3, 2); r = list(m .* k, [m, k], G)"];
if device.fp64 then
    check_on_device(programs(1:4));
else
    check_in_single(programs);
    // What needs doubles runs on the host, exactly.
    t_check(["G = P(A); k = find(G > 90); gpuSync(); r = list(k(2), k * 2^24 + 1, G(k - 1), A(k), sum(G > 0, 1) / 7, isequal(G, A))"
             "k = find(P(A) > 90); if k then k(2) = 0.1; end; r = k"], t_single, 0, %f);
    for use = ["gpuArray(A)", "gpuZeros(2, 2)", "gpuAdd(A, A)"], check_error(use, "has no double precision. Use gpuArray(A, ""single"")"); end
    check_error("gpuKernel(""kernel void k(global double *x) {}"", ""k"")", "has no double precision. Use float");
end
check_error("gpuZeros(6000, 6000, ""single"")", "144000000 bytes: the device allows 134217728");

// Its only image format is RGBA, at 16 bytes a pixel.
assert_checkequal(gpuGet(gpuImage(matrix(A, 30, 10, 70))), matrix(A, 30, 10, 70));
check_error("gpuImage(gpuZeros(256, 256, 256, ""single""))", "268435456 bytes: the device allows 134217728");
exec(%gpu_root() + "demos/oblique_slice.sce", -1);
