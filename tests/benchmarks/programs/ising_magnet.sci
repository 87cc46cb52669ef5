// Cooling of a diluted Ising film in a field, by Metropolis sweeps over the two colours of a chessboard.

function in = ising_magnet_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction


    if scale == "small" then
        m = 53; n = 39; in.temperatures = [3, 1.7]; in.sweeps = 2;
    else
        m = 1280; n = 1280; in.temperatures = [3.2, 2.6, 2.1, 1.7, 1.2]; in.sweeps = 4;
    end
    in.spin = sign(uniform(m, n, 101) - 0.45) .* (uniform(m, n, 102) > 0.08);      // zero at a vacancy
    in.seeds = ceil(2147483646*uniform(m, n, 103));
    in.field = 0.05;
endfunction

function out = ising_magnet_run(in, put)
    function h = neighbours(s)      // free edges
        h = zeros(s);
        h(2:$, :) = s(1:$-1, :);
        h(1:$-1, :) = h(1:$-1, :) + s(2:$, :);
        h(:, 2:$) = h(:, 2:$) + s(:, 1:$-1);
        h(:, 1:$-1) = h(:, 1:$-1) + s(:, 2:$);
    endfunction

    s = put(in.spin);
    state = put(in.seeds);
    [m, n] = size(s);
    [I, J] = ndgrid(1:m, 1:n);
    black = put(modulo(I + J, 2) == 0);
    occupied = s <> 0;
    sites = sum(occupied);
    lags = [1, 2, 4, 8];

    out = [];
    for T = in.temperatures
        flips = 0;
        for sweep = 1:in.sweeps
            state = modulo(16807*state, 2147483647);    // a Park-Miller stream per site, exact in doubles
            u = state/2147483647;
            for colour = list(black, ~black)
                dE = 2*s.*(neighbours(s) + in.field);
                flip = colour & occupied & (dE <= 0 | u < exp(-dE/T));
                s(flip) = -s(flip);
                flips = flips + sum(flip);
            end
        end

        energy = -(sum(s.*neighbours(s))/2 + in.field*sum(s))/sites;
        correlation = zeros(lags);
        for k = 1:length(lags)
            correlation(k) = mean(s(:, 1:$-lags(k)) .* s(:, 1+lags(k):$));
        end
        out = [out; sum(s)/sites, energy, flips/(sites*in.sweeps), correlation];
    end
endfunction

function tol = ising_magnet_tolerance()
    // Spins and streams are exact integers, and the few acceptance levels fall between the
    // values of a stream; only the final ratios round.
    tol = 1e-13;
endfunction
