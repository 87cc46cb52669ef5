// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
exec(%gpu_root() + "tests/support.sci", -1);

S = [0, 1, -1, 0.5, -2.5, 3, 1e300, -1e-300, %inf, -%inf, %nan];
[X, Y] = ndgrid(S, S);
[F, G] = ndgrid([1, -1, 0.5, -2.5, 3], [2, -0.25, 7]);
Z = complex(F, G);
W = complex(G, -F);

check_on_device([
"a = P(X); b = P(Y); r = [a + b, a - b, a .* b, a ./ b, a .\ b, -a, +a]"
"a = P(X); r = [a + 2, 2 - a, 3 * a, a / 4, 4 \ a, a .* Y, Y ./ a]"
"a = P(X); b = P(Y); r = [a < b, a <= b, a > b, a >= b, a == b, a <> b, a & b, a | b, ~a, 1 < a]"
"a = P(Z); b = P(W); r = [a + b, a - b, a .* b, a ./ b, -a, a + F, F - a, a .* F, a ./ F, F ./ a, a * %i]"
"r = [P(Z) == Z, P(Z) <> W, P(F) == Z]"
"a = P(X); r = [a .^ 2, a .^ 3, a .^ -1, a .^ 0, a .^ 1, a .^ 20]"
"a = P(abs(X)); r = [a .^ 0.5, a .^ -1.5, a .^ 0.3]"
"r = [P(abs(F)) .^ G, 2 .^ P(F), P(F) .^ round(G)]"
"r = [P(F) .^ 0.5, (-2) .^ P(F)]"
"a = P(Z); r = [a .^ 2, a .^ 5, a .^ -2, a .^ 0, a .^ 0.5, a .^ W, 2 .^ a]"
"a = P(F > 0); b = P(G > 0); r = list([a + b, a - b, a .* b, -a, a * 2, a / 2], [a == b, a & b, a | F, ~a])"
"r = list(P([1 2; 3 4]) + eye(), 2 * eye() - P([1 2 3]), P([1 2; 3 1]) == eye())"
"r = list(P([1 2]) == [1 2 3], P([1 2]) <> [1; 2], P([1 2]) == [], P([]) == [], P([1 2]) .* [], -P([]))"
"r = list(P(Z)'', P(Z).'', P(F > 0)'', P(2) ^ 3)"
]);
check_in_single("a = P(F); z = P(Z); r = list([a + G, a .* G - 0.1, a ./ 3, a .^ 2], [z .* W, z ./ a, z + 1], sum(a / 3))");

for integer = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
    // C leaves these conversions undefined. Where a build of Scilab gives one answer for a scalar and
    // another in a vector, as conda-forge's does, there is none to compare with.
    beyond = [-1.9 300 1e10 -3e9 1e19 %nan %inf -%inf];
    if integer == "uint32" & uint32(beyond)(3) <> uint32(beyond(3)) then beyond(3:4) = []; end
    check_on_device("a = P(" + integer + "([0 1 -1 7 -100 127 -128 200 1e5])); b = a($:-1:1); " + ..
        "r = [a + b, a - b, a .* b, a ./ (b | " + integer + "(2)), a ./ 0, a + 2.7, 300 - a, -a, abs(a), a & b, ~a, a(1:4) .^ 2, " + ..
        integer + "(P(beyond)), " + integer + "(a < b), " + integer + "(a > 0.5)]");
end
// With a scalar, * and / pass through doubles, where .* and ./ do not.
for integer = ["uint8", "uint16", "int32", "uint64"]
    check_on_device("a = P(" + integer + "([0 3 -1 -100 65535 2e9])); k = " + integer + "(-3); " + ..
        "r = [a * 3, 2.5 * a, a * k, a / 2.5, a / -0.5, a / 0, a / k, P([7.5 -300]) / k, 2.5 \ a, k \ a, k \ P([7.5 -300]), a .*. [1.5 3]]");
end
check_on_device([
"r = list(P(int8([-100 20])) / uint16(7), P(int8([-1 2])) + uint16(3), P(int8([-1 2])) < uint8(1), P(uint8([1 2])) + [%t %f], double(P(int16([-5 6]))))"
"r = list([P(int8([1 2])), 2.5], [P([%t %f]), int8(3)], [P([%t %f]); 2, %i])"
]);

// Rule 2: real or complex follows the values.
check_on_device([
"r = list(sqrt(P([4 9])), sqrt(P([4 -9])), abs(sqrt(P([4 -9])) + 1), sum(log(P([1 -1]))))"
"r = list(sqrt(sqrt(P([16 -16]))), sqrt(real(exp(log(P([2 -3]))))), sqrt(max(abs(sqrt(P([-4 1]))), -1)))"
"r = list(sqrt(1 ./ sqrt(P([-0 4]))(2)), sqrt(P([-1 4 9]))(2:3), sqrt(P([-1 4; 9 1]))'' + 1)"
"x = P([-1 2 3]); x(1) = 5; y = sqrt(P([-1 2 3])); y(1:2) = 0; r = list(log(x), y)"
"z = P([1 2 %i]); r = list(z(1:2), z(2:3), z(1:2) .* z(1:2), z(1:2) + %i, z(2), z(3), z([%t %t %f]) < 2)"
"z = P([1 2 %i -4]); m = imag(z) == 0; r = list(z(m), sqrt(z(m)), sum(z(m)))"
"x = P([1 2 3]); z = P([1 2 %i]); y = x; y(x < 3) = z(x < 3); w = x; w(x > 5) = %i; r = list(y, w)"
]);

// The right operand of a logical operator is evaluated once, or not at all if the left one settles it.
function y = counted(x)
    global evaluations
    evaluations = evaluations + 1;
    y = x;
endfunction
check_on_device("global evaluations; evaluations = 0; [yes, no] = (P([1 2]), P([1 0])); " + ..
    "r = list(no & counted(yes), no | counted(no), no && counted(yes), yes && counted(no), yes && counted(yes), " + ..
    "yes || counted(no), no || counted(yes), no || counted(no), %t && no, P([]) && counted(yes)); r($+1) = evaluations");

// Scilab answers, or refuses, where the device has no rule of its own.
check_anywhere([
"refused: r = P([1 2]) + [1 2 3]"
"refused: r = P([1 2]) < [1; 2]"
"refused: r = P([1 %i]) < 2"
"r = P(complex([1 3], 0)) < 2"
"r = P([%t %f]) == 1"
"refused: r = P([%t %f]) .^ 2"
"r = P([1 2]) + []"
"r = P([%t %f]) & []"
"r = P(int8([4 9])) .^ 0.5"
"r = P([1 2]) + %s"
"r = P([1 0; 0 2]) .* sparse([1 2; 3 4])"
"refused: r = P([1 2]) + ""text"""
"r = list(1:P(3), P(1):2:7, 1:2:P(6))"
"refused: r = [P([1 2]), [1; 2]]"
]);

// A fraction divided by an integer zero saturates.
check_on_device(["r = P([0.5 0 -0.2 256 7.9]) ./ int8([0 0 0 0 2])"; "r = list(0.5 ./ P(uint8([0 1])), P([0.5 -300]) ./ int16(0))"]);
