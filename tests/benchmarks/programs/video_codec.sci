// Rate and distortion of a predictive video coder with an 8 by 8 cosine transform, at several qualities.

function in = video_codec_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction


    if scale == "small" then
        m = 40; n = 56; frames = 3; in.steps = [6, 20];
    else
        m = 720; n = 1280; frames = 10; in.steps = [3, 6, 12, 24, 48];
    end
    [Y, X] = ndgrid(1:m, 1:n);
    grain = uniform(m, n, 91) - 0.5;
    in.video = zeros(m, n, frames);
    for t = 1:frames
        in.video(:, :, t) = 128 + 70*sin((X + 3*t)/23).*cos(Y/31) + 40*tanh(4*sin((X + 2*Y - 5*t)/47)) ..
            + 30*circshift(grain, [7*t, 11*t]);
    end
endfunction

function out = video_codec_run(in, put)
    function B = to_blocks(A)       // one block per column
        [m, n] = size(A);
        B = matrix(permute(matrix(A, [8, m/8, 8, n/8]), [1, 3, 2, 4]), 64, -1);
    endfunction

    function A = from_blocks(B, m, n)
        A = matrix(permute(matrix(B, [8, 8, m/8, n/8]), [1, 3, 2, 4]), m, n);
    endfunction

    video = put(in.video);
    [m, n, frames] = size(video);
    blocks = m*n/64;

    C = cos((0:7)'*(1:2:15)*%pi/16)/2;
    C(1, :) = C(1, :)/sqrt(2);
    T = C .*. C;
    [U, V] = ndgrid(0:7, 0:7);
    coarseness = 1 + (U(:) + V(:))/7;

    out = [];
    for step = in.steps
        Q = repmat(step*coarseness, 1, blocks);
        decoded = 128*ones(video(:, :, 1));
        for t = 1:frames
            frame = video(:, :, t);
            source = to_blocks(frame);
            prediction = to_blocks(decoded);
            // A block that varies less than its change from the last frame is coded on its own.
            intra = stdev(source, "r") < stdev(source - prediction, "r") - 0.5;
            prediction(:, intra) = 128;

            coefficients = T*(source - prediction);
            levels = sign(coefficients) .* floor(abs(coefficients)./Q + 1/3);
            coded = levels(levels <> 0);
            bits = sum(2*floor(log2(abs(coded) + 0.5)) + 6) + 2*blocks;     // Golomb codes and run lengths
            decoded = from_blocks(prediction + T'*(levels.*Q), m, n);
            decoded = min(max(decoded, 16), 235);

            psnr = 10*log10(255^2/mean((frame - decoded).^2));
            seams = mean(abs(decoded(:, 9:8:$) - decoded(:, 8:8:$-1)));
            out = [out; bits/(m*n), psnr/10, seams, sum(intra)/blocks];
        end
    end
endfunction

function tol = video_codec_tolerance()
    // The pixels are continuous, so a level or a mode decided by rounding has odds near 1e-6.
    tol = 1e-11;
endfunction
