// rand(G). The device computes Scilab's numbers from its seed, and the generator is then put where
// Scilab would have left it. The arithmetic is in rust/src/functions/rand.rs.
//
// Besides the seed, Scilab may hold the second of a pair of normal numbers. That shows only when a normal
// number leaves the seed as it was. The first matrix drawn after rand("seed", s) drops it. So the
// generator is always set a little behind its goal, and drawn forward.
function R = %gpu_rand(G, law)
    if argn(2) < 2 then
        // With a law given, Scilab makes real numbers even for a complex model.
        R = %gpu_rand(G, rand("info"));
        if type(G) == 1 && ~isreal(G) then R = complex(R, %gpu_rand(G, rand("info"))); end
        return
    end

    seed = rand("seed");
    if or(law == ["normal", "n"]) then
        first = rand(1, 1, "normal");
        held = list();
        if rand("seed") == seed then held = list(first); end
        try
            [R, last_pair, taken] = %gpu_normal(G, seed, held(:));
        catch
            // The generator goes back to where it was, since the call may now be run on the host.
            [message, number] = lasterror();
            if length(held) > 0 then
                %gpu_rand_hold(seed, first, 0);
            else
                second = rand(1, 1, "normal");
                rand("seed", seed);
            end
            error(message, number);
        end
        if taken > 0 then
            rand("seed", last_pair);
            first = rand(1, taken, "normal");
        end
        return
    end

    [R, before_last, may_look] = %gpu_uniform(G, seed);
    draws = size(G, "*");
    if may_look then
        held = rand(1, 1, "normal");
        if rand("seed") == seed then
            %gpu_rand_hold(seed, held, draws);
            return
        end
        rand("seed", before_last);
        draws = 1;
    end
    %gpu_rand_skip(draws);
endfunction
