// union(a, b) with the origins of its elements.
function [either, in_a, in_b] = %gpu_union(a, b)
    [either, origin] = unique([matrix(a, 1, -1), matrix(b, 1, -1)]);
    beyond_a = origin - length(a);
    [in_a, in_b] = (origin(beyond_a <= 0), beyond_a(beyond_a > 0));
endfunction
