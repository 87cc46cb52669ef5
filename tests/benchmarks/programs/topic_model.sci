// Topics of a document collection by non-negative factorisation of word counts, then similar documents.

function in = topic_model_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction


    if scale == "small" then
        words = 131; docs = 77; k = 5; in.iterations = 6;
    else
        words = 3500; docs = 2400; k = 32; in.iterations = 36;
    end
    expected = (uniform(words, k, 61).^8) * (uniform(k, docs, 62).^6) * 50/k;
    in.counts = floor(2*expected .* uniform(words, docs, 63) + 0.7);
    in.W = 0.1 + uniform(words, k, 64);
    in.H = 0.1 + uniform(k, docs, 65);
endfunction

function out = topic_model_run(in, put)
    V = put(in.counts);
    W = put(in.W);
    H = put(in.H);
    [words, docs] = size(V);
    tiny = 1e-9;

    idf = log((1 + docs) ./ (1 + sum(V > 0, "c"))) + 1;
    V = log1p(V) .* idf(:, ones(1, docs));
    present = V > 0;

    // Lee and Seung's multiplicative updates for the Kullback-Leibler divergence.
    divergence = [];
    for it = 1:in.iterations
        H = diag(1 ./ sum(W, 1)) * (H .* (W'*(V ./ (W*H + tiny))));
        W = (W .* ((V ./ (W*H + tiny))*H')) * diag(1 ./ sum(H, 2));
        if modulo(it, 3) == 0 then
            model = W*H;
            v = V(present);
            divergence = [divergence; (sum(v .* log(v./model(present))) - sum(v) + sum(model))/length(V)];
        end
    end

    mass = sum(W, 1);
    W = W*diag(1 ./ mass);
    H = diag(mass)*H;
    ranked = gsort(W, "r", "d");
    entropy = -sum(W .* log2(W + tiny), 1);

    unit = H ./ repmat(sqrt(sum(H.^2, 1)) + tiny, size(H, 1), 1);
    cosine = unit'*unit;
    nearest = max(cosine - 2*eye(cosine), "c");
    out = [divergence; sum(ranked(1:10, :), 1)'; entropy'/10; sum(H, 2)/sum(H); nearest];
endfunction

function tol = topic_model_tolerance()
    // Sums of positive terms; leaving the flat starting point magnifies rounding only mildly.
    tol = 1e-10;
endfunction
