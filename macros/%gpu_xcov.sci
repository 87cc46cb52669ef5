// xcov without its lags, which Scilab's macro lists on the host even when they are not asked for.
function c = %gpu_xcov(x, varargin)
    if length(varargin) > 0 && type(varargin(1)) == 1 && length(varargin(1)) > 1 then
        varargin(1) = varargin(1) - mean(varargin(1));
    end
    c = xcorr(x - mean(x), varargin(:));
endfunction
