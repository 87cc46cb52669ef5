//! Scilab's `rand`, draw by draw, as `sci_rand.cpp` has it.

use super::control::Jump;
use super::value::{Number, Value};
use super::{Lowered, Lowering, unsupported};
use crate::congruential::{INCREMENT, MULTIPLIER, PERIOD};
use crate::loops::ir::{GeneratorVars, Val};
use crate::loops::prim::{Kind, Prim};
use crate::loops::workspace::Input;

impl Lowering<'_> {
    pub(super) fn rand(&mut self, mut arguments: Vec<Value>) -> Lowered<Value> {
        let is_normal = match arguments.pop_if(|last| matches!(last, Value::Text(_))) {
            None => self.b.decide(self.input(Input::IsNormal)) == Some(true),
            Some(Value::Text(law))
                if !arguments.is_empty() && ["n", "normal", "u", "uniform"].contains(&&*law) =>
            {
                law.starts_with('n')
            }
            Some(_) => return unsupported("rand is given an option"),
        };
        let size = match &arguments[..] {
            [] => [Val::int(1); 2],
            [model] if self.elem(model)?.is_complex() => {
                return unsupported("rand is given a complex matrix");
            }
            _ => self.requested_size(&arguments)?,
        };
        let (Some(true), [Some(rows @ 1..), Some(columns @ 1..)]) =
            (self.b.decide(self.is_small(size[0], size[1])), size.map(|extent| self.b.pin(extent)))
        else {
            return unsupported("rand makes a matrix that is not small");
        };
        let generator = self.generator();
        if !arguments.is_empty() {
            self.b.set(generator.drew_matrix, Val::TRUE);
        }
        let draw = |_| if is_normal { self.normal(generator) } else { Ok(self.uniform(generator)) };
        let numbers = (0..rows * columns).map(draw).collect::<Lowered<Vec<_>>>()?;
        self.matrix_of(rows as usize, columns as usize, numbers.into_iter().map(Number::Real))
            .map(Value::Small)
    }

    fn generator(&self) -> GeneratorVars {
        if let Some(known) = self.b.program().generator {
            return known;
        }
        let state = |initial: Val| {
            let var = self.b.var(self.b.kind(initial));
            self.b.program_mut().state.push((var, initial));
            var
        };
        let [seed, has_held, held, pair, is_reseeded] =
            [Input::Seed, Input::HasHeld, Input::Held, Input::Pair, Input::IsReseeded]
                .map(|input| state(self.input(input)));
        let generator = GeneratorVars {
            seed,
            has_held,
            held,
            pair,
            is_reseeded,
            drew_matrix: state(Val::FALSE),
        };
        *self.b.program_mut().generator.insert(generator)
    }

    fn uniform(&self, generator: GeneratorVars) -> Val {
        let (b, int) = (&self.b, |number: u32| Val::int(number.into()));
        let next =
            b.int_add(b.int_multiply(b.get(generator.seed), int(MULTIPLIER)), int(INCREMENT));
        let next = b.apply(Prim::IntAnd, &[next, int(PERIOD - 1)]);
        b.set(generator.seed, next);
        b.divide(b.to_float(next), Val::float(PERIOD.into()))
    }

    /// This is Marsaglia's polar method, which makes two numbers and holds the second.
    fn normal(&mut self, generator: GeneratorVars) -> Lowered<Val> {
        let (b, one) = (&self.b, Val::float(1.0));
        let (is_reseeded, drew_matrix) =
            (b.get(generator.is_reseeded), b.get(generator.drew_matrix));
        let has_held = b.and(b.get(generator.has_held), b.not(b.and(is_reseeded, drew_matrix)));
        b.set(generator.is_reseeded, b.and(is_reseeded, b.not(drew_matrix)));
        b.set(generator.has_held, b.not(has_held));
        let result = b.var(Kind::Float);
        b.set(result, b.get(generator.held));
        let attempt = |own: &mut Self| {
            let b = &own.b;
            b.set(generator.pair, b.get(generator.seed));
            let [x, y] = [(); 2]
                .map(|()| b.subtract(b.multiply(Val::float(2.0), own.uniform(generator)), one));
            let square = b.add(b.multiply(x, x), b.multiply(y, y));
            own.branch(
                b.less(one, square),
                |_| Ok(()),
                |own| {
                    let (b, log) = (&own.b, Prim::named("log").expect("the C library has it"));
                    let scale = b.sqrt(
                        b.divide(b.multiply(Val::float(-2.0), b.apply(log, &[square])), square),
                    );
                    b.set(result, b.multiply(x, scale));
                    b.set(generator.held, b.multiply(y, scale));
                    own.jump(Jump::Break)
                },
            )
        };
        self.branch(has_held, |_| Ok(()), |own| own.repeated(&[], attempt))?;
        Ok(self.b.get(result))
    }
}
