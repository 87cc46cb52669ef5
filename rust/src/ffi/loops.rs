//! The exports by which the gateway hands over a loop, and the callbacks by which the core reaches its variables.

use super::arguments::{Argument, Kind, borrow};
use super::results::dims_of;
use super::{SESSION, Shared, Text, catching};
use crate::array::host::Host;
use crate::cache::Cache;
use crate::congruential::{Generator, Replay, Seed};
use crate::elem::Elem;
use crate::error::{Error, Result};
use crate::functions::Session;
use crate::loops::{
    Content, Found, Function, Given, Loops, Place, Policy, Progress, Request, Resident, Statement,
    SyntaxKind, Token, Workspace,
};
use crate::notice;
use crate::placement::Prices;
use crate::run::Array;
use crate::runtime::Device;
use crate::shape::{Dims, Shape};
use parking_lot::{Mutex, MutexGuard};
use smallvec::SmallVec;
use std::cell::{Cell, RefCell, RefMut};
use std::ffi::c_void;
use std::rc::Rc;
use std::sync::LazyLock;

const KEPT_FUNCTIONS: usize = 1024;
/// Once the seed has been set, the pair of a held number may lie anywhere. So many draws are searched for it.
const SEARCHED_DRAWS: u32 = 1 << 16;

type Functions = Cache<u64, Option<Rc<Function>>, KEPT_FUNCTIONS>;

/// A node is followed by its children, each with its own.
#[repr(C)]
pub struct SyntaxNode {
    pub kind: SyntaxKind,
    pub is_verbose: bool,
    pub line: u32,
    pub children: usize,
    pub number: f64,
    pub handle: u64,
    pub text: Text,
}

/// A path names a variable by the handle that the tree gave, and then some fields of it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Path {
    pub handle: u64,
    pub fields: *const Text,
    pub len: usize,
}

#[repr(u8)]
#[derive(Clone, Copy)]
pub enum Holds {
    Undefined,
    /// `value` is a regular matrix, a GPU matrix, or a string. A regular one may have the ID of its copy.
    Value,
    Struct,
    /// `value.text` is the name of a function that comes with Scilab.
    Builtin,
    /// `function` is a function in Scilab's language, which no other has shared `serial` with.
    Function,
    Other,
}

#[repr(C)]
pub struct Variable {
    pub holds: Holds,
    pub value: Argument,
    /// The user made the matrix with `gpuArray`.
    pub is_explicit: bool,
    /// The matrix was last changed on the host, so its ID gives only its precision.
    pub is_changed: bool,
    pub is_local: bool,
    pub is_global: bool,
    pub is_protected: bool,
    pub function: *const c_void,
    pub serial: u64,
}

/// This is the gateway's side of a loop. No function may unwind or run a loop, but each may call the core.
/// What one returns stays valid until that one is called again, or the matrix that it describes is moved.
#[repr(C)]
pub struct Interpreter {
    pub context: *mut c_void,
    /// It gives the tree of a function, or that of the loop for a null one.
    pub tree: extern "C" fn(
        context: *mut c_void,
        function: *const c_void,
        len: &mut usize,
    ) -> *const SyntaxNode,
    pub find: extern "C" fn(context: *mut c_void, path: Path) -> Variable,
    pub fetch: extern "C" fn(context: *mut c_void, path: Path),
    pub send: extern "C" fn(context: *mut c_void, path: Path),
    /// It makes a matrix unshared and leaves it on the host alone, where the core may then write it.
    pub own: extern "C" fn(context: *mut c_void, path: Path) -> Argument,
    /// It assigns a new regular matrix, which the core then fills.
    pub assign_regular: extern "C" fn(
        context: *mut c_void,
        path: Path,
        elem: Elem,
        rank: usize,
        dims: *const i32,
    ) -> Argument,
    /// It takes over the ID, unless it returns false.
    pub assign_gpu: extern "C" fn(
        context: *mut c_void,
        path: Path,
        id: u64,
        elem: Elem,
        rank: usize,
        dims: *const i32,
        bytes: usize,
        is_explicit: bool,
    ) -> bool,
    /// It finds out the state of `rand`, apart from `pair`. If it returns true, that has disturbed the state.
    pub probe_rand: extern "C" fn(context: *mut c_void, generator: &mut Generator) -> bool,
    pub replay_rand: extern "C" fn(context: *mut c_void, replay: Replay),
    pub must_yield: extern "C" fn() -> bool,
    pub warn: extern "C" fn(context: *mut c_void, text: Text),
    pub fail: extern "C" fn(context: *mut c_void, text: Text),
}

