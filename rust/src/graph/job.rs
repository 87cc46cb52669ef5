//! Runs one generated kernel: finds it or compiles it, launches it, and checks its guesses.

use super::columns;
use super::describe::describe;
use super::evaluate::prepare;
use super::lower::{Lowering, MAX_LINES};
use super::node::{Array, Edges, topmost, walk};
use super::plan::{Binding, Filling, Key, Plan, Plans, Run, Task};
use super::traits::Guess;
use crate::codegen::{Arguments, KERNEL_NAME, Program};
use crate::elem::{Elem, Scalar};
use crate::error::{Error, Result};
use crate::profile;
use crate::runtime::{Arg, Buffer, Device, Mailbox};
use smallvec::SmallVec;
use std::rc::Rc;

/// OpenCL 1.2 allows 128 arguments where it allows 1024 bytes of them.
const MAX_BUFFERS: usize = 100;

/// What a kernel wrote that belongs to no node.
#[derive(Default)]
pub(super) struct Loose {
    pub buffers: SmallVec<[Rc<Buffer>; 2]>,
    pub mailboxes: SmallVec<[Mailbox; 1]>,
}

enum Bound {
    Buffer(Rc<Buffer>),
    Mailbox(Mailbox),
}

/// Does a task on the graph below `roots`. `None` means that the graph has changed instead, and
/// the caller must look at it anew and try again.
pub(super) fn run(roots: &[Array], task: Task) -> Result<Option<Loose>> {
    match attempt(roots, task, false) {
        Err(Error::OutOfMemory { .. }) if roots.iter().all(Array::is_pending) => {
            attempt(roots, task, true)
        }
        other => other,
    }
}

/// If `frugal`, stores nothing but what the task asks for.
fn attempt(roots: &[Array], task: Task, frugal: bool) -> Result<Option<Loose>> {
    let (nodes, plans) = (walk(roots, Edges::Inputs), roots[0].device().attachment::<Plans>());
    let (key, token) = (Key::new(task, frugal, roots, &nodes), Mailbox::new_token());
    let with_arguments = |plan: Rc<Plan>| match &*plan {
        Plan::Run(run) => Some((run.arguments_for(&nodes, token)?, plan)),
        _ => Some((Arguments::default(), plan)),
    };
    let (arguments, plan) = match plans.get(&key).and_then(with_arguments) {
        Some(known) => known,
        None => {
            let plan = Rc::new(make_plan(&plans, roots, &nodes, task, frugal)?);
            plans.insert(key, plan.clone());
            with_arguments(plan).expect("a new plan takes its own constants")
        }
    };
    match &*plan {
        Plan::Nothing => Ok(Some(Loose::default())),
        Plan::Run(run) => run.launch(&nodes, task, &arguments, token),
        Plan::Needs(places, reason) => {
            let needs: Vec<_> = places.iter().map(|&place| nodes[place].clone()).collect();
            needs.iter().for_each(Array::note_need);
            // These would keep alive what evaluating the needs lets go of.
            drop(nodes);
            roots.iter().for_each(|root| root.in_demand.set(true));
            let outcome = profile::because(reason, || prepare(&needs));
            roots.iter().for_each(|root| root.in_demand.set(false));
            outcome.map(|()| None)
        }
    }
}

fn make_plan(
    plans: &Plans,
    roots: &[Array],
    nodes: &[Array],
    task: Task,
    frugal: bool,
) -> Result<Plan> {
    let device = roots[0].device();
    let mut lowering = Lowering::new(nodes);
    lowering.frugal = frugal || matches!(task, Task::Peek);
    let choice = columns::choice(nodes);
    lowering.is_general = plans.is_choice_too_many(choice);
    let range = lowering.perform(task, roots);
    if lowering.spent {
        return Err(Error::Internal("a matrix was read after it was overwritten".into()));
    } else if lowering.needs.is_empty() {
        if matches!(task, Task::Prepare) {
            return Ok(Plan::Nothing);
        }
        lowering.finish();
    }
    if lowering.needs.is_empty() && is_too_large(&lowering, device) {
        lowering.need(&halfway(nodes, roots)?, "one kernel would be too large");
    }
    if !lowering.needs.is_empty() {
        // A need below another may have seemed costly only for the sake of a reader that is now to be stored.
        let mut places = topmost(nodes, |node| node.is_among(&lowering.needs));
        places.sort_by_key(|&place| lowering.needs.iter().position(|need| need.place() == place));
        return Ok(Plan::Needs(places, lowering.reason));
    }
    let Lowering { code, bindings, fillings, guesses, is_specialised, .. } = lowering;
    if is_specialised {
        plans.note_choice(choice);
    }
    let (program, arguments) = code.finish();
    if !device.info.fp64 && program.uses_doubles() {
        device.check_supports(Elem::F64)?;
    }
    let kernel = device.keyed_kernel(program, KERNEL_NAME, Program::render)?;
    Ok(Plan::Run(Box::new(Run { kernel, range, bindings, arguments, fillings, guesses })))
}

