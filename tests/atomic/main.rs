//! The `atomic` construct and `flush!`.

mod forms;
mod spots;
