// Runs under a limit on the process's memory. Each piece of work gives Scilab's answer or an error that
// speaks of memory, and the device works afterwards.

function attempt(work)
    if execstr(work, "errcatch") <> 0 && grep(convstr(lasterror()), ["memory", "allocate"]) == [] then
        error(work + ": " + strcat(lasterror(), " "));
    end
endfunction

// Regular matrices take all but so many megabytes.
function ballast = all_but(megabytes)
    ballast = list();
    spared = zeros(2^17, megabytes);
    for len = 2 .^ [26, 23, 20]
        while execstr("ballast($ + 1) = zeros(len, 1);", "errcatch") == 0, end
    end
endfunction

check_error("y = cumsum(gpuOnes(2e4, 2e4)); y(1);", "3200000000 bytes");
check_error("L = list(); while %t, L($ + 1) = gpuRand(1e7, 1); gpuSync(L($)); end", "ulimit");
check_error("G = gpuArray(1:3); G(1:1e-9:2);", "ulimit");
assert_checkequal(sum(gpuArray([1 2])), 3);

n = 4e6;
A = modulo((1:n)', 7);
order = [2:2:n, 1:2:n];
S = sparse([(1:n / 4)', 1 + A(1:n / 4)], ones(n / 4, 1));
[G, few] = (gpuArray(A), gpuArray(1:5));
works = ["assert_checkequal(sum(gpuArray(A)), total)"
         "assert_checkequal(gpuGet(G)($), A($))"
         "assert_checkequal(sum(G(order)), total)"
         "assert_checkequal(size(gpuGet(gpuArray(S))), size(S))"
         "assert_checkequal(size(interp1(order(1:n / 2), G(1:n / 2)'', few + 1)), [1, 5])"
         "assert_checkequal(size(gpuGet(fft(few))), [1, 5])"
         "assert_checkequal(size(gpuImage(matrix(G, 2000, -1))), [2000, 2000])"
         "k = gpuKernel(""kernel void k(global double *x) { *x += "" + string(spared) + ""; }"", ""k"");" + ..
         "assert_checkequal(gpuGet(gpuLaunch(k, 1, 0)), spared)"];
total = sum(A);
for spared = [8, 60, 290, 360]
    gpuTrim();
    ballast = all_but(spared);
    for work = works', attempt(work); end
    clear ballast
end
for work = works', execstr(work); end
