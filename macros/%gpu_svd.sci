// svd(A) and svd(A, "e") of an oblong matrix, whose small triangular factor has the same singular values.
function [U, S, V] = %gpu_svd(A, economy)
    is_wide = size(A, 1) < size(A, 2);
    if is_wide then A = A'; end
    [Q, R] = qr(A, "e");
    R = gpuGet(R);
    if argn(2) == 1 then
        U = svd(R);
    elseif is_wide then
        [U, S, V] = svd(R', "e");
        V = Q * V;
    else
        [U, S, V] = svd(R, "e");
        U = Q * U;
    end
endfunction
