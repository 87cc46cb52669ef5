// Lift, induced drag and pitching moment of a swept wing near the ground, by the vortex-lattice method.

function in = wing_lattice_setup(scale)
    if scale == "small" then
        in.chordwise = 3; in.spanwise = 17; in.heights = [1, 4];
    else
        in.chordwise = 16; in.spanwise = 144; in.heights = [0.8, 1.2, 2, 3, 5, 9];
    end
    in.span = 12; in.area = 18;
    deff("x = station(y, fraction)", "x = 0.45*abs(y) + fraction.*(2 - abs(y)/6)");
    [I, J] = ndgrid(0:in.chordwise-1, 0:in.spanwise-1);
    y1 = in.span*(J(:)/in.spanwise - 0.5);
    y2 = y1 + in.span/in.spanwise;
    quarter = (I(:) + 0.25)/in.chordwise;
    rear = (I(:) + 0.75)/in.chordwise;
    in.left = [station(y1, quarter), y1];
    in.right = [station(y2, quarter), y2];
    in.control = [(station(y1, rear) + station(y2, rear))/2, (y1 + y2)/2];
    in.incidence = 0.08*(2*rear - 1) - 0.006*abs(y1 + y2)/2;    // camber and washout
    in.alpha = [0, 3, 6]*%pi/180;
endfunction

function out = wing_lattice_run(in, put)
    function w = upwash(P, A, B, z)     // at the points P, of unit horseshoes from A to B a height z away
        n = size(P, 1);
        x1 = repmat(P(:, 1), 1, n) - repmat(A(:, 1)', n, 1);
        y1 = repmat(P(:, 2), 1, n) - repmat(A(:, 2)', n, 1);
        x2 = repmat(P(:, 1), 1, n) - repmat(B(:, 1)', n, 1);
        y2 = repmat(P(:, 2), 1, n) - repmat(B(:, 2)', n, 1);
        r1 = sqrt(x1.^2 + y1.^2 + z^2);
        r2 = sqrt(x2.^2 + y2.^2 + z^2);
        bound = (x1.*y2 - y1.*x2) .* (r1 + r2) ./ (r1.*r2 .* (r1.*r2 + x1.*x2 + y1.*y2 + z^2));
        legs = y2./(y2.^2 + z^2) .* (1 + x2./r2) - y1./(y1.^2 + z^2) .* (1 + x1./r1);
        w = (bound + legs)/(4*%pi);
    endfunction

    A = put(in.left);
    B = put(in.right);
    P = put(in.control);
    n = size(P, 1);
    cases = length(in.alpha);
    rhs = -(put(in.incidence)*ones(1, cases) + ones(n, 1)*in.alpha);
    dy = in.span/in.spanwise;
    arm = (A(:, 1) + B(:, 1))/2;
    y = P(1:in.chordwise:$, 2);
    gap = y*ones(1, in.spanwise) - ones(in.spanwise, 1)*y';
    deff("w = wake(d, z)", "w = (d./(d.^2 + z^2))/(2*%pi)");

    free = upwash(P, A, B, 0);
    out = [];
    for h = in.heights
        G = (free - upwash(P, A, B, 2*h)) \ rhs;    // the ground is a mirror image of opposite sign
        strips = matrix(sum(matrix(G, in.chordwise, -1), "r"), in.spanwise, cases);
        trefftz = wake(gap + dy/2, 0) - wake(gap - dy/2, 0) - wake(gap + dy/2, 2*h) + wake(gap - dy/2, 2*h);
        CL = 2*dy*sum(strips, "r")/in.area;
        CD = dy*sum(strips .* (trefftz*strips), "r")/in.area;
        CM = -2*dy*(arm'*G)/(in.area*1.5);
        out = [out; CL, 10*CD, CM, max(strips, "r")];
    end
endfunction

function tol = wing_lattice_tolerance()
    // Each panel is dominated by its own vortex, so the system is well conditioned.
    tol = 1e-10;
endfunction
