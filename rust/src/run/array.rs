//! A node of the graph on a device, with the state that running it needs.

use super::reads::Reads;
use super::storage::Storage;
use crate::elem::{Elem, Scalar};
use crate::ir::{Backend, Expr, Fingerprint, Masked, Node, Walk, WeakNode};
use crate::runtime::{Attachment, Buffer, Device};
use crate::schedule::{Limits, Observed, Usage};
use crate::shape::Shape;
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// An array is a matrix on a device, pending or materialised. A clone refers to the same matrix.
pub type Array = Node<OnDevice>;
pub type WeakArray = WeakNode<OnDevice>;

/// A small selection that has been read more often than this is better gathered.
const FEW_READS: u32 = 2;
const SHARED_SCALARS: usize = 32;

pub struct OnDevice {
    pub(super) device: Rc<Device>,
    /// So many of Scilab's variables and temporaries hold the node.
    holders: Cell<u32>,
    pub(super) reads: Reads,
    pub(super) is_in_demand: Cell<bool>,
    pub(super) times_computed: Cell<u8>,
    was_found_again: Cell<bool>,
    pub(super) footprint: Footprint,
    pub(super) chain: Chain,
    /// A pending node keeps here what its expression cannot: a mailbox, a user's kernel or a transform.
    pub(super) task: RefCell<Option<Rc<dyn Any>>>,
    memos: RefCell<Vec<Rc<dyn Any>>>,
}

/// This is what `memory` knows of the bytes that a node keeps alive.
#[derive(Default)]
pub(super) struct Footprint {
    /// This is an upper bound on the bytes of the buffers below the node.
    pub source_bytes: Cell<usize>,
    pub largest_source_bytes: Cell<usize>,
    /// The device had allocated so much when those bytes were last measured.
    pub measured_at: Cell<usize>,
    /// The device keeps this room for computing the node, under the promise with this number.
    pub promised_bytes: Cell<usize>,
    pub promised_at: Cell<u64>,
}

/// This is what `memory` knows of the chain of pending work that ends in a node.
#[derive(Default)]
pub(super) struct Chain {
    /// The node's weight is part of the running total with this number.
    pub epoch: Cell<u64>,
    /// Cutting the chain has called for a new kernel so often in a row.
    pub recompiles: Cell<u8>,
    /// The chain is likely to need so many kernels, each waiting for the last.
    pub stages: Cell<u8>,
}

/// A loop's body repeats a few numbers, and a node for each use would be a third of its graph.
#[derive(Default)]
struct Scalars([RefCell<Option<WeakArray>>; SHARED_SCALARS]);

impl Attachment for Scalars {}

/// This lists a device's materialised nodes, for eviction.
#[derive(Default)]
pub(super) struct Materialised(RefCell<Vec<WeakArray>>);

impl Materialised {
    fn add(&self, node: &Array) {
        let mut nodes = self.0.borrow_mut();
        if nodes.len() == nodes.capacity() {
            nodes.retain(|node| node.upgrade().is_some());
            // Without room for as many again, one node leaving and one joining would scan each time.
            let survivors = nodes.len();
            nodes.reserve(survivors);
        }
        nodes.push(node.downgrade());
    }

    pub fn nodes(&self) -> Vec<Array> {
        self.0.borrow().iter().filter_map(WeakArray::upgrade).collect()
    }
}

impl OnDevice {
    #[inline(always)]
    pub(super) fn new(device: &Rc<Device>) -> Self {
        Self {
            device: device.clone(),
            holders: Cell::new(0),
            reads: Reads::default(),
            is_in_demand: Cell::new(false),
            times_computed: Cell::new(0),
            was_found_again: Cell::new(false),
            footprint: Footprint {
                measured_at: Cell::new(device.allocated_bytes()),
                ..Footprint::default()
            },
            chain: Chain::default(),
            task: RefCell::default(),
            memos: RefCell::default(),
        }
    }

    pub fn device(&self) -> &Rc<Device> {
        &self.device
    }

    pub fn limits(&self) -> Limits {
        let info = &self.device.info;
        Limits {
            is_cpu: info.is_cpu,
            compute_units: info.compute_units,
            group_size: self.device.group_size(),
            max_group: info.max_group,
            local_bytes: info.local_bytes,
            argument_bytes: info.argument_bytes,
        }
    }

    pub fn is_held(&self) -> bool {
        self.holders.get() > 0
    }

    /// Tells whether Scilab holds the node and is likely to read it again.
    pub(super) fn is_live(&self) -> bool {
        self.is_held() && self.reads.expected() != Some(self.reads.count.get())
    }

    pub fn end_promise(&self) {
        if self.footprint.promised_bytes.get() > 0 {
            self.device.end_promise(self.footprint.promised_bytes.take());
        }
    }

    pub(super) fn task<T: Any>(&self) -> Option<Rc<T>> {
        self.task.borrow().clone()?.downcast().ok()
    }

    /// Returns the node's own instance of `T`, which is made on first use. It must not refer to the node.
    pub fn memo<T: Any + Default>(&self) -> Rc<T> {
        let mut memos = self.memos.borrow_mut();
        memos.iter().find_map(|memo| memo.clone().downcast().ok()).unwrap_or_else(|| {
            let made = Rc::new(T::default());
            memos.push(made.clone());
            made
        })
    }

    pub(super) fn forget_memo(&self, address: *const ()) {
        self.memos.borrow_mut().retain(|memo| Rc::as_ptr(memo).cast() != address);
    }

    fn note_buffer(&self, buffer: &Buffer) {
        self.footprint.source_bytes.set(buffer.bytes());
        self.footprint.largest_source_bytes.set(buffer.bytes());
    }
}

