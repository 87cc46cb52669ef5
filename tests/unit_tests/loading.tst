// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
exec(%gpu_root() + "tests/support.sci", -1);

// Loading twice, after clear and from another folder keeps the toolbox whole and adds no variable.
[output, status] = in_new_scilab([
"G = gpuArray([1 2]); cd(TMPDIR); mean(1:3); before = who(""local"");"
"exec(%gpu_root() + ""loader.sce"", -1);"
"added = setdiff(who(""local""), [before; ""before""]); assert_checkequal(added, []);"
"assert_checkequal(gpuGet(G + 1), [2 3]);"
"clear"
"assert_checkequal(gpuArray([1 2]) + %s, [1 2] + %s);"
"exec(%gpu_root() + ""loader.sce"", -1);"
"assert_checkequal(mean(gpuArray([1 2])), 1.5);"
]);
if status <> 0 then error(output); end

// Scilab's functions stay what they were, and loading starts no driver.
assert_checkequal([type(median), type(sum)], [13 130]);
assert_checkequal(macr2tree(median).name, "median");
assert_checkequal(whereis(median), "statisticslib");
assert_checkequal(grep(mgetl("/proc/self/maps"), "libOpenCL"), []);

// A second Scilab compiles nothing, and a damaged entry is compiled again.
folder = TMPDIR + "/cache é";
settings = "SCIGPU_CACHE_DIR=" + folder;
program = "x = gpuGet(gpuArray([1 2]) * 3 - 1); s = gpuStats(); mprintf(""counts %d %d %d %d\n"", s.compiles, s.cache_hits, sum(x), gpuCache().entries);";
counts = "in_new_scilab(program, settings)($)";
assert_checkequal(evstr(counts), "counts 1 0 7 1");
assert_checkequal(evstr(counts), "counts 0 1 7 1");
mputl("damaged", listfiles(folder + "/*.scigpu"));
assert_checkequal(evstr(counts), "counts 1 0 7 1");
assert_checkequal(in_new_scilab("mprintf(""%d\n"", gpuCache(""clear"").bytes)", settings)($), "0");

// A display shows the size, the type and a corner, and fetches no more than that.
output = in_new_scilab(["G = gpuArray(matrix(1:1e6, 1000, 1000)); disp(G); mprintf(""fetched %d\n"", gpuStats().downloaded);", ..
    "disp(gpuArray(int8([1 2])), gpuArray(%i, ""single""), gpuArray([]))"]);
for text = ["1000x1000 double GPU matrix", "5010", "fetched 480", "1x2 int8 GPU matrix", "1x1 complex single", "0x0 double"]
    assert_checkfalse(isempty(grep(output, text)));
end
G = gpuZeros(2, 3, 4);
assert_checkequal(list(size(G), size(G, "*"), ndims(G), isempty(G), isempty(gpuZeros(0, 3)), isGpuArray(G), type(G)), list([2 3 4], 24, 3, %f, %t, %t, 1));
