// How loops of several kinds grow in time and compiles with ten times the elements, and ten times
// the rounds. SCIGPU_SIDE is the side of the smaller matrix, in whole hundreds so that both sides
// suit a Fourier transform.
exec(get_absolute_file_path("scaling.sce") + "../../loader.sce", -1);

function [seconds, compiles] = measure(body, side, rounds)
    before = gpuStats();
    seconds = [];
    for trial = 1:3
        [u, q] = (gpuRand(side, side), gpuRand(side, side));
        gpuSync(u, q);
        execstr("tic(); for k = 1:rounds, " + body + "; end; gpuSync(u); seconds(trial) = toc();");
    end
    seconds = min(seconds);
    compiles = gpuStats().compiles + gpuStats().cache_hits - before.compiles - before.cache_hits;
endfunction

side = evstr(getenv("SCIGPU_SIDE", "2000"));
mprintf("%9s %9s %8s %9s %8s  %s\n", "base ms", "elements", "compiles", "rounds", "compiles", "loop");
for body = ["w = sin(u) .* q; u = u + w / k"
    "u(2:$-1, :) = (u(1:$-2, :) + u(3:$, :)) / 2 + q(2:$-1, :); u(1, :) = k"
    "inside = u < 2; u(inside) = u(inside) .^ 2 + q(inside)"
    "u = u - ones(side, 1) * mean(u, ""r"") + q; s = norm(u, ""fro"")"
    "j = find(q > k / 1000); u(j) = u(j) / 2"
    "u = cumsum(u, ""c"") / side"
    "u = gsort(u + q)"
    "u = real(ifft(fft(u) .* q))"]'
    base = measure(body, side, 20);
    [larger, for_elements] = measure(body, round(side * sqrt(10) / 100) * 100, 20);
    [longer, for_rounds] = measure(body, side, 200);
    mprintf("%9.2f %8.1fx %8d %8.1fx %8d  %s\n", 1e3 * base, larger / base, for_elements, longer / base, for_rounds, body);
end
