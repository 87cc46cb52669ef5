//! Index arithmetic. An index is a linear form in variables whose ranges the host knows.
//!
//! Reading through a view splits an index into coordinates and weighs them anew. The ranges show
//! when a split needs no division, and a quotient and remainder that end up in their original
//! proportion join again. So a kernel over dense matrices of any rank divides nothing.

use smallvec::SmallVec;

type Var = usize;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Index {
    pub offset: i64,
    /// The terms are sorted by variable, and no weight is 0.
    pub terms: SmallVec<[(Var, i64); 3]>,
    /// The offset is an argument even when it is 0, so that a loop over slices has one kernel.
    pub movable: bool,
}

impl Index {
    fn of(var: Var) -> Self {
        Self { terms: smallvec::smallvec![(var, 1)], ..Self::default() }
    }

    /// Adds `other * weight`.
    pub fn add(&mut self, other: &Self, weight: i64) {
        self.offset += other.offset * weight;
        self.movable |= other.movable;
        for &(var, own) in &other.terms {
            self.add_term(var, own * weight);
        }
    }

    fn add_term(&mut self, var: Var, weight: i64) {
        match self.terms.binary_search_by_key(&var, |term| term.0) {
            Ok(at) if self.terms[at].1 == -weight => drop(self.terms.remove(at)),
            Ok(at) => self.terms[at].1 += weight,
            Err(at) if weight != 0 => self.terms.insert(at, (var, weight)),
            Err(_) => {}
        }
    }

    /// Returns the weight of `var`, an index that is a bare variable.
    pub fn weight_of(&self, var: &Self) -> i64 {
        var.terms.first().map_or(0, |term| self.weight(term.0))
    }

    fn weight(&self, var: Var) -> i64 {
        self.terms.iter().find(|term| term.0 == var).map_or(0, |term| term.1)
    }
}

/// A definition says what a variable is. `V` names a value that comes from outside the algebra.
#[derive(Clone, PartialEq)]
pub enum Definition<V> {
    Given(V),
    Quotient(Index, usize),
    Remainder {
        of: Index,
        divisor: usize,
        quotient: Var,
    },
    /// The variable equals the index, and its range holds only under a guard.
    Guarded(Index),
}

struct Variable<V> {
    definition: Definition<V>,
    range: (i64, i64),
}

/// This holds the variables that the indices of one kernel refer to.
pub struct Indices<V> {
    variables: SmallVec<[Variable<V>; 4]>,
}

impl<V> Default for Indices<V> {
    fn default() -> Self {
        Self { variables: SmallVec::new() }
    }
}

impl<V: PartialEq> Indices<V> {
    fn variable(&mut self, definition: Definition<V>, range: (i64, i64)) -> Var {
        let known =
            self.variables.iter().position(|v| v.definition == definition && v.range == range);
        known.unwrap_or_else(|| {
            self.variables.push(Variable { definition, range });
            self.variables.len() - 1
        })
    }

    pub fn definition(&self, var: Var) -> &Definition<V> {
        &self.variables[var].definition
    }

    /// Makes an index of a value that is known to lie in `0..count`.
    pub fn given(&mut self, value: V, count: usize) -> Index {
        Index::of(self.variable(Definition::Given(value), (0, count as i64 - 1)))
    }

    /// Returns `index` for use only under a guard that keeps it in `0..count`.
    pub fn guarded(&mut self, index: Index, count: usize) -> Index {
        Index::of(self.variable(Definition::Guarded(index), (0, count as i64 - 1)))
    }

    /// Returns the least and the greatest value that the index can take.
    pub fn bounds(&self, index: &Index) -> (i64, i64) {
        index.terms.iter().fold((index.offset, index.offset), |(low, high), &(var, weight)| {
            let (least, greatest) = self.variables[var].range;
            let ends = (least * weight, greatest * weight);
            (low + ends.0.min(ends.1), high + ends.0.max(ends.1))
        })
    }

