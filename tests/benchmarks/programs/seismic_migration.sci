// Split-step Fourier depth migration of a zero-offset seismic section.

function in = seismic_migration_setup(scale)
    if scale == "small" then
        nt = 125; nx = 63; nz = 7;
    else
        nt = 1024; nx = 3072; nz = 56;
    end
    in.dt = 0.004; in.dx = 12.5; in.dz = 15;
    in.fmax = 81;
    [T, X] = ndgrid(in.dt*(0:nt-1), in.dx*(0:nx-1));
    in.section = zeros(nt, nx);
    for k = 1:4
        arrival = 0.8*k/4*nz*in.dz/1000 + 0.02*sin(X/(150*k) + k);
        a = (%pi*25*(T - arrival)).^2;
        in.section = in.section + (-0.8)^k*(1 - 2*a).*exp(-min(a, 50));     // Ricker wavelet
    end
    [Z, X] = ndgrid(in.dz*(1:nz), in.dx*(0:nx-1));
    in.velocity = 1830 + 0.7*Z + 140*sin(X/410 + Z/260);
endfunction

function out = seismic_migration_run(in, put)
    section = put(in.section);
    slowness = 2 ./ put(in.velocity);       // exploding reflectors: half the velocity
    [nt, nx] = size(section);
    nz = size(slowness, 1);

    nw = floor(in.fmax*nt*in.dt);
    w = put(2*%pi*(1:nw)'/(nt*in.dt));
    kx = put(2*%pi*[0:ceil(nx/2)-1, -floor(nx/2):-1]/(nx*in.dx));
    W2 = repmat(w.^2, 1, nx);
    KX2 = repmat(kx.^2, nw, 1);

    P = fft(section, -1, 1);
    P = P(2:nw+1, :);
    depth = zeros(slowness);
    for iz = 1:nz
        s0 = mean(slowness(iz, :));
        kz = sqrt(s0^2*W2 - KX2);           // imaginary for evanescent waves, which then decay
        P = fft(fft(P, -1, 2) .* exp(%i*in.dz*kz), 1, 2);
        P = P .* exp(%i*in.dz*w*(slowness(iz, :) - s0));
        depth(iz, :) = 2*real(sum(P, "r"))/nt;
    end

    out = [sqrt(mean(depth.^2, "c")); max(abs(depth), "r")'; depth(:, round(nx/3))];
endfunction

function tol = seismic_migration_tolerance()
    // No step gains energy, but the square root loses digits next to the evanescent limit.
    tol = 1e-10;
endfunction
