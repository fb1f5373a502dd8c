//! The timeline and the profile.
