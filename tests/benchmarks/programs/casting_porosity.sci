// Pores in a micrograph of a casting: flat-fielding, Otsu's threshold, an opening, then labelling and pore sizes.

function in = casting_porosity_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction

    if scale == "small" then m = 131; n = 157; else m = 1944; n = 2592; end
    [y, x] = ndgrid(1:m, 1:n);
    relief = sin(0.19*x + 2*sin(0.043*y)) .* sin(0.23*y + 2*cos(0.037*x)) + 0.3*sin(0.011*x + 0.017*y);
    lamp = 1 - 0.6*((x/n - 0.5).^2 + (y/m - 0.45).^2);
    in.image = uint8(floor(lamp.*(170 - 90*(relief > 0.55)) + 70*uniform(m, n, 811)));
    in.pixel = 0.8;    // micrometres
endfunction

function out = casting_porosity_run(in, put)
    function level = otsu(G)
        p = histc(G(:), -0.5:255.5, "counts") / length(G);
        w = cumsum(p);
        mu = cumsum(p .* (0:255));
        [best, k] = max((mu($)*w - mu).^2 ./ (w.*(1 - w) + 1e-9));
        level = k - 1;
    endfunction

    function L = label(bw)    // every pixel takes the largest index in its 4-connected region
        [m, n] = size(bw);
        L = matrix(1:m*n, m, n) .* bw;
        changed = %t;
        while changed
            old = L;
            L(2:m, :) = max(L(2:m, :), old(1:m-1, :));
            L(1:m-1, :) = max(L(1:m-1, :), old(2:m, :));
            L(:, 2:n) = max(L(:, 2:n), old(:, 1:n-1));
            L(:, 1:n-1) = max(L(:, 1:n-1), old(:, 2:n));
            L(~bw) = 0;
            changed = or(L <> old);
        end
    endfunction

    I = double(put(in.image));
    g = exp(-(-30:30).^2/450);
    background = conv2(g, g, I, "same") ./ conv2(g, g, ones(I), "same");
    G = min(round(150*I./background), 255);
    level = otsu(G);

    se = [0 1 0; 1 1 1; 0 1 0];
    core = conv2(bool2s(G <= level), se, "same") > 4.5;
    pores = conv2(bool2s(core), se, "same") > 0.5;

    L = label(pores);
    T = tabul(L(pores), "i");
    cut = unique([L(1, :), L($, :), L(:, 1)', L(:, $)']);    // pores cut by the frame are not sized
    [whole, keep] = setdiff(T(:, 1), cut);
    d = 2*in.pixel*sqrt(T(keep, 2)/%pi);
    classes = histc(d, 0:2:40, "counts");
    out = [level/255; 100*mean(bool2s(pores)); mean(d); stdev(d); median(d); max(d); classes(:)/length(d)];
endfunction

function tol = casting_porosity_tolerance()
    // Everything after the rounding to grey levels is a count, and a level decided by rounding has odds near 1e-6.
    tol = 1e-11;
endfunction
