// Each job is written as a loop over elements, and vectorised by hand. ../loops.py has its Numba kernel.

function C = blend_loop(A, B)
    C = zeros(A);
    for i = 1:size(A, 1)
        for j = 1:size(A, 2)
            C(i, j) = 0.25 * A(i, j) + 0.75 * B(i, j);
        end
    end
endfunction

function C = blend_vectorised(A, B)
    C = 0.25 * A + 0.75 * B;
endfunction

function C = stencil_loop(A, B)
    C = A;
    for j = 2:size(A, 2) - 1
        for i = 2:size(A, 1) - 1
            C(i, j) = (A(i - 1, j) + A(i + 1, j) + A(i, j - 1) + A(i, j + 1) + B(i, j)) / 4;
        end
    end
endfunction

function C = stencil_vectorised(A, B)
    C = A;
    C(2:$-1, 2:$-1) = (A(1:$-2, 2:$-1) + A(3:$, 2:$-1) + A(2:$-1, 1:$-2) + A(2:$-1, 3:$) + B(2:$-1, 2:$-1)) / 4;
endfunction

function C = branch_loop(A, B)
    C = zeros(A);
    for k = 1:length(A)
        if A(k) > B(k) then
            C(k) = exp(-A(k));
        else
            C(k) = A(k) * B(k);
        end
    end
endfunction

function C = branch_vectorised(A, B)
    is_above = A > B;
    C = is_above .* exp(-A) + (~is_above) .* A .* B;
endfunction

function total = distance_loop(A, B)
    total = 0;
    for k = 1:length(A)
        total = total + (A(k) - B(k))^2;
    end
endfunction

function total = distance_vectorised(A, B)
    total = sum((A - B).^2);
endfunction

// Prints the median seconds of a warm call, and the mean of its result.
function time_job(job, A, B, repeats)
    seconds = [];
    for k = -2:repeats
        clear result
        gpuSync();
        tic();
        result = job(A, B);
        gpuSync(result);
        if k > 0 then seconds(k) = toc(); end
    end
    mprintf("timed %.9f %.15g\n", median(seconds), mean(result));
endfunction