impl Run {
    /// `None` if a constant is out of the range that the plan was made for.
    fn arguments_for(&self, nodes: &[Array], flag_token: u64) -> Option<Arguments> {
        let mut arguments = self.arguments.clone();
        for &(slot, filling) in &self.fillings {
            let (value, elem) = match filling {
                Filling::Constant(place, elem) => (nodes[place].constant_as(elem)?, elem),
                Filling::FlagToken => (Scalar::Whole(flag_token.into()), Elem::U64),
            };
            arguments.set(slot, value, elem);
        }
        Some(arguments)
    }

    fn launch(
        &self,
        nodes: &[Array],
        task: Task,
        arguments: &Arguments,
        flag_token: u64,
    ) -> Result<Option<Loose>> {
        let Self { kernel, range, bindings, guesses, .. } = self;
        let device = nodes[0].device();
        let bind = |binding: &Binding| match (*binding, task) {
            (Binding::Stored(place), _) => nodes[place].buffer().map(Bound::Buffer),
            (Binding::Target, Task::Write { target, .. }) => Ok(Bound::Buffer(target.clone())),
            (Binding::Target, _) => unreachable!("only a write has a target"),
            (Binding::Fresh { bytes, .. }, _) => {
                device.alloc(bytes).map(Rc::new).map(Bound::Buffer)
            }
            (Binding::Flags, _) => {
                device.mailbox(guesses.len() * size_of::<u64>()).map(Bound::Mailbox)
            }
            (Binding::Mailbox(bytes), _) => device.mailbox(bytes).map(Bound::Mailbox),
        };
        let bound: SmallVec<[_; 8]> = bindings.iter().map(bind).collect::<Result<_>>()?;
        let scalars = arguments.packed();
        let by_value = Arg::Bytes(bytemuck::cast_slice(&scalars));
        let args = bound.iter().map(|bound| match bound {
            Bound::Buffer(buffer) => Arg::Buffer(buffer),
            Bound::Mailbox(mailbox) => Arg::Mailbox(mailbox),
        });
        let args: SmallVec<[_; 9]> = args.chain([by_value]).collect();
        let (label, bytes) = if profile::is_running() {
            describe(nodes, bindings, task)
        } else {
            Default::default()
        };
        let launch = || device.launch_unprofiled(kernel, *range, &args);
        device.profiled("kernel", || label, bytes, launch)?;
        drop(args);

        let flags = bindings.iter().zip(&bound).find(|pair| *pair.0 == Binding::Flags);
        if let Some((_, Bound::Mailbox(flags))) = flags {
            let flags = device.collect::<u64>(flags, guesses.len())?;
            // Flags after the first wrong guess were raised, or not, on wrong values.
            for (&place, flag) in guesses.iter().zip(flags) {
                if flag == flag_token {
                    log::debug!("a result guessed to be real is complex; computing it again");
                    nodes[place].decide(Guess::Complex);
                    return Ok(None);
                }
                nodes[place].decide(Guess::Real);
            }
        }
        if !matches!(task, Task::Peek) {
            let varying = nodes.iter().filter(|node| node.as_constant().is_none());
            varying.for_each(|node| node.computed.update(|times| (times + 1).min(2)));
        }
        let mut loose = Loose::default();
        for pair in bindings.iter().zip(bound) {
            match pair {
                (&Binding::Fresh { node: Some(place), .. }, Bound::Buffer(buffer)) => {
                    nodes[place].store(buffer)
                }
                (Binding::Fresh { .. }, Bound::Buffer(buffer)) => loose.buffers.push(buffer),
                (Binding::Mailbox(_), Bound::Mailbox(mailbox)) => loose.mailboxes.push(mailbox),
                _ => {}
            }
        }
        Ok(Some(loose))
    }
}

fn is_too_large(lowering: &Lowering, device: &Device) -> bool {
    lowering.code.line_count() > MAX_LINES
        || lowering.code.argument_bytes() > device.info.argument_bytes
        || lowering.bindings.len() > MAX_BUFFERS
}

/// A node to compute first, so as to make an oversized kernel smaller.
fn halfway(nodes: &[Array], roots: &[Array]) -> Result<Array> {
    let is_step =
        |node: &&Array| !node.inputs().is_empty() && (roots.len() > 1 || !node.is(&roots[0]));
    let steps: Vec<_> =
        nodes.iter().filter(is_step).filter(|node| !node.is_among_terms()).collect();
    let middle = steps.get(steps.len() / 2).copied().cloned();
    middle.ok_or_else(|| {
        Error::Invalid("The operation needs more kernel arguments than the device allows.".into())
    })
}
