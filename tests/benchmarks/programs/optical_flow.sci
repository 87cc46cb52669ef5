// Horn-Schunck optical flow between two frames, warping the second by the flow found so far.

function in = optical_flow_setup(scale)
    function I = scene(x, y)
        I = 128 + 50*sin(0.21*x + 0.05*y) + 40*cos(0.17*y - 0.08*x);
    endfunction

    if scale == "small" then
        h = 45; w = 67; in.warps = 2; in.sweeps = 3;
    else
        h = 900; w = 1600; in.warps = 4; in.sweeps = 20;
    end
    [Y, X] = ndgrid(1:h, 1:w);
    in.first = scene(X, Y);
    in.second = scene(X - 0.6 + 1.5*(Y/h - 0.5), Y + 0.3 - 1.5*(X/w - 0.5));
    in.alpha = 10;
    in.stride = ceil(h/20);
endfunction

function out = optical_flow_run(in, put)
    function B = filter3(A, kernel)    // 3x3 convolution, repeating the border
        [h, w] = size(A);
        B = conv2(A([1, 1:h, h], [1, 1:w, w]), kernel, "valid");
    endfunction

    function B = bilinear(A, x, y)
        [h, w] = size(A);
        x = min(max(x, 1), w);
        y = min(max(y, 1), h);
        x0 = min(floor(x), w - 1);
        y0 = min(floor(y), h - 1);
        a = x(:) - x0(:);
        b = y(:) - y0(:);
        k = y0(:) + h*(x0(:) - 1);
        B = matrix((1 - a).*((1 - b).*A(k) + b.*A(k + 1)) + a.*((1 - b).*A(k + h) + b.*A(k + h + 1)), h, w);
    endfunction

    blur = [1; 2; 1]*[1, 2, 1]/16;
    sobel = [1; 2; 1]*[1, 0, -1]/8;
    neighbours = [1, 2, 1; 2, 0, 2; 1, 2, 1]/12;

    I1 = filter3(put(in.first), blur);
    I2 = filter3(put(in.second), blur);
    [h, w] = size(I1);
    [X, Y] = meshgrid(put(1:w), put(1:h));
    u = zeros(I1);
    v = zeros(I1);

    mismatch = zeros(in.warps, 1);
    for pass = 1:in.warps
        warped = bilinear(I2, X + u, Y + v);
        mismatch(pass) = mean(abs(warped - I1));
        middle = (I1 + warped)/2;
        Ix = filter3(middle, sobel);
        Iy = filter3(middle, sobel');
        It = warped - I1 - Ix.*u - Iy.*v;
        denominator = in.alpha^2 + Ix.^2 + Iy.^2;
        for sweep = 1:in.sweeps
            ubar = filter3(u, neighbours);
            vbar = filter3(v, neighbours);
            excess = (Ix.*ubar + Iy.*vbar + It)./denominator;
            u = ubar - Ix.*excess;
            v = vbar - Iy.*excess;
        end
    end

    speed = sqrt(u.^2 + v.^2);
    textured = Ix.^2 + Iy.^2 > 25;
    us = u(1:in.stride:$, 1:in.stride:$);
    vs = v(1:in.stride:$, 1:in.stride:$);
    out = [mismatch; mean(speed(textured)); us(:); vs(:)];
endfunction

function tol = optical_flow_tolerance()
    // The sweeps smooth errors, but the flow comes from differences of grey levels near 200 at positions near 1000.
    tol = 1e-10;
endfunction
