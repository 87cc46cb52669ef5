//! The helper functions that kernels call.

/// A library is a file of helper functions, known by the prefix of their names. A file may use those before it.
/// In a file for floats, `R` is the real type, `C` the complex one, and `F(name)` appends `_float`
/// or `_double`.
struct Library {
    prefix: &'static str,
    source: &'static str,
    per_precision: bool,
}

const LIBRARIES: &[Library] = &[
    Library { prefix: "in_", source: include_str!("integer.cl"), per_precision: false },
    Library { prefix: "pw_", source: include_str!("power.cl"), per_precision: true },
    Library { prefix: "cx_", source: include_str!("complex.cl"), per_precision: true },
    Library { prefix: "ar_", source: include_str!("inverse.cl"), per_precision: true },
    Library { prefix: "dg_", source: include_str!("degrees.cl"), per_precision: true },
    Library { prefix: "ef_", source: include_str!("erf.cl"), per_precision: true },
    Library { prefix: "gm_", source: include_str!("gamma.cl"), per_precision: true },
    Library { prefix: "kn_", source: include_str!("knots.cl"), per_precision: true },
    Library { prefix: "rnd_", source: include_str!("random.cl"), per_precision: true },
    Library { prefix: "lcg_", source: include_str!("congruential.cl"), per_precision: false },
    Library { prefix: "rand_", source: include_str!("rand.cl"), per_precision: true },
];

/// Puts the pragmas, and the libraries that it calls, in front of a kernel's source.
pub fn with_libraries(kernel: &str) -> String {
    let precisions: Vec<_> =
        ["float", "double"].into_iter().filter(|real| kernel.contains(real)).collect();
    let mut source = kernel.to_owned();
    for library in LIBRARIES.iter().rev() {
        if !source.contains(library.prefix) {
            continue;
        } else if !library.per_precision {
            source.insert_str(0, library.source);
            continue;
        }
        for real in &precisions {
            let names =
                format!("#define R {real}\n#define C {real}2\n#define F(name) name##_{real}\n");
            source = [&names, library.source, "#undef R\n#undef C\n#undef F\n", &source].concat();
        }
    }
    let doubles = precisions.contains(&"double");
    let extension = if doubles { "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" } else { "" };
    // A contracted multiply-add rounds once, so fusion would change results.
    [extension, "#pragma OPENCL FP_CONTRACT OFF\n", &source].concat()
}

/// Returns the text of a library from the parameters of a real helper function on.
pub fn helper_source(name: &str) -> Option<&'static str> {
    let head = format!("static inline R F({name})");
    LIBRARIES.iter().find_map(|library| Some(library.source.split_once(&head)?.1))
}
