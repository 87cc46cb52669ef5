// Gray-Scott reaction and diffusion in a periodic 3-D box, with a feed rate that varies with height.

function in = gray_scott_setup(scale)
    if scale == "small" then
        nx = 19; ny = 15; nz = 13; in.steps = 5;
    else
        nx = 144; ny = 128; nz = 112; in.steps = 30;
    end
    pattern = sin(6*%pi*(1:nz)'/nz + 0.3) .*. cos(4*%pi*(1:ny)'/ny + 0.1) .*. sin(8*%pi*(1:nx)'/nx + 0.2);
    seeds = matrix(max(pattern - 0.3, 0), nx, ny, nz);
    in.U = 1 - 0.7*seeds;
    in.V = 0.5*seeds;
    in.feed = matrix((0.03 + 0.02*(1:nz)'/nz) .*. ones(nx*ny, 1), nx, ny, nz);
endfunction

function out = gray_scott_run(in, put)
    function L = laplacian(A)
        [nx, ny, nz] = size(A);
        L = A([2:nx, 1], :, :) + A([nx, 1:nx-1], :, :) ..
          + A(:, [2:ny, 1], :) + A(:, [ny, 1:ny-1], :) ..
          + A(:, :, [2:nz, 1]) + A(:, :, [nz, 1:nz-1]) - 6*A;
    endfunction

    U = put(in.U);
    V = put(in.V);
    F = put(in.feed);
    Du = 0.14; Dv = 0.07; k = 0.06; dt = 1;

    history = [];
    for step = 1:in.steps
        reaction = U.*V.^2;
        U = U + dt*(Du*laplacian(U) - reaction + F.*(1 - U));
        V = V + dt*(Dv*laplacian(V) + reaction - (F + k).*V);
        if modulo(step, 5) == 0 then
            history = [history; mean(U); max(V); sum(V > 0.1)/length(V)];
        end
    end

    [nx, ny, nz] = size(V);
    layers = squeeze(sum(sum(V, 1), 2))/(nx*ny);
    projection = sum(V, 3)/nz;
    probes = projection(1:4:$, 1:4:$);
    out = [history; layers(:); probes(:)];
endfunction

function tol = gray_scott_tolerance()
    // Too few steps for the pattern to amplify rounding errors; the means add 2e6 positive terms.
    tol = 1e-11;
endfunction
