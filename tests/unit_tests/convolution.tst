// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
exec(%gpu_root() + "tests/support.sci", -1);
exec(%gpu_root() + "tests/signals.sci", -1);

function text = each_extent(operands)
    text = "r = list(" + strcat(operands + ", """ + ["full" "same" "valid"] + """)", ", ") + ")";
endfunction

A = noise([9 7]);
Z = complex_noise([9 7]);
K = noise([4 3]);
u = noise([1 20]);
v = noise([6 1]);
// Large enough for the tiled kernels on any device of up to 250 compute units.
L = noise([1031 1003]);
check_on_device([
each_extent("conv2(P(A), K")
each_extent("conv2(P(Z), P(K)")
each_extent("conv2(A, P(K * %i)")
each_extent("conv2(P(Z), Z(1:2, 1:5)")
each_extent("conv2(v, u(1:3), P(A)")
each_extent("conv2(P(u), v''")
each_extent("conv(P(u), v")
"r = list(conv2(P(K), A), conv2(P(K), A, ""same""), conv2(P(v), u), conv2(P(2), 3))"
"r = list(conv(P(v), u), conv(P(v), u, ""same""), conv(P(v), v''), conv(P(2), v))"
each_extent("conv2(P(L), noise([5 5])")
"r = list(conv(P(L(:)), noise([70 1])), conv(P(L(:)''), u, ""same""), conv2(P(L), noise([33 1]), ""valid""))"
"r = conv2(P(matrix(L, 17, -1)), K)"
"X = A; X(2, 2) = %nan; X(8, 6) = %inf; r = conv2(P(X), K)"
"X = K; X(1) = %inf; r = conv2(P(L), X, ""same"")"
"r = list(filter(v, 1, P(u)), filter(P(v''), 4, u''), filter(3, 2, P(u)))"
"[y, z] = filter(v, 2, P(u)); r = list(y, z)"
"[y, z] = filter(v, 1, P(u), v(1:5)); r = list(y, z)"
"[y, z] = filter(v, 1, P(u(1:2)), P(v(1:5))); r = list(y, z)"
"[y, z] = filter(2, 1, P(u)); r = list(y, z)"
]);
// Feedback, over a signal much longer than each filter's memory, and a short one that an integrator never forgets.
long = noise([6001 1]);
narrow = iir(6, "lp", "butt", [0.1 0], [0 0]);
[above, below] = (coeff(narrow.num)($:-1:1), coeff(narrow.den)($:-1:1));
check_on_device([
"r = list(filter(0.1, [1 -0.9], P(long)), filter([1 2], P([2; 1]), long''), filter(1, [1 -1], P(u)), filter(1, [1 0.5], P(3)))"
"[y, z] = filter(v, [2 0.5], P(long), v(1:5)); r = list(y, z)"
"[y, z] = filter(v, [2 0.5], P(u(1:2)), P(v(1:5))); r = list(y, z)"
"r = filter(0.1, [1 -0.9], P([1e12; long]))(1000:$)"
]);
check_on_device("[y, z] = filter(above, below, P(long)); r = list(y, z)", 1e-10);
check_anywhere([
"r = list(filter(1, [1 -1], P(long)), filter(1, [1 0.5], P([%nan; long])), filter(1, [1, ones(1, 30) / 99], P(u)))"
"refused: r = filter(1, [0 1], P(u))"
"refused: r = filter(1, [1 0.5], P(A))"
"refused: r = filter(1, [1 0.5], P(u), [1; 2])"
]);
check_in_single(["r = filter(above, below, P(long))"; "r = conv2(P(A), K)"; "r = filter(v, 2, P(u))"]);
assert_checkalmostequal(gpuGet(conv2(gpuArray(A, "single"), gpuArray(K))), conv2(A, K), 0, 1e-5);
check_anywhere([
"r = conv2(P(K), A, ""valid"")"
"r = conv2(P(A), [])"
"refused: r = conv2(P(A), K, ""other"")"
"refused: r = conv2(K, v, P(A))"
"refused: r = conv2(P(int8(A)), K)"
"refused: r = conv(P(A), v)"
"refused: r = filter(v, 0, P(u))"
"refused: r = filter(v, 1, P(A))"
"refused: r = filter(v, 1, P(u), [1; 2])"
"refused: r = filter(v, 1, P(u * %i))"
]);

// A few taps fuse with a padded or converted operand, and with what reads the result.
k = noise([3 3]);
check_on_device([
each_extent("conv2(P(A), k")
"r = list(conv2(P(Z), k(1:2, :)), conv2(P(A), %i * k, ""same""), conv2(P(Z), Z(1:2, 1:2), ""valid""))"
"r = list(conv2(P(k(1:2, 1:2)), k), conv2(P(k), k(:), ""same""))"
"k(1) = %inf; A(5, 5) = %nan; r = conv2(P(A), k)"
"r = conv2(sqrt(P(A)), k, ""valid"")"
"r = P(A) + 0; r(2:4, 2:4) = conv2(r(1:5, 1:5), k, ""valid"")"
]);
sweeps = "r = P(L); for n = 1:3, r = conv2(r([1, 1:301, 301], [270, 1:270, 1]), k, extent(1)) + conv2(r, k, extent(2)); end";
on_posed_device("discrete", ["L = rand(301, 270); k = rand(3, 3); extent = [""valid"", ""same""];"; "check_on_device(""" + sweeps + """);"]);

// Long filters go through transforms, which must keep whole numbers whole and a NaN in its place.
[a, b] = (noise([40000 1]), noise([16000 1]));
check_on_device([
"r = conv(P(a), b)"
"a(7) = %nan; r = conv(P(a), b(1:14000), ""same"")"
]);
check_on_device("r = conv(P(round(99 * a)), round(99 * b), ""same"")", 0);
assert_checktrue(cost_of("conv(gpuArray(a), b)").launches > 3);

// Nor may they cost a small result its sign, its digits or its being zero.
bell = exp(-linspace(-30, 30, 12001).^2 / 2);
assert_checkequal(sum(conv(gpuArray(bell), bell) < 0), 0);
assert_checkequal(find(filter(a(1:12001), 1, gpuArray([zeros(3000, 1); b])) <> 0, 1), 3001);
spike = [ones(1, 12000) / 3, 1e12];
assert_checkalmostequal(filter(ones(spike) / 7, 1, gpuArray(spike))(1000), 1000 / 21, 1e-12);
if getenv("SCIGPU_THOROUGH", "") <> "" then
    check_on_device([each_extent("conv2(P(noise([600 500])), noise([70 60])"); "r = conv(P(a * %i), b)"]);
    check_in_single("r = conv(P(a), b)", 1e-4);
end
