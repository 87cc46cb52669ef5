// Electron density of a crystal from diffraction amplitudes alone, by charge flipping.

function in = crystal_phasing_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction

    if scale == "small" then
        n = [18, 15, 14]; atoms = 9; in.cycles = 6;
    else
        n = [160, 144, 120]; atoms = 2000; in.cycles = 12;
    end
    u = uniform(atoms, 2, 701);
    rho = zeros(prod(n), 1);
    for a = 1:atoms
        k = ceil(prod(n)*u(a, 1));
        rho(k) = rho(k) + 6 + 10*u(a, 2)^4;
    end
    [H, K, L] = ndgrid(min(0:n(1)-1, n(1):-1:1)/n(1), min(0:n(2)-1, n(2):-1:1)/n(2), min(0:n(3)-1, n(3):-1:1)/n(3));
    s2 = H.^2 + K.^2 + L.^2;
    in.amplitude = abs(fft(matrix(rho, n))) .* exp(-6*s2) .* (s2 > 0 & s2 < 0.2017);    // zero where not measured
    in.start = matrix(uniform(prod(n), 1, 702), n);
endfunction

function out = crystal_phasing_run(in, put)
    amplitude = put(in.amplitude);
    G = fft(put(in.start));
    measured = find(amplitude > 0);
    observed = amplitude(measured);
    weak = observed < 0.25*mean(observed);
    total = sum(observed);

    history = zeros(in.cycles, 3);
    charge = 0;
    for cycle = 1:in.cycles
        // Keep the phases, impose the amplitudes; weak reflections are left free.
        g = G(measured);
        modulus = abs(g);
        f = observed .* g ./ modulus;
        if cycle > 1 then
            f(weak) = g(weak);
        end
        F = complex(zeros(amplitude));
        F(measured) = f;
        F(1) = charge;
        rho = real(ifft(F));

        sigma = sqrt(mean(rho.^2) - mean(rho)^2);
        low = rho < 1.1*sigma;
        flipped = rho;
        flipped(low) = -rho(low);
        G = fft(flipped);
        charge = real(G(1));
        residual = sum(abs(observed - modulus*total/sum(modulus)))/total;
        history(cycle, :) = [residual, mean(flipped)/sigma, sum(low)/length(rho)];
    end

    peaks = gsort(rho(rho > 2*sigma))/sigma;
    projection = max(sum(rho, 3), "c")/sigma;
    out = [history(:); peaks(1:20); projection];
endfunction

function tol = crystal_phasing_tolerance()
    // Each of the 12 cycles about doubles the rounding in the phases; a voxel that near the threshold is unlikely.
    tol = 1e-8;
endfunction
