// Bootstrap confidence limits of the 100-year flood at river gauges, from GEV fits by L-moments.

function in = flood_frequency_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction


    if scale == "small" then
        years = 37; gauges = 5; replicates = 401;
    else
        years = 90; gauges = 30; replicates = 30000;
    end
    typical = 150 + 400*uniform(1, gauges, 31);
    in.peaks = (ones(years, 1)*typical) .* (1 + 2.5*((-log(uniform(years, gauges, 32))).^(-0.12) - 1));
    in.draws = ceil(years*uniform(years, replicates, 33));      // the same years at every gauge
    in.period = 100;
endfunction

function out = flood_frequency_run(in, put)
    function q = gev_quantile(X, period)    // one record per column
        n = size(X, 1);
        X = gsort(X, "r", "i");
        j = 0:n-1;
        b0 = mean(X, "r");
        b1 = (j/(n - 1))*X/n;
        b2 = (j.*(j - 1)/((n - 1)*(n - 2)))*X/n;
        l2 = 2*b1 - b0;
        t3 = (6*b2 - 6*b1 + b0) ./ l2;
        c = 2 ./ (3 + t3) - log(2)/log(3);
        k = 7.859*c + 2.9554*c.^2;          // Hosking's approximation of the shape
        g = gamma(1 + k);
        q = b0 + l2 .* (g - (-log(1 - 1/period)).^k) ./ (g .* (1 - 2 .^ (-k)));
    endfunction

    peaks = put(in.peaks);
    draws = put(in.draws);
    [years, replicates] = size(draws);
    gauges = size(peaks, 2);
    ranks = ceil([0.05, 0.5, 0.95]*(replicates - 0.5));

    estimate = gev_quantile(peaks, in.period);
    growth = zeros(1, replicates);
    out = zeros(gauges, 6);
    for s = 1:gauges
        record = peaks(:, s);
        sample = matrix(record(draws), years, replicates);
        q = gev_quantile(sample, in.period);
        growth = growth + q ./ mean(sample, "r");
        sorted = gsort(q, "g", "i");
        out(s, 1:5) = [estimate(s), stdev(q), sorted(ranks)];
    end
    out(:, 6) = median(growth/gauges)*mean(peaks, "r")';    // regional estimate by the index-flood method
endfunction

function tol = flood_frequency_tolerance()
    // Replicates whose shape is near zero lose digits in the quantile formula.
    tol = 1e-9;
endfunction
