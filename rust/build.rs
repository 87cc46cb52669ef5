//! Compiles the planner of Fourier transforms against the system's VkFFT.

use std::process::{Command, exit};

const SOURCE: &str = "src/runtime/vkfft.c";
const CHECK: &str = "../etc/check-vkfft";

fn main() {
    println!("cargo::rerun-if-changed={SOURCE}");
    println!("cargo::rerun-if-env-changed=VKFFT_INCLUDE");
    println!("cargo::rerun-if-changed={CHECK}");
    // The script says what is wrong.
    if !Command::new("sh").arg(CHECK).status().expect("a shell runs").success() {
        exit(1);
    }
    let mut build = cc::Build::new();
    if let Some(folder) = std::env::var_os("VKFFT_INCLUDE") {
        build.flag("-isystem").flag(folder);
    }
    // Optimising VkFFT takes minutes and gains nothing: it spends its time in sprintf and libm.
    build.file(SOURCE).opt_level(0).debug(false).warnings_into_errors(true).compile("vkfft");
}
