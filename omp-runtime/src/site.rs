//! Where a directive stands in the user's source.

use std::fmt;

/// A directive in the user's source. Each expansion has one in a `static`, so its address identifies the directive.
#[derive(Debug)]
pub struct Site {
    /// The directive's name, as the user wrote it.
    pub directive: &'static str,
    /// The source file, as `file!()` gives it.
    pub file: &'static str,
    /// The line of the directive.
    pub line: u32,
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` at {}:{}", self.directive, self.file, self.line)
    }
}

impl PartialEq for Site {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Site {}
