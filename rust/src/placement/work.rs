//! How long Scilab takes over a call. The figures are nanoseconds on one core of a desktop machine.

/// A cost says how a function's work follows from its arguments. The numbers are times for one element.
#[derive(Clone, Copy, PartialEq)]
pub enum Cost {
    /// The function reads no elements, or has no version in Scilab.
    None,
    /// It makes a matrix whose sizes are given, or are those of a model that it does not read.
    Filled(f64),
    /// It makes `start:step:end`.
    Range,
    /// It makes evenly spaced points between two ends.
    Spaced,
    /// It makes a result whose length is the product of its operands' lengths.
    Grid,
    /// It repeats its first argument as often as the others say.
    Tiled,
    /// Its work follows its largest operand.
    Mapped(f64),
    /// Likewise, and the program waits for its result unless that is a matrix.
    Reduced(f64),
    Extraction,
    Insertion,
    Product,
    /// Its work grows as `n log n`.
    Sorted(f64),
    Factored,
}

impl Cost {
    /// Tells whether the function can make a large matrix from small arguments.
    pub fn is_constructor(self) -> bool {
        matches!(self, Self::Filled(_) | Self::Range | Self::Spaced | Self::Grid | Self::Tiled)
    }
}

/// This is the work of one call.
#[derive(Clone, Copy)]
pub struct Work {
    /// The call reads or makes so many elements, whichever is more.
    pub len: f64,
    pub host_time: f64,
    /// On the device, the call takes as long as so many waits, however small it is.
    pub waits: f64,
    pub kind: Kind,
}

#[derive(Clone, Copy)]
pub enum Kind {
    /// The work is bound by memory, and gains most by fusion.
    Light,
    /// The work is bound by arithmetic, as that of `sin` is.
    Costly,
    /// Scilab gives the work to LAPACK, BLAS or FFTW.
    Heavy,
}

/// Work that takes longer than this for each element is bound by arithmetic.
const LIGHT_TIME: f64 = 8.0;

impl Work {
    pub fn over(len: f64, each: f64) -> Self {
        Self {
            len,
            host_time: len * each,
            waits: 0.0,
            kind: if each > LIGHT_TIME { Kind::Costly } else { Kind::Light },
        }
    }

    pub fn waiting(self, waits: bool) -> Self {
        Self { waits: f64::from(u8::from(waits)), ..self }
    }

    /// A product with a short dimension is bound by memory, and fuses.
    pub fn product([m, k, n]: [f64; 3]) -> Self {
        let len = (m * n).max(m * k).max(k * n);
        let kind = if m.min(n) > 1.0 && k > 4.0 { Kind::Heavy } else { Kind::Light };
        let host_time = 1.5 * m * n + 0.4 * len + 0.05 * m * k * n;
        Self { len, host_time, waits: 0.0, kind }.waiting(m * n == 1.0)
    }

    pub fn sorting(len: f64, each: f64) -> Self {
        Self { len, host_time: each * len * len.max(2.0).log2(), waits: 2.0, kind: Kind::Heavy }
    }

    /// The device factors a matrix in steps that wait for each other.
    pub fn factoring(rows: f64, columns: f64) -> Self {
        let (len, steps) = (rows * columns, rows.min(columns));
        Self {
            len,
            host_time: len * (5.0 + 0.04 * steps),
            waits: 4.0 + steps / 8.0,
            kind: Kind::Heavy,
        }
    }
}
