// Total-variation denoising of an image by Chambolle's projection.

function in = tv_denoise_setup(scale)
    if scale == "small" then m = 43; n = 59; in.iterations = 5; else m = 1536; n = 2048; in.iterations = 60; end
    [I, J] = ndgrid(1:m, 1:n);
    in.image = bool2s(modulo(floor(8*I/m) + floor(8*J/n), 2) == 0) + 0.3*(modulo(I.*I*31 + J.*J*17 + I.*J, 101)/101 - 0.5);
endfunction

function out = tv_denoise_run(in, put)
    function [gx, gy] = grad(u)
        [m, n] = size(u);
        gx = u([2:m, m], :) - u;
        gy = u(:, [2:n, n]) - u;
    endfunction
    function d = divergence(px, py)
        d = [px(1, :); diff(px(1:$-1, :), 1, "r"); -px($-1, :)] + [py(:, 1), diff(py(:, 1:$-1), 1, "c"), -py(:, $-1)];
    endfunction

    f = put(in.image);
    lambda = 0.15; tau = 0.24;
    px = zeros(f); py = zeros(f);
    for k = 1:in.iterations
        [gx, gy] = grad(divergence(px, py) - f/lambda);
        denominator = 1 + tau*sqrt(gx.^2 + gy.^2);
        px = (px + tau*gx)./denominator;
        py = (py + tau*gy)./denominator;
    end
    u = f - lambda*divergence(px, py);
    u = min(max(u, 0), 1);
    [gx, gy] = grad(u);
    out = [mean(u, "c"); u(7, :)'; mean(sqrt(gx.^2 + gy.^2))];
endfunction

function tol = tv_denoise_tolerance()
    // The projection does not amplify rounding errors.
    tol = 1e-11;
endfunction
