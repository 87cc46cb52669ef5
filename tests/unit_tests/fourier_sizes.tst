// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
exec(%gpu_root() + "tests/support.sci", -1);
exec(%gpu_root() + "tests/signals.sci", -1);

// VkFFT's faults have been tied to particular sizes: primes, and lengths beyond one pass.
sizes = ["17 1", "1 30"];
if getenv("SCIGPU_THOROUGH", "") <> "" then
    sizes = [sizes, "2 1", "4 1", "13 1", "127 1", "1009 1", "4096 1", "6000 1", "8192 1", "10007 1", "65536 1", ..
        "100003 1", "1e6 1", "2 2", "4 1009", "1009 4", "64 64", "63 45", "2 50000", "50000 2", "16 8192", ..
        "8192 15", "34 4099", "1024 1024", "12 10 14", "7 19 5", "4 3 5 2 3"];
end
data = "dims = [" + sizes + "]; A = noise(dims); Z = complex_noise(dims); ";
// Scilab's own round trip keeps an imaginary part of rounding errors at some sizes; ours never does.
check_on_device(data + "S = fft(P(A)); B = ifft(S); if ~isGpuArray(B) then B = real(B); end; r = list(S, B, fft(P(Z)))");

if getenv("SCIGPU_THOROUGH", "") <> "" then
    data = "A = noise([" + ["16384 3"; "3 16384"; "5 4099 2"; "6 6000 3"; "1009 3"] + "]); S = fft(P(A), -1, ";
    trips = [data + "1); r = list(S, real(ifft(S, 1)))"; data + "2); r = list(S, real(ifft(S, 2)))"];
    check_on_device(trips);
    check_in_single(trips, 1e-4);

    // A large expression is transformed in place.
    for dims = [2048 1100; 2^22 1; 2100001 1; 3 800000]'
        G = complex(gpuRand(dims(1), dims(2)), gpuRand(dims(1), dims(2)));
        assert_checktrue(and(fft(2 * G) == 2 * fft(G)) & and(ifft(2 * G) == 2 * ifft(G)));
    end
end
