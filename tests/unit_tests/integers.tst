// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
// Integer arithmetic at its edges: overflow, division by zero, NaN and Inf. Versions of Scilab differ.
exec(%gpu_root() + "tests/support.sci", -1);

rand("seed", 1);
types = ["int8" "uint16" "int32" "uint64" "uint8" "int16" "uint32" "int64"];
wraps = int32(65537) * int32(65537) == 131073;
for name = types(1:4 + 4 * (getenv("SCIGPU_THOROUGH", "") <> ""))
    convert = evstr(name);
    // Through doubles, only sums below 2^53 are the same in any order.
    A = convert(int64(rand(20, 20) * 2^22) - 2^21);
    if wraps then A = A .* A .* A + A; elseif name == "uint64" then A = A & convert(2^21 - 1); end
    check_on_device("a = P(A); r = list(a * A(:, 1:17), a(1, :) * a, a * double(A), [a * A(1), 3.7 * a, a .* a, a .^ 3], a(1:2) .*. A(1:3))");
    check_on_device("a = P(convert([5 5 5])); x = [%nan %inf -%inf]; r = [a + x, x - a, a .* x, x ./ a, a + %inf, a * %inf, P(x) .* convert(3)]");
    check_on_device("z = P(convert([0 0 0 0])); x = [-5 0 0.5 %nan]; r = [x ./ z, int8([-5 0 5 1]) ./ z, (z + 5) ./ [0 -0 0 -0], z ./ 0]");
    check_on_device("a = P(convert([100 -7 90 120 77 101 127])); big = P(convert([2e9 2e9 -5])); " + ..
        "r = list(prod(a), cumprod(a), prod([a; a], 1), prod(a(ones(1, 200))), sum(big), cumsum(big), cumsum(a), cumprod(big(1:2), ""double""))");
end
check_on_device([
    "r = P(int32([123456789 -7])) * int32(987654321)"
    "r = list(P(int8([100 -7])) * uint16([300; 9]), P(int16([300 -7])) * int8(100))"
    "r = P(int16([100 -7; 3 90])) ^ 5"
]);
check_anywhere(["r = P(int32(7)) .^ 20"; "r = P(int32(7)) ^ 20"; "r = P(int8([3 4])) .^ 0"]);

// Whatever this Scilab does, the wrapping product is the sum of its terms, which always wrap.
%gpu_configure("wraps integer products", 1);
for convert = list(int8, uint32, int64)
    A = convert(rand(9, 300) * 2^30);
    A = A .* A .* A + A;
    want = convert(zeros(9, 9));
    for k = 1:300, want = want + A(:, k * ones(1, 9)) .* A(:, k * ones(1, 9))'; end
    assert_checkequal(gpuGet(gpuArray(A) * A'), want);
    assert_checkequal(gpuGet(gpuArray(A) * A(2)), A .* A(2));
end
