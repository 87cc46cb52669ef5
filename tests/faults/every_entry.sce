// For the memory checker: each kind of argument and result that crosses the C interface, with
// the ways in which a call fails, on few kernels.

warning("off");
for given = list(rand(3, 4), rand(2, 2, 2) * %i, [%t, %f], int8(1:3), uint64(1:3), 7, [])
    assert_checkequal(gpuGet(gpuArray(given)), given);
end
A = matrix(1:12, 3, 4);
G = gpuArray(A);
check_anywhere(["G = P(A); G(2:$, :) = G(2:$, :) + 1; r = list(G, G(2), sum(G), size(G))"
                "r = list(pinv(P(A)), string(P(A)), A(P([1, 2])), struct(""a"", {P(A), 1}).a)"
                "refused: r = P(A) + [1, 2]"; "refused: G = P(A); r = G(99)"; "r = 0; for c = P(5), r = c; end"]);
assert_checkequal(gpuScope(t_identity, ones(64, 64)), ones(64, 64));
save(TMPDIR + "/saved.sod", "G");
load(TMPDIR + "/saved.sod");

// Regular operands that are not built, or are sent once: the last is a result on its way while the core is called.
check_anywhere(["r = P(A(:, 1)) * ones(1, 300) + ones(3, 1) * (1:300)"; "r = [P(A); zeros(99, 4)]"; "r = ones(300, 1) * A(1, :) + %s"
                "refused: r = 2 * ones(300, 1) + P(A)"]);
check_error("ones(300, 1) + undefined", "Undefined variable");
deff("B = made()", "B = rand(70, 70); W = gpuArray(B); for k = 1:4, W + B; end");
assert_checkequal(size(made() + gpuGet(G(1))), [70, 70]);

k = gpuKernel(["kernel void k(global double2 *z, int3 v, local int *l, read_only image2d_t image) {"
               "    z->x += v.z + get_image_width(image); }"], "k");
[Z, I] = (gpuArray(%i), gpuImage(A));
for n = 1:40, Z = gpuLaunch(k, 1, Z, 1:3, 4, I); end
assert_checkequal(gpuGet(list(Z, I)), list(240 + %i, A));
disp(G, k, I, gpuDevices(), gpuStats(), gpuCache());
for refused = ["gpuLaunch(k, 1)", "gpuLaunch(k, 1, ""z"", 1, 1, 1)", "gpuKernel(""~/absent"", ""k"")", "gpuKernel([], 1)", "gpuArray(%s)"]
    check_error(refused, "gpu");
end

// Placed matrices come to the host for scalar code, for a host function and inside a container, and go back.
gpuAuto("on");
M = ones(200, 200);
for n = 1:3, M = sin(M) + M; end
box = struct("a", {M, 1});
for n = 1:300, M(n) = M(n + 1); end
assert_checkequal(size(string(box(1).a(1:2)) + string(M(1:2))), [1, 2]);
gpuAuto("off");

G = G + 1;
driver_set("lose", -5);
check_error("gpuGet(G)", "was lost");
gpuReset();
check_error("G + 1", "was freed");
clear G Z I k
mprintf("reached the end\n");
