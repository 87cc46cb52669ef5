// A classifier with one hidden layer and a softmax output, trained on the whole batch by Adam.

function in = neural_network_setup(scale)
    if scale == "small" then n = 211; d = 5; hidden = 9; in.epochs = 4; else n = 100000; d = 20; hidden = 64; in.epochs = 40; end
    classes = 6;
    in.X = sin((1:n)'*(0.37*sqrt(1:d)));
    label = 1 + modulo(floor(3*(in.X(:, 1) + in.X(:, 2) + 2)), classes);
    in.Y = bool2s(repmat(label, 1, classes) == repmat(1:classes, n, 1));
    in.W1 = 0.3*cos((1:d)'*sqrt(1:hidden));
    in.W2 = 0.2*sin((1:hidden)'*sqrt(1:classes));
endfunction

function out = neural_network_run(in, put)
    function [w, m, v] = adam(w, m, v, g, t)
        m = 0.9*m + 0.1*g;
        v = 0.999*v + 0.001*g.^2;
        w = w - 0.01*(m/(1 - 0.9^t))./(sqrt(v/(1 - 0.999^t)) + 1e-4);
    endfunction

    X = put(in.X); Y = put(in.Y);
    W1 = put(in.W1); W2 = put(in.W2);
    [n, classes] = size(Y);
    b1 = zeros(W1(1, :));
    m1 = zeros(W1); v1 = m1; m2 = zeros(W2); v2 = m2; mb = b1; vb = b1;
    for epoch = 1:in.epochs
        H = tanh(X*W1 + repmat(b1, n, 1));
        Z = H*W2;
        E = exp(Z - max(Z, "c")*ones(1, classes));
        Q = E./repmat(sum(E, "c"), 1, classes);
        loss(epoch) = -sum(Y.*log(Q))/n;
        dZ = (Q - Y)/n;
        dH = (dZ*W2').*(1 - H.^2);
        [W2, m2, v2] = adam(W2, m2, v2, H'*dZ, epoch);
        [W1, m1, v1] = adam(W1, m1, v1, X'*dH, epoch);
        [b1, mb, vb] = adam(b1, mb, vb, sum(dH, "r"), epoch);
    end
    out = [loss; W2(:); b1'];
endfunction

function tol = neural_network_tolerance()
    // Gradients are sums of 1e5 terms, and Adam divides them by at least 1e-4.
    tol = 1e-9;
endfunction
