// B-mode ultrasound image from steered plane waves, by delay-and-sum of baseband channel data.

function in = ultrasound_imaging_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction


    if scale == "small" then
        elements = 11; nz = 37; nx = 23; in.angles = [-0.1, 0.1]; targets = 4;
    else
        elements = 64; nz = 600; nx = 400; in.angles = [-0.15, 0, 0.15]; targets = 24;
    end
    samples = 701;
    in.c = 1.54; in.f0 = 5; in.fs = 10;     // millimetres and microseconds
    in.probe = 0.3*((1:elements) - (elements + 1)/2);
    in.x = linspace(in.probe(1), in.probe($), nx);
    in.z = linspace(5, 35, nz);
    u = uniform(targets, 2, 141);
    x = in.probe($)*(2*u(:, 1) - 1);
    z = 7 + 26*u(:, 2);
    t = (0:samples-1)'*ones(1, elements)/in.fs;
    in.echoes = list();
    for a = in.angles
        seed = 142 + 2*length(in.echoes);
        iq = 0.1*complex(uniform(samples, elements, seed) - 0.5, uniform(samples, elements, seed + 1) - 0.5);
        for k = 1:targets
            delay = ones(samples, 1)*(z(k)*cos(a) + x(k)*sin(a) + sqrt((in.probe - x(k)).^2 + z(k)^2))/in.c;
            iq = iq + exp(-min(((t - delay)/0.3).^2, 50) - 2*%pi*%i*in.f0*delay);
        end
        in.echoes($+1) = iq;
    end
endfunction

function out = ultrasound_imaging_run(in, put)
    [Z, X] = ndgrid(put(in.z), put(in.x));
    [nz, nx] = size(Z);
    X = X(:);
    Z = Z(:);
    fnumber = 1.5;

    focused = zeros(Z);
    energy = zeros(Z);
    for a = 1:length(in.angles)
        iq = put(in.echoes(a));
        samples = size(iq, 1);
        outward = Z*cos(in.angles(a)) + X*sin(in.angles(a));
        for e = 1:length(in.probe)
            offset = X - in.probe(e);
            delay = (outward + sqrt(offset.^2 + Z.^2))/in.c;
            position = min(delay*in.fs + 1, samples - 1);
            k = floor(position);
            w = position - k;
            aperture = cos(%pi*min(abs(offset)*fnumber./Z, 0.5)).^2;    // a Hann window that widens with depth
            echo = aperture .* ((1 - w).*iq(k, e) + w.*iq(k + 1, e));
            focused = focused + echo .* exp(2*%pi*%i*in.f0*delay);
            energy = energy + abs(echo).^2;
        end
    end

    envelope = matrix(abs(focused), nz, nx);
    coherence = abs(focused).^2 ./ (length(in.angles)*length(in.probe)*energy);
    dB = 20*log10(envelope/max(envelope));
    dB(dB < -50) = -50;
    grey = 1 + dB/50;
    out = [mean(grey, "c"); max(grey, "r")'; stdev(grey); mean(coherence); max(coherence)];
endfunction

function tol = ultrasound_imaging_tolerance()
    // Carrier phases reach 1500 radians, and the interpolation is continuous across samples.
    tol = 1e-10;
endfunction
