// For the tests of products. Whole numbers make every sum exact, in single too, whatever its order.

function A = whole(m, n)
    A = floor(9 * rand(m, n)) - 4;
endfunction

function Z = gaussian(m, n)
    Z = complex(whole(m, n), whole(m, n));
endfunction

// C must be exactly A*B, which the host is too slow to form. Both are multiplied by two random
// columns instead: a wrong whole number passes that once in 2^32 times.
function check_product(what, C, A, B)
    V = floor(2^16 * rand(size(B, 2), 2));
    C = gpuGet(C);
    is_right = isreal(C) == isreal(A) && and(C == round(C)) && isequal(C*V, A*(B*V));
    if ~is_right then error(msprintf("%s is wrong for %d x %d x %d.", what, size(A, 1), size(A, 2), size(B, 2))); end
endfunction

// Each row of `sizes` has m, n and k. `numbers` is `whole` or `gaussian`, and P uploads.
function sweep_products(numbers, P, forms, sizes)
    host_calls = gpuStats().host_calls;
    for s = sizes'
        [A, B] = (numbers(s(1), s(3)), numbers(s(3), s(2)));
        for form = forms
            check_product(form, evstr(form), A, B);
        end
        b = P(B);
        check_product("b''*b", b'*b, B', B);
    end
    assert_checkequal(gpuStats().host_calls, host_calls);
endfunction
