// Masks, integers, positions and regular doubles on a device that has no doubles.

// Every element is exact in single precision, and some lie on either side of an edge that is not.
A = round(1000 * sin(matrix(1:120 * 50, 120, 50))) / 1024;
A(1:4) = [13421772 13421773 -13421772 -13421773] / 2^27;
B = cos(A);
N = matrix(pmodulo((1:6000) .^ 3, 2^32), 120, 50);
N(1:8) = [0, 1, 2^31 - 1, 2^31, 2^32 - 1, 255, 2^24 + 1, 51];
given = "S = P(A); m = S > 0.5; k = find(m); ";

function check_exactly(lines)
    t_check(lines, t_single, 0, %t);
endfunction

// These need no double result, or one that is whole. They are exact whatever the user has asked for.
exact = given + [
    "S(m) = 1; S(S < -0.5) = 0; S(k(1:3)) = [1 2 3]; r = S"
    "r = list(sum(m), sum(m, 1), mean(k), sum(k), max(k), min(k), nnz(k), and(k))"
    "r = list(k + 1, (k - 1) * 70000 + k, k + (-1), max(k, 100), S(max(k - 1, 1)), k(k > 99.5), int8(k), k .* k)"
    "r = list(k < 100.5, k >= 2^40, k == 7, k <> 7.5, 1e3 <= k, k > %nan, k < k + 0.5 * 2, k > gpuGet(k) - 0.1)"
    "[h, j, e, b] = histc(S, [-0.1 0 0.1 0.7]); r = list(h, j, e, b, histc(S, 7), dsearch(S, [0.1 0.3 2]), members(S, S(1:9)))"
    "r = list(histc(S, [-0.1 0 0.1 0.7], ""densityNorm""), histc(S, 5, ""countsNorm""))"];
for kind = ["uint8", "int16", "int32", "uint32"]
    exact = [exact; "I = P(" + kind + "(N)); r = list(" + [
        "I * 2, 300.7 * I, I * -3, I * 2000000011, I * int8(-5), I .* 2.5, I + 300, -1 - I, 255 ./ I, I ./ 0)"
        "I / 3, I / 2.55, I / 0.1, I / -7, I / 1e-4, I / (1 + %eps), I / 1e10, I / uint8(9), 3.5 \ I)"
        "I > 100.5, I <= 2^24 + 0.5, I == 2^24 + 1, I <> 0.5, -%inf < I, %nan >= I, I >= N - 0.5, N == I, sum(I, ""double""))"
        "I + 100 * B, 9 * A - I, I .* (3 * B), I ./ round(3 * B)); I(:, 1) = -9 * B(:, 1); I(I > 50) = 300.5; r($ + 1) = I"]];
end
exact = [exact; "I = P(int64(N) * 2^20); r = list(I > 2^44 + 0.5, uint64(I) <= 2^40, I == 2^20, I < %inf)"];
// These have a double result that is whole. They are exact unless the user has asked for single precision.
whole = given + [
    "r = list(m * 2, m + m, bool2s(m), sum(bool2s(m), 2), mean(bool2s(m)), cumsum(bool2s(m)), ones(m) + 1)"
    "y = zeros(A); y(m) = 1; r = list(y, double(P(uint8(N))) * 3)"];
// These run on the host, unless the user has asked for single precision.
rounded = given + [
    "r = list(m * 0.1, 2 * m - 1, -m, m / 3, m .* B, B + m, bool2s(m) * 0.1, sum(m, 1) / 7, mean(bool2s(m), 1))"
    "r = list(k / 3, k - 100, sqrt(k), modulo(k, 7), gsort(k), [k, 0.5], diff(k), B(k), B(m), stdev(k))"
    "y = B; y(m) = 0.1; y(k(1:2)) = S(1:2); m(1) = 0.3; k(2) = 0.1; r = list(y, m, k)"
    "I = P(int16(N)); r = list(double(I) / 255, max(I, 0.5), [I, B], sum(I, 1, ""double""), conv2(double(I > 0), B(1:3, 1:3)))"
    "rand(""seed"", 1); grand(""setsd"", 1); r = list(rand(m, ""uniform""), grand(k, ""nor"", 0, 1))"];

check_exactly([exact; whole]);
t_check(rounded, t_single, 0, %f);

gpuAuto("on", "single");
check_exactly(exact);
check_in_single([whole; rounded], 1e-5);
S = t_single(A);
assert_checkequal([%gpu_precision((S > 0.5) * 2), %gpu_precision(bool2s(S > 0.5))], ["single", "single"]);
// Integer results stay exact, and so do positions that single precision would round.
t_check(["I = P(int32(N)); r = list(I + 1e10 * B, I * B'', I / 0, I ./ (3 * B), cumsum(I))"
         given + "r = k * 70001 - 1e6"], t_single, 0, %f);
gpuAuto("off");

// The state of a recursive filter has more digits than its samples. Singles alone would lose this one.
narrow = real(coeff(poly(0.97 * exp(%i * [-0.06 -0.02 0.02 0.06]), "z")))($:-1:1);
x = repmat(A(:)', 1, 12);
check_in_single(["r = filter(1e-6, narrow, P(x))"; "[y, z] = filter([1 2], [2 -1 0.3], P(x(1:99)), [1; 2]); r = list(y, z)"], 2e-7);
