// A day of a satellite constellation on Kepler orbits with J2 drift: eclipses, and passes over ground stations.

function in = satellite_coverage_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction

    if scale == "small" then n = 53; epochs = 97; stations = 3; else n = 1200; epochs = 2880; stations = 24; end
    u = uniform(n, 6, 8);
    in.elements = [7400 + 1500*u(:, 1), 0.08*u(:, 2), 0.7 + u(:, 3), 2*%pi*u(:, 4:6)];
    in.t = (0:epochs-1)*86400/epochs;
    in.latitude = linspace(-55, 65, stations);
    in.longitude = modulo(137.5*(1:stations), 360);
    in.mask = 10;
endfunction

function out = satellite_coverage_run(in, put)
    function E = kepler(M, e)
        E = M + e.*sin(M);
        change = 1;
        while change > 1e-10
            dE = (E - e.*sin(E) - M) ./ (1 - e.*cos(E));
            E = E - dE;
            change = max(abs(dE));
        end
    endfunction

    function [u, v] = turn(x, y, angle)
        c = cos(angle);
        s = sin(angle);
        u = c.*x - s.*y;
        v = s.*x + c.*y;
    endfunction

    mu = 398600.4418; Re = 6378.137; J2 = 1.08263e-3; spin = 7.2921159e-5;
    elements = put(in.elements);
    t = put(in.t);
    a = elements(:, 1); e = elements(:, 2); tilt = elements(:, 3);
    n = size(elements, 1);
    wide = ones(t);

    motion = sqrt(mu ./ a.^3);
    drift = 1.5*J2*motion.*(Re ./ (a.*(1 - e.^2))).^2;
    node = elements(:, 4)*wide - (drift.*cos(tilt))*t;
    perigee = elements(:, 5)*wide + (drift.*(2 - 2.5*sin(tilt).^2))*t;
    E = kepler(modulo(elements(:, 6)*wide + motion*t, 2*%pi), e*wide);

    [x, y] = turn((a*wide).*(cos(E) - e*wide), ((a.*sqrt(1 - e.^2))*wide).*sin(E), perigee);
    z = y.*(sin(tilt)*wide);
    [x, y] = turn(x, y.*(cos(tilt)*wide), node);
    eclipsed = x < 0 & y.^2 + z.^2 < Re^2;      // the Sun lies along x at the equinox
    [x, y] = turn(x, y, -spin*ones(n, 1)*t);

    out = zeros(length(in.latitude), 6);
    for s = 1:length(in.latitude)
        up = [cosd(in.latitude(s))*[cosd(in.longitude(s)), sind(in.longitude(s))], sind(in.latitude(s))];
        dx = x - Re*up(1);
        dy = y - Re*up(2);
        dz = z - Re*up(3);
        distance = sqrt(dx.^2 + dy.^2 + dz.^2);
        elevation = asin((up(1)*dx + up(2)*dy + up(3)*dz) ./ distance)*180/%pi;
        visible = elevation > in.mask;

        in_view = sum(visible, "r");
        passes = sum(visible(:, 2:$) & ~visible(:, 1:$-1));
        loss = 92.45 + 20*log10(12*distance(visible));      // free space, in dB at 12 GHz
        out(s, :) = [mean(in_view), min(in_view), passes/n, mean(max(elevation, "r")), mean(loss), ..
                     100*sum(visible & eclipsed)/sum(in_view)];
    end
endfunction

function tol = satellite_coverage_tolerance()
    // Angles up to 100 radians are good to 1e-14; a sighting decided by rounding has odds near 1e-6.
    tol = 1e-10;
endfunction
