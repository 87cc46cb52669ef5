// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
// Sorting, and what is built on it.
exec(%gpu_root() + "tests/support.sci", -1);

thorough = getenv("SCIGPU_THOROUGH", "") <> "";
rand("seed", 1);
H = round(9 * rand(3, 4, 5));
Z = complex(H, H($:-1:1, :, :));
shapes = [1 1; 1 9; 18 70; 300 3; 9001 2];
if thorough then shapes = [shapes; 700 700; 100003 3; 4352 2; 4353 3]; end

// Scilab leaves the order among many NaNs to chance.
function r = sorted(x, along, direction)
    [s, k] = gsort(x, along, direction);
    [s, k] = gpuGet(s, k);
    r = list(s, k .* ~isnan(s));
endfunction

for shape = shapes'
    // Many ties, and every special value.
    A = round(200 * rand(shape(1), shape(2), "normal")) / 4;
    A(A == 1) = %nan;
    A(abs(A) == 2) = A(abs(A) == 2) * %inf;
    check_on_device([
        "r = list(sorted(P(A), ''g'', ''d''), sorted(P(A), ''r'', ''d''))"
        "r = list(sorted(P(A), ''g'', ''i''), sorted(P(A), ''c'', ''i''))"
        "r = list(gsort(P(A), ''g'', ''i''), gsort(P(A), 1, ''i''), median(P(A)), median(P(A), ''r''))"
    ], 0);
end
check_on_device([
    "[s, k] = gsort(P([0 %nan -0 -%inf %nan 0 -%inf])); r = list(1 ./ s, k)"
    "[s, k] = gsort(P(H), 3); [t, l] = gsort(P(H), ''c''); [u, m] = gsort(P(H)); r = list(s, k, t, l, u, m)"
    "[s, k] = gsort(P(Z(:, :, 1))); [t, l] = gsort(P(Z(:, :, 1)), ''c'', ''i''); r = list(s, k, t, l)"
    "[s, k] = gsort(P(int8([3 -128 127 3 -128]))); r = list(s, k)"
    "[s, k] = gsort(P([%f %t %f %t])); [t, l] = gsort(P([])); r = list(s, k, t, l)"
    "r = gsort(P(uint64(2)^63 + uint64([2 0 1])), ''g'', ''i'')"
    "x = P(H); r = list(median(x, 2), median(x, 3), median(x, ''m''), median(x, 4), median(P([])))"
    "r = list(median(P(int8([127 126 -3 127]))), median(P([1 %inf])), median(P([1.7e308 1.6e308])))"
    "[u, i, o, n] = unique(P(H)); r = list(u, i, o, n)"
    "[u, i, o, n] = unique(P([3 %nan 1 3 %nan -%inf])); r = list(u, i, o, n)"
    "[u, i, o, n] = unique(P([2 2 2])); r = list(u, i, o, n, unique(P(H(:, :, 1))), unique(P([])))"
], 0);
words = floor(3 * rand(40, 3));
check_on_device([
    "[s, k] = gsort(P(words), ''lr''); [t, l] = gsort(P(words''), ''lc'', ''i''); r = list(s, k, t, l)"
    "[s, k] = gsort(P([1 2; 0 %nan; %nan 1; 0 3; %nan 0]), ''lr'', ''i''); r = list(s, k, gsort(P([1; 3; 2]), ''lr''))"
    "[u, i, o, n] = unique(P(words), ''r''); r = list(u, i, o, n, unique(P(words''), ''c''))"
    "[u, i, o, n] = unique(P(words), ''keepOrder''); r = list(u, i, o, n, unique(P([%nan 1 %nan]), ''uniqueNan''))"
], 0);
check_in_single("[s, k] = gsort(P([0.5 %nan -2 0.5])); r = list(s, k)");
check_anywhere([
    "r = list(gsort(P(Z(:, :, 1)), ''lr'', ''i''), gsort(P([1 3 2]), ''lr''), unique(int8(P([1 2; 1 2])), ''r''))"
    "r = gsort(P(H), ''lr'')"
    "refused: r = unique(P(H), ''r'')"
    "r = unique(words, P(2))"
    "refused: r = gsort(P(H), ''g'', ''x'')"
    "refused: r = gsort(P(H), 4)"
    "r = median(P(Z))"
]);

// Scilab 6.1 forgets to sort here.
assert_checkequal(median(gpuArray([1 0 2]), "c"), 1);

// A GPU joins a few tiles in one launch, and sorts long lines a byte at a time.
on_gpu = [
    "A = round(500 * rand(2500, 3));"
    "check_in_single(""[s, k] = gsort(P(A), 1); r = s"", 0);"
    "[s, k] = gsort(gpuArray(A, ""single""));"
    "[t, l] = gsort(A);"
    "assert_checkequal(gpuGet(gpuArray(A, ""single"")(k)), A(l));"
    "L = round(2^16 * rand(600001, 1, ""normal"")) / 2^10; L(1:7) = [0 -0 %inf %nan -%inf 2^-140 -0];"
    "[s, k] = gsort(gpuArray(L, ""single""), ""g"", ""i"");"
    "[t, l] = gsort(L, ""g"", ""i"");"
    "assert_checkequal(gpuGet(s), t);"
    "assert_checkequal(gpuGet(gpuArray(1:600001, ""single"")(k))(:), l);"
    "I = int16(2^14 * rand(40001, 3, ""normal""));"
    "check_on_device([""r = gsort(P(I), 1)""; ""r = gsort(P(uint8(I)))""]);"
];
if thorough then
    execstr(on_gpu);
    J = int32(2^29 * rand(L, "normal"));
    check_on_device("[s, k] = gsort(P(I), 1); r = list(s, k, gsort(P(J)), gsort(P(uint32(J)), ''g'', ''i''))");
else
    on_posed_device("weak,no-doubles", on_gpu);
end
