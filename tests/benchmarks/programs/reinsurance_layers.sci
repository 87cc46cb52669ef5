// Price a tower of catastrophe excess-of-loss layers, with reinstatements, on simulated years of storms.

function in = reinsurance_layers_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction

    if scale == "small" then
        years = 1201; events = 9; layers = 3;
    else
        years = 250000; events = 20; layers = 10;
    end
    in.gaps = -log(uniform(years, events, 711))/(0.4*events);    // years between storms
    in.quantile = uniform(years, events, 712);
    in.period = linspace(0, 20, 41);    // logarithm of the return period, in storms
    in.severity = 3*(exp(0.9*in.period ./ (1 + 0.06*in.period)) - 1);
    in.bounds = 10*20 .^ ((0:layers)/layers);
    in.reinstatements = 2;
    in.rate = 0.04;
endfunction

function out = reinsurance_layers_run(in, put)
    when = cumsum(put(in.gaps), "c");
    loss = interp1(in.period, in.severity, -log(put(in.quantile)), "linear");
    loss = loss .* (1 + 0.3*sin(%pi*when).^2);    // storms are worse in mid-season
    loss(when > 1) = 0;
    discount = exp(-in.rate*when);
    years = size(loss, "r");
    tail = ceil(years/100);

    gross = sum(loss, "c");
    net = gross;
    out = [];
    for k = 1:length(in.bounds) - 1
        limit = in.bounds(k + 1) - in.bounds(k);
        cover = (1 + in.reinstatements)*limit;
        claims = min(max(loss - in.bounds(k), 0), limit);
        used = min(cumsum(claims, "c"), cover);
        paid = [used(:, 1), diff(used, 1, 2)];
        annual = used(:, $);

        // Cover is bought back pro rata to the amount and to the time left.
        restored = min(used, cover - limit);
        restored = [restored(:, 1), diff(restored, 1, 2)];
        extra = mean(sum(restored .* (1 - when), "c"))/limit;
        value = mean(sum(paid .* discount, "c"));
        premium = (value + 0.15*stdev(annual))/(1 + extra);

        hit = find(annual > 0);
        net = net - annual;
        worst = gsort(net);
        out = [out; premium, value, 100*length(hit)/years, mean(gross(hit)), worst(tail), mean(worst(1:tail))];
    end
endfunction

function tol = reinsurance_layers_tolerance()
    // Means of 250000 positive terms in any order; no storm falls within rounding of the end of its year.
    tol = 1e-11;
endfunction
