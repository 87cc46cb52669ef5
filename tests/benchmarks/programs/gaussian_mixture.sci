// A mixture of Gaussians with full covariances, fitted by expectation-maximisation, one observation a row.

function in = gaussian_mixture_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5)/p;
    endfunction

    if scale == "small" then
        n = 907; d = 3; K = 3; in.max_iterations = 5;
    else
        n = 300000; d = 8; K = 5; in.max_iterations = 30;
    end
    U = uniform(n, d, 17);
    noise = 0.55*log(U./(1 - U));
    centres = 1.2*sin((1:K)'*(1:d)*1.3 + 0.4);
    in.X = zeros(n, d);
    for k = 1:K
        members = k:K:n;
        shape = eye(d, d) + 0.25*cos(k*(1:d)'*(2:d+1));
        in.X(members, :) = noise(members, :)*shape + repmat(centres(k, :), length(members), 1);
    end
    in.start = 0.6*centres + 0.4*cos((1:K)'*(1:d));
endfunction

function out = gaussian_mixture_run(in, put)
    function p = log_density(X, mu, Sigma)
        [n, d] = size(X);
        R = chol(Sigma);
        Z = (X - ones(n, 1)*mu)*inv(R);
        p = -0.5*sum(Z.^2, "c") - sum(log(diag(R))) - d/2*log(2*%pi);
    endfunction

    X = put(in.X);
    [n, d] = size(X);
    mu = in.start;
    K = size(mu, 1);
    weights = ones(1, K)/K;
    Sigma = zeros(d, d, K);
    for k = 1:K
        Sigma(:, :, k) = 2*eye(d, d);
    end

    L = put(zeros(n, K));
    previous = -%inf;
    for it = 1:in.max_iterations
        for k = 1:K
            L(:, k) = log(weights(k)) + log_density(X, mu(k, :), Sigma(:, :, k));
        end
        top = max(L, "c");
        evidence = top + log(sum(exp(L - top*ones(1, K)), "c"));
        resp = exp(L - evidence*ones(1, K));

        Nk = sum(resp, "r");
        weights = Nk/n;
        mu = (resp'*X)./(Nk'*ones(1, d));
        for k = 1:K
            D = X - ones(n, 1)*mu(k, :);
            Sigma(:, :, k) = D'*(D.*repmat(resp(:, k), 1, d))/Nk(k) + 1e-6*eye(d, d);
        end

        loglik = mean(evidence);
        if loglik - previous < 1e-9 then break; end
        previous = loglik;
    end

    [confidence, label] = max(resp, "c");
    shares = zeros(K, 1);
    for k = 1:K
        shares(k) = sum(label == k & confidence > 0.8)/n;
    end
    out = [loglik; weights'; shares; mu(:); Sigma(:)];
endfunction

function tol = gaussian_mixture_tolerance()
    // The iteration contracts near its maximum; the moments add 3e5 terms.
    tol = 1e-10;
endfunction
