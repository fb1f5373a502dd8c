//! Models of the protocols, which loom runs under every interleaving.
