// Disparity map of a panoramic stereo pair by block matching, with sub-pixel fit and left-right check.

function in = stereo_depth_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction


    if scale == "small" then
        m = 41; n = 67; in.levels = 9;
    else
        m = 800; n = 1600; in.levels = 40;
    end
    [R, C] = ndgrid(1:m, 1:n);
    truth = round((in.levels - 1)*(0.47 + 0.3*sin(R/37 + 0.3).*cos(6*%pi*C/n + 0.2)));
    in.right = 255*uniform(m, n, 41);
    seen = R + m*pmodulo(C - 1 - truth, n);
    in.left = matrix(in.right(seen), m, n) + 13*%pi*(uniform(m, n, 42) - 0.5);
    in.block = 7;
endfunction

function out = stereo_depth_run(in, put)
    left = put(in.left);
    right = put(in.right);
    [m, n] = size(left);
    levels = in.levels;
    box = ones(1, in.block)/in.block;

    cost = repmat(zeros(left), [1, 1, levels]);
    lowest = %inf*ones(right);
    reverse = zeros(right);
    for d = 0:levels-1
        c = conv2(box, box, abs(left - right(:, [n-d+1:n, 1:n-d])), "same");
        cost(:, :, d + 1) = c;
        c = c(:, [d+1:n, 1:d]);     // the same costs, seen from the right image
        reverse(c < lowest) = d;
        lowest = min(lowest, c);
    end
    [c0, best] = min(matrix(cost, m*n, levels), "c");

    // A parabola through the three costs around the minimum.
    pixel = (1:m*n)';
    before = cost(pixel + m*n*(max(best - 1, 1) - 1));
    after = cost(pixel + m*n*(min(best + 1, levels) - 1));
    disparity = best - 1 + (before - after) ./ (2*(before + after - 2*c0) + 1e-3);

    partner = pmodulo(pixel - 1 - m*(best - 1), m*n) + 1;
    valid = abs(reverse(partner) - (best - 1)) <= 1;
    map = matrix(disparity .* valid, m, n);
    good = matrix(bool2s(valid), m, n);
    out = [sum(map, "c") ./ sum(good, "c"); mean(map, "r")'; mean(c0(valid)); 10*mean(good)];
endfunction

function tol = stereo_depth_tolerance()
    // The images are continuous noise, so two costs of a pixel do not tie within rounding.
    tol = 1e-10;
endfunction
