// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
exec(%gpu_root() + "tests/support.sci", -1);
exec(%gpu_root() + "tests/signals.sci", -1);

// Uneven grids, and points on both sides of them.
x = cumsum(1.1 + noise([1 150]));
y = cumsum(1.5 + noise([1 5]));
f = noise([1 150]);
f($) = f(1);
d = cos(1:150);
F = noise([150 5]);
F($, :) = F(1, :);
s = [x($) * (0.5 + 1.7 * noise([6 7])), [x(1); x($); %nan; 3; -1; x(2)]];
t = y($) * (0.5 + 0.8 * cos(matrix(1:48, 6, 8)));
C = splin2d(x, y, F);

kinds = """" + ["not_a_knot"; "natural"; "periodic"; "fast"; "fast_periodic"; "monotone"] + """";
modes = """" + ["C0"; "by_zero"; "by_nan"; "natural"; "periodic"] + """";
for n = [2 3 4 16 17 150]
    g = [f(1:n - 1), f(1)];
    compared = kinds(n <> 3 | kinds <> """periodic""");
    check_on_device(["r = splin(x(1:n), P(g), " + compared + ")"; "r = splin(P(x(1:n)''), f(1:n)'', ""clamped"", [2 -1])"], 1e-11);
end
// Scilab's periodic spline on three knots has a jump in its second derivative; ours must not.
g = [f(1:2), f(1)];
[values, slopes, bends] = interp(x([1 3]), x(1:3), g, gpuGet(splin(x(1:3), gpuArray(g), "periodic")));
assert_checkalmostequal(bends(1), bends(2), 1e-12);
check_on_device([
"r = splin2d(P(x), y, P(F), " + kinds + ")"
"r = list(splin2d(y, x(1:3), P(F(1:5, 1:3))), splin2d(x(1:2), y(1:2), P(F(1:2, 1:2))))"
], 1e-10);
check_on_device([
"[a, b, c, e] = interp(P(s), x, f, d, " + [modes; """linear"""] + "); r = list(a, b, c, e)"
"r = list(interp(s, P(x), P(f), d), interp(P(x), x, f, d), interp(P(s), 1:150, f, d))"
"[a, b, c, e, g, h] = interp2d(P(s), t, x, y, C, " + modes + "); r = list(a, b, c, e, g, h)"
"r = interp2d(s, t, x, y, P(C))"
"r = linear_interpn(P(s), x, f, " + modes + ")"
"r = linear_interpn(P(s), t, P(x), y, F, " + modes + ")"
"r = linear_interpn(P(t), t, s, y, y, x, noise([5 5 150]))"
], 1e-10);

extras = ", " + ["""extrap"""; """edgevalue"""; "7"];
smooth_extras = [""; extras; ", ""linear"""; ", ""periodic"""];
options = [""; ", ""linear""" + smooth_extras; ", ""spline""" + smooth_extras; ", ""Nearest""" + [""; extras]];
check_on_device([
"r = interp1(x, f, P(s)" + options + ")"
"r = interp1(x, P(F), s(:)" + options + ")"
"r = list(interp1(P(f), s), interp1(P(F), s, ""spline""), interp1(x, P(noise([150 2 3])), s(1, :)))"
"r = list(interp1(x, P(f + %i * d), s), interp1(x, P(f + %i * d), s, ""spline"", 3))"
"r = interp1(P(1:4), [5 6 7 8], [1.5 2.5 4], ""nearest"")"
], 1e-10);
check_in_single([
"r = interp1(1:5, P(y), [1.25 4.5], ""spline"")"
"r = interp1(1:5, P(y), [1.25 4.5])"
"r = interp2d(P([1.25 4.5]), [2.5 3], 1:5, 1:5, splin2d(1:5, 1:5, P(F(1:5, :))))"
]);

check_anywhere([
"r = interp1(P(x($:-1:1)), f, s)"
"refused: r = interp1(P(x), f(2:$), s)"
"refused: r = interp1(P(x), d, s, ""linear"", ""periodic"")"
"refused: r = interp1(P(x), f, s, ""cubic"")"
"r = interp1(P(x), f, [])"
"refused: r = splin(P([1 2 2 3]), 1:4)"
"refused: r = splin([1 3 2], P(1:3))"
"refused: r = splin(x, P(d), ""periodic"")"
"refused: r = splin(x, P(d), ""clamped"")"
"r = splin(x, P([%nan, f(2:$)]))"
"refused: r = splin2d(x, y, P(F''))"
"refused: r = interp(P(s), x, f, d(2:$))"
"refused: r = interp(P(s * %i), x, f, d)"
"refused: r = interp2d(P(s), t, x, y, C(2:$))"
"refused: r = interp2d(P(s), t'', x, y, C)"
"refused: r = interp2d(P(s), t, x, y, C, ""linear"")"
"refused: r = linear_interpn(P(s), t, x, y, F'')"
]);

// Single values leave a double grid and its points as they are.
far = 1e6 + (0:3) / 10;
between = interp1(far, gpuArray(0:3, "single"), far(2) + 0.06);
assert_checkalmostequal(gpuGet(between), 1.6, 1e-6);
assert_checkequal(%gpu_precision(between), "single");

// Linear interpolation fuses with its points, with a slice of values, and with what reads it.
[G, S] = (gpuArray(F), gpuArray(s));
assert_checkequal(cost_of("gpuGet(interp1(x, G(:, 2), 2 * S + 1) + interp1(x, G(:, 3), S))").launches, 1);
check_on_device([
"r = interp1(x, P(F)(:, 2), 2 * P(s) + 1) + interp1(x, P(F)(3 * 150 + (150:-1:1)), s)"
"r = P(f) + 0; r(1:6) = interp1(x, r, x(6:-1:1) + 0.1)"
"r = P(x) + 0; r(1:6) = interp1(r, f, x(6:-1:1) + 0.1)"
"g = P(f) + 0; r = interp1(x, g, s); g(2:$ - 1) = 0; r = list(r, g)"
], 1e-10);

// A grid on the device is checked once, and again after a change.
knots = gpuArray([0 1 2 4]);
call = "r = gpuGet(interp1(knots, gpuArray([1 3 2 5]), gpuArray([0.5 3])))";
assert_checkequal([cost_of(call).launches, cost_of(call).launches], [2 1]);
knots(3) = 5;
assert_checkequal(cost_of(call).host_calls, 1);
