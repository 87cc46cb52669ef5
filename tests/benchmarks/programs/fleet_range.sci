// Energy use of electric vans over logged trips, one trip a column, from splines and maps of the road and drive train.

function in = fleet_range_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction

    if scale == "small" then nt = 181; trips = 37; else nt = 1800; trips = 2000; end
    t = (0:nt-1)';
    u = uniform(4, trips, 861);
    one = ones(nt, 1);
    traffic = 2*sin(0.21*t*ones(1, trips) + 6*one*u(3, :));
    in.speed = max(one*(6 + 10*u(1, :)) + 9*sin(t*(0.02 + 0.04*u(2, :))) + traffic, 0);
    in.soc0 = 0.6 + 0.35*u(4, :);
    in.post = 0:500:60000;
    in.height = 100 + 25*uniform(1, 121, 862);
    in.rpm = 0:1000:12000;
    in.limit = min(170, 7e5 ./ max(in.rpm, 1));
    in.torque = 0:20:300;
    [N, Q] = ndgrid(in.rpm, in.torque);
    in.eta = 0.95 - 0.2*exp(-N/1500) - 0.15*exp(-Q/30) - 2e-8*N.*Q;
    in.masses = [2100, 2500, 2900, 3300];
endfunction

function out = fleet_range_run(in, put)
    v = put(in.speed);    // m/s, sampled each second
    [nt, ntrip] = size(v);
    g = 9.81; CdA = 1.3; Crr = 0.011; gear = 9/0.34; Rint = 0.09; Ah = 150;
    ocv = poly([310 190 -260 160], "s", "coeff");

    acc = [diff(v, 1, "r"); zeros(1, ntrip)];
    dist = cumsum(v, "r");
    km = dist($, :)/1000;
    [h, slope] = interp(dist, in.post, in.height, splin(in.post, in.height, "natural"));
    theta = atan(slope);
    w = gear*v;
    rpm = w*30/%pi;
    Tmax = matrix(interp1(in.rpm, in.limit, rpm(:), "linear"), nt, ntrip);

    out = [];
    for m = in.masses
        F = m*(1.05*acc + g*sin(theta) + Crr*g*cos(theta).*sign(v)) + 0.6*CdA*v.^2;
        Tq = F/gear;
        short = Tq > Tmax;
        Tq = min(max(Tq, -0.4*Tmax), Tmax);    // the friction brakes take the rest
        eta = linear_interpn(rpm, abs(Tq), in.rpm, in.torque, in.eta);
        P = Tq.*w;
        drive = P > 0;
        P(drive) = P(drive)./eta(drive);
        P(~drive) = P(~drive).*eta(~drive);
        P = P + 900;

        soc = repmat(in.soc0, nt, 1);
        for pass = 1:2    // the voltage depends only weakly on the charge drawn
            U = horner(ocv, soc);
            I = (U - sqrt(U.^2 - 4*Rint*P))/(2*Rint);
            soc = repmat(in.soc0, nt, 1) - cumsum(I, "r")/(3600*Ah);
        end

        Whkm = sum(U.*I, "r")/3600 ./ km;
        regen = -sum(min(P, 0))/sum(max(P, 0));
        out = [out; mean(Whkm), stdev(Whkm), median(Whkm), max(I), 100*min(soc), 100*regen, 100*sum(short)/length(v)];
    end
endfunction

function tol = fleet_range_tolerance()
    // The current loses about two digits to cancellation, and the running sums have 1800 terms.
    tol = 1e-11;
endfunction
