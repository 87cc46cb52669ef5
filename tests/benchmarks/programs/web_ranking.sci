// Rank the pages of a web crawl from its sparse link matrix: PageRank, trust and spam mass, hubs and authorities.

function in = web_ranking_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction

    if scale == "small" then n = 1201; links = 7000; else n = 46000; links = 4000000; end
    from = ceil(0.9*n*uniform(links, 1, 821));    // the last tenth were not crawled, so have no links out
    u = uniform(links, 1, 822);
    to = ceil(n*u.*u);
    near = find(modulo(1:links, 3) > 0)';         // two links in three stay within a site
    to(near) = from(near) + ceil(0.02*n*u(near));
    in.A = sparse([from, to], ones(links, 1), [n, n]);
    in.trusted = (7:53:n)';
    in.damping = 0.85;
endfunction

function out = web_ranking_run(in, put)
    function x = pagerank(Pt, dangling, v, d)
        x = v;
        for k = 1:200
            y = d*(Pt*x) + (1 - d + d*sum(x(dangling)))*v;
            change = norm(y - x, 1);
            x = y;
            if change < 1e-11 then break; end
        end
    endfunction

    A = put(in.A);
    n = size(A, 1);
    outdeg = A*ones(n, 1);
    dangling = outdeg == 0;
    D = sparse([1:n; 1:n]', 1 ./ max(outdeg, 1), [n, n]);
    Pt = (D*A)';

    pr = pagerank(Pt, dangling, ones(n, 1)/n, in.damping);
    v = zeros(n, 1);
    v(in.trusted) = 1/length(in.trusted);
    trust = pagerank(Pt, dangling, v, in.damping);
    spam = 1 - trust./pr;

    hub = ones(n, 1);
    for k = 1:25
        auth = A'*hub;
        auth = auth/norm(auth);
        hub = A*auth;
        hub = hub/norm(hub);
    end

    [score, page] = gsort(pr);
    top = page(1:20);
    gini = 1 - 2*sum((1:n)' .* score)/n + 1/n;
    out = [score(1:20)/score(1), spam(top), auth(top)];
    out($+1, :) = [gini, sum(pr(spam > 0.5)), max(hub)];
endfunction

function tol = web_ranking_tolerance()
    // One sweep more or less moves the ranks by 1e-11 in all, against leading ranks near 1e-3.
    tol = 1e-7;
endfunction
