// perctl(x, percents) for whole percents from 1 to 100. Near either end, Scilab takes the end itself.
function p = %gpu_perctl(x, percents)
    n = length(x);
    [falling, origin] = gsort(matrix(x, -1, 1));
    place = gsort(gpuGet(percents)(:), "g", "i") / 100 * (n + 1);
    place(place < 2) = 1;
    place(place > n - 1) = n;
    [below, above] = (n + 1 - floor(place), n + 1 - ceil(place));
    // Joined on the device, singles would round the positions.
    found = [matrix(gpuGet(falling([below; above])), -1, 2), gpuGet(origin(below))];
    between = below <> above;
    p = found(:, [1 3]);
    rise = (found(:, 2) - found(:, 1)) .* (place - floor(place));
    if or(between) then p(between, 1) = found(between, 1) + rise(between); end
endfunction
