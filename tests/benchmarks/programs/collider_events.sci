// Dimuon mass spectrum and forward-backward asymmetry of collider events under shifts of the momentum scale.

function in = collider_events_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction


    if scale == "small" then n = 3001; shifts = 3; else n = 1500000; shifts = 36; end
    u = uniform(n, 7, 81);
    mass = 91.19 + 1.25*tan(3.08*(u(:, 1) - 0.5));
    rapidity = 4*(u(:, 2) - 0.5);
    gap = 3.4*(u(:, 3) - 0.47);
    pt = mass ./ (2*cosh(gap));
    phi = 2*%pi*u(:, 4);
    in.pt = [pt.*(0.97 + 0.06*u(:, 5)), pt.*(0.97 + 0.06*u(:, 6))];
    in.eta = [rapidity + gap, rapidity - gap];
    in.phi = [phi, phi + %pi + 0.4*(u(:, 7) - 0.5)];
    in.weight = 1 + 0.2*sin(1:n)';
    in.shifts = linspace(-0.01, 0.01, shifts);
    in.edges = 70:2:110;
endfunction

function out = collider_events_run(in, put)
    raw = put(in.pt);
    eta = put(in.eta);
    phi = put(in.phi);
    weight = put(in.weight);
    n = size(raw, 1);
    muon = 0.10566;

    crack = abs(eta) > 1.37 & abs(eta) < 1.52;
    accepted = and(abs(eta) < 2.4 & ~crack, "c");
    out = [];
    for shift = in.shifts
        pt = raw .* (1 + shift*(1 + 0.3*eta.^2));
        keep = accepted & max(pt, "c") > 27 & min(pt, "c") > 20;
        pt = pt(keep, :);
        w = weight(keep);

        px = pt.*cos(phi(keep, :));
        py = pt.*sin(phi(keep, :));
        pz = pt.*sinh(eta(keep, :));
        E = sqrt(pt.^2 + pz.^2 + muon^2);
        qt2 = sum(px, 2).^2 + sum(py, 2).^2;
        mass = sqrt(sum(E, 2).^2 - qt2 - sum(pz, 2).^2);
        // The decay angle in the Collins-Soper frame.
        cosine = 2*sign(sum(pz, 2)) .* (pz(:, 1).*E(:, 2) - pz(:, 2).*E(:, 1)) ./ (mass.*sqrt(mass.^2 + qt2));

        [bin, counts] = dsearch(mass, in.edges);
        peak = bin > 0 & abs(mass - 91) < 10;
        total = sum(w(peak));
        centre = sum(w(peak).*mass(peak))/total;
        width = sqrt(sum(w(peak).*(mass(peak) - centre).^2)/total);
        asymmetry = (sum(w(peak & cosine > 0)) - sum(w(peak & cosine < 0)))/total;
        out = [out; centre - 91, width, asymmetry, mean(cosine.^2), total/n, 10*counts(:)'/n];
    end
endfunction

function tol = collider_events_tolerance()
    // An event within rounding of a cut or a bin edge has odds near 1e-6; the peak position
    // is a mean of 1e6 terms less an offset 100 times the result.
    tol = 1e-10;
endfunction
