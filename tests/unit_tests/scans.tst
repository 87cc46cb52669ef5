// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
// Running sums and products, and differences.
exec(%gpu_root() + "tests/support.sci", -1);

rand("seed", 1);
H = rand(3, 4, 5);
Z = complex(H, H($:-1:1, :, :));
shapes = [1 1; 1 9; 3 700; 700 3; 9001 2; 2 9001];
if getenv("SCIGPU_THOROUGH", "") <> "" then shapes = [shapes; 1000 1000; 300007 5; 5 300007; 1793 33]; end

for shape = shapes'
    // Whole numbers, whose sums are exact in any order.
    A = round(100 * rand(shape(1), shape(2)));
    B = 1 + (rand(A) - 0.5) / 100;
    check_on_device("x = P(A); r = list(cumsum(x), cumsum(x, ''r''), cumsum(x, 2), cumsum(x, ''m''), cumsum(x, 3))", 0);
    check_on_device("x = P(B); r = list(cumprod(x), cumprod(x, 1), cumprod(x, ''c''))", 1e-11);
end
check_on_device([
    "x = P(H); r = list(cumsum(x), cumsum(x, 2), cumsum(x, 3), cumsum(P([])), cumprod(P([]), 1))"
    "r = list(cumsum(P(Z), 2), cumprod(P(Z), 3))"
    "r = list(cumsum(P([1 %inf 2 -%inf 3])), cumsum(P([1 %nan 2])), 1 ./ cumsum(P([-0 -0])))"
    "r = list(cumprod(P(0:9000)), cumprod(P(1:9000)), cumprod(P([1 %inf 0 2])))"
    "x = P(int8([100 100 -7 90])); r = list(cumsum(x), cumprod(x), cumsum(x, ''double''))"
    "x = P([%f %t %t %f]); r = list(cumsum(x), cumsum(x, ''native''), cumprod(~x), cumprod(~x, ''native''))"
    "x = P(H); r = list(diff(x), diff(x, 1, ''r''), diff(x, 3, 3), diff(x, 4, 2), diff(x, 1, 4), diff(x(:), 2))"
    "r = list(diff(P(Z), 1, 2), diff(P(uint8([5 3 9]))), diff(P(1)), diff(P([])))"
    "refused by 2026: r = diff(P([%t %f %t]))"
]);
check_in_single("r = cumsum(P(0.1 * ones(1, 100000)))", 2e-7);
check_anywhere(["refused: r = cumsum(P(H), ''x'')"; "refused: r = cumsum(P(H), 0)"; "refused by 2026: r = diff(P(H), 0)"; "refused: r = diff(P(H), -1)"]);

x = gpuArray(rand(1, 100000));
assert_checkequal(gpuGet(cumsum(x)), gpuGet(cumsum(x)));

// A GPU scans along columns with other kernels than a CPU.
on_posed_device("weak", [
    "A = round(100 * rand(9001, 2));"
    "check_on_device(""r = list(cumsum(P(A)), cumsum(P(A), 1), cumsum(P(A), 1), cumsum(P(A), 2))"", 0);"
    "check_on_device(""r = list(cumprod(P(1 + A / 1e5), 1), cumprod(P(0:9000)))"", 1e-11);"
]);
