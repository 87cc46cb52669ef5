// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
// Regular operands of a GPU matrix are built on the device. Other regular matrices stay Scilab's own.
exec(%gpu_root() + "tests/support.sci", -1);
n = 5000;
row = [3 -1 0.1];
column = sin(1:n)';
X = column * row;
deff("r = %s_m_keeper(a, b)", "r = list(a)");

// Among regular values they are Scilab's own, to the last bit.
lines = ["ones(n, 1) * row"; "X - repmat(row, n, 1) / 3"; "0.1 * eye(40, 30) + 2"; "zeros(n, 3) == X"; "ones(1, n) * X"
         "repmat(row + %i, [n 1]) .* X"; "ones(n, 1) + cumsum(ones(n, 1))"; "2 .^ ones(20, 20)"; "ones(20, 20) ^ 2"
         "ones(n, 1) * (ones(1, 3) * sum(ones(n, 1)))"; "[ones(n, 1), X; zeros(1, 4)]"; "ones(n, 1) * int8(row)"; "ones(n, 1) * %s"
         "eye(30, 30) * sparse(ones(30, 30))"; "eye(30, 30) - eye()"; "ones(n, 1) * []"; "(-ones(n, 1))''"; "ones(n + 0.5, 1) * 2"
         "repmat(row, 2, 200) + 1"; "repmat(X, 2) + 1"; "repmat(row > 0, n, 1) + 1"; "ones(20, 20, 2) + 1"; "{zeros(n, 1), 1}"
         "ones(n, 1) * mlist(""keeper"")"; "ones(n, 1)" + strcat(repmat(" + 1", 1, 100)); "ones(n, 1) ./ zeros(n, 1)"
         "repmat(X, 7, 3)"; "repmat(row, [9 * n, 1])"; "repmat(column, 1, 30)''"; "repmat(X'', 5, 2) - 1"; "ones(9 * n, 1) * row"
         "column * ones(1, 30)"; "0.5 * ones(200, 200)"; "1 ./ (ones(9 * n, 1) * [-0 1])"; "ones(n, 1) * ones(1, 9)"];
Y = matrix(cos(1:90000), 300, 300); long = Y(:)'; picks = ceil(300 * abs(column));
lines = [lines; "Y(2:$-1, 3:2:$)"; "Y(picks, 7)"; "long(3:3:$)"; "Y(Y > -0.9)"; "exp(Y)"; "Y .^ 41"; "Y''"; "Y * Y"; "repmat(Y > 0, [2 1])"];
wanted = list();
for line = lines', wanted($+1) = evstr("list(" + line + ")"); end
alive = gpuArray([1 2]);
for k = 1:size(lines, 1)
    got = evstr("list(" + lines(k) + ")");
    assert_checktrue(isequal(got, wanted(k)) || (type(got(1)) == 1 && t_difference(got, wanted(k), 0) == ""));
end
assert_checkequal(gpuStats().launches, 0);
for outside = ["Y(:, 1:301)", "Y(0:299, :)", "Y(picks - 1, 1)", "long([picks; 90001])", "Y(picks * %nan, 1)", "X(:, 3:-2:0)"]
    check_error(outside, "nvalid index");
end
check_error("exp(Y, 2)", "exp");
check_error("[a, b] = sin(Y)", "sin");
check_error("ones(n, 1) * error(""stop"")", "stop");
check_error("ones(n, 2) + ones(n + 1, 2) + error(""too late"")", "dimensions");
check_error("repmat(1:200, [200; 2]) + 1", "dimensions");
ieee(0);
check_error("ones(n, 3) ./ zeros(n, 3) + gpuArray(X)", "zero");
ieee(2);
check_error("gpuArray(X) + ones(n + 1, 3)", "onsistent");

// What an operand is made from may change before it is used.
deff("r = changed()", ["r = gpuArray(X)"; "row = resume([0 0 0])"]);
kept = row;
assert_checkequal(gpuGet(repmat(row, n, 1) + changed()), repmat(kept, n, 1) + X);
row = kept;

// A regular scalar that comes from the device leaves them regular.
G = gpuArray(X);
assert_checkfalse(isGpuArray(sum(G) * eye(30, 30)));
assert_checkfalse(isGpuArray([G(1); zeros(n, 1)]));
assert_checkfalse(isGpuArray([G(:, 1)' * G(:, 1); zeros(n, 1)]));
cell_of_both = {G, zeros(n, 1)};
assert_checkfalse(isGpuArray(cell_of_both{2}));

lines = "G = P(X); " + ["r = G - ones(n, 1) * row"; "r = (G - repmat(row, n, 1)) ./ repmat(row + %i, [n, 1])"
    "r = G(1:40, :) * G(1:40, :)'' + 0.5 * eye(40, 40)"; "r = [G; zeros(n, 3)]"; "r = [ones(n, 1), -G(:, 2:3)]"
    "G(:, 2:3) = repmat(row(1:2), n, 1) / 2; r = G"; "r = ones(1, n) * G"; "r = G > ones(n, 1) * row - 1"; "r = ones(2, 1) * G(:, 1)''"];
check_on_device(lines);
check_in_single(lines([1 3 4 6]));
for line = strsubst(lines, "G = P(X); ", "")'
    assert_checktrue(cost_of("G = G; " + line).uploaded <= 3 * 8 * 3);
end
check_anywhere("r = P(X) + ones(n, 1) * row + %s");
check_on_device("r = int32(P(X)) + 2.6 * ones(n, 3)");
// Regular doubles are combined before they are rounded.
assert_checkequal(gpuGet(gpuZeros(n, 1, "single") + (1e9 * ones(n, 1) - repmat(1e9 + 1, n, 1))), -ones(n, 1));

// A constructor whose result has met a GPU matrix is placed from then on, though a variable holds it.
deff("r = shifted(G)", "L = repmat(row, 9 * n, 1); r = G + L");
tall = gpuZeros(9 * n, 3);
assert_checkequal(gpuGet(shifted(tall)), repmat(row, 9 * n, 1));
assert_checktrue(cost_of("assert_checkequal(sum(shifted(tall), 1)(1), 27 * n)").uploaded < 100);
// Parts of it are taken where it is.
deff("r = parted(G)", "L = repmat(row, 9 * n, 1); column = L(:, 2); r = (G + L)(:, 1) + column");
assert_checkequal(gpuGet(parted(tall)), repmat(row(1) + row(2), 9 * n, 1));
assert_checkequal(cost_of("gpuSync(parted(tall))").downloaded, 0);
clear tall

// A constant matrix or a range is not sent. One element spoils that, wherever it is.
for k = [1, 32768 + (0:2), 99999]
    R = -5e4:5e4; R(k) = 0.5;
    check_on_device("r = P(1) + R", 0);
end
R = zeros(40000, 3); R(777, 2) = -0;
check_on_device("r = P(1) ./ R");

// The last GPU matrix of the user's goes while an operand is placed.
clear alive G cell_of_both
assert_checkequal(gpuArray(1:n) * ones(n, 1), sum(1:n));
assert_checkequal(gpuGet(gpuArray(2)) * ones(1, n) * gpuGet(gpuArray((1:n)')), 2 * sum(1:n));
assert_checkequal(gpuStats().matrices, 0);
