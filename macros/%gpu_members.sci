// members(A, S) with one regular operand, for which Scilab's macro would fetch its indices.
function varargout = %gpu_members(A, S)
    [A, S] = %gpu_side_by_side(A, S);
    if argn(1) < 2 then
        varargout = list(members(A, S));
    else
        [counts, places] = members(A, S);
        varargout = list(counts, places);
    end
endfunction
