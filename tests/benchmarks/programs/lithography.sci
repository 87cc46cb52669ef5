// Printed area of a photomask through focus and dose, by Abbe's sum over the points of an annular source.

function in = lithography_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction


    if scale == "small" then
        cells = [9, 7]; points = 4; in.focus = [0, 90];
    else
        cells = [160, 96]; points = 16; in.focus = [0, 40, 80, 120];
    end
    layout = bool2s(uniform(cells(1), cells(2), 111) > 0.55) .*. ones(7, 9);
    in.mask = layout - sqrt(0.06)*(1 - layout);     // attenuated phase-shift mask
    angle = 2*%pi*((1:points)' - 0.37)/points;
    radius = 0.62 + 0.21*modulo((1:points)', 2);
    in.source = [radius.*cos(angle), radius.*sin(angle)];
    in.pixel = 14; in.wavelength = 193.37; in.NA = 0.93;
    in.blur = 18;
    in.doses = [0.9, 1, 1.1];
endfunction

function out = lithography_run(in, put)
    mask = put(in.mask);
    [m, n] = size(mask);
    fy = put(((0:m-1) - floor(m/2))/(m*in.pixel));
    fx = put(((0:n-1) - floor(n/2))/(n*in.pixel));
    [FX, FY] = meshgrid(fx, fy);
    cutoff = in.NA/in.wavelength;
    threshold = 0.3;

    orders = fftshift(fft2(mask));
    diffusion = ifftshift(exp(-2*(%pi*in.blur)^2*(FX.^2 + FY.^2)));
    drawn = mask > 0.5;
    points = size(in.source, 1);

    out = [];
    for z = in.focus
        aerial = zeros(mask);
        for p = 1:points
            rho2 = (FX + cutoff*in.source(p, 1)).^2 + (FY + cutoff*in.source(p, 2)).^2;
            passed = rho2 < cutoff^2;
            pupil = zeros(orders);
            pupil(passed) = exp(2*%pi*%i*z*sqrt(1/in.wavelength^2 - rho2(passed)));
            field = ifft(ifftshift(orders.*pupil));
            aerial = aerial + real(field.*conj(field))/points;
        end
        latent = real(ifft(fft(aerial).*diffusion));

        gx = (latent(:, [2:n, 1]) - latent(:, [n, 1:n-1]))/(2*in.pixel);
        gy = (latent([2:m, 1], :) - latent([m, 1:m-1], :))/(2*in.pixel);
        logslope = sqrt(gx.^2 + gy.^2) ./ latent;
        for dose = in.doses
            printed = dose*latent > threshold;
            edge = abs(dose*latent - threshold) < 0.03;
            out = [out; sum(printed)/(m*n), sum(printed <> drawn)/(m*n), 100*mean(logslope(edge)), dose*max(latent)];
        end
    end
endfunction

function tol = lithography_tolerance()
    // Transforms are good to a few %eps*log2(n); a pixel within that of a threshold has odds near 1e-7.
    tol = 1e-11;
endfunction
