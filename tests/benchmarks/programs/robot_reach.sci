// Inverse kinematics of a redundant arm on a turntable over its work cell, by damped least squares.

function in = robot_reach_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction


    if scale == "small" then n = 803; in.maxit = 7; else n = 1000000; in.maxit = 20; end
    u = uniform(n, 3, 71);
    in.targets = [0.35 + 0.5*u(:, 1), u(:, 2) - 0.5, 0.1 + 0.7*u(:, 3)];
    in.links = [0.45, 0.4, 0.3, 0.2, 0.12];
    in.masses = [6, 4, 3, 2, 5];            // lumped at the far end of each link
    in.home = [1.3, -0.6, -0.6, -0.5, -0.3];
    in.limit = 2.2;
    in.accuracy = 1e-5;
endfunction

function out = robot_reach_run(in, put)
    function [dr, dz] = segments(q, links)
        pitch = cumsum(q, "c");
        L = repmat(links, size(q, 1), 1);
        dr = L.*cos(pitch);
        dz = L.*sin(pitch);
    endfunction

    function [Jr, Jz] = jacobian(dr, dz)    // a joint moves every link beyond it
        Jr = -flipdim(cumsum(flipdim(dz, 2), "c"), 2);
        Jz = flipdim(cumsum(flipdim(dr, 2), "c"), 2);
    endfunction

    P = put(in.targets);
    n = size(P, 1);
    joints = length(in.links);
    yaw = atan(P(:, 2), P(:, 1));
    goal = [sqrt(P(:, 1).^2 + P(:, 2).^2), P(:, 3)];

    q = ones(yaw)*in.home;
    miss = ones(yaw);
    pending = [];
    for it = 1:in.maxit
        active = find(miss > in.accuracy);
        if isempty(active) then break; end
        pending($+1) = length(active)/n;

        [dr, dz] = segments(q(active, :), in.links);
        [Jr, Jz] = jacobian(dr, dz);
        er = goal(active, 1) - Jz(:, 1);
        ez = goal(active, 2) + Jr(:, 1);
        e2 = er.^2 + ez.^2;
        damping = 0.05 + e2;
        a = sum(Jr.^2, "c") + damping;
        b = sum(Jr.*Jz, "c");
        c = sum(Jz.^2, "c") + damping;
        D = a.*c - b.^2;
        step = Jr.*(((c.*er - b.*ez)./D)*ones(1, joints)) + Jz.*(((a.*ez - b.*er)./D)*ones(1, joints));
        q(active, :) = min(max(q(active, :) + step, -in.limit), in.limit);
        miss(active) = sqrt(e2);
    end

    [dr, dz] = segments(q, in.links);
    [Jr, Jz] = jacobian(dr, dz);
    dexterity = sqrt(sum(Jr.^2, "c").*sum(Jz.^2, "c") - sum(Jr.*Jz, "c").^2);
    torque = 9.81*cumsum(dr, "c")*in.masses';
    out = [pending; mean(q, "r")'; stdev(q, "r")'; max(abs(yaw)); min(dexterity); mean(dexterity); max(torque)/100];
endfunction

function tol = robot_reach_tolerance()
    // Every target is well within reach, so the iteration contracts; one that stops a step
    // later through rounding moves the pending share by 1e-6, at odds near 1e-5.
    tol = 1e-10;
endfunction
