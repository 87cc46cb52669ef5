// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
// Finding and counting elements.
exec(%gpu_root() + "tests/support.sci", -1);

rand("seed", 1);
A = rand(67, 131);
H = rand(3, 4, 5);

check_on_device([
    "r = list(find(P(A) > 0.7), find(P(A) > 2), find(P(A) > 0.7, 1), find(P(A) > 0.7, 5.5), find(P(A) > 0.7, -1))"
    "r = list(find(P([0 %nan 0 -2]'')), find(P([%i 1 2])), find(P(int8([0 3 4]))), find(P([])), find(P(%t)))"
    "[i, j] = find(P(A) > 0.7); [k, l] = find(P(A) > 2); [m, n] = find(P(H) > 0.7, 1); r = list(i, j, k, l, m, n)"
    "[i, j, k, l] = find(P(H) > 0.7); [m, n] = find(P(H) > 0.7); r = list(i, j, k, l, m, n)"
    "x = P(A); k = find(x > 0.7); x(k) = -x(k); r = x"
    "r = [nnz(P(A) > 0.7), nnz(P([0 %nan 2])), nnz(P([%i 0])), nnz(P(int8([0 3]))), nnz(P([]))]"
]);
check_anywhere(["refused: r = find(P(A), 0)"; "refused: r = find(P(A), [1 2])"; "refused: [r, j] = find(P(int8([0 1])))"]);

X = [round(40 * A(:)') / 4, %nan, %inf, -%inf];
check_on_device([
    "[k, n, o] = dsearch(P(X), [1 2 2.5 7]); [l, m, p] = dsearch(P(X), [1 2 2.5 7]'', ''d''); r = list(k, n, o, l, m, p)"
    "[k, n] = dsearch(P(A), P(linspace(0.1, 0.9, 3000))); r = list(k, n, dsearch(H, P([0.2 0.6])), dsearch(P(X), 2, ''d''))"
    "[h, j, b, k] = histc(P(X), [1 2 2.5 7]); r = list(h, j, b, k)"
    "[h, j, b] = histc(P(X), 7, ''countsNorm''); r = list(h, j, b, histc(P(A)), histc(P(A), 1))"
    "r = list(histc(P(X), [1 2 7]'', ''density''), histc(P(X), P([1 2 7]), ''densityNorm''))"
]);
check_in_single("r = dsearch(P([0.5 0.25 1]), [0, 0.5 - 1e-12, 1])");
check_anywhere([
    "refused: r = dsearch(P(X), [2 1])"
    "refused: r = dsearch(P(X), P([1 1]))"
    "refused: r = dsearch(P(X), 1)"
    "r = histc(P([2 2 2]), 3)"
    "r = histc(P(X), -2)"
    "r = histc(P(X), [-%inf 3 %inf])"
    "r = histc(P(X), 1:3, ''discrete'')"
]);

// One launch counts and one lists.
x = gpuArray(A);
assert_checkequal(cost_of("k = find(x > 0.5)").launches, 2);

// On a GPU, a loop over the classes of some labels sorts them once.
on_posed_device("discrete", [
"labels = modulo((1:5000)'' .^ 2, 23) - 2; labels([5 9 11]) = [%nan 2.5 300]; X = sin(labels * 0 + (1:5000)'') * [1 2];"
"each = ""L = P(labels); Y = P(X); r = list(); for k = [-2:21, 2.5, 255, 300], "";"
"check_on_device(each + [""r($+1) = find(L == k); end""; ""r($+1) = Y(k == L, :); end""; ""r($+1) = sum(Y(L == k, 2)); end"""
"    ""[i, j] = find(matrix(L, 50, -1) == k, 3); r($+1) = [i, j]; Y(find(L == k), 1) = k; end; r($+1) = Y""]);"
"check_on_device(""L = int16(P(labels)); r = list(); for k = 0:9, r($+1) = find(L == k); end"");"
"check_on_device(""L = P(labels) + %i * (labels > 9); r = list(); for k = 0:19, r($+1) = find(L == k); end"");"
"L = gpuArray(labels); for k = 0:5, find(L == k); end"
"assert_checkequal(cost_of(""for k = 6:20, n = length(find(L == k)); end"").launches, 0);"
"clear L ans; assert_checkequal(gpuStats().used, 0);"]);
