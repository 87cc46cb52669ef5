// Differentially expressed genes: quantile normalisation, moderated t scores and a permutation false discovery rate.

function in = gene_expression_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction

    if scale == "small" then
        genes = 403; samples = 31; permutations = 21; in.batch = 7;
    else
        genes = 20000; samples = 120; permutations = 800; in.batch = 100;
    end
    in.treated = bool2s(modulo(1:samples, 2) == 0)';
    effect = (modulo(1:genes, 10) == 0)' .* (4*uniform(genes, 1, 9) - 2);
    u = uniform(genes, samples, 10);
    level = 8 + sin(1:genes)'*ones(1, samples) + effect*in.treated' + 0.5*log(u./(1 - u));
    in.intensity = 2.^level .* (ones(genes, 1)*(0.5 + uniform(1, samples, 11)));
    keys = uniform(samples, permutations, 12) + 1e-11*(1:samples)'*ones(1, permutations);    // no two alike
    [keys, order] = gsort(keys, "r", "i");
    in.shuffled = matrix(in.treated(order), samples, permutations);
    in.thresholds = 1:0.25:2.5;
endfunction

function out = gene_expression_run(in, put)
    function d = score(X, groups, fudge)    // one column for each column of group labels
        n1 = sum(groups(:, 1));
        n0 = size(groups, 1) - n1;
        m1 = X*groups/n1;
        m0 = X*(1 - groups)/n0;
        v1 = (X.^2*groups - n1*m1.^2)/(n1 - 1);
        v0 = (X.^2*(1 - groups) - n0*m0.^2)/(n0 - 1);
        d = (m1 - m0) ./ (sqrt(v1/n1 + v0/n0) + fudge);
    endfunction

    X = log2(put(in.intensity));
    shuffled = put(in.shuffled);
    [genes, samples] = size(X);
    permutations = size(shuffled, 2);

    [sorted, order] = gsort(X, "r", "i");
    reference = mean(sorted, "c");
    for j = 1:samples
        X(order(:, j), j) = reference;
    end
    X = X - mean(X, "c")*ones(1, samples);
    fudge = 0.5*median(stdev(X, "c"))/sqrt(samples);

    observed = gsort(score(X, in.treated, fudge));
    expected = zeros(observed);
    exceeded = zeros(observed);
    by_chance = zeros(in.thresholds);
    extremes = [];
    for first = 1:in.batch:permutations
        d = score(X, shuffled(:, first:first+in.batch-1), fudge);
        ranked = gsort(d, "r", "d");
        expected = expected + sum(ranked, "c")/permutations;
        exceeded = exceeded + sum(abs(ranked) >= repmat(abs(observed), 1, in.batch), "c");
        d = abs(d);
        extremes = [extremes, max(d, "r")];
        for k = 1:length(in.thresholds)
            by_chance(k) = by_chance(k) + sum(d > in.thresholds(k))/permutations;
        end
    end

    for k = 1:length(in.thresholds)
        fdr(k) = by_chance(k)/max(sum(abs(observed) > in.thresholds(k)), 1);
    end
    extremes = gsort(extremes, "g", "i");
    critical = extremes(ceil(95*permutations/100));
    out = [observed(1:5); expected([1:5, genes-4:genes]); fdr; critical; 100*sum(abs(observed) > critical)/genes; ..
           100*sum(abs(observed - expected) > 0.5)/genes; mean(exceeded)/permutations];
endfunction

function tol = gene_expression_tolerance()
    // Rows are centred before the sums of squares; a rank or count decided by rounding has odds near 1e-4.
    tol = 1e-10;
endfunction
