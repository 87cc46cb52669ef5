// For the tests of sums and products whose result would depend on the order of their terms.

// Each column of A is a line. Gives the same lines as a column, rows and the middle dimension.
function t_lines = along_each_dimension(name)
    t_lines = "r = " + name + ["(P(A(:, 1)))"; "(P(A), 1)"; "(P(A.''), 2)"; "(P(cat(3, A.'', A.'')), 2)"];
endfunction

// Lines of n factors, of which the running product leaves the range of doubles or only seems to.
function A = hard_factors(n)
    [pairs, quarter] = (ones(n / 2, 1), ones(n / 4, 1));
    swing = 2 ^ (6000 / n);
    A = [pairs .*. [2^90; 2^-90], pairs .*. [-1e300; 1e-300], ..
         [swing; 1 / swing] .*. pairs, [1 / swing; -swing] .*. pairs, ..
         [swing; 1 / swing; 1 / swing; 1 / swing] .*. quarter, ..
         [1e-300; ones(n - 3, 1); 1e300; 1e300], [1e200; 1e200; ones(n - 4, 1); 1e-300; -1e-300], ..
         (0:n - 1)', [1:n - 1, 0]', [1e-200; 1e-200; ones(n - 3, 1); %inf], [%inf; 1e-9 * ones(n - 1, 1)], ..
         [ones(n - 4, 1); 1e-200; 1e-200; 1e300; 1e300], [pairs; %nan; pairs(2:$)], ..
         [2^1023; 2; pairs(3:$); 0.5; pairs(2:$)], [number_properties("huge"); pairs(2:$); 0.5; pairs(2:$)], ..
         [2^-1074; 0.5; pairs(3:$); 2^1000; pairs(2:$)], [2^-1074; 1; pairs(3:$); 2^1000; pairs(2:$)]];
    // Rounding can hold Scilab's product at the least double, so these are pushed on to zero.
    A(n / 2, 4) = 1e-300;
    A($ - 1, 5) = 1e-300;
endfunction

// Lines of n terms, some of whose partial sums overflow though the running sum does not.
function A = hard_terms(n)
    huge = 2^1023;
    A = [ones(n / 2, 1) .*. [huge; -huge], ones(n / 4, 1) .*. [-huge; huge; huge; -huge], ..
         [-huge; zeros(n - 3, 1); huge; huge], [%inf; ones(n / 2 - 1, 1) .*. [-huge; huge]; 1], (1:n)' * 2^-1074];
endfunction

// The running values must move the way that their elements lead, and not at all on a neutral one.
function check_steps(running, A, neutral)
    function check_line_steps(C, X)
        steps = sign(diff(C, 1, 1));
        assert_checktrue(steps == 0 | steps == sign(X(2:$, :) - neutral));
    endfunction
    for P = list(gpuArray, t_single)
        check_line_steps(gpuGet(running(P(A(:)))), A(:));
        check_line_steps(gpuGet(running(P(A), 1)), A);
        check_line_steps(gpuGet(running(P(A'), 2))', A);
    end
endfunction

function check_order_of_terms(n)
    A = hard_factors(n);
    check_on_device([along_each_dimension("prod"); along_each_dimension("cumprod")], 1e-10);
    A = ones(n / 2, 2) .*. [10 * %i; 0.1];
    check_on_device([along_each_dimension("prod")(1:3); along_each_dimension("cumprod")(2)], 1e-10);
    A = ones(n / 2, 2) .*. [2^100; 2^-100];
    check_in_single([along_each_dimension("prod")(2:3); along_each_dimension("cumprod")(2)], 0);

    A = hard_terms(n);
    check_on_device([along_each_dimension("sum"); along_each_dimension("cumsum"); "r = mean(P(A(:, 1:4)), 1)"], 0);
    check_on_device(["r = list(sum(P(A(:, 1) * %i)), sum(P(complex(A(:, 1:2), A(:, 2:3))), 1))"
                     "x = P(A(:, 1)); r = list(mean(x), nansum(x), sum(x(x <> 1)), sum(x + %inf))"], 0);
    // A running sum that has overflowed stays infinite.
    A = [2^1023; -2^1023] .*. ones(n / 2, 2);
    check_on_device([along_each_dimension("sum")(1); along_each_dimension("cumsum")(1:3)], 0);

    A = rand(n, 3) .^ 40 .* (rand(n, 3) < 0.7);
    A(n / 4:n / 2, 2) = 0;
    check_steps(cumsum, A, 0);
    check_steps(cumsum, -A, 0);
    check_steps(cumprod, 1 - A / 8, 1);
    check_on_device([along_each_dimension("cumsum"); "r = cumprod(P(1 - A / 8), 1)"]);
endfunction
