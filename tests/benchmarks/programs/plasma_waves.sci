// Landau damping of an electron plasma wave by particle-in-cell in a periodic line.

function in = plasma_waves_setup(scale)
    if scale == "small" then
        n = 2003; in.cells = 31; in.steps = 5;
    else
        n = 1500000; in.cells = 256; in.steps = 24;
    end
    in.L = 4*%pi;
    k = (1:n)';
    x = in.L*modulo(k*0.6180339887, 1);     // a quiet start: evenly spread in position and in probability
    in.x = pmodulo(x + 0.2*sin(0.5*x), in.L);
    in.v = sqrt(-2*log((k - 0.5)/n)).*cos(2*%pi*modulo(k*0.4142135624, 1));
    in.dt = 0.2;
    in.edges = -4:0.5:4;
endfunction

function out = plasma_waves_run(in, put)
    x = put(in.x);
    v = put(in.v);
    n = length(x);
    m = in.cells;
    dx = in.L/m;
    dt = in.dt;

    rho = put(zeros(m, 1));
    history = [];
    for t = 1:in.steps
        x = pmodulo(x + dt*v, in.L);
        slot = floor(x/dx);
        w = x/dx - slot;
        left = modulo(slot, m) + 1;
        right = left + 1;
        right(right > m) = 1;

        // sparse adds up the entries that share a node.
        rho(:) = 1 - full(sparse([[left; right], ones(2*n, 1)], [1 - w; w], [m, 1]))*m/n;
        E = dx*(cumsum(rho) - rho/2);
        E = E - mean(E);

        v = v - dt*((1 - w).*E(left) + w.*E(right));
        modes = abs(fft(E))/m;
        history = [history; dx*(E'*E)/2, in.L*(v'*v)/(2*n), modes(2), modes(3)];
    end

    below = zeros(in.edges);
    for j = 1:length(in.edges)
        below(j) = sum(v < in.edges(j));
    end
    out = [history(:); diff(below)'/n; mean((v - mean(v)).^4)/variance(v)^2];
endfunction

function tol = plasma_waves_tolerance()
    // Linear weights make the force continuous, and the wave is damped, so rounding errors do not grow.
    tol = 1e-10;
endfunction
