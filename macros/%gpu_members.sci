// members(A, S) with its places and one regular operand, for which Scilab's macro would fetch its indices.
function [counts, places] = %gpu_members(A, S)
    [A, S] = %gpu_side_by_side(A, S);
    [counts, places] = members(A, S);
endfunction
