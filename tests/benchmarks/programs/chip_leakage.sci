// Side-channel evaluation of a simulated cipher chip: correlate its supply current with the bits of the first round.

function in = chip_leakage_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction

    if scale == "small" then n = 401; bytes = 2; samples = 23; else n = 30000; bytes = 16; samples = 200; end
    [sorted, order] = gsort(uniform(256, 1, 841));
    in.sbox = uint8(order - 1);
    in.key = uint8(floor(256*uniform(1, bytes, 842)));
    in.plain = uint8(floor(256*uniform(n, bytes, 843)));
    current = 60*uniform(n, samples, 844) + 20*uniform(n, 1, 845)*ones(1, samples);
    for b = 1:bytes
        v = double(in.sbox(double(bitxor(in.plain(:, b), repmat(in.key(b), n, 1))) + 1));
        for k = 0:7
            current(:, 10*b) = current(:, 10*b) + 5*modulo(floor(v/2^k), 2);
        end
    end
    in.traces = int16(floor(current));
endfunction

function out = chip_leakage_run(in, put)
    function w = popcount(v)
        w = zeros(size(v, 1), size(v, 2));
        for k = 1:8
            w = w + double(bitget(v, k));
        end
    endfunction

    function Z = zscore(X)
        n = size(X, 1);
        Z = (X - repmat(mean(X, 1), n, 1)) ./ repmat(stdev(X, 1), n, 1);
    endfunction

    T = double(put(in.traces));
    P = put(in.plain);
    [N, nbytes] = size(P);
    T = T - repmat(mean(T, 2), 1, size(T, 2));    // supply drift between captures
    Z = zscore(T);
    HW = popcount(in.sbox);
    guesses = repmat(uint8(0:255), N, 1);

    out = zeros(nbytes, 6);
    for b = 1:nbytes
        state = bitxor(repmat(P(:, b), 1, 256), guesses);
        H = matrix(HW(double(state) + 1), N, 256);
        R = zscore(H)' * Z / (N - 1);
        [peak, when] = max(abs(R), "c");
        [ranked, guess] = gsort(peak, "g", "d");
        t = when(guess(1));

        // Welch's t between captures with the top bit of the S-box output set and clear.
        y = in.sbox(double(state(:, guess(1))) + 1);
        high = bitand(y, uint8(128)) <> 0;
        t1 = T(high, t);
        t0 = T(~high, t);
        welch = (mean(t1) - mean(t0)) / sqrt(variance(t1)/length(t1) + variance(t0)/length(t0));
        out(b, :) = [(guess(1) - 1)/255, t/size(T, 2), ranked(1), ranked(2), median(peak), welch/sqrt(N)];
    end
endfunction

function tol = chip_leakage_tolerance()
    // The right guess leads by a wide margin; the rest is dot products of 3e4 terms.
    tol = 1e-11;
endfunction
