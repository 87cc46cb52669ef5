// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
// A large regular matrix that recurs as an operand or index is sent once, which must never show.
exec(%gpu_root() + "tests/support.sci", -1);
n = 20000;
A = sin(1:n)';
G = gpuArray(A);
order = [2:n, 1]';
mask = A > 0;
holder = struct("A", A + 1);
for use = ["G + A", "G(order)", "G(mask)", "max(G, holder.A)"]
    assert_checktrue(cost_of("for k = 1:10, gpuSync(" + use + "); end").uploaded <= 8 * n);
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
for holder = ["c = {A}", "c{1}"; "t = tlist([""t"", ""B""], A)", "t.B"; "t = mlist([""t"", ""B""], A)", "t.B"; "global g; g = A", "g"
              "s = struct(""B"", {1, A})", "s(2).B"; "s.t.B = A", "s.t.B"; "B = int32(99 * A)", "B"; "B = A > 0", "B"]'
    check_on_device(holder(1) + "; " + strsubst("X = X(:); G = P(A); for k = 1:4, G = G + X + X + X; X(777) = X(k); end; r = G", "X", holder(2)));
end
clearglobal g
check_in_single("r = gpuGet(gpuArray(A) + A) + (P(A) + A) + (P(A) + A)");
check_error("for k = 1:4, G(1:100)(order); end", "Invalid index");

// A function's result waits, held by nothing, while the core is called for the other operand.
deff("B = used_often()", "B = 2 * A; for k = 1:300, G + B; end");
deff("s = in_struct()", "s.B = 2 * A; for k = 1:300, G + s.B; end");
for left = ["used_often()", "in_struct().B"]
    assert_checkequal(evstr(left + " + gpuGet(G + sum(0 * (A + 1) .* G))"), 3 * A);
end

// A solver's argument is new in each call, and a matrix beside it is still kept.
function slope = decay(t, y)
    slope = gpuGet(P(A) .* y - y - y - B);
endfunction
function [value, slope, mode_asked] = bowl(x, mode_asked)
    slope = P(A) + x + x + x;
    [value, slope] = (sum(slope .^ 2) / 6, gpuGet(slope));
endfunction
B = 2 * A;
check_on_device(["r = ode(""rk"", A, 0, 0.01, decay)"; "[value, r] = optim(bowl, B, ""gc"", ""ar"", 4)"], 1e-9);
deff("y = sampled(x)", "y = sum(x * G + B)");
assert_checktrue(cost_of("feval(1:600, sampled)").uploaded <= 300 * 8 * n);
assert_checktrue(cost_of("for k = 1:600, gpuSync(G + B); size(B); sum(B); execstr(""max(B);""); end").uploaded <= 300 * 8 * n);

// These refill the argument, or vary the user's own matrix.
if exists("spCompJacobian") then
    deff("y = bent(x)", "y = gpuGet(P(0 * x) + x + x .* x + x + x)");
    check_on_device("m = 4096; pattern = speye(m, m); pattern(1, 1:5) = 1; J = spCompJacobian(bent, pattern); r = full(diag(J(A(1:m))))");
end

// Compiled code may write into any matrix, and read any variable by name. A package has no source for it.
source = %gpu_root() + "tests/faults/writer.c";
if isfile(source) then
    library = TMPDIR + "/libwriter.so";
    assert_checkequal(host("cc -shared -fPIC -I """ + SCI + "/../../include/scilab"" """ + source + """ -o " + library), 0);
    ilib_verbose(0);
    link(library, ["write_routine", "read_routine", "read_slope"], "c");
    addinter(library, "writer", "write_gateway");
    for writing = ["unused = call(""write_routine"", B, 1, ""d"", ""out"", [1, 1], 2, ""d"")", "write_gateway(B)"]
        gpuReset();
        check_on_device("B = 2 * A; r = P(A); for k = 1:3, for j = 1:300, gpuSync(r + B); end; " + writing + "; r = r + B; end");
    end
    for reading = ["call(""read_routine"", ""out"", [1, 1], 1, ""d"")", "ode(0, 0, 1, ""read_slope"")"]
        check_on_device("B = 2 * A; G = P(A); gpuSync(G + B); r = " + reading);
        check_under_auto("B = sin(1:99)''; r = " + reading);
    end
    G = gpuArray(A);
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

// So with whatever else is kept, however small.
[small, few, rows] = (A(1:5000) + 1, order([1:2:5000, 2:2:5000]), repmat(A(1:2500), 1, 16));
M = gpuArray(matrix(A(1:10000), 100, 100) + 200 * eye(100, 100));
[definite, tall, chosen, labels] = (M' * M, M(:, 1:50), G > 0, floor(3 * G + 3));
gpuSync(definite, tall, chosen, labels);
used = gpuStats().used;
for use = ["G(1:5000) + small", "G(few)", "repmat(G(1:2500), 1, 16) + rows", "G(order)", "G(mask)", "G(chosen)", "G(labels == modulo(k, 6))", ..
           "M \ M(:, 1)", "definite \ M(:, 1)", "tall \ M(:, 1)", "fft(M)"]
    execstr("for k = 1:270, result = " + use + "; gpuSync(result); end; clear result");
    assert_checkequal(use + ": " + string(gpuStats().used - used), use + ": 0");
end
gpuTrim();
assert_checkequal(gpuStats().cached, 0);
assert_checkequal(gpuGet(G + B), A + B);
gpuReset();
assert_checkequal(gpuGet(gpuArray(A) + B), A + B);
