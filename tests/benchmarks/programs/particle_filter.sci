// A bootstrap particle filter that tracks a turning target from ranges and bearings, one particle a row.

function in = particle_filter_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5)/p;
    endfunction

    if scale == "small" then n = 1501; steps = 5; else n = 750000; steps = 40; end
    in.noise = sqrt(12)*(uniform(n, 4, 5) - 0.5);
    t = (1:steps)';
    x = 60 + 50*sin(0.03*t);
    y = 90 - 50*cos(0.03*t);
    in.ranges = sqrt(x.^2 + y.^2) + 0.8*sin(2.3*t);
    in.bearings = atan(y, x) + 0.015*cos(1.7*t);
endfunction

function out = particle_filter_run(in, put)
    noise = put(in.noise);
    n = size(noise, 1);
    steps = length(in.ranges);
    sigma_range = 1; sigma_bearing = 0.02;
    F = [1, 0, 1, 0; 0, 1, 0, 1; 0, 0, 1, 0; 0, 0, 0, 1];
    G = 0.15*[0.5, 0; 0, 0.5; 1, 0; 0, 1];

    places = put((1:n)');
    X = repmat(put([60, 40, 1.5, 0]), n, 1) + noise*diag([2, 2, 0.4, 0.4]);
    logw = zeros(X(:, 1));
    out = zeros(steps, 6);
    for t = 1:steps
        // Each step takes the table of noise from another row on.
        s = modulo(7919*t, n);
        X = X*F' + circshift(noise(:, 1:2), -s, 1)*G';

        dr = sqrt(X(:, 1).^2 + X(:, 2).^2) - in.ranges(t);
        db = atan(X(:, 2), X(:, 1)) - in.bearings(t);
        db = db - 2*%pi*round(db/(2*%pi));
        logw = logw - 0.5*((dr/sigma_range).^2 + (db/sigma_bearing).^2);
        likelihood = exp(logw - max(logw));
        w = likelihood/sum(likelihood);

        estimate = w'*X;
        spread = sqrt(w'*((X(:, 1) - estimate(1)).^2 + (X(:, 2) - estimate(2)).^2));
        effective = 1/sum(w.^2);
        out(t, :) = [estimate, spread, effective/n];

        if effective < n/2 then
            // Systematic resampling, on whole tickets so that the running sum is exact.
            tickets = round(1000*likelihood);
            alive = find(tickets > 0);
            edges = [0; cumsum(tickets(alive))];
            draws = floor((places - 0.5)*edges($)/n) + 0.5;
            X = X(alive(dsearch(draws, edges)), :);
            logw = zeros(logw);
        end
    end
endfunction

function tol = particle_filter_tolerance()
    // Whole tickets make the same particles survive whatever the order of a sum; the estimates add 7.5e5 terms.
    tol = 1e-10;
endfunction
