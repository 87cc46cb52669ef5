// Mel cepstra, their deltas and the pitch of a set of speech recordings, one recording a column.

function in = speech_features_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction

    if scale == "small" then n = 4001; recordings = 3; else n = 160000; recordings = 40; end
    in.fs = 16000;
    t = (0:n-1)'/in.fs;
    noise = uniform(n + recordings, 1, 4) - 0.5;
    envelope = max(sin(2*%pi*3.1*t), 0);
    vibrato = t + 0.002*sin(2*%pi*4.3*t);
    in.audio = zeros(n, recordings);
    for r = 1:recordings
        voice = sin(2*%pi*(103 + 3.7*r)*vibrato);
        in.audio(:, r) = envelope.*voice./(1.2 - voice) + 0.05*noise(r:r+n-1);
    end
    in.frame = 512;
    in.hop = 80;
    in.bands = 40;
    in.cepstra = 13;
endfunction

function out = speech_features_run(in, put)
    function bank = mel_bank(bands, nfft, fs)
        edges = 700*(10.^(linspace(0, 2595*log10(1 + fs/1400), bands + 2)/2595) - 1);
        f = (0:nfft/2)*fs/nfft;
        bank = zeros(bands, nfft/2 + 1);
        for b = 1:bands
            rising = (f - edges(b))/(edges(b+1) - edges(b));
            falling = (edges(b+2) - f)/(edges(b+2) - edges(b+1));
            bank(b, :) = max(0, min(rising, falling));
        end
    endfunction

    audio = put(in.audio);
    [n, recordings] = size(audio);
    N = in.frame;
    nfft = 2*N;     // padded so that the autocorrelation does not wrap round
    starts = 0:in.hop:n-N;
    count = length(starts);
    index = (1:N)'*ones(1, count) + ones(N, 1)*starts;
    taper = 0.54 - 0.46*cos(2*%pi*(0:N-1)'/(N - 1));
    bank = mel_bank(in.bands, nfft, in.fs);
    cosines = sqrt(2/in.bands)*cos(%pi*(0:in.cepstra-1)'*((1:in.bands) - 0.5)/in.bands);
    lags = 40:200;

    out = [];
    for r = 1:recordings
        x = audio(:, r);
        x = [x(1); x(2:$) - 0.97*x(1:$-1)];
        frames = matrix(x(index), N, count) .* repmat(taper, 1, count);
        power = abs(fft([frames; zeros(N, count)], -1, 1)).^2;

        mfcc = cosines*log(bank*power(1:N+1, :) + 1e-10);
        delta = (mfcc(:, 3:$) - mfcc(:, 1:$-2))/2;

        correlation = real(fft(power, 1, 1));
        energy = correlation(1, :);
        [peak, k] = max(correlation(lags + 1, :), "r");
        pitch = in.fs ./ (k + lags(1) - 1);
        voiced = peak > 0.3*energy & energy > 0.2*mean(energy);
        crossings = sum(abs(diff(sign(frames), 1, 1)), "r")/(2*N);

        out(:, r) = [mean(mfcc(:, voiced), "c"); stdev(delta, "c"); median(pitch(voiced))/100; ..
                     sum(voiced)/count; mean(crossings)];
    end
endfunction

function tol = speech_features_tolerance()
    // The noise floor keeps every band well above the rounding of the transform.
    tol = 1e-10;
endfunction
