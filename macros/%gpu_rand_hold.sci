// Puts rand's generator so many draws after the seed, at which it held this normal number. The number must
// outlast the call, so Scilab makes it again, and every draw since.
function %gpu_rand_hold(seed, held, draws)
    [pair, since] = %gpu_held_pair(seed, held);
    rand("seed", pair);
    first = rand(1, 1, "normal");
    %gpu_rand_skip(since + draws);
endfunction
