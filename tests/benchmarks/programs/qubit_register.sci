// State-vector simulation of a quantum approximate optimisation circuit for a weighted maximum cut.

function in = qubit_register_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction

    if scale == "small" then
        in.qubits = 9; layers = 3;
    else
        in.qubits = 21; layers = 10;
    end
    q = (1:in.qubits)';
    in.edges = [q, modulo(q, in.qubits) + 1; q, modulo(q + 3, in.qubits) + 1];
    in.weights = 0.5 + sqrt(uniform(2*in.qubits, 1, 741));
    ramp = ((1:layers) - 0.5)/layers;
    in.gamma = 0.7*ramp;
    in.beta = 0.6*(1 - ramp);
    in.states = (0:2^in.qubits - 1)';
endfunction

function out = qubit_register_run(in, put)
    function b = bit(states, q)
        b = modulo(floor(states/2^(q - 1)), 2);
    endfunction

    states = put(in.states);
    n = in.qubits;
    N = 2^n;
    cut = zeros(states);
    for e = 1:size(in.edges, "r")
        cut = cut + in.weights(e)*(bit(states, in.edges(e, 1)) <> bit(states, in.edges(e, 2)));
    end
    best = max(cut);

    psi = ones(states)/sqrt(N);
    ratio = zeros(length(in.gamma), 1);
    for layer = 1:length(in.gamma)
        psi = psi .* exp(-%i*in.gamma(layer)*cut);
        c = cos(in.beta(layer));
        s = -%i*sin(in.beta(layer));
        for q = 1:n    // rotate each qubit about x
            psi = matrix(psi, 2^(q - 1), 2, 2^(n - q));
            psi = c*psi + s*psi(:, [2, 1], :);
        end
        psi = psi(:);
        p = abs(psi).^2;
        ratio(layer) = p'*cut/best;
    end

    // Chance of reading a near-best cut, and the purity of the first few qubits on their own.
    [ranked, order] = gsort(cut);
    chance = cumsum(p(order));
    purity = zeros(4, 1);
    for k = 1:4
        M = matrix(psi, 2^k, -1);
        purity(k) = sum(abs(M*M').^2);
    end
    top = 2 .^ (1:n-1)';    // even counts, since a cut and its complement tie
    out = [ratio; chance(top); ranked(top)/best; purity];
endfunction

function tol = qubit_register_tolerance()
    // The gates are unitary; the running sum of 2e6 probabilities is good to about 1e-11 in any order.
    tol = 1e-10;
endfunction