impl Drop for OnDevice {
    fn drop(&mut self) {
        self.end_promise();
    }
}

pub(super) fn scalar_on(device: &Rc<Device>, value: Scalar, elem: Elem) -> Array {
    let expr = Expr::Const(value, elem);
    let (scalars, fingerprint) = (device.attachment::<Scalars>(), Fingerprint::of(&expr));
    let mut slot = scalars.0[fingerprint.tag() % SHARED_SCALARS].borrow_mut();
    let is_same = |known: &Array| known.fingerprint() == fingerprint && known.is_pending();
    slot.as_ref().and_then(WeakArray::upgrade).filter(is_same).unwrap_or_else(|| {
        let made = Array::new(|| OnDevice::new(device), Shape::scalar(), expr);
        *slot = Some(made.downgrade());
        made
    })
}

impl Backend for OnDevice {
    type Storage = Storage;

    #[inline(always)]
    fn fresh(&self) -> Self {
        Self::new(&self.device)
    }

    fn defined(node: &Array, expr: &Expr<Array>) {
        let (own, mut all, mut largest) = (&node.footprint, 0usize, 0);
        expr.for_each_input(|input| {
            all = all.saturating_add(input.footprint.source_bytes.get());
            largest = largest.max(input.footprint.largest_source_bytes.get());
            if input.len() <= 1 && input.as_constant().is_some() {
                return;
            } else if input.is_pending() {
                own.measured_at.update(|own| own.min(input.footprint.measured_at.get()));
                node.chain.stages.update(|own| own.max(input.chain.stages.get()));
            }
            node.chain.recompiles.update(|own| own.max(input.chain.recompiles.get()));
        });
        own.source_bytes.set(all);
        own.largest_source_bytes.set(largest);
    }

    fn found_again(&self) {
        self.was_found_again.set(true);
    }

    fn scalar(&self, value: Scalar, elem: Elem) -> Array {
        scalar_on(&self.device, value, elem)
    }

    fn admit_selection(node: &Array, masked: Masked<Array>) -> Option<Masked<Array>> {
        let is_better_gathered =
            node.reads.count.get() > FEW_READS && 4 * node.len() <= masked.full.len();
        (!is_better_gathered)
            .then(|| Masked { is_named: masked.is_named || node.is_held(), ..masked })
    }
}

impl Observed for OnDevice {
    #[inline]
    fn usage(&self) -> Usage {
        Usage {
            is_held: self.is_held(),
            is_live: self.is_live(),
            times_computed: self.times_computed.get(),
            is_repeated_temporary: self.was_found_again.get() && !self.reads.is_named.get(),
        }
    }

    fn is_in_demand(&self) -> bool {
        self.is_in_demand.get()
    }

    fn is_stored_soon(node: &Array) -> bool {
        node.reads.expected().unwrap_or(node.reads.count.get() + 1) > 1
            || node.retained_bytes() >= 2 * node.bytes()
    }

    fn address(storage: &Storage) -> usize {
        storage.address()
    }
}

impl Array {
    /// Takes over a buffer that holds `shape.len()` elements in column-major order.
    pub fn from_buffer(
        device: &Rc<Device>,
        shape: Shape,
        elem: Elem,
        buffer: impl Into<Rc<Buffer>>,
    ) -> Self {
        let (state, buffer) = (OnDevice::new(device), buffer.into());
        state.note_buffer(&buffer);
        let node = Self::materialised(state, shape, elem, Storage::new(buffer));
        device.attachment::<Materialised>().add(&node);
        node
    }

    /// Keeps the computed elements, and lets go of the inputs.
    pub(super) fn store(&self, buffer: Rc<Buffer>) {
        self.store_as(buffer, self.elem());
    }

    pub(super) fn store_as(&self, buffer: Rc<Buffer>, elem: Elem) {
        self.end_promise();
        self.note_buffer(&buffer);
        self.task.take();
        self.materialise(Storage::new(buffer), elem);
        self.device.attachment::<Materialised>().add(self);
    }

    /// Returns the buffer, if the node is materialised and on the device.
    pub(super) fn stored(&self) -> Option<Rc<Buffer>> {
        self.storage()?.on_device()
    }

    /// Tells whether the node is materialised, in a buffer that nothing else has.
    pub(super) fn owns_buffer(&self) -> bool {
        self.storage().is_some_and(|storage| storage.is_sole_owner())
    }

    /// Returns the bytes of the node's buffer, if that is kept for pending work alone.
    pub(super) fn own_retained_bytes(&self) -> usize {
        let is_retained =
            |storage: &Storage| storage.is_sole_owner() || storage.on_device().is_none();
        self.storage()
            .filter(|storage| !self.is_held() && is_retained(storage))
            .map_or(0, |storage| storage.bytes())
    }

    /// Returns the bytes that the node reads, and that are kept for pending work alone.
    pub(super) fn retained_bytes(&self) -> usize {
        Walk::below(self).iter().map(Self::own_retained_bytes).sum()
    }
}

/// This is an array that Scilab can name, and so may ask for later.
pub struct Held(Array);

impl Held {
    pub fn new(array: Array) -> Self {
        array.holders.update(|holders| holders + 1);
        Self(array)
    }
}

impl Clone for Held {
    fn clone(&self) -> Self {
        Self::new(self.0.clone())
    }
}

impl std::ops::Deref for Held {
    type Target = Array;

    fn deref(&self) -> &Array {
        &self.0
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.0.holders.update(|holders| holders - 1);
    }
}
