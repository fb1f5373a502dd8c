//! What the host and a running kernel tell each other. Addresses are the device's.

use std::mem::MaybeUninit;

/// The alignment of every allocation, which is CUDA's.
pub const ALIGNMENT: usize = 256;
/// How many statics and `critical` names a kernel may use. omp-codegen refuses more.
pub const SLOTS: usize = 64;
/// How many tables a kernel may ask for.
pub const GRANTS: usize = 16;
/// How many places the body of `teams` may write.
pub const LEDGERS: usize = 16;
/// The size of [`Control::heap`].
pub const HEAP_BYTES: usize = 256 << 20;
/// The size of [`Control::scratch`].
pub const SCRATCH_BYTES: usize = 1 << 18;
/// The size of [`Control::output`].
pub const OUTPUT_BYTES: usize = 16 << 20;

/// A kernel's first parameter points to this, in device memory. The host uploads it only when it has changed, so a
/// kernel that ends well leaves it as it was, unless its entry says that it prints, allocates or claims.
#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub struct Control {
    /// The function behind the emulated device's primitives.
    pub emulator: u64,
    /// Set by the thread that fills in the report.
    pub failed: u32,
    /// How many teams have left their part of a reduction in `scratch`.
    pub teams_done: u32,
    /// The address of a [`Report`], in host memory that the device can write.
    pub report: u64,
    pub scratch: u64,
    /// Where [`Printed`] pieces go.
    pub output: u64,
    /// How many bytes of `output` have been claimed.
    pub printed: u64,
    /// The device's number.
    pub device: u32,
    /// Whether the launch only finds out how much of the heap each thread needs.
    pub is_measuring: u32,
    pub heap: u64,
    /// [`HEAP_BYTES`], or less on a device that is short of memory.
    pub heap_bytes: u64,
    /// How many bytes of the heap have been handed out.
    pub heap_used: u64,
    /// The list of free blocks of each power of two.
    pub heap_free: [u64; HEAP_BYTES.ilog2() as usize + 1],
    /// What the teams have done with each place that they share.
    pub ledgers: [[u64; 6]; LEDGERS],
    pub grants: [Grant; GRANTS],
    /// The address of each static that the kernel uses, and the word of each lock.
    pub slots: [u64; SLOTS],
}

// SAFETY: its fields are numbers.
unsafe impl bytemuck::Zeroable for Control {}

/// Zeroed memory that the whole grid shares. A kernel asks for it before it has any effect, and is launched again.
#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub struct Grant {
    pub key: u64,
    pub address: u64,
}

/// The head of a piece of printed text. The text follows, padded to the size of the head.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Printed {
    /// The thread's number in the grid.
    pub thread: u64,
    pub bytes: u32,
    pub is_stderr: u16,
    /// Whether this piece ends its `print!`.
    pub is_last: u16,
}

/// Text in device memory.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Text {
    pub address: u64,
    pub bytes: u64,
}

/// A place in the source.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Place {
    /// Empty for a panic.
    pub directive: Text,
    pub file: Text,
    pub line: u32,
    pub column: u32,
}

/// Why a kernel stopped, and what the [`Report`] then holds.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
#[cfg_attr(not(omp_device), expect(dead_code, reason = "only the device writes a report"))]
pub enum Cause {
    None,
    /// A panic whose message is `text`.
    Text,
    /// A panic whose message is the first `numbers[0]` bytes of `message`.
    Formatted,
    /// An index, `numbers[0]`, that is past a length, `numbers[1]`.
    Index,
    /// A range, `numbers[0]..numbers[1]`, that does not fit a length, `numbers[2]`.
    Range,
    /// A `Fault`, whose bytes are `numbers`, of the variable `text`. The site that it may point to is `outer`.
    Fault,
    /// The kernel needs the [`Grant`] with the key `numbers[0]`, of `numbers[1]` bytes.
    Grant,
    /// The loop needs the kernel's full form.
    Lean,
    /// Each thread starts with `numbers[0]` bytes of the heap.
    Measured,
}

/// Written by the first thread that fails. A panic with a fixed message formats nothing on the device.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Report {
    pub cause: Cause,
    pub place: Place,
    pub outer: Place,
    pub text: Text,
    pub numbers: [MaybeUninit<u64>; 4],
    pub message: [u8; 2048],
}
