// The Scilab side of workloads.py, which sets the variables that start with w_.
// Prints the first call's seconds, the median of the others, the peak bytes and a checksum.
w_here = get_absolute_file_path("workloads.sce");
exec(w_here + "timing.sci", -1);
exec(w_here + "programs/" + w_name + ".sci", -1);
w_call = "w_result = " + w_name + "_run(w_in, b_identity);";
w_in = evstr(w_name + "_setup(w_size)");
if w_side <> "plain" then
    exec(w_here + "../../loader.sce", -1);
    gpuGet(gpuArray([1 2]));
    w_move = "gpuArray";
    if w_side == "auto" then
        gpuAuto("on");
        w_move = "b_identity";
    end
    w_call = "w_result = gpuGet(" + w_name + "_run(w_in, " + w_move + "));";
end
w_times = [];
for w_round = 0:w_repeat
    execstr("tic(); " + w_call + " w_times($+1) = toc();");
    if w_round == 0 then mputl("", w_folder + "/ready"); end
    while ~isfile(w_folder + "/go"), sleep(50); end
end
w_peak = 0;
if w_side <> "plain" then w_peak = gpuStats().used + gpuStats().cached; end
mprintf("timed %g %g %.0f %.15g\n", w_times(1), median(w_times(min(2, length(w_times)):$)), w_peak, sum(abs(w_result)));
if w_side <> "plain" & w_profile then
    gpuProfile("start");
    execstr(w_call);
    gpuProfile("stop");
    gpuProfile("report");
end
