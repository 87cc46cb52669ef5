// Locate phones from Wi-Fi fingerprints: principal components by subspace iteration, then nearest neighbours.

function in = indoor_positioning_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction

    function rss = listen(xy, ap, seed)    // dBm, NaN where the access point is not heard
        n = size(xy, 1); m = size(ap, 1);
        d2 = (xy(:, 1)*ones(1, m) - ones(n, 1)*ap(:, 1)').^2 + (xy(:, 2)*ones(1, m) - ones(n, 1)*ap(:, 2)').^2;
        rss = -35 - 16*log10(d2 + 9) + 10*(uniform(n, m, seed) - 0.5);
        rss(rss < -92) = %nan;
    endfunction

    if scale == "small" then
        n = 401; q = 90; m = 24; in.rank = 6; in.batch = 50;
    else
        n = 8000; q = 4000; m = 256; in.rank = 20; in.batch = 1000;
    end
    hall = diag([120, 80]);
    ap = uniform(m, 2, 871)*hall;
    in.surveyXY = uniform(n, 2, 872)*hall;
    in.phoneXY = uniform(q, 2, 873)*hall;
    in.survey = listen(in.surveyXY, ap, 874);
    in.phones = listen(in.phoneXY, ap, 875);
    in.start = uniform(m, in.rank, 876) - 0.5;
    in.k = 7;
endfunction

function out = indoor_positioning_run(in, put)
    function X = clean(X)
        X(isnan(X)) = -100;
        X = center(X, "c");    // handsets differ by a constant gain
    endfunction

    X = clean(put(in.survey));
    Y = clean(put(in.phones));
    xy = put(in.surveyXY);
    n = size(X, 1); nq = size(Y, 1); k = in.k;
    mu = mean(X, 1);
    X = X - mu(ones(n, 1), :);
    Y = Y - mu(ones(nq, 1), :);

    Q = in.start;
    for it = 1:8
        [Q, R] = qr(X'*(X*Q), "e");
    end
    A = X*Q;
    B = Y*Q;
    explained = gsort(spec(A'*A)) / norm(X, "fro")^2;

    est = zeros(nq, 2);
    for first = 1:in.batch:nq
        rows = first:min(first + in.batch - 1, nq);
        [bb, aa] = meshgrid(sum(B(rows, :).^2, 2), sum(A.^2, 2));
        [d2, idx] = gsort(aa + bb - 2*A*B(rows, :)', "r", "i");
        w = 1 ./ sqrt(d2(1:k, :));
        near = idx(1:k, :);
        for c = 1:2
            est(rows, c) = (sum(w .* matrix(xy(near(:), c), k, -1), 1) ./ sum(w, 1))';
        end
    end

    miss = est - in.phoneXY;
    err = gsort(sqrt(sum(miss.^2, 2)), "g", "i");
    C = cov(miss);
    out = [explained; mean(err); err(ceil([50; 75; 95]*nq/100)); C(:)];
endfunction

function tol = indoor_positioning_tolerance()
    // Distances depend on the subspace, not on the signs of its basis, and lose about three digits to cancellation.
    tol = 1e-9;
endfunction
