// An ensemble of SEIR epidemics with uncertain rates, integrated by Runge-Kutta, one member a row.

function in = epidemic_setup(scale)
    if scale == "small" then n = 703; in.days = 4; else n = 500000; in.days = 80; end
    k = (1:n)';
    in.rates = [0.3 + 0.5*modulo(7919*k, 10007)/10007, 0.15 + 0.2*modulo(6007*k, 9973)/9973, 0.08 + 0.1*modulo(3571*k, 8191)/8191];
endfunction

function out = epidemic_run(in, put)
    function dy = seir(t, y, p)
        contact = p(:, 1)*(1 - 0.3*sin(2*%pi*t/60));
        infections = contact.*y(:, 1).*y(:, 3);
        dy = [-infections, infections - p(:, 2).*y(:, 2), p(:, 2).*y(:, 2) - p(:, 3).*y(:, 3), p(:, 3).*y(:, 3)];
    endfunction

    p = put(in.rates);
    n = size(p, "r");
    y = repmat(put([0.99, 0.005, 0.005, 0]), n, 1);
    peak = y(:, 3);
    peak_day = zeros(peak);
    h = 1;
    for day = 1:in.days
        t = day - 1;
        k1 = seir(t, y, p);
        k2 = seir(t + h/2, y + h/2*k1, p);
        k3 = seir(t + h/2, y + h/2*k2, p);
        k4 = seir(t + h, y + h*k3, p);
        y = y + h/6*(k1 + 2*k2 + 2*k3 + k4);
        rising = y(:, 3) > peak;
        peak(rising) = y(rising, 3);
        peak_day(rising) = day;
        infected(day) = mean(y(:, 3));
    end
    sorted = gsort(peak, "g", "i");
    out = [infected; sorted(ceil([0.05; 0.5; 0.95]*n)); mean(peak_day)/in.days; mean(y, "r")'];
endfunction

function tol = epidemic_tolerance()
    // Each member takes the same steps in the same order; the means add 5e5 terms.
    tol = 1e-11;
endfunction
