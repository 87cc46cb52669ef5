// Monthly temperatures on a grid, with gaps: anomalies, warm spells, and trends tested by resampling the years.

function in = climate_trends_setup(scale)
    if scale == "small" then
        nlon = 13; nlat = 9; years = 7; resamples = 4;
    else
        nlon = 96; nlat = 60; years = 40; resamples = 80;
    end
    months = 12*years;
    in.latitude = %pi*(((1:nlat) - 0.5)/nlat - 0.5);
    [lon, lat] = ndgrid(2*%pi*(1:nlon)/nlon, in.latitude);
    lon = lon(:); lat = lat(:);
    t = 1:months;
    T = [30*cos(lat) - 5, 12*sin(lat), 0.02*(sin(lat).^2 + 0.5*cos(lon)), cos(lat).^4.*sin(2*lon)] ..
        *[ones(t); cos(2*%pi*t/12); t/12; sin(2*%pi*t/43)];

    // Weather and gaps from an integer hash, exact in doubles.
    k = matrix(1:nlon*nlat*months, -1, months);
    p = 67108859;
    h = modulo(k.*k, p);
    h = modulo(h.*h + k, p)/p;
    T = T + 3*(h - 0.5);
    T(h < 0.02) = %nan;
    in.T = matrix(T, nlon, nlat, months);

    k = matrix(1:resamples*years, resamples, years);
    in.draws = 1 + modulo(modulo((7919*k).^2, p), years);
endfunction

function out = climate_trends_run(in, put)
    function b = slopes(Y, present, t)    // of each row against t; Y is zero in the gaps
        n = sum(present, "c");
        st = present*t;
        b = (n.*(Y*t) - st.*sum(Y, "c"))./(n.*(present*t.^2) - st.^2);
    endfunction

    T = put(in.T);
    [nlon, nlat, months] = size(T);
    years = months/12;
    gaps = isnan(T);
    T(gaps) = 0;
    present = bool2s(~gaps);

    for m = 1:12
        normal = sum(T(:, :, m:12:$), 3)./max(sum(present(:, :, m:12:$), 3), 1);
        T(:, :, m:12:$) = T(:, :, m:12:$) - repmat(normal, [1, 1, years]);
    end

    // From here on, one place a row.
    A = matrix(T.*present, nlon*nlat, months);
    present = matrix(present, nlon*nlat, months);
    area = matrix(ones(nlon, 1)*cos(in.latitude), -1, 1);
    area = area/sum(area);
    global_mean = (area'*A)./(area'*present);

    // Three months running in the warmest tenth of a place's record.
    sorted = gsort(A, "c", "i");
    warm = A > repmat(sorted(:, months - floor(months/10)), 1, months);
    spells = sum(warm(:, 1:$-2) & warm(:, 2:$-1) & warm(:, 3:$), "c");

    decades = ((1:months)' - (months + 1)/2)/120;
    trend = slopes(A, present, decades);
    resamples = size(in.draws, 1);
    exceeded = zeros(trend);
    for r = 1:resamples
        order = matrix((1:12)'*ones(1, years) + 12*ones(12, 1)*(in.draws(r, :) - 1), 1, months);
        exceeded = exceeded + bool2s(abs(slopes(A(:, order), present(:, order), decades)) >= abs(trend));
    end
    significant = exceeded/resamples < 0.05;

    out = [mean(matrix(global_mean, 12, years), "r")'; mean(matrix(trend, nlon, nlat), "r")'; ..
        mean(matrix(spells, nlon, nlat), "r")'; sum(area.*bool2s(significant)); median(trend)];
endfunction

function tol = climate_trends_tolerance()
    // Sums of at most 6e3 terms; taking off the normals loses up to a factor 100.
    tol = 1e-11;
endfunction
