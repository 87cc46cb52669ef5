// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
// The build refuses a VkFFT that can give wrong transforms. A package has nothing to build.
check = %gpu_root() + "etc/check-vkfft";
if isfile(check) then
    [folder, messages] = (TMPDIR + "/vkfft", TMPDIR + "/vkfft.log");
    mkdir(folder);
    for trial = ["10217", "10225", "10226", "10304"; "found 1.2.17", "found 1.2.25", "", ""]
        mputl(["static inline int VkFFTGetVersion() {"; "return " + trial(1) + "; //X.XX.XX format"; "}"], folder + "/vkFFT.h");
        status = host("VKFFT_INCLUDE=""" + folder + """ """ + check + """ 2> """ + messages + """");
        assert_checkequal(status == 0, trial(2) == "");
        if status <> 0 then assert_checkequal(grep(mgetl(messages), "needs VkFFT 1.2.26 or newer, and " + trial(2)), 1); end
    end
end
