// detrend(x): a vector, or each column, less its line of least squares.
function y = %gpu_detrend(x)
    y = x;
    if isvector(x) then y = x(:); end
    [m, n] = size(y);
    ramp = cumsum(ones(y), "r") - (m + 1) / 2;
    slopes = sum(ramp .* y, "r") / (m * (m^2 - 1) / 12);
    y = center(y, "r");
    if n == 1 then y = y - ramp * slopes; else y = y - ramp .* repmat(slopes, m, 1); end
    y = matrix(y, size(x));
endfunction
