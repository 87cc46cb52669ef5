// Thunderstorm indices of forecast soundings, by lifting a surface parcel through every column.

function in = storm_soundings_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction

    if scale == "small" then
        columns = 307; levels = 17;
    else
        columns = 120000; levels = 40;
    end
    in.p = linspace(1000, 120, levels);    // hPa
    u = uniform(columns, 3, 751);
    aloft = (290 + 16*u(:, 1))*ones(1, levels) .* exp((0.17 + 0.04*u(:, 2))*log(in.p/1000));
    in.T = max(aloft, 212) + uniform(columns, levels, 752) - 0.5;
    in.humidity = (0.45 + 0.5*u(:, 3))*(in.p/1000).^0.8;
endfunction

function out = storm_soundings_run(in, put)
    function r = saturation(T, p)    // mixing ratio, by Bolton's formula
        e = 6.112*exp(17.67*(T - 273.15) ./ (T - 29.65));
        r = 0.622*e ./ (p - e);
    endfunction

    Rd = 287.04; cp = 1005.7; Lv = 2.501e6;
    T = put(in.T);
    [columns, levels] = size(T);
    p = in.p;
    vapour = put(in.humidity) .* saturation(T, ones(columns, 1)*p);
    virtual = T .* (1 + 0.61*vapour);

    parcel = T(:, 1) + 1;
    r = vapour(:, 1);
    buoyancy = zeros(T);
    for k = 2:levels
        parcel = parcel*(p(k)/p(k - 1))^(Rd/cp);
        for pass = 1:2    // condense the excess, warming the parcel
            rs = saturation(parcel, p(k));
            rain = max(r - rs, 0) ./ (1 + 0.622*Lv^2*rs ./ (cp*Rd*parcel.^2));
            parcel = parcel + Lv/cp*rain;
            r = r - rain;
        end
        buoyancy(:, k) = parcel .* (1 + 0.61*r) - virtual(:, k);
    end

    thickness = [0, Rd*log(p(1:$-1) ./ p(2:$))];
    cape = max(buoyancy, 0)*thickness';
    below = cumsum(bool2s(buoyancy > 0.5), "c") == 0;    // under the level of free convection
    inhibition = -(min(buoyancy, 0) .* below)*thickness';
    height = cumsum(virtual .* (ones(columns, 1)*thickness), "c")/9.81;
    top = max(height .* (buoyancy > 0), "c");
    water = (vapour(:, 1:$-1) + vapour(:, 2:$))*(-diff(p)')*50/9.81;

    edges = [100, 500, 1500, 3000, %inf];
    out = [];
    for c = 1:4
        k = find(cape >= edges(c) & cape < edges(c + 1) & inhibition < 150);
        out = [out; 100*length(k)/columns, mean(cape(k))/100, mean(inhibition(k)), median(top(k))/1000, mean(water(k))];
    end
endfunction

function tol = storm_soundings_tolerance()
    // Means of up to 120000 terms; no buoyancy or energy lies within rounding of a threshold.
    tol = 1e-11;
endfunction
