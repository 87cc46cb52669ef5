// Filtered back-projection of a parallel-beam X-ray scan, from the counts at the detector.

function in = tomography_setup(scale)
    if scale == "small" then
        in.n = 45; detectors = 67; views = 5;
    else
        in.n = 1200; detectors = 1501; views = 90;
    end
    in.s = linspace(-1, 1, detectors)';
    in.angles = %pi*(0:views-1)/views;
    [S, T] = ndgrid(in.s, in.angles);

    // The centre, radius and attenuation of each disc of the phantom.
    discs = [0, 0, 0.83, 1; 0.3, 0.1, 0.21, 0.8; -0.35, 0.25, 0.13, -0.5; -0.1, -0.45, 0.07, 1.5];
    depth = zeros(S);
    for d = discs'
        depth = depth + 2*d(4)*sqrt(max(d(3)^2 - (S - d(1)*cos(T) - d(2)*sin(T)).^2, 0));
    end
    in.flat = 50000 + modulo(7919*(1:detectors)', 1009);
    in.counts = round(repmat(in.flat, 1, views).*exp(-depth));
endfunction

function out = tomography_run(in, put)
    counts = put(in.counts);
    s = put(in.s);
    [detectors, views] = size(counts);
    sinogram = -log(max(counts, 1)./repmat(put(in.flat), 1, views));

    // A ramp filter with a Hann window, on projections padded with zeros.
    m = 2^nextpow2(2*detectors);
    frequency = [0:m/2, m/2-1:-1:1]'/m;
    ramp = frequency.*(1 + cos(2*%pi*frequency))/2/(in.s(2) - in.s(1));
    spectrum = fft([sinogram; zeros(m - detectors, views)], -1, 1);
    filtered = real(fft(spectrum.*repmat(ramp, 1, views), 1, 1));
    filtered = filtered(1:detectors, :);

    n = in.n;
    pixels = put((2*(1:n) - n - 1)/n);
    [X, Y] = meshgrid(pixels, pixels);
    inside = find(X.^2 + Y.^2 < 0.98);
    x = X(inside);
    y = Y(inside);
    total = zeros(x);
    for k = 1:views
        total = total + interp1(s, filtered(:, k), x*cos(in.angles(k)) + y*sin(in.angles(k)), "linear");
    end
    slice = zeros(X);
    slice(inside) = total*%pi/views;
    slice(slice < 0) = 0;

    insert = slice((X - 0.3).^2 + (Y - 0.1).^2 < 0.03);
    middle = ceil(n/2);
    out = [slice(:, middle); slice(middle, :)'; mean(slice, "c"); mean(insert); stdev(insert)];
endfunction

function tol = tomography_tolerance()
    // The ramp filter raises the rounding errors of the transform by up to the number of detectors.
    tol = 1e-10;
endfunction