/// This is where the interpreter stands in a loop.
#[repr(C)]
pub struct Position {
    /// No other loop has had this number.
    pub site: u64,
    /// It is needed only while `gpuProfile` is on.
    pub file: Text,
    /// This round is the next, counted from 0.
    pub first: usize,
    /// A `for` loop has so many rounds.
    pub count: usize,
    /// The interpreter has run so many rounds of this loop since it last asked.
    pub interpreted: usize,
    pub start: f64,
    pub step: f64,
    pub prints: bool,
}

struct Known {
    loops: Loops,
    functions: Functions,
    /// A loop last left `rand` in this state.
    generator: Generator,
}

// SAFETY: each `Rc` in it is reachable from it alone, and so only under its lock.
unsafe impl Send for Known {}

static KNOWN: LazyLock<Mutex<Known>> = LazyLock::new(|| {
    Mutex::new(Known {
        loops: Loops::default(),
        functions: Functions::default(),
        generator: Generator::default(),
    })
});

struct Gateway<'a> {
    interpreter: &'a Interpreter,
    session: RefCell<MutexGuard<'static, Shared>>,
    functions: &'a Functions,
    earlier_generator: Generator,
    /// Scilab must be given this state of `rand` in the end.
    generator: Cell<Option<Generator>>,
}

/// Runs as many rounds of a loop as it is worth, or none. After a failure the rounds are not counted.
///
/// # Safety
/// The interpreter must keep the promises of `Interpreter`, and the position's file must be valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scigpu_run_loop(
    position: &Position,
    interpreter: &Interpreter,
) -> Progress {
    let Known { loops, functions, generator } = &mut *KNOWN.lock();
    let gateway = Gateway {
        interpreter,
        session: SESSION.lock().into(),
        functions,
        earlier_generator: *generator,
        generator: Cell::new(None),
    };
    let Position { site, first, count, interpreted, start, step, prints, .. } = *position;
    let progress = catching(|| {
        let policy = match &gateway.session().placement {
            placement if placement.places_all => Policy::All,
            placement if placement.is_on => Policy::Hot,
            _ => Policy::Explicit,
        };
        let tree = || Statement::read(gateway.tokens(std::ptr::null()));
        let given = Given { start, step, count, prints, generator: None };
        // SAFETY: as the caller promises.
        let file = unsafe { text_of(position.file) };
        loops.enter(
            &Request { site, tree: &tree, file, first, interpreted, given, policy },
            &gateway,
        )
    });
    let left = gateway.generator.take();
    drop(gateway);
    if let Some(left) = left {
        *generator = left;
        (interpreter.replay_rand)(interpreter.context, left.replay());
    }
    notice::take()
        .iter()
        .for_each(|warning| (interpreter.warn)(interpreter.context, warning.as_str().into()));
    progress.unwrap_or_else(|error| {
        (interpreter.fail)(interpreter.context, error.to_string().as_str().into());
        Progress { rounds: 0, patience: 1 }
    })
}

/// Tells the profile how long the interpreter has spent on rounds of a loop.
///
/// # Safety
/// The file must be valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scigpu_note_interpreted(site: u64, file: Text, seconds: f64) {
    // SAFETY: as the caller promises.
    let file = unsafe { text_of(file) };
    catching(|| {
        KNOWN.lock().loops.note_interpreted(site, file, seconds);
        Ok(())
    })
    .ok();
}

