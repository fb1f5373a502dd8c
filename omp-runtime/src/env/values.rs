//! The words that the variables of the whole process take.

/// What a thread does while it waits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaitPolicy {
    /// It keeps its processor.
    Active,
    /// It parks at once.
    Passive,
}

/// Whether target regions go to a device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TargetOffload {
    /// They do where they can, and otherwise run on the host.
    #[default]
    Default,
    /// Falling back to the host is an error.
    Mandatory,
    /// They run on the host.
    Disabled,
}

/// How much the runtime says about its settings when it starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DisplayEnv {
    /// Nothing.
    #[default]
    False,
    /// OpenMP's variables.
    True,
    /// Also this runtime's own variables, the devices, the kernels, and why a region fell back to the host.
    Verbose,
}
