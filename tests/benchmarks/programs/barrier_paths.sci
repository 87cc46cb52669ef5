// Monte Carlo prices and expected shortfall of path-dependent options under a range of volatility curves.

function in = barrier_paths_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5)/p;
    endfunction

    if scale == "small" then
        pairs = 351; dates = 13; scenarios = 4;
    else
        pairs = 25000; dates = 52; scenarios = 60;
    end
    in.U1 = uniform(pairs, ceil(dates/2), 11);
    in.U2 = uniform(pairs, ceil(dates/2), 7654321);
    in.dates = dates;
    in.short_vol = linspace(0.1, 0.5, scenarios);
endfunction

function out = barrier_paths_run(in, put)
    S0 = 100; K = 100; barrier = 135; r = 0.03; T = 1;
    m = in.dates;
    dt = T/m;
    t = put((1:m)*dt);

    // Box-Muller, with antithetic paths. One path a row.
    radius = sqrt(-2*log(put(in.U1)));
    theta = 2*%pi*put(in.U2);
    Z = [radius.*cos(theta), radius.*sin(theta)];
    Z = [Z(:, 1:m); -Z(:, 1:m)];
    n = size(Z, 1);
    tail = ceil(0.025*n);

    out = zeros(length(in.short_vol), 6);
    for s = 1:length(in.short_vol)
        vol = 0.2 + (in.short_vol(s) - 0.2)*exp(-2*t);
        returns = repmat((r - vol.^2/2)*dt, n, 1) + repmat(vol*sqrt(dt), n, 1).*Z;
        S = S0*exp(cumsum(returns, "c"));

        asian = max(mean(S, "c") - K, 0);
        lookback = S(:, $) - min(S, "c");
        knocked = or(S >= barrier, "c");
        up_and_out = max(S(:, $) - K, 0);
        up_and_out(knocked) = 0;

        book = exp(-r*T)*(asian + lookback + up_and_out);
        losses = gsort(book - mean(book));
        out(s, 1:3) = exp(-r*T)*[mean(asian), mean(lookback), mean(up_and_out)];
        out(s, 4:6) = [100*sum(knocked)/n, stdev(book), mean(losses(1:tail))];
    end
endfunction

function tol = barrier_paths_tolerance()
    // The paths are independent; the means add 5e4 terms.
    tol = 1e-11;
endfunction
