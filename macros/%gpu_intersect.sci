// intersect(a, b). Sorting is stable, so of two equal neighbours the first comes from a.
function [common, in_a, in_b] = %gpu_intersect(a, b)
    [a, b] = %gpu_side_by_side(a, b);
    [a, in_a] = unique(matrix(a, 1, -1));
    [b, in_b] = unique(matrix(b, 1, -1));
    [both, origin] = gsort([a, b], "g", "i");
    first = find(both(1:$-1) == both(2:$));
    if isempty(first) then
        [common, in_a, in_b] = ([], [], []);
    else
        [common, in_a, in_b] = (both(first), in_a(origin(first)), in_b(origin(first + 1) - length(a)));
    end
endfunction
