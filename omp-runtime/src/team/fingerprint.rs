//! A short digest of what a thread is about to do, which the team compares in a single word.

use crate::site::Site;

/// A 64-bit digest. Each team starts from a random one, so two different histories agree only by a chance of 2^-63.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fingerprint(u64);

impl Fingerprint {
    pub(super) fn random() -> Self {
        Self(std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ()))
    }

    /// This history followed by `word`. For a given `word` it is a permutation, so a difference is never absorbed.
    #[inline]
    #[must_use]
    pub fn and(self, word: u64) -> Self {
        const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
        let mixed = (self.0 ^ word).wrapping_mul(ODD);
        let mixed = (mixed ^ mixed >> 32).wrapping_mul(ODD);
        Self(mixed ^ mixed >> 29)
    }

    /// This history followed by the directive at `site`.
    #[inline]
    #[must_use]
    pub fn and_site(self, site: &'static Site) -> Self {
        self.and(std::ptr::from_ref(site).addr() as u64)
    }

    /// Another history if `differs`, at less cost than [`Self::and`].
    #[inline]
    #[must_use]
    pub(super) fn flipped(self, differs: bool) -> Self {
        Self(self.0 ^ u64::from(differs) << 1)
    }

    /// The digest as a word that is never zero.
    #[inline]
    pub(crate) fn word(self) -> u64 {
        self.0 | 1
    }
}

impl std::hash::Hasher for Fingerprint {
    fn finish(&self) -> u64 {
        self.word()
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        for piece in bytes.chunks(8) {
            let mut word = [0; 8];
            word[..piece.len()].copy_from_slice(piece);
            *self = self.and(u64::from_ne_bytes(word));
        }
    }
}
