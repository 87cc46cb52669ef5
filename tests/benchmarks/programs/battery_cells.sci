// Discharge of a production batch of lithium cells: implicit diffusion in one particle a cell, heating and cut-off.

function in = battery_cells_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction

    if scale == "small" then
        n = 211; in.shells = 7; in.steps = 9;
    else
        n = 150000; in.shells = 16; in.steps = 30;
    end
    u = uniform(n, 4, 24);
    in.diffusivity = 1e-4*(0.6 + u(:, 1));      // over the square of the particle's radius
    in.resistance = 0.02 + 0.02*u(:, 2);
    in.capacity = 3600*(2.7 + 0.6*u(:, 3));
    in.charge = 0.85 + 0.1*u(:, 4);
    in.dt = 2700/in.steps;
    in.current = 3*(1 + 0.3*sin(1:in.steps));
    in.table_soc = [-1, 0, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1];
    in.table_volts = [2, 2.8, 3.25, 3.42, 3.56, 3.68, 3.83, 4, 4.2];
    in.cutoff = 3.1;
endfunction

function out = battery_cells_run(in, put)
    function x = thomas(a, b, c, x)     // one tridiagonal system a row
        m = size(x, 2);
        for j = 2:m
            w = a(:, j)./b(:, j-1);
            b(:, j) = b(:, j) - w.*c(:, j-1);
            x(:, j) = x(:, j) - w.*x(:, j-1);
        end
        x(:, m) = x(:, m)./b(:, m);
        for j = m-1:-1:1
            x(:, j) = (x(:, j) - c(:, j).*x(:, j+1))./b(:, j);
        end
    endfunction

    batch.D = put(in.diffusivity);
    batch.R = put(in.resistance);
    batch.Q = put(in.capacity);
    m = in.shells;
    dt = in.dt;
    faces = (0:m)/m;
    volume = diff(faces.^3);
    conductance = 3*m*[faces(1:m).^2, 0];
    inward = dt*conductance(1:m)./volume;
    outward = dt*conductance(2:$)./volume;

    soc = put(in.charge)*ones(1, m);
    T = 298*ones(batch.R);
    energy = zeros(batch.R);
    running = ones(batch.R);
    history = zeros(in.steps, 4);
    for t = 1:in.steps
        I = in.current(t)*running;
        D = batch.D.*exp(3000*(1/298 - 1 ./ T));
        a = -D*inward;
        c = -D*outward;
        soc(:, $) = soc(:, $) - dt*I./batch.Q/volume($);
        soc = thomas(a, 1 - a - c, c, soc);

        skin = 1.5*soc(:, $) - 0.5*soc(:, $-1);
        rest = interp1(in.table_soc, in.table_volts, skin, "linear");
        filled = min(max(skin, 0.01), 0.99);
        drop = I.*batch.R + 1.723e-4*T.*asinh(I./(8*sqrt(filled.*(1 - filled))));
        volts = rest - drop;
        T = (T + dt*(I.*drop + 0.05*298)/45)/(1 + dt*0.05/45);
        energy = energy + I.*volts*dt/3600;
        running(volts < in.cutoff) = 0;
        history(t, :) = [mean(volts), min(volts), max(T) - 298, mean(running)];
    end

    left = soc*volume';
    sensitivity = [ones(left), batch.D*1e4, batch.R*100, batch.Q/3600] \ energy;
    out = [history; sensitivity'; mean(energy), stdev(energy), median(energy), mean(left)];
endfunction

function tol = battery_cells_tolerance()
    // Diagonally dominant systems and a well-scaled fit; a cut-off decided by rounding has odds near 1e-9.
    tol = 1e-10;
endfunction