/// # Safety
/// The text must be valid for as long as the result is used.
unsafe fn text_of<'a>(text: Text) -> &'a str {
    // SAFETY: as the caller promises.
    str::from_utf8(unsafe { borrow(text.bytes, text.len) }).unwrap_or_default()
}

impl Gateway<'_> {
    fn session(&self) -> RefMut<'_, Session> {
        RefMut::map(self.session.borrow_mut(), |shared| &mut shared.0)
    }

    /// Calls the gateway, which may call the core meanwhile.
    fn unlocked<T>(&self, call: impl FnOnce(*mut c_void) -> T) -> T {
        MutexGuard::unlocked(&mut self.session.borrow_mut(), || call(self.interpreter.context))
    }

    fn at<T>(&self, place: &Place, call: impl FnOnce(*mut c_void, Path) -> T) -> T {
        let fields: SmallVec<[Text; 2]> =
            place.fields.iter().map(|field| Text::from(&**field)).collect();
        self.unlocked(|context| {
            call(
                context,
                Path { handle: place.name.handle, fields: fields.as_ptr(), len: fields.len() },
            )
        })
    }

    fn tokens(&self, function: *const c_void) -> impl Iterator<Item = Token<'_>> {
        let mut len = 0;
        let nodes = self.unlocked(|context| (self.interpreter.tree)(context, function, &mut len));
        // SAFETY: the nodes and their texts are valid until another tree is asked for, and are read before that.
        unsafe { borrow(nodes, len) }.iter().map(|node| {
            let SyntaxNode { kind, is_verbose, line, children, number, handle, text } = *node;
            // SAFETY: likewise.
            Token {
                kind,
                children,
                line,
                is_verbose,
                number,
                handle,
                text: unsafe { text_of(text) },
            }
        })
    }

    fn resident<'a>(&self, variable: &Variable) -> Option<Resident<'a>> {
        let value = &variable.value;
        let device = self
            .session()
            .matrix(value.id)
            .filter(|array| array.device().check_alive().is_ok())
            .cloned();
        // SAFETY: the gateway describes a matrix that lives until it is moved, as `Workspace` says.
        let host = matches!(value.kind, Kind::Matrix).then(|| unsafe {
            let dims =
                borrow(value.dims, value.rank).iter().map(|&dim| dim as usize).collect::<Dims>();
            Shape::new(&dims).ok().map(|shape| value.host(shape))
        });
        let (host, is_explicit) = (host.flatten(), variable.is_explicit);
        let (shape, elem) = match (&host, &device) {
            (_, None) if is_explicit => return None,
            (Some(host), Some(array)) if is_explicit && array.elem().is_single() => {
                (host.shape.clone(), Elem::F32.complex_like(host.elem))
            }
            (Some(host), _) => (host.shape.clone(), host.elem),
            (None, array) => array.as_ref().map(|array| (array.shape().clone(), array.elem()))?,
        };
        Some(Resident {
            shape,
            elem,
            host,
            device: device.filter(|_| !variable.is_changed),
            is_explicit,
        })
    }
}

