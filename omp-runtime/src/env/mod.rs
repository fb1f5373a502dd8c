//! The `OMP_*` variables and the control variables that they set.
