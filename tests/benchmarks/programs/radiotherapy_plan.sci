// Intensity-modulated four-field radiotherapy plan on a CT volume, with dose-volume statistics.

function in = radiotherapy_plan_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction

    if scale == "small" then
        n = [23, 19, 11]; in.iterations = 3;
    else
        n = [192, 160, 96]; in.iterations = 20;
    end
    [X, Y, Z] = ndgrid(linspace(-1, 1, n(1)), linspace(-1, 1, n(2)), linspace(-1, 1, n(3)));
    body = X.^2 + Y.^2 < 0.9137;
    lung = (abs(X) - 0.5).^2 + 0.4*Y.^2 + 0.1*Z.^2 < 0.1013;
    tumour = (X - 0.15).^2 + (Y - 0.05).^2 + 0.5*Z.^2 < 0.0911;
    cord = X.^2 + (Y + 0.45).^2 < 0.0203;
    in.ct = -980 + 1000*body - 750*(lung & ~tumour) + 500*cord + 30*matrix(uniform(prod(n), 1, 731) - 0.5, n);
    in.organ = bool2s(body) + tumour + 2*cord;    // 1 tissue, 2 tumour, 3 spinal cord
    in.hounsfield = [-1000, -100, 100, 1000, 3000];
    in.density = [0.001, 0.93, 1.07, 1.55, 2.6];
    in.voxel = [36, 24] ./ n(1:2);    // cm
    in.prescription = 60;
endfunction

function out = radiotherapy_plan_run(in, put)
    function d = deposit(depth)    // build-up, then attenuation
        d = (1 - 0.7*exp(-1.5*depth)) .* exp(-0.045*depth);
    endfunction

    ct = put(in.ct);
    organ = put(in.organ);
    n = size(ct);
    rho = matrix(interp1(in.hounsfield, in.density, ct(:), "linear"), n);
    goal = in.prescription*(organ == 2);
    weight = 0.02*(organ == 1) + (organ == 2) + 0.5*(organ == 3);

    // Two opposed beams along each of the first two axes.
    along = [1, 1, 2, 2];
    copies = [n(1), 1, 1; 1, n(2), 1];
    beam = list(); fluence = list(); wanted = list();
    for b = 1:4
        d = along(b);
        depth = cumsum(rho, d) - rho/2;
        if modulo(b, 2) == 0 then
            depth = repmat(sum(rho, d), copies(d, :)) - depth;
        end
        beam(b) = deposit(in.voxel(d)*depth);
        wanted(b) = sum(beam(b) .* weight .* goal, d);
        fluence(b) = 20*(wanted(b) > 0);
    end

    cost = zeros(in.iterations, 1);
    for it = 1:in.iterations
        dose = zeros(rho);
        for b = 1:4
            dose = dose + beam(b) .* repmat(fluence(b), copies(along(b), :));
        end
        cost(it) = sqrt(sum(weight .* (dose - goal).^2)/sum(weight));
        weighted = weight .* dose;
        for b = 1:4    // multiplicative least-squares step, which keeps the fluence positive
            fluence(b) = fluence(b) .* wanted(b) ./ (sum(beam(b) .* weighted, along(b)) + 1e-9);
        end
    end

    out = cost;
    for k = 1:3
        received = gsort(dose(organ == k));
        out = [out; mean(received); received(ceil([2; 20; 50; 80; 98]*length(received)/100))];
    end
endfunction

function tol = radiotherapy_plan_tolerance()
    // Sums of up to 3e6 positive terms in any order; the iteration does not amplify their rounding.
    tol = 1e-10;
endfunction
