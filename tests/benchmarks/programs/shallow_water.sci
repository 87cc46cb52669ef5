// A hump of water in a periodic basin: Lax-Friedrichs, with the time step set by the CFL condition.

function in = shallow_water_setup(scale)
    if scale == "small" then nx = 49; ny = 37; in.steps = 4; else nx = 1600; ny = 1200; in.steps = 50; end
    [X, Y] = ndgrid((1:nx)/nx, (1:ny)/ny);
    in.depth = 1 + 0.5*exp(-60*((X - 0.4).^2 + (Y - 0.55).^2));
endfunction

function out = shallow_water_run(in, put)
    function q = advance(q, F, G, r)
        q = (circshift(q, 1, 1) + circshift(q, -1, 1) + circshift(q, 1, 2) + circshift(q, -1, 2))/4 ..
            - r*(circshift(F, -1, 1) - circshift(F, 1, 1) + circshift(G, -1, 2) - circshift(G, 1, 2));
    endfunction

    g = 9.81;
    h = put(in.depth);
    hu = zeros(h); hv = zeros(h);
    dx = 1/size(h, 1);
    t = 0;
    for step = 1:in.steps
        u = hu./h; v = hv./h;
        dt = 0.4*dx/max(sqrt(u.^2 + v.^2) + sqrt(g*h));
        r = dt/(2*dx);
        pressure = 0.5*g*h.^2;
        hnew = advance(h, hu, hv, r);
        hunew = advance(hu, hu.*u + pressure, hu.*v, r);
        hv = advance(hv, hv.*u, hv.*v + pressure, r);
        h = hnew; hu = hunew;
        t = t + dt;
    end
    out = [max(h, "c"); mean(abs(hu), "r")'; t; mean(h)];
endfunction

function tol = shallow_water_tolerance()
    // A diffusive scheme; the last mean adds 2e6 terms.
    tol = 1e-11;
endfunction
