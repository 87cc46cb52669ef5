// quart(x). The k-th of n sorted numbers stands at the fraction (k - 1/2) / n.
function q = %gpu_quart(x)
    x = gsort(x(~isnan(x))(:), "g", "i");
    n = length(x);
    if n == 0 then q = %nan; return; end
    place = min(max([1; 2; 3] * n / 4 + 0.5, 1), n);
    ends = gpuGet(x([floor(place); ceil(place)]));
    q = ends(1:3) + (place - floor(place)) .* (ends(4:6) - ends(1:3));
endfunction
