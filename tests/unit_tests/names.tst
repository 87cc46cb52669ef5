// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
exec(%gpu_root() + "tests/support.sci", -1);

// The toolbox's macros and the user's program share no names.
A = [1 2; 3 5; 4 9];
x = [3 1 4 1 5 9 2 6];

// A variable hides no function from the toolbox, where Scilab's own answer does not need that function either.
hidden = ["qr" "svd" "gpuGet" "gpuArray" "isGpuArray" "argn" "execstr" "cumsum" "center" "isvector" "varargin" "a" "b" "c" "source" "expression"];
hiding = strcat(hidden + " = 7; ");
check_anywhere(["x = P(A); " + hiding + "r = norm(x); clear " + strcat(hidden, " ")
                "x = P(A); " + strsubst(hiding, "svd = 7; ", "") + "r = svd(x); clear " + strcat(hidden, " ")
                "x = P(x); center = 1; cumsum = 1; r = detrend(x)"]);
function r = qr(varargin), r = "the user''s own"; endfunction
check_anywhere("r = norm(P(A))");
clear qr

// An overload that the host runs for a GPU operand sees the user's variables, and no others.
function y = %m_a_s(o, v), y = list(a, b, r, v, isdef("expression"), isdef("source")); endfunction
function y = %s_u_s(p, q), y = list(a, b, r, p * q); endfunction
function y = %s_i_m(i, v, o), y = list(a, b, r, v); endfunction
check_anywhere("[a, b, r] = (1, 2, 3); " + ["r = mlist(""m"") + P(A)", "r = P(A) *. 2", "o = mlist(""m""); o(1) = P(A); r = o"]);
check_anywhere("refused: a = 1; b = 2; r = " + ["P(A) + list()", "P(A) + ""text""", "P(int8(A)) \ {1}"]);

// Saving and loading keep apart too.
[G, path, name, marks, hdf5, h5open, msprintf, list] = (gpuArray(A), 1, 2, 3, 4, 5, 6, 7);
save(TMPDIR + "/names.sod", "G", "path", "name", "marks", "hdf5");
clear G path name marks hdf5
load(TMPDIR + "/names.sod");
clear h5open msprintf list
assert_checkequal(list(isGpuArray(G), path, name, marks, hdf5), list(%t, 1, 2, 3, 4));

// So does the loader.
script = ["[string, strcat, basename, deff, size, nansum, diff, root, library, macro] = (1, 2, 3, 4, 5, 6, 7, 8, 9, 10);"
          "exec(" + sci2exp(%gpu_root() + "loader.sce") + ", -1);"
          "if sum(gpuArray([root, library, macro])) <> 27 then exit(1); end"];
assert_checkequal(in_plain_scilab(script), 0);
