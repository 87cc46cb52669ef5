// Has rand draw so many uniform numbers, which leaves a held normal number as it is.
function %gpu_rand_skip(draws)
    for left = draws:-2^16:1
        skipped = rand(1, min(left, 2^16), "uniform");
    end
endfunction
