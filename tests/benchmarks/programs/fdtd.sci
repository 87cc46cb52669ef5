// A pulse scattered by a dielectric rod: Yee's scheme for TM waves, with an absorbing border.

function in = fdtd_setup(scale)
    if scale == "small" then nx = 61; ny = 47; in.steps = 6; else nx = 1500; ny = 1500; in.steps = 100; end
    [X, Y] = ndgrid((1:nx)/nx, (1:ny)/ny);
    in.epsr = 1 + 3*bool2s((X - 0.6).^2 + (Y - 0.5).^2 < 0.01);
    in.sigma = 2*max(0, max(abs(X - 0.5), abs(Y - 0.5)) - 0.42);
    in.Ez = exp(-((X - 0.45).^2 + (Y - 0.5).^2)/0.002);
endfunction

function out = fdtd_run(in, put)
    epsr = put(in.epsr);
    sigma = put(in.sigma);
    Ez = put(in.Ez);
    [nx, ny] = size(Ez);
    S = 0.7;
    Ca = (1 - sigma)./(1 + sigma);
    Cb = S./(epsr.*(1 + sigma));
    Hx = zeros(Ez(:, 2:$));
    Hy = zeros(Ez(2:$, :));
    is = round(nx/3); js = round(ny/2);
    energy = [];
    for n = 1:in.steps
        Hx = Hx - S*(Ez(:, 2:ny) - Ez(:, 1:ny-1));
        Hy = Hy + S*(Ez(2:nx, :) - Ez(1:nx-1, :));
        i = 2:nx-1; j = 2:ny-1;
        Ez(i, j) = Ca(i, j).*Ez(i, j) + Cb(i, j).*(Hy(i, j) - Hy(i-1, j) - Hx(i, j) + Hx(i, j-1));
        Ez(is, js) = Ez(is, js) + 0.1*sin(0.3*n);
        if modulo(n, 5) == 0 then
            energy($+1) = (sum(epsr.*Ez.^2) + sum(Hx.^2) + sum(Hy.^2))/(nx*ny);
        end
    end
    out = [Ez(:, js); energy];
endfunction

function tol = fdtd_tolerance()
    // A stable linear scheme; the energies are sums of 2e6 positive terms.
    tol = 1e-11;
endfunction
