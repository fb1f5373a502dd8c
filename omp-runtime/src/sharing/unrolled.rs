//! A loop over the few axes or terms of a subscript.

/// Runs `$body` for each `$k` below the constant `$count`, with no loop if that is at most two.
///
/// LLVM unrolls late. By then it has rewritten two equal tests in different ways, and keeps both.
macro_rules! unrolled {
    ($k:ident < $count:expr => $body:block) => {
        if const { $count > 2 } {
            let mut $k = 0;
            while $k < $count {
                $body
                $k += 1;
            }
        } else if const { $count > 0 } {
            let $k = 0;
            $body
            if const { $count > 1 } {
                let $k = 1;
                $body
            }
        }
    };
}
pub(super) use unrolled;
