// Diffusion tensors of a brain scan by weighted fits, one voxel a row, with anisotropy and fibre direction by region.

function in = diffusion_mri_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction

    if scale == "small" then n = 1103; m = 13; in.regions = 3; else n = 400000; m = 30; in.regions = 12; end
    z = ((1:m)' - 0.5)/m;
    phi = 2.399963*(1:m)';
    in.g = [sqrt(1 - z.^2).*cos(phi), sqrt(1 - z.^2).*sin(phi), z];
    in.atlas = floor((in.regions + 1)*uniform(n, 1, 851));    // 0 is outside the brain
    u = uniform(n, 4, 852);
    tilt = 0.1*in.atlas + 0.6*u(:, 1);
    fibre = [sin(tilt).*cos(6*u(:, 2)), sin(tilt).*sin(6*u(:, 2)), cos(tilt)];
    adc = 0.4 + ((0.3 + u(:, 3))*ones(1, m)) .* (fibre*in.g').^2;    // um^2/ms, at b = 1 ms/um^2
    in.S0 = 800 + 400*u(:, 4);
    in.S = (in.S0*ones(1, m)) .* exp(-adc) + 40*(uniform(n, m, 853) - 0.5);
endfunction

function out = diffusion_mri_run(in, put)
    function x = solve_each(M, x)    // Gauss-Jordan on every row's own system; M(i) holds its equation i
        p = size(x, "c");
        for i = 1:p
            pivot = M(i)(:, i);
            M(i) = M(i) ./ (pivot*ones(1, p));
            x(:, i) = x(:, i) ./ pivot;
            for j = [1:i-1, i+1:p]
                f = M(j)(:, i);
                M(j) = M(j) - (f*ones(1, p)) .* M(i);
                x(:, j) = x(:, j) - f.*x(:, i);
            end
        end
    endfunction

    atlas = put(in.atlas); S = put(in.S); S0 = put(in.S0);
    brain = atlas > 0;
    atlas = atlas(brain);
    g = in.g;
    B = [g.^2, 2*g(:, 1).*g(:, 2), 2*g(:, 1).*g(:, 3), 2*g(:, 2).*g(:, 3)];
    Y = -log(S(brain, :) ./ (S0(brain) .*. ones(1, size(g, "r"))));

    W = exp(-2*(Y*pinv(B)')*B');    // squared signal predicted by the unweighted fit
    M = list();
    for i = 1:6
        M(i) = W*(diag(B(:, i))*B);
    end
    D = solve_each(M, (W.*Y)*B);

    // Largest eigenvalue by Cardano's formula, and its vector as a cross product of two rows.
    md = mean(D(:, 1:3), "c");
    a = D(:, 1) - md; b = D(:, 2) - md; c = D(:, 3) - md;
    d = D(:, 4); e = D(:, 5); f = D(:, 6);
    p = sqrt((a.^2 + b.^2 + c.^2 + 2*sum(D(:, 4:6).^2, "c"))/6);
    r = (a.*b.*c + 2*d.*e.*f - a.*f.^2 - b.*e.^2 - c.*d.^2) ./ (2*p.^3);
    top = 2*p.*cos(acos(min(max(r, -1), 1))/3);
    v = cross([a - top, d, e]', [d, b - top, f]');
    tilt = acosd(min(abs(v(3, :)) ./ sqrt(sum(v.^2, "r")), 1))';
    fa = 3*p ./ sqrt(6*p.^2 + 3*md.^2);

    out = [];
    for k = 1:in.regions
        roi = find(atlas == k);
        out(k, :) = [mean(fa(roi)), stdev(fa(roi)), median(md(roi)), mean(md(roi) + top(roi)), ..
                     meanf(tilt(roi), fa(roi))/90];
    end
endfunction

function tol = diffusion_mri_tolerance()
    // The 6 by 6 systems are well conditioned; a few directions lose digits in the cross product, then are averaged.
    tol = 1e-10;
endfunction
