// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
exec(%gpu_root() + "tests/support.sci", -1);

// gpuAdd equals A + B bit for bit.
function check_sum(A, B)
    G = gpuAdd(A, B);
    assert_checktrue(isGpuArray(G));
    [got, want] = (gpuGet(G), A + B);
    assert_checkequal(size(got), size(want));
    assert_checkequal(isreal(got), isreal(want));
    if ~isempty(want) then
        assert_checkequal(msprintf("%.17g %.17g\n", real(got(:)), imag(got(:))), msprintf("%.17g %.17g\n", real(want(:)), imag(want(:))));
    end
endfunction

rand("seed", 1);
special = [0, -0, %inf, -%inf, %nan, 1e308, 5e-324];
[S, T] = ndgrid(special, special);
check_sum(0.1, 0.2);
check_sum([], []);
check_sum(S, T);
check_sum(complex(S, T), complex(T, S));
check_sum(complex(S, T), T);
for shape = list([1 7], [257 3], [3 5 7], [1025 33])
    [A, B] = (matrix(rand(prod(shape), 1), shape), matrix(rand(prod(shape), 1), shape));
    check_sum(A, B);
    check_sum(A, 0.1);
    check_sum(complex(A, B), B);
    assert_checkequal(gpuGet(gpuAdd(gpuArray(A), B)), A + B);
end

// Every type makes the round trip, also through the threaded copies.
big = rand(700, 501);
for A = list(big, complex(big, -big), big > 0.5, int8(200 * big), uint16(9e4 * big), int64(1e18 * big), %t, [])
    assert_checktrue(isequal(gpuGet(gpuArray(A)), A));
end
assert_checkequal(gpuGet(gpuArray([0.5, 1 + 2^-30], "single")), [0.5, 1]);
assert_checkequal(gpuGet(gpuArray(complex(0.5, 1 + 2^-30), "single")), complex(0.5, 1));
assert_checkequal(gpuGet(gpuZeros(2, 3, 2)), zeros(2, 3, 2));
assert_checkequal(gpuGet(gpuOnes(2, 3, "single")), ones(2, 3));

// Containers are converted member by member, and the originals keep their GPU matrices.
G = gpuArray([1 2]);
s.a = G; s.b = {G, "text"}; s.c = mlist(["m", "x"], list(G, 3));
[t, plain] = gpuGet(s, "text");
assert_checkequal(list(t.a, t.b{1}, t.c.x(1), plain), list([1 2], [1 2], [1 2], "text"));
assert_checkequal([isGpuArray(t.a), isGpuArray(t.b{1}), isGpuArray(t.c.x(1))], [%f %f %f]);
assert_checkequal([isGpuArray(s.a), isGpuArray(s.b{1}), isGpuArray(s.c.x(1))], [%t %t %t]);
