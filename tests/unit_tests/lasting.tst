// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
// A large regular matrix that recurs as an operand or index is sent twice at most, which must never show.
exec(%gpu_root() + "tests/support.sci", -1);
n = 20000;
A = sin(1:n)';
G = gpuArray(A);
order = [2:n, 1]';
mask = A > 0;
holder = struct("A", A + 1);
for use = ["G + A", "G(order)", "G(mask)", "max(G, holder.A)"]
    assert_checktrue(cost_of("for k = 1:10, gpuSync(" + use + "); end").uploaded <= 2 * 8 * n);
end

S = sprand(300, 300, 0.1);
assert_checktrue(cost_of("u = gpuOnes(300, 1); for k = 1:20, u = S * u; end").uploaded < 3 * 12 * nnz(S));
check_on_device("Q = S; u = P(ones(300, 1)); for k = 1:9, u = Q * (Q * (Q * u)); Q(k, 5) = k; end; r = list(u, u'' * Q)");

repeated = "G = P(A); for k = 1:4, r = G + B; end; ";
check_on_device("B = 2 * A; " + repeated + ["B(777) = 5; r = G + B"; "B(777) = %i; r = G + B"; "B($) = []; r = G(2:$) + B"
    "C = B; C(5) = 0; r = (G + B) .* C"; "B = 3 * A; r = G + B"; "B = matrix(B, 2, -1); r = matrix(G, 2, -1) + B"
    "C = B; C(1:2) = G(3:4); r = G + B + C"; "for k = 1:9, B(k + 100) = k; G = G + B + B; end; r = G"]);
check_on_device(["s.B = A; G = P(A); for k = 1:4, G = G + s.B + s.B; s.B(777) = k; end; r = G"
                 "L = list(A); G = P(A); for k = 1:4, G = G + L(1) + L(1); L(1)(777) = k; end; r = G"
                 "B = order; G = P(A); for k = 1:4, G = G(B); G(B) = G; B(777) = k; end; r = G"]);
check_in_single("r = gpuGet(gpuArray(A) + A) + (P(A) + A) + (P(A) + A)");
check_error("for k = 1:4, G(1:100)(order); end", "Invalid index");

// A function's result waits, held by nothing, while the core is called for the other operand.
deff("B = used_often()", "B = 2 * A; for k = 1:300, G + B; end");
deff("s = in_struct()", "s.B = 2 * A; for k = 1:300, G + s.B; end");
for left = ["used_often()", "in_struct().B"]
    assert_checkequal(evstr(left + " + gpuGet(G + sum(0 * (A + 1) .* G))"), 3 * A);
end

// Its copy goes when it does, and never counts as used.
clear ans
gpuTrim();
used = gpuStats().used;
B = 2 * A;
for k = 1:300, gpuSync(G + B, S * G(1:300), G(1:300)' * S); end
assert_checkequal(gpuStats().used, used);
assert_checkequal(cost_of("gpuSync(G + B)").uploaded, 0);
gpuTrim();
assert_checkequal(gpuStats().cached, 0);
assert_checkequal(gpuGet(G + B), A + B);
gpuReset();
assert_checkequal(gpuGet(gpuArray(A) + B), A + B);
