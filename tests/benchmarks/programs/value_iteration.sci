// A household's saving under uncertain income, by value iteration on a grid of assets.

function in = value_iteration_setup(scale)
    if scale == "small" then
        na = 53; nz = 3; in.max_iterations = 5;
    else
        na = 1000; nz = 7; in.max_iterations = 90;
    end
    in.assets = 20*linspace(0, 1, na)'.^2;
    z = linspace(-0.6, 0.6, nz);
    in.income = exp(z);
    P = exp(-(ones(nz, 1)*z - 0.8*z'*ones(1, nz)).^2/(2*0.2^2));
    in.transition = P./(sum(P, "c")*ones(1, nz));
    in.beta = 0.9;
    in.interest = 0.08;
    in.aversion = 2.5;
endfunction

function out = value_iteration_run(in, put)
    a = put(in.assets);
    P = put(in.transition);
    na = length(a);
    nz = length(in.income);
    g = in.aversion;

    // The utility of going from assets i (row) to assets j (column), for each income.
    utility = list();
    for z = 1:nz
        c = repmat((1 + in.interest)*a + in.income(z), 1, na) - repmat(a', na, 1);
        feasible = c > 0;
        u = -%inf*ones(c);
        u(feasible) = c(feasible).^(1 - g)/(1 - g);
        utility(z) = u;
    end

    V = put(zeros(na, nz));
    Vnew = V;
    gap = %inf;
    iterations = 0;
    while gap > 1e-4 & iterations < in.max_iterations
        expected = in.beta*V*P';
        for z = 1:nz
            Vnew(:, z) = max(utility(z) + ones(na, 1)*expected(:, z)', "c");
        end
        gap = max(abs(Vnew - V));
        V = Vnew;
        iterations = iterations + 1;
    end

    saving = zeros(V);
    for z = 1:nz
        [best, choice] = max(utility(z) + ones(na, 1)*expected(:, z)', "c");
        saving(:, z) = a(choice);
    end
    consumption = (1 + in.interest)*a*ones(1, nz) + ones(na, 1)*in.income - saving;
    shown = 1:ceil(na/50):na;
    out = [matrix([V(shown, :), consumption(shown, :)], -1, 1); gap; iterations];
endfunction

function tol = value_iteration_tolerance()
    // A contraction by 0.9; neighbouring choices differ in value by far more than rounding.
    tol = 1e-12;
endfunction
