//! Takes one step of a schedule: finds or makes it, compiles its kernel, launches it, and checks its
//! speculations.

use super::array::{Array, OnDevice};
use super::storage::Storage;
use crate::cache::Cache;
use crate::codegen::{KERNEL_NAME, lower};
use crate::elem::{Elem, Scalar};
use crate::error::{Error, Result};
use crate::ir::{Speculation, Walk};
use crate::profile;
use crate::runtime::{Arg, Attachment, Buffer, Kernel, Mailbox, Range};
use crate::schedule::tuning::MAX_COLUMN_CHOICES;
use crate::schedule::{
    Binding, Boundary, Dispatch, Filling, Goal, Mode, Schedule, Snapshot, column_choice, describe,
    schedule,
};
use smallvec::SmallVec;
use std::cell::Cell;
use std::rc::Rc;

/// A loop over slices has a schedule for each. Snapshots of so many nodes in all take about 12 MB.
const CACHED_NODES: usize = 1 << 16;
const CACHED_CHOICES: usize = 1024;

/// This is how a step ended.
pub enum Progress {
    /// The goal is met.
    Done(Partials),
    /// A result has proved complex, so the graph has other types now.
    Retyped,
    /// These nodes must be materialised first.
    Blocked(Vec<Array>, Boundary),
}

/// These are the buffers that a kernel wrote and that belong to no node.
#[derive(Default)]
pub struct Partials {
    pub buffers: SmallVec<[Rc<Buffer>; 2]>,
    pub mailboxes: SmallVec<[Mailbox; 1]>,
}

/// This is a schedule, with its kernel compiled if it has one.
struct Compiled(Schedule, Option<Rc<Kernel>>);

struct Schedules {
    known: Cache<Snapshot, Rc<Compiled>, CACHED_NODES>,
    /// For the operations of a graph, these choices of columns have kernels of their own.
    choices: Cache<u64, Vec<u64>, CACHED_CHOICES>,
    spent: Cell<Option<Snapshot>>,
    fuses: bool,
}

impl Default for Schedules {
    fn default() -> Self {
        let fuses = std::env::var_os("SCIGPU_FUSION").is_none_or(|value| value != "off");
        Self { known: Cache::default(), choices: Cache::default(), spent: Cell::new(None), fuses }
    }
}

impl Attachment for Schedules {}

impl OnDevice {
    /// Tells whether fusion is on, as it is unless `SCIGPU_FUSION` is `off`.
    pub(super) fn fuses(&self) -> bool {
        self.device.attachment::<Schedules>().fuses
    }
}

/// Takes a step towards a goal for the graph below `roots`. A write needs its `target`.
pub fn step(
    roots: &[Array],
    goal: &Goal<Array>,
    target: Option<&Rc<Buffer>>,
    mode: Mode,
) -> Result<Progress> {
    let schedules = roots[0].device.attachment::<Schedules>();
    let mode = Mode { fuses: mode.fuses && schedules.fuses, ..mode };
    let written = target.cloned().map(Storage::new);
    let (mut graph, nodes) =
        Snapshot::take(roots, goal, written.as_ref(), mode, schedules.spent.take());
    let mut known = schedules.known.get(&graph);
    // A loop that picks its columns by its data would go on compiling for each choice.
    if known.is_none() && schedules.has_enough_choices(&graph) {
        graph.mode.specialises = false;
        known = schedules.known.get(&graph);
    }
    let compiled = known.map_or_else(
        || {
            schedules.compile(&graph, &roots[0]).map(Rc::new).inspect(|compiled| {
                // The schedule itself takes about as much memory as four nodes.
                schedules.known.insert_weighted(graph.clone(), compiled.clone(), nodes.len() + 4)
            })
        },
        Ok,
    )?;
    let progress = match &*compiled {
        Compiled(Schedule::Launch(dispatch), Some(kernel)) => {
            launch(kernel, dispatch, &graph, &nodes, target)
        }
        Compiled(Schedule::Materialise(ids, reason), _) => {
            Ok(Progress::Blocked(ids.iter().map(|&id| nodes[id].clone()).collect(), *reason))
        }
        Compiled(Schedule::ReadsDonated, _) => {
            Err(Error::Internal("a matrix was read after it was overwritten".into()))
        }
        Compiled(Schedule::TooManyArguments, _) => Err(Error::Invalid(
            "The operation needs more kernel arguments than the device allows.".into(),
        )),
        _ => Ok(Progress::Done(Partials::default())),
    };
    schedules.spent.set(Some(graph));
    progress
}

impl Schedules {
    fn has_enough_choices(&self, graph: &Snapshot) -> bool {
        let (operations, choice) = column_choice(graph);
        let is_full =
            |known: Vec<u64>| known.len() >= MAX_COLUMN_CHOICES && !known.contains(&choice);
        self.choices.get(&operations).is_some_and(is_full)
    }

