//! The routines, the `OMP_*` variables, and the runtime in the process around it.

mod names;
