// The 2-norm of an oblong matrix.
function value = %gpu_norm(A, order)
    value = svd(A)(1);
endfunction
