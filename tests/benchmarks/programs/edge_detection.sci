// Canny edges of a noisy inspection image at several scales, with a histogram of their directions.

function in = edge_detection_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction

    if scale == "small" then
        m = 83; n = 61; in.sigmas = [1, 1.6]; in.passes = 3;
    else
        m = 2048; n = 2048; in.sigmas = [1, 1.6, 2.5]; in.passes = 8;
    end
    [I, J] = ndgrid(1:m, 1:n);
    grains = sin(0.11*I + 2*sin(0.043*J)) + cos(0.09*J + 0.031*I) > 0.4;
    in.image = 0.3 + grains.*(0.3 + 0.2*sin(0.05*I - 0.07*J)) + 0.15*uniform(m, n, 5);
endfunction

function out = edge_detection_run(in, put)
    function B = blur(A, sigma)
        r = ceil(3*sigma);
        g = exp(-(-r:r).^2/(2*sigma^2));
        g = g/sum(g);
        [m, n] = size(A);
        padded = A([ones(1, r), 1:m, m*ones(1, r)], [ones(1, r), 1:n, n*ones(1, r)]);
        B = conv2(conv2(padded, g, "valid"), g', "valid");
    endfunction

    function keep = ridge(G, theta)     // maxima across the edge, in the nearest of four directions
        sector = pmodulo(round(theta(2:$-1, 2:$-1)/(%pi/4)), 4);
        c = G(2:$-1, 2:$-1);
        keep = (sector == 0 & c > G(2:$-1, 1:$-2) & c > G(2:$-1, 3:$)) ..
             | (sector == 1 & c > G(1:$-2, 1:$-2) & c > G(3:$, 3:$)) ..
             | (sector == 2 & c > G(1:$-2, 2:$-1) & c > G(3:$, 2:$-1)) ..
             | (sector == 3 & c > G(1:$-2, 3:$) & c > G(3:$, 1:$-2));
    endfunction

    image = put(in.image);
    image = (image - min(image))/(max(image) - min(image));
    sobel = [1 0 -1; 2 0 -2; 1 0 -1]/8;

    out = [];
    for sigma = in.sigmas
        smoothed = blur(image, sigma);
        gx = conv2(smoothed, sobel, "valid");
        gy = conv2(smoothed, sobel', "valid");
        G = sqrt(gx.^2 + gy.^2);
        theta = atan(gy, gx);

        thin = G(2:$-1, 2:$-1);
        thin(~ridge(G, theta)) = 0;
        high = 0.6*max(thin);
        weak = thin > 0.3*high;
        edges = thin > high;
        for pass = 1:in.passes
            grown = weak & conv2(bool2s(edges), ones(3, 3), "same") > 0.5;
            if and(grown == edges) then break; end
            edges = grown;
        end

        [row, col] = find(edges);
        theta = theta(2:$-1, 2:$-1);
        bin = floor(pmodulo(theta(edges), %pi)/(%pi/8)) + 1;
        strength = thin(edges);
        directions = zeros(1, 8);
        for b = 1:8
            directions(b) = sum(strength(bin == b))/sum(strength);
        end
        out = [out; length(row)/size(edges, "*"), mean(row)/size(edges, 1), mean(col)/size(edges, 2), ..
               mean(strength), directions];
    end
endfunction

function tol = edge_detection_tolerance()
    // The noise rules out ties: a pixel decided by rounding has odds near 1e-7 over the whole run.
    tol = 1e-11;
endfunction
