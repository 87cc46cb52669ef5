// Spread of spot fires over hilly ground in a veering wind, by an upwind level-set method.

function in = wildfire_spread_setup(scale)
    if scale == "small" then
        nx = 69; ny = 47; in.steps = 6;
    else
        nx = 1500; ny = 1200; in.steps = 24;
    end
    in.dx = 10;
    [X, Y] = meshgrid(in.dx*(1:nx), in.dx*(1:ny));
    in.height = 60*sin(X/310).*cos(Y/270) + 15*sin((X + 2*Y)/190);
    in.fuel = 1 + modulo(floor((X + 5)/170) + 3*floor((Y + 5)/130), 4);     // grass, shrub, timber, rock
    in.moisture = 0.1 + 0.06*sin(X/420 - Y/350);
    in.front = sqrt((modulo(X, 470) - 212.3).^2 + (modulo(Y, 390) - 181.7).^2) - 43.1;
    in.spread = [9; 5; 2; 0];       // metres a minute when dry
    in.heat = [4; 18; 35; 0];
    in.dt = 0.25;
endfunction

function out = wildfire_spread_run(in, put)
    function [west, east, south, north] = differences(A, dx)
        [ny, nx] = size(A);
        west = (A - A(:, [1, 1:nx-1]))/dx;
        east = (A(:, [2:nx, nx]) - A)/dx;
        south = (A - A([1, 1:ny-1], :))/dx;
        north = (A([2:ny, ny], :) - A)/dx;
    endfunction

    phi = put(in.front);
    fuel = put(in.fuel);
    rate = zeros(phi);
    heat = zeros(phi);
    for k = 1:size(in.spread, "*")
        rate(fuel == k) = in.spread(k);
        heat(fuel == k) = in.heat(k);
    end
    r = put(in.moisture)/0.3;
    rate = rate .* (1 - 2.59*r + 5.11*r.^2 - 3.52*r.^3);    // Rothermel's moisture damping
    [w, e, s, n] = differences(put(in.height), in.dx);
    upx = w + e;
    upy = s + n;

    arrival = zeros(phi);
    area = zeros(in.steps, 1);
    for t = 1:in.steps
        heading = 0.4 + 0.05*t;
        u = rate .* (0.8*cos(heading) + upx);
        v = rate .* (0.8*sin(heading) + upy);
        [w, e, s, n] = differences(phi, in.dx);
        normal = sqrt(max(w, -e, 0).^2 + max(s, -n, 0).^2);
        drift = max(u, 0).*w + min(u, 0).*e + max(v, 0).*s + min(v, 0).*n;
        next = phi - in.dt*(rate.*normal + drift);
        lit = find(phi > 0 & next <= 0);
        if ~isempty(lit) then
            arrival(lit) = in.dt*(t - 1 + phi(lit) ./ (phi(lit) - next(lit)));
        end
        phi = next;
        area(t) = 100*mean(bool2s(phi <= 0));
    end

    burnt = arrival > 0;
    power = heat .* exp(-(in.steps*in.dt - arrival)/3) .* burnt;
    out = [area; mean(power, "c"); max(arrival, "r")'; mean(arrival(burnt))];
endfunction

function tol = wildfire_spread_tolerance()
    // A monotone scheme below its Courant limit; arrival times divide by the change over one step.
    tol = 1e-10;
endfunction