    fn compile(&self, graph: &Snapshot, on: &OnDevice) -> Result<Compiled> {
        let mut schedule = schedule(graph, &on.limits());
        let Schedule::Launch(dispatch) = &mut schedule else { return Ok(Compiled(schedule, None)) };
        if dispatch.is_specialised {
            let (operations, choice) = column_choice(graph);
            let known = self.choices.get(&operations).unwrap_or_default();
            if !known.contains(&choice) {
                self.choices.insert(operations, [known, vec![choice]].concat());
            }
        }
        // Many schedules share one kernel, so its specification is kept once, as that kernel's key.
        let spec = std::mem::take(&mut dispatch.kernel);
        if spec.instructions.iter().any(|instruction| instruction.elem.is_double()) {
            on.device.check_supports(Elem::F64)?;
        }
        let kernel = on.device.keyed_kernel(spec, KERNEL_NAME, lower)?;
        Ok(Compiled(schedule, Some(kernel)))
    }
}

enum Bound {
    Buffer(Rc<Buffer>),
    Mailbox(Mailbox),
}

fn launch(
    kernel: &Kernel,
    dispatch: &Dispatch,
    graph: &Snapshot,
    nodes: &Walk<OnDevice>,
    target: Option<&Rc<Buffer>>,
) -> Result<Progress> {
    let Dispatch { groups, bindings, fillings, speculated, .. } = dispatch;
    let (device, token, mut arguments) =
        (nodes[0].device(), Mailbox::new_token(), dispatch.arguments.clone());
    for &(slot, filling) in fillings {
        let (value, elem) = match filling {
            Filling::FlagToken => (Some(Scalar::Whole(token.into())), Elem::U64),
            Filling::Constant(id, elem) if elem == nodes[id].elem() => {
                (nodes[id].as_constant(), elem)
            }
            Filling::Constant(id, elem) => {
                (nodes[id].as_constant().and_then(|value| value.convert(elem)), elem)
            }
        };
        arguments.set(slot, value.expect("the snapshot says that the constant fits"), elem);
    }
    let allocate = |bytes| device.alloc(bytes).map(Rc::new).map(Bound::Buffer);
    let mut bound = SmallVec::<[_; 8]>::new();
    for &binding in bindings {
        bound.push(match binding {
            Binding::Input(id) => Bound::Buffer(
                nodes[id].storage().expect("an input is materialised").buffer(device)?,
            ),
            Binding::Target => Bound::Buffer(target.expect("a write has a target").clone()),
            Binding::Output(id) => allocate(nodes[id].bytes())?,
            Binding::Partials(bytes) => allocate(bytes)?,
            Binding::Mailbox(bytes) => Bound::Mailbox(device.mailbox(bytes)?),
            Binding::Flags => Bound::Mailbox(device.mailbox(speculated.len() * size_of::<u64>())?),
        });
    }
    let scalars = arguments.packed();
    let mut args = SmallVec::<[_; 9]>::new();
    for each in &bound {
        args.push(match each {
            Bound::Buffer(buffer) => Arg::Buffer(buffer),
            Bound::Mailbox(mailbox) => Arg::Mailbox(mailbox),
        });
    }
    args.push(Arg::Bytes(bytemuck::cast_slice(&scalars)));
    let range =
        Range { groups: [groups.counts[0], groups.counts[1], 1], group_size: [groups.size, 1, 1] };
    let (label, bytes) =
        if profile::is_running() { describe(graph, bindings) } else { Default::default() };
    device.profiled(
        "kernel",
        || label,
        bytes,
        || device.launch_unprofiled(kernel, range, &args),
    )?;
    drop(args);

    let flags = bindings.iter().zip(&bound).find(|pair| *pair.0 == Binding::Flags);
    if let Some((_, Bound::Mailbox(flags))) = flags {
        // The flags after the first wrong speculation were raised, or not, on wrong values.
        for (&id, flag) in speculated.iter().zip(device.collect::<u64>(flags, speculated.len())?) {
            if flag == token {
                log::debug!(
                    "a result that was speculated to be real is complex; computing it again"
                );
                nodes[id].resolve_speculation(Speculation::Complex);
                return Ok(Progress::Retyped);
            }
            nodes[id].resolve_speculation(Speculation::Real);
        }
    }
    if !matches!(graph.goal, Goal::Peek) {
        let varying = nodes.iter().filter(|node| node.as_constant().is_none());
        varying.for_each(|node| node.times_computed.update(|times| (times + 1).min(2)));
    }
    let mut partials = Partials::default();
    for pair in bindings.iter().zip(bound) {
        match pair {
            (&Binding::Output(id), Bound::Buffer(buffer)) => nodes[id].store(buffer),
            (Binding::Partials(_), Bound::Buffer(buffer)) => partials.buffers.push(buffer),
            (Binding::Mailbox(_), Bound::Mailbox(mailbox)) => partials.mailboxes.push(mailbox),
            _ => {}
        }
    }
    Ok(Progress::Done(partials))
}
