// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
// Complex numbers with parts that are zero, huge, infinite or NaN, in which Scilab's formulas show.
exec(%gpu_root() + "tests/support.sci", -1);

function z = plane(parts)
    [x, y] = ndgrid(parts, parts);
    z = complex(x(:), y(:));
endfunction

// Eight calls share a kernel. Their parts are compared through asinh, so that a huge value hides no
// error in a small one.
function check_calls(calls)
    for first = 1:8:size(calls, "*")
        some = calls(first:min(first + 7, size(calls, "*")));
        check_on_device("x = P(X); y = P(Y); r = gpuGet([" + strcat(some, ", ") + "]); r = asinh([real(r), imag(r)])", 1e-12);
    end
endfunction

[X, Y] = (plane([0 0.5 -0.7 2 -3 %inf -%inf %nan]), 1);
check_calls(tokens("abs sign sqrt exp log log10 log2 sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh acot acoth sinc") + "(x)");
// Scilab 6.1 has no sound quotient by a complex zero.
X = X(2:$);
check_calls(tokens("cotg sec csc coth sech csch asec acsc asech acsch") + "(x)");
X = plane([1e-200 1 800 -800 1e200]);
check_calls(tokens("abs sqrt exp log sin cos tan sinh cosh tanh") + "(x)");
X = plane([0 0.5 -2 30 -30 800 %inf -%inf %nan]);
check_calls(["erf(x)" "erfc(x)" "erfcx(x)"]);

z = plane([0 1 -2 0.5 1e200 %inf -%inf %nan]);
X = z;
check_calls(["x .^ " + string([2 3 4 5 9 -1 -2 -7 0.5 -1.5]), "x * %inf", "x * %i", "real(x) * %i", "x / %i", "x / 0", "(1 + %i) \ x"]);
[i, j] = ndgrid(1:64, 2:64);
[X, Y] = (z(i(:)), z(j(:)));
check_calls(["x .* y" "x .* real(y)" "x ./ y" "real(x) ./ y" "x ./ real(y)" "x + real(y)" "real(x) - y"]);
z = plane([0 1 -2 0.5 %inf -%inf %nan]);
[i, j] = ndgrid(1:49, 1:49);
[X, Y] = (z(i(:)), z(j(:)));
check_calls(["x .^ y" "x .^ real(y)" "real(x) .^ y" "real(x) .^ real(y)"]);

// Once its imaginary part is dropped, a slice follows the rules for real numbers.
check_on_device("z = P([%inf 1e200 %nan 1 %i]); x = z(1:4); r = list(x .^ 3, x .* x, x .^ -1, sum(x(1:2) .^ 3), 2 ./ x, exp(x))");
