// A pulse-Doppler scan: beam forming, pulse compression, clutter cancelling, Doppler filters and CFAR detection.

function in = pulse_doppler_setup(scale)
    if scale == "small" then
        gates = 135; pulses = 15; taps = 11; beams = 4;
    else
        gates = 4096; pulses = 257; taps = 128; beams = 40;
    end
    channels = 2;
    in.chirp = exp(%i*%pi*0.8*((0:taps-1)' - taps/2).^2/taps);

    // Range (as a fraction), Doppler (cycles a pulse), sine of the bearing, amplitude. The last is ground clutter.
    targets = [0.21, 0.13, -0.4, 0.9; 0.48, -0.27, 0.1, 0.6; 0.77, 0.36, 0.5, 0.4; 0.33, 0, 0, 20];
    fast = zeros(gates, 4);
    for j = 1:4
        fast(floor(targets(j, 1)*gates) + (1:taps), j) = targets(j, 4)*in.chirp;
    end
    slow = exp(%i*%pi*targets(:, 3)*((0:channels-1) .*. ones(1, pulses)) ..
        + 2*%i*%pi*targets(:, 2)*(ones(1, channels) .*. (0:pulses-1)));

    // Noise from an integer hash, exact in doubles.
    k = matrix(1:gates*pulses*channels, gates, -1);
    p = 67108859;
    h = modulo(k.*k, p);
    h = modulo(h.*h + k, p)/8192;
    noise = complex(floor(h)/8192 - 0.5, h - floor(h) - 0.5);

    in.echoes = matrix(fast*slow + noise, gates*pulses, channels);
    in.gates = gates;
    in.bearings = linspace(-0.7, 0.7, beams);
endfunction

function out = pulse_doppler_run(in, put)
    echoes = put(in.echoes);
    gates = in.gates;
    channels = size(echoes, 2);
    pulses = size(echoes, 1)/gates;
    guard = 2; train = 12; threshold = 14;

    replica = put([in.chirp; zeros(gates - length(in.chirp), 1)]);
    matched = repmat(conj(fft(replica)), 1, pulses);
    taper = repmat(put(window("hm", pulses - 1)), gates, 1);
    reach = guard + train;
    cells = reach+1:gates-reach;

    out = zeros(length(in.bearings), 5);
    for b = 1:length(in.bearings)
        steering = exp(-%i*%pi*in.bearings(b)*(0:channels-1)')/channels;
        x = matrix(echoes*steering, gates, pulses);
        x = fft(fft(x, -1, 1).*matched, 1, 1);
        x = x(:, 2:$) - x(:, 1:$-1);
        P = abs(fft(x.*taper, -1, 2)).^2;

        // The mean of the training cells on both sides in range.
        C = [zeros(1, pulses - 1); cumsum(P, "r")];
        background = (C(cells - guard, :) - C(cells - reach, :) + C(cells + reach + 1, :) - C(cells + guard + 1, :))/(2*train);
        ratio = P(cells, :)./background;

        [gate, doppler] = find(ratio > threshold);
        out(b, 1:3) = [10*log10(max(P)), 10*log10(mean(ratio)), length(gate)];
        if ~isempty(gate) then
            out(b, 4:5) = [100*(mean(gate) + reach)/gates, 100*mean(doppler)/pulses];
        end
    end
endfunction

function tol = pulse_doppler_tolerance()
    // The background is a difference of running sums, which a target makes some 1e5 times larger than it.
    tol = 1e-9;
endfunction
