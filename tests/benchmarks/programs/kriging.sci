// Ore grades kriged from boreholes onto a grid, with the range chosen by likelihood, and a grade-tonnage curve.

function in = kriging_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction

    if scale == "small" then
        n = 71; nx = 23; ny = 19; in.block = 150; in.ranges = [0.1, 0.2, 0.4];
    else
        n = 500; nx = 280; ny = 250; in.block = 10000; in.ranges = [0.05, 0.1, 0.15, 0.2, 0.3, 0.4];
    end
    in.holes = uniform(n, 2, 6);
    x = in.holes(:, 1);
    y = in.holes(:, 2);
    in.grade = 2 + 0.6*x + sin(9*x).*cos(7*y) + 0.4*sin(23*x.*y) + 0.5*(uniform(n, 1, 7) - 0.5);
    [X, Y] = ndgrid(linspace(0, 1, nx), linspace(0, 1, ny));
    in.targets = [X(:), Y(:)];
    in.nugget = 0.05;
    in.cutoffs = 1:0.25:3;
endfunction

function out = kriging_run(in, put)
    function C = matern(A, B, reach)
        dx = repmat(A(:, 1), 1, size(B, 1)) - repmat(B(:, 1)', size(A, 1), 1);
        dy = repmat(A(:, 2), 1, size(B, 1)) - repmat(B(:, 2)', size(A, 1), 1);
        h = sqrt(3*(dx.^2 + dy.^2))/reach;
        C = (1 + h).*exp(-h);
    endfunction

    function model = fit(holes, z, reach, nugget)
        n = size(holes, 1);
        K = matern(holes, holes, reach) + nugget*eye(n, n);
        R = chol(K);
        F = [ones(n, 1), holes];
        W = K \ [F, z];
        trend = (F'*W(:, 1:3)) \ (F'*W(:, 4));
        weights = W(:, 4) - W(:, 1:3)*trend;
        sill = (z - F*trend)'*weights/n;
        deviance = log(sill) + 2*sum(log(diag(R)))/n;
        model = struct("K", K, "reach", reach, "trend", trend, "weights", weights, "sill", sill, "deviance", deviance);
    endfunction

    holes = put(in.holes);
    z = put(in.grade);
    targets = put(in.targets);

    deviances = [];
    for reach = in.ranges
        model = fit(holes, z, reach, in.nugget);
        if isempty(deviances) then
            best = model;
        elseif model.deviance < best.deviance then
            best = model;
        end
        deviances = [deviances; model.deviance];
    end
    Kinv = inv(best.K);
    left_out = best.weights ./ diag(Kinv);

    m = size(targets, 1);
    estimate = zeros(targets(:, 1));
    spread = estimate;
    for first = 1:in.block:m
        rows = first:min(first + in.block - 1, m);
        P = targets(rows, :);
        C = matern(P, holes, best.reach);
        estimate(rows) = [ones(length(rows), 1), P]*best.trend + C*best.weights;
        spread(rows) = sqrt(best.sill*(1 + in.nugget - sum((C*Kinv).*C, "c")));
    end

    curve = [];
    for cutoff = in.cutoffs
        chance = 0.5*erfc((cutoff - estimate)./(sqrt(2)*spread));
        curve = [curve; mean(chance), sum(chance.*estimate)/sum(chance)];
    end
    out = [deviances; best.trend; norm(left_out)/sqrt(length(z)); mean(spread); max(spread); curve(:)];
endfunction

function tol = kriging_tolerance()
    // The nugget keeps the condition number near 1e4, and the variance is a difference of terms 20 times as large.
    tol = 1e-9;
endfunction
