//! A fallback is a call that the core leaves to Scilab. It is an outcome, and no failure.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fallback {
    /// The gateway fetches the arguments, and Scilab answers or refuses in its own words.
    Host(Reason),
    /// Scilab's own function works on the GPU values as they are.
    Unchanged,
    /// The macro named `%gpu_` and the function's name takes the arguments as they are.
    InMacro,
}

/// A reason says why a call runs on the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    NoDeviceVersion,
    Form,
    Type,
    Size,
    TypeOrSize,
    Value,
    Complex,
    Empty,
    Hypermatrix,
    NotFinite,
    Singularity,
    IllConditioned,
    Limit,
    NoDoubles,
    NoDevice,
    TooLarge,
    DeviceFailed,
    NotWorthMoving,
    ScalarCode,
}

impl Reason {
    /// Returns the words that `gpuProfile` shows.
    pub fn words(self) -> &'static str {
        match self {
            Self::NoDeviceVersion => "it has no device version",
            Self::Form => "this form of the call, or an option",
            Self::Type => "the type of an argument",
            Self::Size => "the size of an argument",
            Self::TypeOrSize => "the type or size of an argument",
            Self::Value => "the value of an argument",
            Self::Complex => "an argument is complex",
            Self::Empty => "an argument is empty",
            Self::Hypermatrix => "an argument has more than two dimensions",
            Self::NotFinite => "a value is not finite",
            Self::Singularity => "a value is outside the domain, or at a singularity",
            Self::IllConditioned => "the matrix is singular, ill-conditioned or not definite",
            Self::Limit => "the problem is beyond the device's algorithm",
            Self::NoDoubles => "the device has no double precision",
            Self::NoDevice => "no device could be started",
            Self::TooLarge => "it is too large for the device",
            Self::DeviceFailed => "the device could not run it",
            Self::NotWorthMoving => "the device would not be faster",
            Self::ScalarCode => "the matrix is used one element at a time",
        }
    }

    /// Tells whether the host was chosen because it is faster.
    pub fn is_by_choice(self) -> bool {
        matches!(self, Self::NotWorthMoving | Self::ScalarCode)
    }
}
