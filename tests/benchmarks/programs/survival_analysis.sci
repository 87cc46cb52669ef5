// Cox regression of time to loan default by Newton's method, then Kaplan-Meier curves by risk group.

function in = survival_analysis_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction


    if scale == "small" then
        n = 1103; d = 5; in.penalties = [30, 0];
    else
        n = 400000; d = 20; in.penalties = [1e5, 1e4, 1e3, 0];
    end
    X = uniform(n, d, 131);
    X(:, 1:2) = bool2s(X(:, 1:2) > 0.6);
    u = uniform(n, 2, 132);
    failure = 60*(-log(u(:, 1)) ./ exp((X - 0.5)*cos(1:d)')).^(1/1.3);
    followed = 12 + 84*u(:, 2);
    in.X = X;
    in.months = min(failure, followed);
    in.event = bool2s(failure < followed);
    in.iterations = 4;
    in.horizons = [12, 24, 48, 72];
endfunction

function out = survival_analysis_run(in, put)
    // Longest times first, so that each risk set is a running sum.
    [months, order] = gsort(put(in.months));
    X = put(in.X);
    event = put(in.event);
    X = X(order, :);
    event = event(order);
    [n, d] = size(X);
    X = X - ones(n, 1)*mean(X, 1);
    failed = find(event == 1);

    b = zeros(d, 1);
    out = [];
    for penalty = in.penalties
        for it = 1:in.iterations
            score = X*b;
            risk = exp(score);
            S0 = cumsum(risk);
            weighted = X .* repmat(risk, 1, d);
            S1 = cumsum(weighted, 1);
            expected = S1(failed, :) ./ repmat(S0(failed), 1, d);
            hazard = cumsum(event($:-1:1) ./ S0($:-1:1));       // Breslow's estimate
            hazard = hazard($:-1:1);
            slope = X'*(event - risk.*hazard) - penalty*b;
            information = weighted'*(X .* repmat(hazard, 1, d)) - expected'*expected + penalty*eye(d, d);
            b = b + information\slope;
        end
        out = [out; b; mean(score(failed) - log(S0(failed)/n))];
    end
    out = [out; 10*sqrt(diag(inv(information)))];

    score = X*b;
    cuts = [-%inf, -0.5, 0, 0.5, %inf];
    for g = 1:4
        group = score > cuts(g) & score <= cuts(g + 1);
        t = months(group);
        survives = 1 - event(group) ./ (1:length(t))';
        for horizon = in.horizons
            out($+1) = prod(survives(t <= horizon));
        end
    end
endfunction

function tol = survival_analysis_tolerance()
    // Newton's method on a concave problem; running sums and products have 4e5 terms.
    // Only censored times can tie, and their order does not matter.
    tol = 1e-10;
endfunction
