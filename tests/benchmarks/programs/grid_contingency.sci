// Screen every single-line outage of a power grid through the day with DC distribution factors.

function in = grid_contingency_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction


    if scale == "small" then
        nb = 41; chords = 26; hours = 3;
    else
        nb = 2400; chords = 1400; hours = 16;
    end
    // A ring with chords, so that no single outage splits the grid.
    u = uniform(chords, 2, 11);
    start = floor(nb*u(:, 1));
    in.from = [(1:nb)'; start + 1];
    in.to = [(2:nb)'; 1; modulo(start + 2 + floor(nb/3*u(:, 2)), nb) + 1];
    u = uniform(nb + chords, 2, 12);
    in.reactance = 0.02 + 0.1*u(:, 1);
    in.rating = 90 + 120*u(:, 2);
    u = uniform(nb, 3, 13);
    demand = 60*u(:, 1)*(1 + 0.3*sin(%pi*(1:hours)/12)) + 15*u(:, 2)*cos(%pi*(1:hours)/12).^2;
    share = u(:, 3).^4;
    in.injection = share/sum(share)*sum(demand, "r") - demand;
    nl = nb + chords;
    in.incidence = full(sparse([(1:nl)', in.from; (1:nl)', in.to], [ones(nl, 1); -ones(nl, 1)], [nl, nb]));
endfunction

function out = grid_contingency_run(in, put)
    A = put(in.incidence);
    P = put(in.injection);
    rating = put(in.rating);
    b = 1 ./ put(in.reactance);
    [nl, nb] = size(A);

    A(:, 1) = [];       // bus 1 is the slack
    Bf = (b*ones(1, nb - 1)) .* A;
    PTDF = [zeros(nl, 1), Bf/(A'*Bf)];
    H = PTDF(:, in.from) - PTDF(:, in.to);
    LODF = H ./ (ones(nl, 1)*(1 - diag(H))');
    LODF = LODF - diag(diag(LODF)) - eye(nl, nl);

    flows = PTDF*P;
    limit = repmat(rating, 1, nl);
    hours = size(P, 2);
    out = zeros(hours, 5);
    for h = 1:hours
        f = flows(:, h);
        loading = abs(repmat(f, 1, nl) + LODF .* repmat(f', nl, 1)) ./ limit;
        worst = max(loading, "r");
        overloaded = loading > 1;
        severity = gsort(sum(loading.^2, "r")/nl);
        out(h, :) = [max(abs(f)./rating), mean(worst), max(worst), sum(overloaded)/nl^2, mean(severity(1:10))];
    end
endfunction

function tol = grid_contingency_tolerance()
    // The reduced susceptance matrix is the worst conditioned part: an estimated 1e4 to 1e5.
    tol = 1e-9;
endfunction
