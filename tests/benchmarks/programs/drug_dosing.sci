// Virtual trial of an oral drug with saturable elimination, each dose adjusted to the last trough level.

function in = drug_dosing_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction


    if scale == "small" then
        n = 907; in.doses = 3; in.substeps = 8;
    else
        n = 300000; in.doses = 4; in.substeps = 12;
    end
    typical = [0.8, 30, 55, 5, 22, 4];      // ka, V1, V2, Q, Vmax, Km
    in.patients = repmat(typical, n, 1) .* exp(uniform(n, 6, 21) - 0.5);
    in.weight = 45 + 60*uniform(n, 1, 22);
    in.interval = 6;
    in.window = [3, 5];
endfunction

function out = drug_dosing_run(in, put)
    function dy = kinetics(y, p)    // amounts in the gut, the plasma and the tissues
        c = y(:, 2) ./ p.V1;
        absorbed = p.ka .* y(:, 1);
        exchange = p.Q .* (c - y(:, 3)./p.V2);
        dy = [-absorbed, absorbed - exchange - p.Vmax.*c./(p.Km + c), exchange];
    endfunction

    theta = put(in.patients);
    build = put(in.weight)/70;
    p = struct("ka", theta(:, 1), "V1", theta(:, 2).*build, "V2", theta(:, 3).*build, ..
        "Q", theta(:, 4).*build.^0.75, "Vmax", theta(:, 5).*build.^0.75, "Km", theta(:, 6));
    n = size(theta, 1);
    h = in.interval/in.substeps;

    y = zeros(theta(:, 1:3));
    dose = 200*ones(build);
    out = [];
    for d = 1:in.doses
        y(:, 1) = y(:, 1) + dose;
        c = y(:, 2) ./ p.V1;
        peak = c;
        auc = 0;
        for s = 1:in.substeps
            k1 = kinetics(y, p);
            k2 = kinetics(y + h/2*k1, p);
            k3 = kinetics(y + h/2*k2, p);
            k4 = kinetics(y + h*k3, p);
            y = y + h/6*(k1 + 2*k2 + 2*k3 + k4);
            before = c;
            c = y(:, 2) ./ p.V1;
            auc = auc + h*(before + c)/2;
            peak = max(peak, c);
        end

        low = c < in.window(1);
        high = c > in.window(2);
        out(d, :) = [mean(dose)/10, median(c), mean(peak), exp(mean(log(auc))), stdev(auc), 100*sum(~low & ~high)/n];
        dose(low) = 1.25*dose(low);
        dose(high) = 0.7*dose(high);
    end
endfunction

function tol = drug_dosing_tolerance()
    // Decaying dynamics inside the stability region; no trough lies within rounding of a limit.
    tol = 1e-11;
endfunction
