// Materials in a hyperspectral cube: whitened anomaly scores, pure pixels, then a non-negative factorisation.

function in = spectral_unmixing_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction

    if scale == "small" then
        m = 23; n = 17; bands = 29; in.materials = 3; in.iterations = 5;
    else
        m = 250; n = 200; bands = 96; in.materials = 6; in.iterations = 40;
    end
    spectra = 0.5 + 0.4*sin((2 + 3*(1:in.materials)')*linspace(0.3, 3, bands));
    shares = uniform(m*n, in.materials, 22).^4;
    shares = shares ./ (sum(shares, "c")*ones(1, in.materials));
    in.cube = matrix(shares*spectra + 0.04*uniform(m*n, bands, 23), m, n, bands);
endfunction

function out = spectral_unmixing_run(in, put)
    cube = put(in.cube);
    [m, n, bands] = size(cube);
    pixels = m*n;
    X = matrix(cube, pixels, bands);
    k = in.materials;

    centred = X - ones(pixels, 1)*mean(X, "r");
    C = centred'*centred/(pixels - 1);
    [V, L] = spec((C + C')/2);
    variances = diag(L);
    whitened = centred*V*diag(1 ./ sqrt(variances));
    anomaly = matrix(sum(whitened.^2, "c"), m, n)/bands;
    explained = cumsum(variances($:-1:1))/sum(variances);

    // Successive projections: the pixel farthest from the span of those already taken is the next pure one.
    R = X;
    S = [];
    for j = 1:k
        [longest, p] = max(sum(R.^2, "c"));
        S = [S; X(p, :)];
        u = R(p, :)/sqrt(longest);
        R = R - (R*u')*u;
    end
    A = max((X*S')/(S*S'), 0.01);

    // Multiplicative updates for the Kullback-Leibler divergence, which suits photon counts.
    divergence = [];
    for it = 1:in.iterations
        A = A .* ((X./(A*S))*S') ./ repmat(sum(S, "c")', pixels, 1);
        S = S .* (A'*(X./(A*S))) ./ repmat(sum(A, "r")', 1, bands);
        if modulo(it, 5) == 0 then
            Y = A*S;
            divergence($+1) = sum(X.*log(X./Y) - X + Y)/pixels;
        end
    end

    Y = A*S;
    angle = acos(sum(X.*Y, "c") ./ sqrt(sum(X.^2, "c").*sum(Y.^2, "c")));
    [top, material] = max(A, "c");
    for j = 1:k
        cover(j) = sum(material == j & top > 0.5)/pixels;
    end
    out = [S(:); divergence; explained(1:k); cover; mean(angle); max(anomaly, "r")'];
endfunction

function tol = spectral_unmixing_tolerance()
    // Whitening divides by noise variances 1e4 times below the largest, and does not depend on the eigenvectors' signs.
    tol = 1e-9;
endfunction
