//! The generator of Scilab's `rand`. It is linear congruential, so its state any number of draws ahead or
//! back is computed directly.

/// These are as in `congruential.cl`.
pub const MULTIPLIER: u32 = 843_314_861;
pub const INCREMENT: u32 = 453_816_693;
pub const PERIOD: u32 = 1 << 31;

/// This is all that `rand` remembers.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Generator {
    pub seed: u32,
    pub is_normal: bool,
    /// Normal numbers come in pairs, and the second of one is waiting in `held`.
    pub has_held: bool,
    pub held: f64,
    /// The seed was this before the held number's pair.
    pub pair: u32,
    /// The seed was set since a matrix was last drawn, so the next matrix drops a held number.
    pub is_reseeded: bool,
}

/// Scilab lets only the seed be set. So a state is reached by setting an earlier seed, and drawing from there.
#[repr(C)]
pub struct Replay {
    pub first_seed: u32,
    /// One normal number is drawn first, which leaves the second of its pair held.
    pub draws_normal: bool,
    pub uniform_draws: u32,
    /// The seed is set to this one in the end.
    pub sets_seed: bool,
    pub last_seed: u32,
}

impl Generator {
    /// The pair is unknown, so Scilab cannot be made to hold the number again.
    pub const NO_PAIR: u32 = u32::MAX;

    /// Counts the draws that it takes to bring Scilab to this state, once it holds the right number.
    pub fn draws_since_pair(&self) -> u32 {
        match self.has_held && !self.is_reseeded {
            true => Seed(self.pair).after(Leap::of(2)).draws_to(Seed(self.seed)),
            false => 0,
        }
    }

    pub fn replay(&self) -> Replay {
        let draws_normal = self.has_held && self.pair != Self::NO_PAIR;
        let (first_seed, uniform_draws) = match draws_normal {
            true => (self.pair, self.draws_since_pair()),
            false => (Seed(self.seed).after(Leap::of(PERIOD - 1)).0, 1),
        };
        Replay {
            first_seed,
            draws_normal,
            uniform_draws,
            sets_seed: self.is_reseeded,
            last_seed: self.seed,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Seed(pub u32);

/// The effect of some draws on a seed: a factor, and then a term.
#[derive(Clone, Copy)]
pub struct Leap(u32, u32);

impl Leap {
    /// Those of 1, 2, 4 and so on draws, each with that count.
    fn doubling() -> impl Iterator<Item = (u32, Self)> {
        let twice =
            |&Self(a, c): &Self| Some(Self(a.wrapping_mul(a), a.wrapping_mul(c).wrapping_add(c)));
        (0..PERIOD.ilog2())
            .map(|bit| 1 << bit)
            .zip(std::iter::successors(Some(Self(MULTIPLIER, INCREMENT)), twice))
    }

    pub fn of(draws: u32) -> Self {
        Self::doubling()
            .filter(|(count, _)| draws & count != 0)
            .fold(Self(1, 0), |Self(a, c), (_, next)| {
                Self(a.wrapping_mul(next.0), Seed(c).after(next).0)
            })
    }
}

impl Seed {
    pub fn after(self, leap: Leap) -> Self {
        Self(self.0.wrapping_mul(leap.0).wrapping_add(leap.1) % PERIOD)
    }

    /// How many draws lead to the other. A leap of 2^k draws flips bit k and keeps the lower ones.
    pub fn draws_to(mut self, other: Self) -> u32 {
        let mut draws = 0;
        for (count, leap) in Leap::doubling() {
            if (self.0 ^ other.0) & count != 0 {
                (self, draws) = (self.after(leap), draws + count);
            }
        }
        draws
    }

    /// From -1 to 1.
    fn coordinate(self) -> f64 {
        2.0 * f64::from(self.0) / f64::from(PERIOD) - 1.0
    }

    /// Returns the seed before the latest pair of normal numbers whose second is this one, within so many draws.
    pub fn pair_of(self, held: f64, most_draws: u32) -> Option<Self> {
        let (mut second, back) = (self, Leap::of(PERIOD - 1));
        for _ in 0..most_draws.min(PERIOD) {
            let first = second.after(back);
            let (x, y) = (first.coordinate(), second.coordinate());
            let square = x * x + y * y;
            if square <= 1.0
                && (y * (-2.0 * square.ln() / square).sqrt() - held).abs() <= 1e-14 * held.abs()
            {
                return Some(first.after(back));
            }
            second = first;
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_leap_is_as_many_draws() {
        let start = Seed(12345);
        let mut seed = start;
        for draws in 0..1000 {
            assert!(start.after(Leap::of(draws)) == seed);
            assert_eq!(start.draws_to(seed), draws);
            assert!(seed.after(Leap::of(PERIOD - draws)) == start);
            seed = seed.after(Leap(MULTIPLIER, INCREMENT));
        }
    }
}
