// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
exec(%gpu_root() + "tests/support.sci", -1);

// Calls each of Scilab's numeric and string functions with a GPU matrix in each argument position.
// Each call gives what it gives on regular matrices, or fails if that does.
s_modules = ["elementary_functions", "statistics", "linear_algebra", "special_functions", "polynomials", "integer", ..
    "boolean", "string", "interpolation", "signal_processing", "fftw", "sparse", "data_structures"];
s_names = [];
for s_module = s_modules
    if isdef(s_module + "lib") then s_names = [s_names; libraryinfo(s_module + "lib")(:)]; end
end
[s_builtins, s_commands] = what();
for s_name = s_builtins(part(s_builtins, 1) <> "%" & part(s_builtins, 1) <> "!")'
    if or(whereis(s_name) == s_modules) then s_names($+1) = s_name; end
end
s_names = unique(s_names(part(s_names, 1) <> "%"));

// Left out: functions that are random, interactive, stateful or graphical, that make typed lists, or
// on which Scilab itself crashes, hangs or returns unset memory for these arguments, and mrfit, whose
// last digits follow where Scilab's heap puts its matrices.
s_names = setdiff(s_names, tokens("rand sprand sample samplef samwr fftw_flags set_fftw_wisdom loadfftwlibrary " + ..
    "disposefftwlibrary fftw_forget_wisdom simp_mode wfir wfir_gui nearfloat null setfield show_pca group " + ..
    "ludel lufact cdfchi cdfpoi cdft perms spcompack strindex adj2sp besseli besselk genmarkov lsslist rlist tlist mlist mrfit"));

A = [4 1 2; 1 3 0.5; 2 0.5 5];
v = [1 3 2];
s_calls = ["(P(A))", "(P(v))", "(P(A), A)", "(A, P(A))", "(P(A), 2)", "(2, P(v))", "(v, P(2))", "(P(v), v, v)", ..
    "(v, P(v), 2)", "(v, v, P(v))", "(P(A), ""r"")", "(""text"", P(v))"];
// Device versions take a kernel for each call, so the quick run takes a share that covers each function once.
s_share = 1 + 5 * (getenv("SCIGPU_THOROUGH", "") == "");
s_lines = [];
for s_k = 1:size(s_names, "*")
    s_lines = [s_lines, "r = " + s_names(s_k) + s_calls(1 + modulo(s_k, s_share):s_share:$)];
end
// Scilab 6.1.1 forgets to sort here.
s_lines(s_lines == "r = median(v, P(2))") = [];
// Scilab gives neither a result nor an error here.
s_lines(grep(s_lines, "/^r = isequal\(P\(.\)\)$/", "r")) = [];
assert_checktrue(size(s_names, "*") > 400);
// Most functions take few of these argument lists.
t_check(mark_refusals(s_lines, 0.15), gpuArray, 1e-10, %f);
