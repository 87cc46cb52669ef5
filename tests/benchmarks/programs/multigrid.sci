// The deflection of a loaded membrane by multigrid V-cycles, with red-black Gauss-Seidel smoothing.

function in = multigrid_setup(scale)
    if scale == "small" then
        nx = 49; ny = 33; in.max_cycles = 4;
    else
        nx = 1537; ny = 1025; in.max_cycles = 30;
    end
    in.h = 1/(ny - 1);
    [X, Y] = ndgrid((0:nx-1)*in.h, (0:ny-1)*in.h);
    in.f = 200*exp(-80*((X - 0.4).^2 + (Y - 0.3).^2)) - 60*bool2s(abs(X - 1.05) < 0.21 & abs(Y - 0.6) < 0.11);
    in.stride = (ny - 1)/16;
endfunction

function out = multigrid_run(in, put)
    function u = relax(u, f, h)
        [m, n] = size(u);
        for corner = [2, 3, 2, 3; 2, 3, 3, 2]    // two red lattices, then two black ones
            i = corner(1):2:m-1;
            j = corner(2):2:n-1;
            u(i, j) = (u(i-1, j) + u(i+1, j) + u(i, j-1) + u(i, j+1) + h^2*f(i, j))/4;
        end
    endfunction

    function r = defect(u, f, h)
        r = zeros(u);
        r(2:$-1, 2:$-1) = f(2:$-1, 2:$-1) ..
            + (u(1:$-2, 2:$-1) + u(3:$, 2:$-1) + u(2:$-1, 1:$-2) + u(2:$-1, 3:$) - 4*u(2:$-1, 2:$-1))/h^2;
    endfunction

    function c = coarsen(r)    // full weighting
        c = zeros(r(1:2:$, 1:2:$));
        t = r(2:2:$-3, :) + 2*r(3:2:$-2, :) + r(4:2:$-1, :);
        c(2:$-1, 2:$-1) = (t(:, 2:2:$-3) + 2*t(:, 3:2:$-2) + t(:, 4:2:$-1))/16;
    endfunction

    function u = vcycle(u, f, h)
        if min(size(u)) <= 5 then
            for sweep = 1:10
                u = relax(u, f, h);
            end
            return
        end
        u = relax(u, f, h);
        r = coarsen(defect(u, f, h));
        c = vcycle(zeros(r), r, 2*h);
        e = zeros(u);
        e(1:2:$, 1:2:$) = c;
        e(2:2:$, 1:2:$) = (c(1:$-1, :) + c(2:$, :))/2;
        e(:, 2:2:$) = (e(:, 1:2:$-2) + e(:, 3:2:$))/2;
        u = relax(u + e, f, h);
    endfunction

    f = put(in.f);
    u = zeros(f);
    half = ceil(size(f, 1)/2);
    out = [];
    // The load is raised at one end in three stages, each starting from the last solution.
    for stage = 1:3
        f(1:half, :) = 1.5*f(1:half, :);
        goal = 1e-7*norm(f, "fro");
        for cycle = 1:in.max_cycles
            u = vcycle(u, f, in.h);
            if norm(defect(u, f, in.h), "fro") < goal then break; end
        end
        out = [out; max(u); min(u); sum(u.*f)*in.h^2/100];
    end
    probes = u(1:in.stride:$, 1:in.stride:$);
    out = [out; probes(:)];
endfunction

function tol = multigrid_tolerance()
    // Each cycle damps the rounding errors of the last; the work adds 1.6e6 terms.
    tol = 1e-10;
endfunction
