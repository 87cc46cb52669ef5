// The far-field pattern of a planar antenna array over the hemisphere, element by element.

function in = antenna_array_setup(scale)
    if scale == "small" then in.grid = [31, 45]; side = 2; else in.grid = [901, 1441]; side = 10; end
    [x, y] = ndgrid(0.5*(1:side), 0.5*(1:side));
    in.x = x(:); in.y = y(:);
    in.weight = (1 + sin(%pi*in.x/side).*sin(%pi*in.y/side)).*exp(-2*%i*%pi*0.3*in.x);
endfunction

function out = antenna_array_run(in, put)
    [theta, phi] = ndgrid(put(linspace(0, %pi/2, in.grid(1))), put(linspace(0, 2*%pi, in.grid(2))));
    u = sin(theta).*cos(phi);
    v = sin(theta).*sin(phi);
    field = 0;
    for k = 1:length(in.x)
        field = field + in.weight(k)*exp(2*%i*%pi*(in.x(k)*u + in.y(k)*v));
    end
    power = abs(field.*cos(theta)).^2;
    dB = max(10*log10(power/max(power)), -60);
    directivity = 4*%pi*max(power)/(sum(power.*sin(theta))*%pi^2/prod(in.grid - 1));
    out = [max(dB, "c"); mean(dB, "r")'; directivity];
endfunction

function tol = antenna_array_tolerance()
    // Levels are clipped at -60 dB, where cancellation has cost three digits.
    tol = 1e-10;
endfunction
