//! OpenMP's predefined allocators.
//!
//! All of them take ordinary memory from Rust's global allocator: the kind of memory in the name is a hint.
//!
//! ```
//! let table = omp::allocators::HIGH_BW_MEM.alloc([0u32; 256])?;
//! assert_eq!(table.len(), 256);
//! # Ok::<(), omp::AllocError>(())
//! ```

use super::Allocator;

macro_rules! predefined {
    ($($item:ident $name:literal $purpose:literal;)*) => {
        $(
            #[doc = concat!("OpenMP's `", $name, "`, for ", $purpose, ".")]
            #[doc = concat!("```\nomp::set_default_allocator(&omp::allocators::", stringify!($item), ");\n```")]
            #[doc(alias = $name)]
            pub static $item: Allocator = Allocator::predefined($name);
        )*

        /// The allocator that C knows by `name`.
        pub(crate) fn named(name: &str) -> Option<&'static Allocator> {
            match name {
                $($name => Some(&$item),)*
                _ => None,
            }
        }
    };
}

predefined! {
    DEFAULT_MEM "omp_default_mem_alloc" "any data";
    LARGE_CAP_MEM "omp_large_cap_mem_alloc" "large data";
    CONST_MEM "omp_const_mem_alloc" "data that is only read";
    HIGH_BW_MEM "omp_high_bw_mem_alloc" "data that is streamed";
    LOW_LAT_MEM "omp_low_lat_mem_alloc" "small data in constant use";
    CGROUP_MEM "omp_cgroup_mem_alloc" "data that one contention group uses";
    PTEAM_MEM "omp_pteam_mem_alloc" "data that one team uses";
    THREAD_MEM "omp_thread_mem_alloc" "data that one thread uses";
}
