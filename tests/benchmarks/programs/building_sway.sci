// Incremental dynamic analysis of a yielding shear building under many earthquake records and intensities.

function in = building_sway_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction

    if scale == "small" then
        storeys = 5; records = 13; levels = 4; steps = 60;
    else
        storeys = 12; records = 1000; levels = 30; steps = 200;
    end
    in.dt = 0.02;
    in.noise = uniform(records, steps, 721) - 0.5;
    in.pga = linspace(1, 12, levels);    // m/s^2
    in.stiffness = linspace(1100, 500, storeys);    // per unit floor mass
    in.yield = 0.012;    // storey drift, m
    in.hardening = 0.05;
    in.height = 3.2;
endfunction

function out = building_sway_run(in, put)
    [records, steps] = size(in.noise);
    storeys = length(in.stiffness);
    levels = length(in.pga);
    dt = in.dt;

    // White noise through a Kanai-Tajimi soil filter and an envelope, scaled to a unit peak.
    r = min(0:steps-1, steps:-1:1)/(steps*dt*2.0);
    soil = sqrt((1 + 1.44*r.^2) ./ ((1 - r.^2).^2 + 1.44*r.^2)) .* r.^2 ./ (r.^2 + 0.02);
    t = (1:steps)/steps;
    ground = real(fft(fft(put(in.noise), -1, 2) .* repmat(soil, records, 1), 1, 2));
    ground = ground .* repmat(t.*exp(-4*t), records, 1);
    ground = ground ./ repmat(max(abs(ground), "c"), 1, steps);
    ground = kron(in.pga', ground);    // one row per record and intensity

    B = eye(storeys, storeys) - diag(ones(1, storeys - 1), 1);    // floor displacements to drifts
    S = diag(in.stiffness)*B';
    C = 0.15*eye(B) + 0.002*B*S;
    u = put(zeros(records*levels, storeys));
    v = u; drift = u; elastic = u; peak = u;
    for k = 1:steps
        force = (in.hardening*drift + (1 - in.hardening)*elastic)*S;
        v = v - dt*(force + v*C + ground(:, k)*ones(1, storeys));
        u = u + dt*v;
        previous = drift;
        drift = u*B;
        elastic = min(max(elastic + drift - previous, -in.yield), in.yield);
        peak = max(peak, abs(drift));
    end

    [demand, storey] = max(100*peak/in.height, "c");
    demand = gsort(matrix(demand, records, levels), "r", "i");
    fractiles = demand(ceil([0.16, 0.5, 0.84]*(records - 0.5)), :);
    permanent = matrix(max(abs(drift - elastic), "c"), records, levels);
    out = [fractiles; mean(bool2s(demand > 1), "r"); 100*mean(permanent, "r")/in.height; ..
           mean(matrix(storey, records, levels), "r")/storeys];
endfunction

function tol = building_sway_tolerance()
    // The motion is damped and the spring law continuous, so rounding grows only with the 200 steps.
    tol = 1e-10;
endfunction
