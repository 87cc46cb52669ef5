// Oil yield of a three-stage separator train over many feeds and settings, by Rachford-Rice flashes.

function in = flash_separation_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction


    if scale == "small" then n = 701; in.halvings = 6; else n = 450000; in.halvings = 12; end
    // Methane to hexane, decane and a heavy end.
    in.Tc = [190.6, 305.3, 369.8, 425.1, 469.7, 507.6, 617.7, 768];
    in.Pc = [46, 48.7, 42.5, 38, 33.7, 30.3, 21.1, 11.6];
    in.omega = [0.011, 0.099, 0.152, 0.2, 0.252, 0.301, 0.49, 0.907];
    in.molar = [16, 30.1, 44.1, 58.1, 72.2, 86.2, 142.3, 282.5];
    z = (0.2 + uniform(n, 8, 121)) * diag([30, 9, 7, 5, 4, 5, 22, 18]);
    in.feed = z ./ (sum(z, "c")*ones(1, 8));
    u = uniform(n, 4, 122);
    in.pressure = [30 + 70*u(:, 1), 4 + 16*u(:, 2), 1.013*ones(n, 1)];
    in.temperature = [310 + 50*u(:, 3), 300 + 30*u(:, 4), 293*ones(n, 1)];
endfunction

function out = flash_separation_run(in, put)
    function V = vapour_fraction(z, K, halvings)
        e = ones(1, size(z, 2));
        V = bool2s(sum(z./K, "c") <= 1);        // above the dew point everything boils
        split = sum(z.*K, "c") > 1 & V == 0;
        if ~or(split) then return; end
        z = z(split, :);
        A = K(split, :) - 1;

        // Bisection first, because Newton's method overshoots near the poles at either end.
        lo = zeros(z(:, 1));
        hi = lo + 1;
        for k = 1:halvings
            v = (lo + hi)/2;
            above = sum(z.*A ./ (1 + (v*e).*A), "c") > 0;
            lo(above) = v(above);
            hi(~above) = v(~above);
        end
        v = (lo + hi)/2;
        for k = 1:4
            t = A ./ (1 + (v*e).*A);
            v = min(max(v + sum(z.*t, "c") ./ sum(z.*t.^2, "c"), lo), hi);
        end
        V(split) = v;
    endfunction

    z = put(in.feed);
    P = put(in.pressure);
    T = put(in.temperature);
    [n, nc] = size(z);
    slope = 5.373*(1 + in.omega);
    supplied = z*in.molar';

    liquid = 1;
    out = [];
    for stage = 1:size(P, 2)
        K = ((1 ./ P(:, stage))*in.Pc) .* exp(ones(n, 1)*slope - (1 ./ T(:, stage))*(slope.*in.Tc));    // Wilson
        V = vapour_fraction(z, K, in.halvings);
        z = z ./ (1 + repmat(V, 1, nc).*(K - 1));
        gas = (liquid.*V)' * (K.*z);
        liquid = liquid.*(1 - V);
        out = [out; mean(V), mean(bool2s(V > 0)), gas/sum(gas)];
    end

    yield = liquid.*(z*in.molar') ./ supplied;
    [top, k] = max(yield);
    out = [out; top, mean(yield), z(k, :)];
endfunction

function tol = flash_separation_tolerance()
    // Newton's method ends at a simple root, whichever way rounding turns a halving.
    tol = 1e-10;
endfunction
