// Quickest routes between all towns of a road network, trips by a gravity model, and the length of those routes.

function in = road_network_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction

    if scale == "small" then n = 47; else n = 720; end
    xy = 200*uniform(n, 2, 13);
    km = sqrt((xy(:, 1)*ones(1, n) - ones(n, 1)*xy(:, 1)').^2 + (xy(:, 2)*ones(1, n) - ones(n, 1)*xy(:, 2)').^2);
    road = km < 340/sqrt(n) | abs((1:n)'*ones(1, n) - ones(n, 1)*(1:n)) == 1;      // the chain keeps it connected
    seconds = round(3600*km ./ (40 + 50*uniform(n, n, 14))) + 30;
    seconds(~road) = %inf;
    seconds(1:n+1:n*n) = 0;
    in.seconds = seconds;
    in.km = km;
    in.homes = 100 + 900*uniform(n, 1, 15);
    jobs = 0.1 + uniform(n, 1, 16).^2;
    in.jobs = jobs*sum(in.homes)/sum(jobs);
    in.patience = 3000;
endfunction

function out = road_network_run(in, put)
    T = put(in.seconds);
    km = put(in.km);
    homes = put(in.homes);
    jobs = put(in.jobs);
    n = size(T, 1);
    [origin, goal] = ndgrid(put(1:n), put(1:n));

    hop = goal;     // first town on the way from the row's town to the column's
    for k = 1:n
        via = repmat(T(:, k), 1, n) + repmat(T(k, :), n, 1);
        quicker = via < T;
        T = min(T, via);
        towards = repmat(hop(:, k), 1, n);
        hop(quicker) = towards(quicker);
    end

    deterrence = exp(-T/in.patience);
    b = ones(jobs);
    for it = 1:500
        a = homes ./ (deterrence*b);
        attracted = deterrence'*a;
        if max(abs(b.*attracted ./ jobs - 1)) < 1e-6 then break; end
        b = jobs ./ attracted;
    end
    trips = (a*b') .* deterrence;

    here = origin;
    driven = zeros(T);
    legs = zeros(T);
    moving = find(here <> goal);
    while ~isempty(moving)
        from = here(moving);
        to = hop(from + n*(goal(moving) - 1));
        driven(moving) = driven(moving) + km(from + n*(to - 1));
        legs(moving) = legs(moving) + 1;
        here(moving) = to;
        moving = find(here <> goal);
    end

    apart = legs > 0;
    [radius, centre] = min(max(T, "c"));
    out = [sum(trips.*T, "c") ./ homes/60; radius/60; centre; max(T)/60; sum(trips.*driven)/sum(trips); ..
           mean(driven(apart) ./ km(apart)); mean(legs); max(legs)];
endfunction

function tol = road_network_tolerance()
    // Times are whole seconds, so routes are exact; the balancing is a contraction on sums of positive terms.
    tol = 1e-11;
endfunction
