// Two matrices, of which one is on a device, with the other there too unless it is a scalar.
function [a, b] = %gpu_side_by_side(a, b)
    both = [matrix(a, -1, 1); matrix(b, -1, 1)];
    if ~isGpuArray(a) then a = matrix(both(1:length(a)), size(a)); end
    if ~isGpuArray(b) then b = matrix(both(length(a) + 1:$), size(b)); end
endfunction
