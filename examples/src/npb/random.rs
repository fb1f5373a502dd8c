//! The random numbers that all five kernels draw.

const MULTIPLIER: u64 = 5u64.pow(13);
const BITS: u32 = 46;

/// The linear congruential generator `x = 5^13 x mod 2^46`.
///
/// The state wraps modulo 2^64 and is reduced only on output, which leaves one multiplication between draws.
#[derive(Clone, Copy)]
pub struct Stream(u64);

impl Stream {
    /// The stream of EP.
    pub const E: Stream = Stream(271_828_183);
    /// The stream of the other kernels.
    pub const PI: Stream = Stream(314_159_265);

    /// The stream as it would be after `draws` draws, so that each iteration can start on its own.
    #[inline]
    pub fn after(self, mut draws: usize) -> Stream {
        let (mut state, mut power) = (self.0, MULTIPLIER);
        while draws > 0 {
            if draws % 2 == 1 {
                state = state.wrapping_mul(power);
            }
            power = power.wrapping_mul(power);
            draws /= 2;
        }
        Stream(state)
    }

    /// The next number, between 0 and 1.
    #[inline]
    pub fn draw(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(MULTIPLIER);
        // The 46 bits lead the fraction of a number from 1 to 2, which is cheaper than converting an integer.
        f64::from_bits(1f64.to_bits() | (self.0 << (64 - BITS) >> 12)) - 1.0
    }
}
