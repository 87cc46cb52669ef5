// Heat of hydration in a mass concrete pour with cooling pipes: finite volumes in 3-D, each face with its own loss.

function in = concrete_curing_setup(scale)
    if scale == "small" then
        nx = 19; ny = 14; nz = 11; in.steps = 12;
    else
        nx = 192; ny = 144; nz = 72; in.steps = 72;
    end
    [I, J, K] = ndgrid(1:nx, 1:ny, 1:nz);
    in.T0 = 18 + 4*K/nz + sin(0.2*I).*cos(0.15*J);
    in.cement = 340 + 30*sin(0.07*I + 0.11*J + 0.5*K);    // kg/m^3
    in.pipes = find(modulo(J, 8) == 4 & modulo(K, 8) == 5)';
    in.mix = struct("k", 2.4, "rhoc", 2.4e6, "heat", 4e5, "tau", 14, "beta", 0.9, "EoverR", 4500);
    in.site = struct("form", 4, "top", 14, "ground", 12, "water", 10);
    in.dx = 0.15;
    in.dt = 2400;
endfunction

function out = concrete_curing_run(in, put)
    function s = hydrate(s, mix, hours)
        s.age = s.age + hours*exp(mix.EoverR*(1/293.15 - 1 ./ (s.T + 273.15)));
        alpha = exp(-(mix.tau ./ s.age).^mix.beta);
        s.T = s.T + mix.heat/mix.rhoc * s.cement .* (alpha - s.alpha);
        s.alpha = alpha;
    endfunction

    function T = conduct(T, air, in)
        side = in.site.form*in.dx/in.mix.k;
        top = in.site.top*in.dx/in.mix.k;
        qx = cat(1, side*(T(1, :, :) - air), diff(T, 1, 1), side*(air - T($, :, :)));
        qy = cat(2, zeros(T(:, 1, :)), diff(T, 1, 2), side*(air - T(:, $, :)));    // a plane of symmetry at y = 0
        qz = cat(3, T(:, :, 1) - in.site.ground, diff(T, 1, 3), top*(air - T(:, :, $)));
        Fo = in.mix.k*in.dt/(in.mix.rhoc*in.dx^2);
        T = T + Fo*(diff(qx, 1, 1) + diff(qy, 1, 2) + diff(qz, 1, 3));
    endfunction

    s.T = put(in.T0);
    s.cement = put(in.cement);
    s.age = 0.5*ones(s.T);
    s.alpha = zeros(s.T);
    hottest = s.T;
    hours = in.dt/3600;
    record = [];

    for step = 1:in.steps
        air = 15 + 6*sin(2*%pi*step*hours/24);
        s = hydrate(s, in.mix, hours);
        s.T = conduct(s.T, air, in);
        s.T(in.pipes) = 0.7*s.T(in.pipes) + 0.3*in.site.water;
        hottest = max(hottest, s.T);
        if modulo(step, 6) == 0 then
            columns = matrix(s.T, -1, size(s.T, 3));
            record = [record; max(s.T), mean(s.T), max(max(columns, "c") - columns(:, $))];
        end
    end

    strength = 55*s.alpha.^1.5;    // MPa
    byLift = squeeze(mean(mean(strength, 1), 2));
    out = [record(:); byLift; min(strength); 100*nnz(bool2s(hottest(:) > 55))/length(hottest)];
endfunction

function tol = concrete_curing_tolerance()
    // Conduction damps rounding errors faster than hydration feeds them; the means add 2e6 terms.
    tol = 1e-11;
endfunction
