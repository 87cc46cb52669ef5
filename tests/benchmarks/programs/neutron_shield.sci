// Fast neutrons through a layered shield by Monte Carlo, with Woodcock's rejection of virtual collisions.

function in = neutron_shield_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction

    if scale == "small" then n = 3001; else n = 2000000; end
    in.seeds = ceil(2147483646*uniform(n, 1, 831));
    in.faces = [0; 3; 9; 11];           // cm: steel, polyethylene, lead
    in.sigma = [0.30; 0.42; 0.22];      // total cross-section, 1/cm
    in.capture = [0.06; 0.03; 0.02];
    in.mass = [56; 1; 207];
    in.flights = 40;
endfunction

function out = neutron_shield_run(in, put)
    function [u, s] = lehmer(s)    // each history has a stream of its own
        s = modulo(48271*s, 2147483647);
        u = s/2147483647;
    endfunction

    s = put(in.seeds);
    N = length(s);
    smax = max(in.sigma);
    [u, s] = lehmer(s); mu = sqrt(u);
    [u, s] = lehmer(s); E = 0.5 - 1.4*log(u);    // MeV
    x = zeros(s);
    Eout = []; back = 0; heat = zeros(3, 1);

    for k = 1:in.flights
        [u, s] = lehmer(s);
        x = x - mu.*log(u)/smax;
        fast = E >= 1e-3;
        Eout = [Eout; E(fast & x >= in.faces($))];
        back = back + sum(fast & x <= 0);
        gone = x <= 0 | x >= in.faces($) | ~fast;
        x(gone) = []; mu(gone) = []; E(gone) = []; s(gone) = [];
        if isempty(x) then break; end

        layer = dsearch(x, in.faces);
        [u, s] = lehmer(s);
        hit = find(u*smax < in.sigma(layer));
        if isempty(hit) then continue; end
        where = layer(hit);
        A = in.mass(where);
        [u1, t] = lehmer(s(hit)); [u2, t] = lehmer(t); [u3, t] = lehmer(t);
        s(hit) = t;

        c = 2*u1 - 1;    // isotropic in the centre-of-mass frame
        q = A.^2 + 2*A.*c + 1;
        Enew = E(hit) .* q ./ (A + 1).^2;
        Enew(u2 < in.capture(where)) = 0;
        for j = 1:3
            heat(j) = heat(j) + sum((E(hit) - Enew) .* (where == j));
        end
        c = (1 + A.*c) ./ sqrt(q);
        mu(hit) = mu(hit).*c + sqrt(max((1 - mu(hit).^2).*(1 - c.^2), 0)) .* cos(2*%pi*u3);
        E(hit) = Enew;
    end

    [bin, spectrum] = dsearch(log10(Eout), -3:0.5:1.5);
    out = [length(Eout); back; sum(Eout); heat; spectrum(:)]/N;
endfunction

function tol = neutron_shield_tolerance()
    // The streams are exact and a history decided by rounding is very unlikely; the tallies are sums of 2e6 terms.
    tol = 1e-10;
endfunction
