// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
exec(%gpu_root() + "tests/support.sci", -1);

// Philox4x32-10 in plain Scilab, on 32-bit words held as uint64: a block in each column.
function words = philox(words, key)
    [base, words, key] = (uint64(2^32), uint64(words), uint64(key));
    low = base - uint64(1);
    for pass = 1:10
        first = words(1, :) .* uint64(hex2dec("D2511F53"));
        second = words(3, :) .* uint64(hex2dec("CD9E8D57"));
        words = [bitxor(bitxor(second ./ base, words(2, :)), key(1)); second & low
                 bitxor(bitxor(first ./ base, words(4, :)), key(2)); first & low];
        key = (key + uint64(hex2dec(["9E3779B9"; "BB67AE85"]))) & low;
    end
    words = double(words);
endfunction

function words = hex(text)
    words = hex2dec(tokens(text));
endfunction

function x = fraction(words)
    x = (words(1, :) * 2^21 + floor(words(2, :) / 2^11)) / 2^53;
endfunction

// The known answers published with Random123 vouch for the model, and the model for the device.
assert_checkequal(philox([0; 0; 0; 0], [0; 0]), hex("6627e8d5 e169c58d bc57ac4c 9b00dbd8"));
assert_checkequal(philox(ones(4, 1) * (2^32 - 1), ones(2, 1) * (2^32 - 1)), hex("408f276d 41c83b0e a20bc7c6 6d5451fd"));
assert_checkequal(philox(hex("243f6a88 85a308d3 13198a2e 03707344"), hex("a4093822 299f31d0")), hex("d16cfe09 94fdcceb 5001e420 24126ea1"));
gpuRand("seed", 0);
assert_checkequal(gpuGet(gpuRand(1, 1)), fraction(hex("6627e8d5 e169c58d")));

// The numbers that are skipped stay pending, so the counter reaches its second word at no cost.
for seed = [0, 42, 2^53 - 1]
    gpuRand("seed", seed);
    skipped = 2^32 - 2^25 + (seed > 0) * 2^25;
    for k = 1:skipped / 2^25, gpuRand(2^25, 1, "single"); end
    position = skipped + (0:399);
    words = philox([modulo(position, 2^32); floor(position / 2^32); zeros(2, 400)], [modulo(seed, 2^32); floor(seed / 2^32)]);
    uniform = fraction(words(1:2, :));
    normal = sqrt(-2 * log(uniform + 2^-53)) .* cos(2 * %pi * fraction(words(3:4, :)));
    assert_checkequal(gpuGet(gpuRand(10, 5, 2)), matrix(uniform(1:100), 10, 5, 2));
    assert_checkequal(gpuGet(gpuRand(1, 100, "single")), floor(uniform(101:200) * 2^24) / 2^24);
    assert_checkalmostequal(gpuGet(gpuRand(1, 100, "normal")), normal(201:300), 0, 1e-14);
    assert_checkalmostequal(gpuGet(gpuRand(1, 100, "normal", "single")), normal(301:400), 0, 2e-5);
end

// The same numbers, however they are read.
gpuRand("seed", 7);
whole = gpuGet(gpuRand(30, 20, "normal"));
for expression = ["x(3:2:$, $:-1:1)", "x.'' + x(1, 1)", "max(x, ""r"")", "x(x > 1)"]
    gpuRand("seed", 7);
    x = gpuRand(30, 20, "normal");
    got = gpuGet(evstr(expression));
    assert_checkequal(gpuGet(x), whole);
    x = whole;
    assert_checkequal(got, evstr(expression));
end
gpuTrim();
cost = cost_of("s = sum(gpuRand(1000, 1000).^2 + gpuRand(1000, 1000).^2 < 1); assert_checkalmostequal(s / 1e6, %pi / 4, 0, 2e-3)");
assert_checktrue(cost.launches <= 2 & cost.uploaded == 0 & cost.used + cost.cached < 1e6);

x = gpuGet(gpuRand(1, 200000, "normal"));
assert_checkalmostequal([mean(x), mean(x.^2), mean(x.^4) / 10, mean(x(2:$) .* x(1:$-1))], [0 1 0.3 0], 0, 0.012);

G = gpuZeros(100, 100);
assert_checkequal(gpuGet(gpuRand(0, 3)), []);
assert_checkequal(size(gpuRand(G, "normal")), [100 100]);
check_error("gpuRand(2, 2, ""poisson"")", "Wrong value for input argument #3");
check_error("gpuRand(""normal"")", "Wrong type for input argument #1");
check_error("gpuRand(""seed"")", "Wrong number of input arguments");
for seed = ["-1" "0.5" "%nan" "2^53" "[1 2]" """a"""]
    check_error("gpuRand(""seed"", " + seed + ")", "A whole number");
end
check_error("gpuRand(1e5, 1e5)", "Too many elements");
