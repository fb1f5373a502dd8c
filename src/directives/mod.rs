//! The directives, with their documentation. It stands here because its examples need the whole crate.

mod combined;
mod devices;
mod entry;
mod loops;
mod regions;
mod synchronisation;
mod tasks;

pub use combined::*;
pub use devices::*;
pub use entry::*;
pub use loops::*;
pub use regions::*;
pub use synchronisation::*;
pub use tasks::*;
