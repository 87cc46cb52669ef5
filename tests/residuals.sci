// The test ratios of LAPACK's suite for the solvers: a backward error in units of size times
// precision, which must stay below that suite's bound of 30. Residuals are taken in plain Scilab.

function check_ratio(what, residual, scale)
    ratio = norm(residual, 1) / (scale * max(m, n) * epsilon);
    if ~(ratio < 30) then error(msprintf("%s, %d x %d, %s: ratio %g.", what, m, n, kind, ratio)); end
endfunction

// What to multiply a residual of so many columns by. The host takes too long over products of large
// matrices. A column of random signs gives at least the residual's norm half of the time, so 32 of
// them make the test no more lenient.
function V = probes(columns)
    V = 1;
    if min(m, n) > 200 then V = 2*(rand(columns, 32) < 0.5) - 1; end
endfunction

function check_solution(what, A, X, B)
    X = gpuGet(X);
    V = probes(size(X, 2));
    check_ratio(what, A*(X*V) - B*V, norm(A, 1) * norm(X, 1));
endfunction

function [G, A] = random_matrix(m, n)
    A = rand(m, n, "normal");
    if grep(kind, "complex") <> [] then A = A + %i*rand(m, n, "normal"); end
    G = P(A);
    A = gpuGet(G);
endfunction

// `kind` is "double", "single", "complex double" or "complex single".
function check_residuals(kind, m, n, sides)
    [P, epsilon] = (gpuArray, %eps);
    if grep(kind, "single") <> [] then [P, epsilon] = (t_single, 2^-23); end
    host_calls = gpuStats().host_calls;
    [G, A] = random_matrix(m, n);
    [H, B] = random_matrix(m, sides);
    V = probes(n);

    [L, U, E] = lu(G);
    [L, U, E] = gpuGet(L, U, E);
    check_ratio("lu", E*(A*V) - L*(U*V), norm(A, 1));
    assert_checktrue(and(L == tril(L)) & and(U == triu(U)) & max(abs(L)) <= sqrt(2));
    if epsilon == %eps then
        [_L, _U, pivoting] = lu(A);
        assert_checktrue(isequal(E, pivoting));
    end

    // A tall matrix's full Q is too large to fetch quickly.
    forms = list(list("e"));
    if m < 2000 then forms($+1) = list(); end
    for form = forms
        [Q, R] = qr(G, form(:));
        [Q, R] = gpuGet(Q, R);
        check_ratio("qr", A*V - Q*(R*V), norm(A, 1));
        W = probes(size(Q, 2));
        check_ratio("orthogonality", Q'*(Q*W) - eye(size(Q, 2), size(Q, 2))*W, 1);
        assert_checktrue(and(R == triu(R)));
    end

    if m == n then
        // A shift keeps single precision clear of its bound on the condition number.
        if epsilon > %eps then G = P(A + 2*sqrt(n)*eye(A)); A = gpuGet(G); end
        check_solution("backslash", A, G \ H, B);
        check_solution("slash", A.', gpuGet(P(B.') / G).', B);
        check_solution("inv", A, inv(G), eye(A));
        S = G'*G + n*eye(G);
        R = gpuGet(chol(S));
        S = gpuGet(S);
        check_ratio("chol", R'*(R*V) - S*V, norm(S, 1));
        assert_checktrue(and(R == triu(R)));
        check_solution("upper", R, P(R) \ H, B);
        check_solution("lower", R', P(R') \ H, B);
    elseif m > n then
        X = gpuGet(G \ H);
        check_ratio("least squares", A'*(A*X - B), norm(A, 1) * (norm(A, 1) * norm(X, 1) + norm(B, 1)));
    else
        check_solution("basic solution", A, G \ H, B);
        X = gpuGet(lsq(G, H));
        check_solution("lsq", A, X, B);
        check_ratio("least norm", X - A'*(A' \ X), norm(X, 1));
    end
    if gpuStats().host_calls > host_calls then error(msprintf("%d x %d, %s: ran on the host.", m, n, kind)); end
endfunction

// Each row of `sizes` has the rows, columns and right-hand sides of one problem.
function sweep_residuals(kind, sizes)
    rand("seed", 1);
    for each = sizes'
        check_residuals(kind, each(1), each(2), each(3));
    end
endfunction
