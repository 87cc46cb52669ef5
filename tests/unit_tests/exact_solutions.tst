// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
// Quotients that are exact come out exact, and a tail too small to be squared is still reflected.
exec(%gpu_root() + "tests/support.sci", -1);

// Each of these times its rounded reciprocal is not 1.
divisors = [49 98 103 107 161 187 196 197];
rand("seed", 1);
for n = [3 70]
    d = divisors(modulo(0:n - 1, 8) + 1)';
    U = diag(d) + triu(floor(3 * rand(n, n)) - 1, 1);
    Z = diag(d * (1 + %i)) + triu(U, 1);
    X = floor(9 * rand(n, 2)) + 1;
    // Some BLAS multiply by reciprocals too, so the expected values are the known solutions.
    for P = list(gpuArray, t_single)
        assert_checkequal(gpuGet(P(diag(d)) \ d), ones(n, 1));
        assert_checkequal(gpuGet(P(U) \ (U * X)), X);
        assert_checkequal(gpuGet((X' * U') / P(U')), X');
        assert_checkequal(gpuGet(chol(P(U' * U))), U);
    end
    assert_checkequal(gpuGet(gpuArray(Z) \ (Z * X * %i)), X * %i);
    W = U + %i * triu(U, 1);
    assert_checkequal(gpuGet(chol(gpuArray(W' * W))), W);
    check_on_device("r = inv(P(diag(d)))", 0);
end
assert_checkequal(gpuStats().host_calls, 0);

// LAPACK's LU does multiply by the reciprocal.
check_on_device("[L, U] = lu(P([49 0; 49 1])); r = list(L, U)", 0);
S = sparse(diag(divisors));
check_on_device(["r = full(P(S) / 49)"; "r = full(-(3 * P(S))'' / 103)"], 0);

tall = [eye(14, 14); 1e-170 * ones(300, 14)];
check_on_device([
    "[Q, R] = qr(P([1 0; 0 1; 1e-170 1e-170]), ""e""); r = list(Q, R)"
    "[Q, R] = qr(P([-2 1; 1e-200 * %i 1; 0 1e-300])); r = list(Q, R)"
    "[Q, R] = qr(P([1 0; 0 1; 0 0])); r = list(Q, R)"
    "[Q, R] = qr(P(tall), ""e""); r = list(Q, R)"
]);
check_in_single("[Q, R] = qr(P([1 0; 0 1; 1e-30 1e-30]), ""e""); r = list(Q, R)");

// A negative power of a whole number is rounded once, and one whose positive power overflows keeps its value.
check_on_device("r = 10 .^ -P(1:16)", 0);
check_on_device("r = 1e300 * P([1e20, -1e20]) .^ -16", 1e-3);