impl Workspace for Gateway<'_> {
    fn find(&self, place: &Place) -> Found<'_> {
        let variable = self.at(place, |context, path| (self.interpreter.find)(context, path));
        // SAFETY: the text is valid until the next variable is looked for.
        let text = || unsafe { text_of(variable.value.text) }.into();
        let content = match (variable.holds, variable.value.kind) {
            (Holds::Undefined, _) => Content::Undefined,
            (Holds::Value, Kind::Text) => Content::Text(text()),
            (Holds::Value, Kind::Matrix | Kind::Gpu) => {
                self.resident(&variable).map_or(Content::Other, Content::Matrix)
            }
            (Holds::Struct, _) => Content::Struct,
            (Holds::Builtin, _) => Content::Builtin(text()),
            (Holds::Function, _) => {
                let read = || Function::read(self.tokens(variable.function)).map(Rc::new);
                self.functions
                    .get_or_insert_with(variable.serial, read)
                    .map_or(Content::Other, Content::Function)
            }
            _ => Content::Other,
        };
        let Variable { is_local, is_global, is_protected, .. } = variable;
        Found { content, is_local, is_global, is_protected }
    }

    fn fetch(&self, place: &Place) {
        self.at(place, |context, path| (self.interpreter.fetch)(context, path));
    }

    fn send(&self, place: &Place) {
        self.at(place, |context, path| (self.interpreter.send)(context, path));
    }

    fn own(&self, place: &Place) -> Option<[*mut u8; 2]> {
        let matrix = self.at(place, |context, path| (self.interpreter.own)(context, path));
        matches!(matrix.kind, Kind::Matrix)
            .then_some([matrix.real.cast_mut().cast(), matrix.imag.cast_mut().cast()])
    }

    fn assign_regular(&self, place: &Place, matrix: &Host) -> Result<()> {
        let (dims, elem) =
            (dims_of(&matrix.shape), if matrix.len() == 0 { Elem::F64 } else { matrix.elem });
        let made = self.at(place, |context, path| {
            (self.interpreter.assign_regular)(context, path, elem, dims.len(), dims.as_ptr())
        });
        if !matches!(made.kind, Kind::Matrix) {
            return Err(Error::OutOfHostMemory);
        }
        let parts = [
            (made.real.cast_mut(), matrix.real),
            (made.imag.cast_mut().cast(), bytemuck::cast_slice(matrix.imag)),
        ];
        for (target, source) in parts.into_iter().filter(|part| !part.1.is_empty()) {
            // SAFETY: the gateway has made a matrix of this size and type, which nothing has read yet.
            unsafe { target.cast::<u8>().copy_from_nonoverlapping(source.as_ptr(), source.len()) };
        }
        Ok(())
    }

    fn assign_array(&self, place: &Place, array: &Array, is_explicit: bool) -> Result<()> {
        let (id, dims, elem, bytes) = (
            self.session().hold_new_matrix(array)?,
            dims_of(array.shape()),
            array.elem(),
            array.bytes(),
        );
        let assign = |context, path| {
            (self.interpreter.assign_gpu)(
                context,
                path,
                id,
                elem,
                dims.len(),
                dims.as_ptr(),
                bytes,
                is_explicit,
            )
        };
        self.at(place, assign)
            .then_some(())
            .ok_or(Error::OutOfHostMemory)
            .inspect_err(|_| self.session().release(id))
    }

    fn generator(&self) -> Option<Generator> {
        let mut found = Generator::default();
        if self.generator.get().is_none()
            && self.unlocked(|context| (self.interpreter.probe_rand)(context, &mut found))
        {
            let (earlier, seed) = (self.earlier_generator, Seed(found.seed));
            let search = || {
                seed.pair_of(found.held, if found.is_reseeded { SEARCHED_DRAWS } else { u32::MAX })
            };
            found.pair = match found.has_held {
                true if earlier.has_held && earlier.held == found.held => earlier.pair,
                true => search().map_or(Generator::NO_PAIR, |pair| pair.0),
                false => Generator::NO_PAIR,
            };
            self.generator.set(Some(found));
        }
        self.generator.get()
    }

    fn set_generator(&self, generator: Generator) {
        self.generator.set(Some(generator));
    }

    fn device_for(&self, host_time: f64) -> Option<Rc<Device>> {
        self.session().device_for(host_time)
    }

    fn prices(&self) -> Prices {
        self.session().prices()
    }

    fn must_yield(&self) -> bool {
        (self.interpreter.must_yield)()
    }
}
