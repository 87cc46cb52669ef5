// Growth of mountain glaciers in the shallow-ice approximation, with an adaptive time step.

function in = glacier_flow_setup(scale)
    if scale == "small" then
        nx = 71; ny = 53; in.steps = 5;
    else
        nx = 1600; ny = 1400; in.steps = 20;
    end
    in.dx = 200;
    [X, Y] = ndgrid(in.dx*(1:nx), in.dx*(1:ny));
    in.bed = 2200 + 600*sin(X/2900).*cos(Y/2300) + 120*sin(X/900 + Y/1300);
    in.thickness = max(0.35*(in.bed - 2150), 0);
    in.snowline = 2450;
endfunction

function out = glacier_flow_run(in, put)
    function B = corners(A)
        B = (A(1:$-1, 1:$-1) + A(2:$, 1:$-1) + A(1:$-1, 2:$) + A(2:$, 2:$))/4;
    endfunction

    bed = put(in.bed);
    H = put(in.thickness);
    dx = in.dx;
    glen = 3;
    softness = 2*1e-16*(910*9.81)^glen/(glen + 2);      // metres and years

    years = 0;
    volume = [];
    for step = 1:in.steps
        S = bed + H;
        Sx = diff(S, 1, 1)/dx;
        Sy = diff(S, 1, 2)/dx;
        slope2 = ((Sx(:, 1:$-1) + Sx(:, 2:$))/2).^2 + ((Sy(1:$-1, :) + Sy(2:$, :))/2).^2;
        D = softness*corners(H).^(glen + 2) .* slope2;
        dt = min(0.1*dx^2/max(D), 1);

        qx = -(D(:, 1:$-1) + D(:, 2:$))/2 .* Sx(:, 2:$-1);
        qy = -(D(1:$-1, :) + D(2:$, :))/2 .* Sy(2:$-1, :);
        balance = min(0.007*(S(2:$-1, 2:$-1) - in.snowline), 2);
        H(2:$-1, 2:$-1) = H(2:$-1, 2:$-1) + dt*(balance - (diff(qx, 1, 1) + diff(qy, 1, 2))/dx);
        H(H < 0) = 0;
        years = years + dt;
        volume($+1) = mean(H);
    end

    ice = H > 10;
    speed = D.*sqrt(slope2) ./ max(corners(H), 1);
    out = [mean(H, "c"); max(speed, "r")'; volume; mean(H(ice)); 100*sum(ice)/size(H, "*"); years];
endfunction

function tol = glacier_flow_tolerance()
    // A stable diffusion; slopes are differences of altitudes about 100 times larger.
    tol = 1e-10;
endfunction
