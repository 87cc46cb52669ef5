// Rays through a Cooke triplet by field and colour: vignetting, spot size, best focus and encircled energy.

function in = lens_design_setup(scale)
    if scale == "small" then n = 1009; in.fields = [0, 17]; else n = 400000; in.fields = [0, 10, 17]; end
    k = (1:n)';
    r = 5*sqrt((k - 0.5)/n);        // a sunflower fills the pupil evenly
    turn = 2*%pi*modulo(k*0.6180339887, 1);
    in.pupil = [r.*cos(turn), r.*sin(turn)];
    in.pupil_depth = 11.5;
    in.colours = [0.4861, 0.5876, 0.6563];
    // Radius, distance to the next surface, half aperture, and the Cauchy coefficients of the medium behind.
    in.lens = [  22.01359   3.258956  8.0  1.60480  0.00539
               -435.7604    6.007551  8.0  1        0
                -22.21328   0.999975  4.4  1.59420  0.00892
                 20.29192   4.750409  4.2  1        0
                 79.6836    2.952076  6.5  1.60480  0.00539
                -18.39533  42.20778   6.5  1        0];
    in.radii = [5, 10, 20, 40]*1e-3;
endfunction

function out = lens_design_run(in, put)
    function [P, D, weight] = refract(P, D, weight, c, aperture, ratio)     // at a sphere with its vertex at the origin
        F = c*sum(P.^2, "c") - 2*P(:, 3);
        G = D(:, 3) - c*sum(P.*D, "c");
        cosi = sqrt(G.^2 - c*F);
        P = P + repmat(F./(G + cosi), 1, 3).*D;

        inside = find(P(:, 1).^2 + P(:, 2).^2 <= aperture^2);
        P = P(inside, :);
        D = D(inside, :);
        cosi = cosi(inside);

        normal = [-c*P(:, 1:2), 1 - c*P(:, 3)];
        cost = sqrt(1 - ratio^2*(1 - cosi.^2));
        D = ratio*D + ((cost - ratio*cosi)*ones(1, 3)).*normal;
        rs = (ratio*cosi - cost)./(ratio*cosi + cost);
        rp = (cosi - ratio*cost)./(cosi + ratio*cost);
        weight = weight(inside).*(1 - (rs.^2 + rp.^2)/2);
    endfunction

    pupil = put(in.pupil);
    n = size(pupil, 1);
    lens = in.lens;

    out = [];
    for field = in.fields
        for colour = in.colours
            indices = [1; lens(:, 4) + lens(:, 5)/colour^2];
            P = [pupil(:, 1), pupil(:, 2) - in.pupil_depth*tand(field), zeros(n, 1)];
            D = ones(n, 1)*[0, sind(field), cosd(field)];
            weight = ones(pupil(:, 1))/n;
            for s = 1:size(lens, 1)
                [P, D, weight] = refract(P, D, weight, 1/lens(s, 1), lens(s, 3), indices(s)/indices(s+1));
                P(:, 3) = P(:, 3) - lens(s, 2);
            end

            slope = D(:, 1:2) ./ D(:, [3 3]);
            spot = P(:, 1:2) - slope.*P(:, [3 3]);
            passed = sum(weight);
            centroid = weight'*spot/passed;
            spot = spot - repmat(centroid, size(spot, 1), 1);
            slope = slope - repmat(weight'*slope/passed, size(slope, 1), 1);
            r = sqrt(sum(spot.^2, "c"));
            focus = -(weight'*sum(spot.*slope, "c"))/(weight'*sum(slope.^2, "c"));

            encircled = [];
            for radius = in.radii
                encircled = [encircled, sum(weight(r < radius))/passed];
            end
            out = [out; passed, centroid(2), 1000*sqrt(weight'*r.^2/passed), focus, encircled];
        end
    end
endfunction

function tol = lens_design_tolerance()
    // Spots of 0.01 mm are differences of heights of 15 mm; a ray decided by rounding has odds near 1e-6.
    tol = 1e-10;
endfunction