    /// Returns the remainder and the quotient of an index that is never negative.
    pub fn split(&mut self, index: &Index, divisor: usize) -> (Index, Index) {
        let d = divisor as i64;
        let (whole, rest) =
            index.terms.iter().copied().partition::<SmallVec<[_; 3]>, _>(|term| term.1 % d == 0);
        let mut remainder = Index { terms: rest, ..*index };
        let (low, high) = self.bounds(&remainder);
        let carried = low.div_euclid(d);
        if high.div_euclid(d) == carried {
            remainder.offset -= carried * d;
            let terms =
                whole.into_iter().map(|(var, weight): (Var, i64)| (var, weight / d)).collect();
            return (remainder, Index { offset: carried, terms, ..*index });
        }
        let (low, high) = self.bounds(index);
        let of = self.simplest(index);
        let quotient = Definition::Quotient(of.clone(), divisor);
        let quotient = self.variable(quotient, (low.max(0) / d, high / d));
        let remainder = self.variable(Definition::Remainder { of, divisor, quotient }, (0, d - 1));
        (Index::of(remainder), Index::of(quotient))
    }

    /// Returns the coordinates of an index into a column-major array of these extents.
    pub fn coordinates(
        &mut self,
        index: &Index,
        extents: impl ExactSizeIterator<Item = usize>,
    ) -> SmallVec<[Index; 4]> {
        let splits = extents.len().saturating_sub(1);
        let mut rest = index.clone();
        let mut coordinates = SmallVec::new();
        for extent in extents.take(splits) {
            let coordinate;
            (coordinate, rest) = self.split(&rest, extent);
            coordinates.push(coordinate);
        }
        coordinates.push(rest);
        coordinates
    }

    /// Returns the form in which equal indices compare equal, and which is cheapest to compute.
    pub fn simplest(&self, index: &Index) -> Index {
        let mut index = index.clone();
        // A definition names only earlier variables.
        for (var, variable) in self.variables.iter().enumerate().rev() {
            let weight = index.weight(var);
            let whole = match &variable.definition {
                _ if weight == 0 => continue,
                Definition::Guarded(whole) => whole,
                Definition::Remainder { of, divisor, quotient }
                    if index.weight(*quotient) == weight * *divisor as i64 =>
                {
                    index.add_term(*quotient, -index.weight(*quotient));
                    of
                }
                _ => continue,
            };
            index.add_term(var, -weight);
            index.add(whole, weight);
        }
        index
    }

    /// Tells whether two indices in simplest form can never be equal, in any two work-items.
    pub fn disjoint(&self, a: &Index, b: &Index) -> bool {
        let (first, second) = (self.bounds(a), self.bounds(b));
        let mut weights = a.terms.iter().chain(&b.terms).map(|term| term.1.abs());
        let step = weights.clone().min().unwrap_or(1);
        let interleaved =
            weights.all(|weight| weight % step == 0) && (a.offset - b.offset) % step != 0;
        first.1 < second.0 || second.1 < first.0 || interleaved
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dense_coordinates_join_again() {
        let mut indices = Indices::default();
        let flat = indices.given('i', 3 * 5 * 7);
        let coordinates = indices.coordinates(&flat, [3, 5, 7].into_iter());
        let mut joined = Index::default();
        for (coordinate, stride) in coordinates.iter().zip([1, 3, 15]) {
            joined.add(coordinate, stride);
        }
        assert_eq!(indices.simplest(&joined), flat);
    }

    #[test]
    fn a_column_splits_without_division() {
        let mut indices = Indices::default();
        let row = indices.given('i', 10);
        let third_column = Index { offset: 20, ..row.clone() };
        let (remainder, quotient) = indices.split(&third_column, 10);
        assert_eq!((remainder, quotient.offset, quotient.terms.len()), (row, 2, 0));
    }
}
