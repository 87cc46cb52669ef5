// Find rolling-bearing faults in vibration records: the most impulsive band, then its envelope spectrum.

function in = bearing_faults_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction


    if scale == "small" then
        n = 2025; machines = 7; in.bands = 3;
    else
        n = 65536; machines = 96; in.bands = 10;
    end
    in.fs = 20000;
    t = (0:n-1)'/in.fs;
    u = uniform(4, machines, 51);
    fault = 80 + 120*u(1, :);
    resonance = 2000 + 6000*u(2, :);
    since = (t*fault - floor(t*fault)) * diag(1 ./ fault);      // time since the last impact
    in.signal = (exp(-900*since) .* sin(2*%pi*since*diag(resonance))) * diag(1 + 2*u(3, :)) ..
        + sin(2*%pi*t*(24 + 6*u(4, :))) + uniform(n, machines, 52) - 0.3;
endfunction

function out = bearing_faults_run(in, put)
    x = put(in.signal);
    [n, machines] = size(x);
    f = (0:n-1)'*in.fs/n;

    x = x - ones(n, 1)*mean(x, "r");
    level = sqrt(mean(x.^2, "r"));
    crest = max(abs(x), "r") ./ level;
    X = fft(x, -1, 1);

    centres = linspace(2000, 8000, in.bands);
    width = 6000/in.bands;
    best = zeros(level);
    band = zeros(level);
    envelope = zeros(x);
    for fc = centres
        gain = 2*exp(-((f - fc)/width).^4) .* (f < in.fs/2);    // one-sided, so the result is analytic
        e2 = abs(fft(X .* repmat(gain, 1, machines), 1, 1)).^2;
        kurt = mean(e2.^2, "r") ./ mean(e2, "r").^2;
        better = find(kurt > best);
        if better <> [] then
            best(better) = kurt(better);
            band(better) = fc;
            envelope(:, better) = sqrt(e2(:, better));
        end
    end

    taper = window("hn", n)';
    envelope = (envelope - ones(n, 1)*mean(envelope, "r")) .* (taper*ones(1, machines));
    spectrum = abs(fft(envelope, -1, 1))*2/sum(taper);
    search = find(f > 51 & f < 499);
    [peak, k] = max(spectrum(search, :), "r");
    frequency = f(search(1)) + (k - 1)*in.fs/n;
    contrast = 20*log10(peak ./ median(spectrum(search, :), "r"));
    out = [level; crest; best; band/1000; frequency/100; peak; contrast/10]';
endfunction

function tol = bearing_faults_tolerance()
    // Transforms are good to a few %eps*log2(n), and noise keeps bands and peaks from tying.
    tol = 1e-11;
endfunction
