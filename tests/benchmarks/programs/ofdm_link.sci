// Error rates of a coded 16-QAM OFDM link over fading channels with soft Viterbi decoding, one frame a column.

function in = ofdm_link_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction

    function z = gaussian(m, n, seed)   // complex, of unit power
        z = sqrt(-log(uniform(m, n, seed))) .* exp(2*%pi*%i*uniform(m, n, seed + 1));
    endfunction

    if scale == "small" then frames = 37; in.snr = [6, 12]; else frames = 16000; in.snr = [6, 10, 14]; end
    in.bits = [bool2s(uniform(124, frames, 17) > 0.5); zeros(4, frames)];   // the tail empties the encoder
    in.taps = diag(sqrt([0.5, 0.25, 0.15, 0.1]))*gaussian(4, frames, 18);
    in.noise = gaussian(72, frames, 20);
    in.prefix = 8;
endfunction

function out = ofdm_link_run(in, put)
    function y = delayed(x, d)
        y = [zeros(d, size(x, 2)); x(1:$-d, :)];
    endfunction

    function decoded = viterbi(llr, generators)     // a state is the last four bits, the newest being the lowest
        [steps, frames] = size(llr);
        steps = steps/2;
        state = (0:15)';
        recent = modulo(floor(state*[1, 1/2, 1/4, 1/8]), 2);
        sent0 = 2*modulo([recent, zeros(16, 1)]*generators', 2) - 1;
        sent1 = 2*modulo([recent, ones(16, 1)]*generators', 2) - 1;
        parent = floor(state/2) + 1;

        metric = repmat([0; -1e6*ones(15, 1)], 1, frames);
        choices = list();
        for t = 1:steps
            pair = llr(2*t-1:2*t, :);
            m0 = metric(parent, :) + sent0*pair;
            m1 = metric(parent + 8, :) + sent1*pair;
            choices(t) = m1 > m0;
            metric = max(m0, m1);
        end

        decoded = zeros(llr(1:steps, :));
        s = zeros(llr(1, :));
        for t = steps:-1:1
            decoded(t, :) = modulo(s, 2);
            choice = choices(t);
            s = floor(s/2) + 8*matrix(choice(s + 1 + 16*(0:frames-1)), 1, -1);
        end
    endfunction

    bits = put(in.bits);
    taps = put(in.taps);
    noise = put(in.noise);
    [steps, frames] = size(bits);
    N = steps/2;
    generators = [1 0 0 1 1; 1 1 1 0 1];
    shuffle = modulo(37*(0:2*steps-1), 2*steps) + 1;

    coded = zeros([bits; bits]);
    for g = 1:2
        total = bits;
        for d = find(generators(g, 2:$))
            total = total + delayed(bits, d);
        end
        coded(g:2:$, :) = modulo(total, 2);
    end
    b = 2*coded(shuffle, :) - 1;
    symbols = (b(1:4:$, :).*(2 - b(2:4:$, :)) + %i*b(3:4:$, :).*(2 - b(4:4:$, :)))/sqrt(10);

    x = fft(symbols, 1, 1)*sqrt(N);
    x = [x($-in.prefix+1:$, :); x];
    power = abs(x).^2;
    crest = mean(10*log10(max(power, "r") ./ mean(power, "r")));
    faded = zeros(x);
    for k = 1:size(taps, 1)
        faded = faded + delayed(x, k - 1) .* repmat(taps(k, :), size(x, 1), 1);
    end
    H = fft([taps; zeros(N - size(taps, 1), frames)], -1, 1);
    gain = real(H.*conj(H));

    out = [];
    for snr = in.snr
        y = faded + 10^(-snr/20)*noise;
        Z = sqrt(10/N)*fft(y(in.prefix+1:$, :), -1, 1) .* conj(H);
        soft = zeros(b);
        soft(1:4:$, :) = real(Z);
        soft(2:4:$, :) = 2*gain - abs(real(Z));
        soft(3:4:$, :) = imag(Z);
        soft(4:4:$, :) = 2*gain - abs(imag(Z));
        llr = zeros(soft);
        llr(shuffle, :) = soft;

        wrong = viterbi(llr, generators) <> bits;
        out = [out; sum(soft.*b < 0)/size(b, "*"), sum(wrong)/size(bits, "*"), sum(or(wrong, "r"))/frames, crest/10];
    end
endfunction

function tol = ofdm_link_tolerance()
    // Counts of errors are exact unless rounding decides a surviving path, which has odds near 1e-7.
    tol = 1e-11;
endfunction
